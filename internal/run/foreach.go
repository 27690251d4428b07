package run

import (
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// Limits on a loop: Pipelark's own, and Azure's.
const (
	mostIterations = 1_000_000
	mostAtOnce     = 1000
	azureItems     = 100_000
	azureAtOnce    = 50
	defaultAtOnce  = 20
)

type forEach struct {
	*attempt
	items  value.Value
	atOnce int

	mu          sync.Mutex
	whole       verdict
	firstFailed int
}

func prepareForEach(a *attempt) activity.Task {
	items, atOnce := mostIterations, mostAtOnce
	if a.AzureLimits {
		items, atOnce = azureItems, azureAtOnce
	}
	loop := &forEach{attempt: a, items: readItems(a), atOnce: 1, whole: verdict{status: record.Succeeded}}
	if !a.Bool(a.Settings.Get("isSequential"), false) {
		loop.atOnce = a.Int(a.Settings.Get("batchCount"), defaultAtOnce, 1, atOnce)
	}
	if loop.items.Len() > items {
		a.Errorf(a.Settings.Get("items"), "too-many-items", "a ForEach takes at most %d items, and was given %d", items, loop.items.Len()).
			WithHint("let SQL or a Copy activity handle whole sets of rows")
	}
	return loop
}

// readItems reads the array of a ForEach or Filter. As in Azure, only its
// length is recorded as the input.
func readItems(a *attempt) value.Value {
	items := a.Settings.Get("items")
	if items.Kind() != value.KindArray && !items.IsPending() {
		problem := a.Mismatch(items, "an array")
		if items.Kind() == value.KindObject && !items.HasSecret() {
			problem.WithHint("its keys are " + diag.Enumerate(items.Keys()))
		}
	}
	a.input = value.Object([]string{"ItemsCount"}, []value.Value{value.Int(items.Len())})
	return items.Value
}

// Run hands the items out from one queue, so no slot idles while work is left.
func (l *forEach) Run(ctx context.Context) (value.Value, error) {
	if !l.hasSameItems() {
		return value.Null, activity.Failf(codeInnerFailed, "the loop cannot go on after the restart, since its items came out differently; they may depend on the time or on chance")
	}
	earlier := l.earlierIterations()
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(l.atOnce, l.items.Len()) {
		workers.Go(func() {
			for i := int(next.Add(1) - 1); i < l.items.Len(); i = int(next.Add(1) - 1) {
				if ctx.Err() != nil {
					l.note(i, verdict{status: record.Cancelled})
					return
				}
				round := record.Iteration{Path: iterationPath(l.id.Path, i), Item: l.digest(i), Of: l.items.Len()}
				l.note(i, l.iterate(ctx, l.run.newFrame(l.frame, l.items.At(i)), round, earlier[i], succeeded(earlier[i])))
			}
		})
	}
	workers.Wait()
	return l.conclude(ctx, l.whole)
}

func (l *forEach) note(i int, v verdict) {
	l.mu.Lock()
	defer l.mu.Unlock()
	v.redone = v.redone || l.whole.redone
	if v.status == record.Cancelled || (v.status == record.Failed && (l.whole.status == record.Succeeded || (l.whole.status == record.Failed && i < l.firstFailed))) {
		l.whole, l.firstFailed = v, i
	}
	l.whole.redone = v.redone
}

// digest identifies an item without keeping it, since it may be secret.
func (l *forEach) digest(i int) string { return l.digestAs(i, l.items.At(i).HasSecret()) }

// Whoever can read history can try guesses against a digest, so for a secret each is slow.
const (
	slowDigest   = "slow:"
	digestRounds = 20_000
)

func (l *forEach) digestAs(i int, secret bool) string {
	sum := sha256.Sum256(l.items.At(i).AppendJSON([]byte(l.run.start.GroupID)))
	if !secret {
		return hex.EncodeToString(sum[:8])
	}
	slow, _ := pbkdf2.Key(sha256.New, string(sum[:]), []byte(l.run.start.GroupID), digestRounds, 16) // these sizes cannot fail
	return slowDigest + hex.EncodeToString(slow[:8])
}

func isSlow(round *record.Iteration) bool { return strings.HasPrefix(round.Item, slowDigest) }

// hasSameItems reports whether the rounds that another process began were for these items.
func (l *forEach) hasSameItems() bool {
	for i := 0; l.begun != nil && i < max(1, l.items.Len()); i++ {
		if round := l.run.past.round(iterationPath(l.id.Path, i)); round != nil && (round.Of != l.items.Len() || round.Item != l.digestAs(i, isSlow(round))) {
			return false
		}
	}
	return true
}

// earlierIterations pairs each item with the earlier run's iteration for an
// equal item, wherever it stood, so that a mended list repeats nothing.
func (l *forEach) earlierIterations() map[int]*record.Iteration {
	if !l.resumes {
		return nil
	}
	earlier := l.run.Rerun.rounds[l.earlierPath()]
	rounds, anySlow := byItem(earlier), slices.ContainsFunc(earlier, isSlow)
	paired := map[int]*record.Iteration{}
	for i := range l.items.Len() {
		// The item may have become secret since, or have ceased to be.
		if anySlow {
			paired[i] = rounds.claim(l.digestAs(i, true))
		}
		if paired[i] == nil {
			paired[i] = rounds.claim(l.digestAs(i, false))
		}
	}
	return paired
}

func (l *forEach) Preview() string {
	pace := fmt.Sprintf("%d at once", l.atOnce)
	if l.items.IsPending() {
		return "for each item of " + jsontree.Describe(l.items) + ", " + pace
	}
	return fmt.Sprintf("for each of %d items, %s", l.items.Len(), pace)
}

func iterationPath(loop string, i int) string { return loop + "[" + strconv.Itoa(i) + "]" }
