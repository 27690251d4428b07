package sqljournal

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"hash/maphash"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// How much text the digests remember before they start over.
const rememberedBytes = 32 << 20

var errDefinitionsPruned = errors.New("the run's definitions have been pruned")

// definitions are one text, which all the runs that started with it share.
type definitions struct {
	text   []byte
	digest [sha256.Size]byte
	stored atomic.Bool // as far as this process knows
}

// digests spare a server hashing and sending the same text for every run.
type digests struct {
	mu    sync.Mutex
	seed  maphash.Seed
	known map[uint64]*definitions
	size  int
}

func (d *digests) of(text []byte) *definitions {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.known == nil || d.size > rememberedBytes {
		d.seed, d.known, d.size = maphash.MakeSeed(), map[uint64]*definitions{}, 0
	}
	key := maphash.Bytes(d.seed, text)
	if found := d.known[key]; found != nil && bytes.Equal(found.text, text) {
		return found
	}
	d.known[key] = &definitions{text: append([]byte{}, text...), digest: sha256.Sum256(text)}
	d.size += len(text)
	return d.known[key]
}

func (d *digests) forget() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.known = nil
}

// definitionSteps store the texts that are new, in the same order in every
// process, and check that no prune has taken any away.
func definitionSteps(texts map[*definitions]bool) (inserts, checks []Step) {
	for _, d := range slices.SortedFunc(maps.Keys(texts), func(x, y *definitions) int { return bytes.Compare(x.digest[:], y.digest[:]) }) {
		if !d.stored.Load() {
			inserts = append(inserts, step(`INSERT INTO definitions VALUES ($1, $2) ON CONFLICT DO NOTHING`, d.digest[:], d.text))
		}
		checks = append(checks, step(`SELECT 1 FROM definitions WHERE digest = $1`, d.digest[:]).orElse(errDefinitionsPruned))
	}
	return inserts, checks
}

// Definitions implements [record.Journal].
func (j *Journal) Definitions(ctx context.Context, id string) (text []byte, err error) {
	err = j.row(ctx, `SELECT json FROM runs JOIN definitions ON digest = runs.definitions WHERE id = $1`, id).Scan(&text)
	return text, j.explain(orNoRun(err))
}
