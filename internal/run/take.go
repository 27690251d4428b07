package run

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/record"
)

// take records that this process carries the run from here on.
func (r *run) take(ctx context.Context, inOrder bool) error {
	taken, events := record.Event{At: now(), Taken: &record.Take{Host: r.host.Name}}, int64(1)
	if r.recorded != nil {
		events = r.recorded.Events
	}
	if r.Limited() {
		taken.Taken.Limit, taken.Taken.InOrder = r.start.Limit, inOrder
	} else if r.recorded == nil {
		r.log.Continue(r.id, events)
		r.emit(taken) // nothing happens outside the run before it is durable
		return nil
	}
	// A refusal is an ordinary answer here, and would be the end of a log.
	if err := r.host.journal.Append(context.WithoutCancel(ctx), []record.Batch{{Run: r.id, Next: events, Events: []record.Event{taken}}}); err != nil {
		return err
	}
	r.log.Continue(r.id, events+1)
	r.observe(taken)
	r.recall()
	return nil
}

// awaitPlace takes a child that is queued, or that another process began.
func (r *run) awaitPlace(ctx context.Context) error {
	if !r.Limited() && r.recorded == nil {
		return nil
	}
	err := r.record()
	if r.recorded != nil {
		r.log.Continue(r.id, r.recorded.Events) // for its end, if it is cancelled while it waits
	}
	r.host.waiters.add(r.family, 1)
	defer r.host.waiters.add(r.family, -1)
	for pause, since := time.Millisecond, time.Now(); err == nil; pause = min(2*pause, pollInterval) {
		if err = r.take(ctx, false); !errors.Is(err, record.ErrBusy) {
			break
		}
		if time.Since(since) > stallTime {
			r.host.giveWayIfStalled(ctx, r.start.Pipeline)
			since = time.Now()
		}
		if err = clock.Sleep(ctx, pause); err != nil {
			return err
		}
	}
	if err != nil {
		r.release(err)
	}
	return err
}

// A lane holds back the children that this process's own would keep out anyway, so
// that they follow each other at once and do not all keep asking the journal.
type lane struct {
	pipeline string
	limit    int
}

// enterLane returns at once if ctx has ended, or if the run has no turn to wait for.
func (r *run) enterLane(ctx context.Context) (leave func()) {
	if r.parent != nil && r.Limited() {
		r.host.waiters.add(r.family, 1)
		defer r.host.waiters.add(r.family, -1)
		found, _ := r.host.lanes.LoadOrStore(lane{r.start.Pipeline, r.start.Limit}, semaphore.NewWeighted(int64(r.start.Limit)))
		if places := found.(*semaphore.Weighted); places.Acquire(ctx, 1) == nil {
			return func() { places.Release(1) }
		}
	}
	return func() {}
}
