package run

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

// A family keeps its slot while a child waits for a place under its pipeline's
// concurrency. The run that has that place may have lost its process, and need a
// slot to end. So when all of a host's families wait in that way, they give way.

// How long a child waits before it looks whether the host has stalled.
const stallTime = 5 * time.Second

// waiters counts, by family, the children that wait for a place.
type waiters struct {
	mu       sync.Mutex
	children map[*family]int
}

func (w *waiters) add(f *family, n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.children == nil {
		w.children = map[*family]int{}
	}
	if w.children[f] += n; w.children[f] == 0 {
		delete(w.children, f)
	}
}

func (w *waiters) families() []*family {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.children))
}

// giveWayIfStalled suspends the waiting families if they fill the host, and no
// run that has a place of the pipeline is among them.
func (h *Host) giveWayIfStalled(ctx context.Context, pipeline string) {
	waiting := h.waiters.families()
	if h.Slots == 0 || len(waiting) < h.Slots {
		return
	}
	placed, err := h.journal.Runs(ctx, record.Filter{Pipeline: pipeline, Status: record.InProgress})
	if err != nil || len(placed) == 0 || slices.ContainsFunc(placed, h.carries) {
		return
	}
	for _, f := range waiting {
		if f.working.TryLock() { // or else it has other work, and is not stalled
			f.release(ErrSuspended)
			f.working.Unlock()
		}
	}
}

func (h *Host) carries(run record.Summary) bool {
	_, carried := h.cancels.Load(run.ID)
	return carried
}
