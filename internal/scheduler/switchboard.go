package scheduler

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/trigger"
)

// A switchboard is the journal's switches, as they were last read.
//
// Beside a trigger's own switch, each of its targets has a mark: a switch that is
// on from when its [trigger.Trigger.Timing] was first seen. So an edit is noticed
// even if it was made while no server ran, and a schedule owes nothing from before it.
type switchboard struct {
	journal record.TriggerLog

	mu     sync.Mutex
	all    map[string]record.Switch // replaced, and never changed
	readAt time.Time
}

func same(a, b record.Switch) bool { return a.Started == b.Started && a.Since.Equal(b.Since) }

func (b *switchboard) read(ctx context.Context) (map[string]record.Switch, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	err := b.refresh(ctx)
	return b.all, err
}

// since returns a switch as it was at some moment from a time on. Triggers that
// are due together so share one read.
func (b *switchboard) since(ctx context.Context, at time.Time, key string) (_ record.Switch, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.readAt.Before(at) {
		err = b.refresh(ctx)
	}
	return b.all[key], err
}

func (b *switchboard) refresh(ctx context.Context) error {
	began := now()
	all, err := b.journal.Switches(ctx)
	if err == nil {
		b.all, b.readAt = all, began
	}
	return err
}

func (b *switchboard) set(ctx context.Context, key string, started bool) error {
	return b.journal.SetSwitch(ctx, key, record.Switch{Started: started, Since: now()})
}

func (b *switchboard) known() map[string]record.Switch {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.all
}

// The key of a trigger is in lower case, so none starts like this.
const markPrefix = "Timing:"

func marksOf(t *trigger.Trigger) (keys []string) {
	digest := sha256.Sum256([]byte(t.Timing))
	for target := range t.Targets {
		keys = append(keys, fmt.Sprintf("%s%x:%d %s", markPrefix, digest[:8], target, t.Key))
	}
	return keys
}

// outdated returns the marks of a trigger's earlier timings that are still on.
func (b *switchboard) outdated(t *trigger.Trigger) (keys []string) {
	marks := marksOf(t)
	for key, state := range b.known() {
		if mark, owner, _ := strings.Cut(key, " "); state.Started && owner == t.Key && strings.HasPrefix(mark, markPrefix) && !slices.Contains(marks, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// mark turns a trigger's marks on, and the outdated ones off. It returns since when each has been on.
func (b *switchboard) mark(ctx context.Context, t *trigger.Trigger) (since []time.Time, _ error) {
	all := b.known()
	for _, key := range b.outdated(t) {
		if err := b.set(ctx, key, false); err != nil {
			return nil, err
		}
	}
	for _, key := range marksOf(t) {
		if all[key].Started {
			since = append(since, all[key].Since)
			continue
		}
		since = append(since, now())
		if err := b.set(ctx, key, true); err != nil {
			return nil, err
		}
	}
	return since, nil
}

// unmark turns a schedule's marks off, so that it owes nothing for the time until it is marked again.
func (b *switchboard) unmark(ctx context.Context, t *trigger.Trigger) error {
	for _, key := range marksOf(t) {
		if t.Series == nil && b.known()[key].Started {
			if err := b.set(ctx, key, false); err != nil {
				return err
			}
		}
	}
	return nil
}
