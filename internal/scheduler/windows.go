package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/trigger/calendar"
)

// The bounds on one step.
const (
	windowsPerRead = 500
	readsPerStep   = 100 // more than any trigger's concurrency
	mostRefused    = 20
)

// windows runs the windows of one trigger as they fall due.
type windows struct {
	*crew
	series    *trigger.Series
	upstreams []*upstream
	refused   complaint

	// open are the windows that may yet need a run. History is read once, and
	// those that are settled leave, so a step costs the same however many there are.
	open calendar.Set

	// resumed has the interrupted run from which each window has been set going again.
	resumed map[int64]string

	mu       sync.Mutex
	reopened []int64
}

func newWindows(c *crew) *windows {
	w := &windows{crew: c, series: c.trigger.Series, upstreams: upstreamsOf(c.trigger, c.scheduler.journal), refused: complaint{log: c.log}, resumed: map[int64]string{}}
	w.open.Add(w.series.Active)
	return w
}

func (w *windows) reopen(cell int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.reopened = append(w.reopened, cell)
}

// A round is one step of windows.
type round struct {
	*windows
	*turn
	free, refusals int
}

func (w *windows) step(ctx context.Context, t *turn) error {
	w.mu.Lock()
	for _, cell := range w.reopened {
		w.open.Add(calendar.One(cell))
	}
	w.reopened = nil
	w.mu.Unlock()

	at := now()
	if next, more := w.series.Next(at); more {
		t.wakeBy(next)
	}
	left := w.openStretch(w.series.DueBy(at))
	if left.Len() == 0 {
		return nil
	}
	running, err := w.scheduler.journal.TriggerRuns(ctx, record.FiringFilter{
		Keys: []string{w.trigger.Key}, Statuses: []record.Status{record.Queued, record.InProgress}, Limit: w.series.Concurrency,
	})
	if err != nil {
		return err
	}
	for _, u := range w.upstreams {
		u.fresh = false
	}
	t.awaitsRuns = true
	r := round{windows: w, turn: t, free: w.series.Concurrency - len(running)}
	return r.walk(ctx, w.series.DueBy(at))
}

// first returns the most urgent of some windows.
func (w *windows) first(cells calendar.Range) int64 {
	if w.series.NewestFirst {
		return cells.End - 1
	}
	return cells.First
}

// beyond returns the windows that are less urgent than some that were passed.
func (w *windows) beyond(cells, passed calendar.Range) calendar.Range {
	if w.series.NewestFirst {
		return calendar.Range{First: cells.First, End: passed.First}
	}
	return calendar.Range{First: passed.End, End: cells.End}
}

// openStretch returns the most urgent stretch of open windows among some.
func (w *windows) openStretch(cells calendar.Range) calendar.Range {
	stretch, open := w.open.Around(w.first(cells))
	if !open {
		cells = w.beyond(cells, stretch)
		stretch, _ = w.open.Around(w.first(cells))
	}
	return cells.Within(stretch)
}

func (r *round) over() bool { return r.free <= 0 || r.refusals >= mostRefused }

// walk goes through the open windows among those that are due, until no slot is free.
func (r *round) walk(ctx context.Context, due calendar.Range) error {
	for reads := 0; !r.over(); {
		cells := r.openStretch(due)
		if cells.Len() == 0 {
			break
		}
		passed, err := r.waiting(ctx, cells)
		if err == nil && passed.Len() == 0 {
			reads++
			passed, err = r.page(ctx, cells)
		}
		if err != nil {
			return err
		}
		if due = r.beyond(due, passed); reads == readsPerStep {
			r.wakeBy(now())
			break
		}
	}
	return nil
}

// waiting returns the stretch at the head of some windows that waits for others, if any.
func (r *round) waiting(ctx context.Context, cells calendar.Range) (calendar.Range, error) {
	for _, u := range r.upstreams {
		held := u.holdsBack(r.series, r.first(cells), cells)
		if held.Len() > 0 && !u.fresh {
			if err := u.look(ctx, r.turn); err != nil {
				return held, err
			}
			held = u.holdsBack(r.series, r.first(cells), cells)
		}
		if held.Len() > 0 {
			return held, nil
		}
	}
	return calendar.Range{}, nil
}

// page reads how the most urgent of some windows stand, and sees to each in turn.
// It returns those that it got through.
func (r *round) page(ctx context.Context, cells calendar.Range) (passed calendar.Range, _ error) {
	head := r.first(cells)
	cells = cells.Within(calendar.Range{First: head - windowsPerRead + 1, End: head + windowsPerRead})
	latest, err := r.trigger.History(ctx, r.scheduler.journal, cells)
	for ; err == nil && cells.Len() > 0 && !r.over(); cells = r.beyond(cells, passed) {
		cell := r.first(cells)
		settled := latest[cell].Status == record.Succeeded
		if !settled {
			if slices.ContainsFunc(r.upstreams, func(u *upstream) bool { return u.lacks(r.series.Window(cell)) }) {
				break
			}
			settled, err = r.tend(ctx, cell, latest[cell])
		}
		if passed = calendar.One(cell); settled {
			r.open.Remove(passed)
			r.fruitful = true
		}
	}
	return passed, err
}

// tend starts a window that has not succeeded, if its time has come. It reports
// whether the window needs nothing more.
func (r *round) tend(ctx context.Context, cell int64, latest record.Fired) (settled bool, _ error) {
	again, retries := retryAt(r.series, latest)
	switch {
	case latest.Run == "" && latest.Status != record.Cancelled:
		return r.start(ctx, cell, "")
	case latest.Status.Unfinished():
		return false, nil
	case latest.Status != record.Interrupted && !retries:
		return true, nil
	case latest.Status == record.Interrupted:
		// Workers that cannot go on with a run, as with another key, would end each next one too.
		if r.resumed[cell] = cmp.Or(r.resumed[cell], latest.Run); r.resumed[cell] != latest.Run {
			return true, nil
		}
	}
	if lost, err := r.scheduler.lost.in(ctx, latest.Run); lost != "" || err != nil {
		return err == nil, err
	}
	if again.After(now()) {
		r.wakeBy(again)
		r.free-- // it keeps its slot, as in a backfill
		return false, nil
	}
	return r.start(ctx, cell, latest.Run)
}

func (r *round) start(ctx context.Context, cell int64, replaces string) (settled bool, _ error) {
	for _, u := range r.upstreams {
		if met, err := u.confirm(ctx, r.series.Window(cell)); err != nil || !met {
			return false, err
		}
	}
	f := r.trigger.Firing(cell)
	f.Replaces, f.Unasked = replaces, true
	hasRun, err := r.fire(ctx, 0, f, &r.refused)
	switch {
	case errors.Is(err, record.ErrBusy): // another process has filled the slots
		r.free = 0
	case err != nil:
		return false, err
	case hasRun:
		r.free--
		r.fruitful = true
	default: // until the next edit or restart, which may mend it
		r.refusals++
		return true, nil
	}
	return false, nil
}
