package backfill

import (
	"cmp"
	"context"
	"slices"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/trigger"
)

// An order hands out windows as their dependencies and free slots allow.
type order struct {
	*Backfill
	ready   map[*trigger.Trigger][]*Window // the most urgent first
	waiting map[place][]*Window            // by the first window that each still needs
}

func (b *Backfill) newOrder() *order {
	o := &order{Backfill: b, ready: map[*trigger.Trigger][]*Window{}, waiting: map[place][]*Window{}}
	for _, w := range slices.SortedFunc(slices.Values(b.Windows), byUrgency) {
		if w.Status == trigger.Due {
			o.offer(w)
		}
	}
	return o
}

func byUrgency(a, b *Window) int {
	rank := func(w *Window) int64 {
		if w.Trigger.Series.NewestFirst {
			return -w.Cell
		}
		return w.Cell
	}
	return cmp.Compare(rank(a), rank(b))
}

// offer queues a window, or parks it behind the first one that it still needs.
func (o *order) offer(w *Window) {
	for ; len(w.needs) > 0; w.needs = w.needs[1:] {
		for n := &w.needs[0]; n.cells.Len() > 0; n.cells.First++ {
			if at := (place{n.Producer(n.cells.First), n.cells.First}); !o.succeeded[at] {
				w.Status, w.Message = trigger.Waiting, n.WhyWaiting(at.cell)
				o.waiting[at] = append(o.waiting[at], w)
				return
			}
		}
	}
	w.Status, w.Message = trigger.Due, ""
	i, _ := slices.BinarySearchFunc(o.ready[w.Trigger], w, byUrgency)
	o.ready[w.Trigger] = slices.Insert(o.ready[w.Trigger], i, w)
}

func (o *order) take(t *trigger.Trigger) (w *Window) {
	w, o.ready[t] = o.ready[t][0], o.ready[t][1:]
	return w
}

// release lets go of the windows that waited for one that has succeeded.
func (o *order) release(w *Window) {
	at := place{w.Trigger, w.Cell}
	o.succeeded[at] = true
	for _, next := range o.waiting[at] {
		o.offer(next)
	}
	delete(o.waiting, at)
}

// Foresee runs nothing, and marks the windows that would be left waiting even
// if every run succeeded.
func (b *Backfill) Foresee() {
	o := b.newOrder()
	for more := true; more; {
		more = false
		for t := range o.ready {
			for len(o.ready[t]) > 0 {
				o.release(o.take(t))
				more = true
			}
		}
	}
}

// Run works through the windows, and reports each as it ends. Once ctx has
// ended it starts no more. An error means that the journal failed.
func (b *Backfill) Run(ctx context.Context, report func(*Window)) (failure error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	type ending struct {
		*Window
		err error
	}
	o, endings := b.newOrder(), make(chan ending)
	busy, running := map[*trigger.Trigger]int{}, 0
	for {
		for t := range o.ready {
			for ; len(o.ready[t]) > 0 && busy[t] < t.Series.Concurrency && ctx.Err() == nil; running++ {
				busy[t]++
				w := o.take(t)
				go func() { endings <- ending{w, b.carry(ctx, w)} }()
			}
		}
		if running == 0 {
			return failure
		}
		e := <-endings
		busy[e.Trigger]--
		running--
		if e.err != nil && failure == nil {
			failure = e.err
			abort(failure)
		}
		if report(e.Window); e.Status == record.Succeeded {
			o.release(e.Window)
		}
	}
}
