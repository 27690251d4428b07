package scheduler

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/service"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/workspace"
)

// A crew fires one started trigger, as one workspace defines it.
type crew struct {
	scheduler *Scheduler
	workspace *workspace.Workspace
	trigger   *trigger.Trigger
	started   record.Switch
	log       *slog.Logger

	windows   *windows    // nil for a schedule
	schedules []*schedule // one for each of its targets
	cancel    context.CancelFunc
	working   sync.WaitGroup
}

func (s *Scheduler) engage(ctx context.Context, t *trigger.Trigger, started record.Switch) error {
	if t.Series != nil && len(s.switches.outdated(t)) > 0 {
		s.log.Error("trigger stopped, since its windows are now cut differently; starting it runs them all from its start", "trigger", t.Name)
		return s.switches.set(ctx, t.Key, false)
	}
	since, err := s.switches.mark(ctx, t)
	if err != nil {
		return err
	}
	c := &crew{scheduler: s, workspace: s.seen, trigger: t, started: started, log: s.log.With("trigger", t.Name)}
	s.crews[t.Key] = c
	ctx, c.cancel = context.WithCancel(s.running)
	if t.Series != nil {
		c.windows = newWindows(c)
		c.working.Go(func() { c.repeat(ctx, c.windows.step) })
		return nil
	}
	for target, marked := range since {
		lane := newSchedule(c, target, later(marked, started.Since), s.watched[t.Key])
		c.schedules = append(c.schedules, lane)
		c.working.Go(func() { c.repeat(ctx, lane.step) })
	}
	return nil
}

func (c *crew) halt() {
	c.cancel()
	c.working.Wait()
}

// dismiss ends a crew whose trigger is now next, which may be nil, and has that switch.
// Unless a new crew goes on with the same firings, those that it still owed are missed.
func (s *Scheduler) dismiss(ctx context.Context, c *crew, next *trigger.Trigger, state record.Switch) error {
	c.halt()
	for target, lane := range c.schedules {
		if lane.noticeSuspension(); next != nil {
			s.watched[next.Key] = later(s.watched[next.Key], lane.watched)
		}
		var err error
		switch {
		case !state.Started:
			err = lane.forfeit(ctx, state.Since, "the trigger was stopped before its run could be queued")
		case same(state, c.started) && (next == nil || next.Timing != c.trigger.Timing || target >= len(next.Targets)):
			err = lane.forfeit(ctx, now(), "the trigger was changed before its run could be queued")
		}
		if err != nil {
			return err
		}
	}
	if s.seen.Triggers().Find(c.trigger.Name) == nil {
		return s.switches.unmark(ctx, c.trigger)
	}
	return nil
}

// A turn is what one step did, and when the next is wanted.
type turn struct {
	next       time.Time // if before the next poll
	awaitsRuns bool      // or when a run ends
	fruitful   bool
}

func (t *turn) wakeBy(at time.Time) {
	if t.next.IsZero() || at.Before(t.next) {
		t.next = at
	}
}

// Most runs that end are other triggers'. So after each step that finds nothing
// to do, endings are ignored for twice as long, between these bounds. Endings in
// other processes are not announced, so the polls for them slow down likewise.
const (
	leastRest    = time.Millisecond
	mostRest     = 250 * time.Millisecond
	restsPerPoll = 32
)

// repeat takes steps until ctx ends. Each does a bounded amount of work.
func (c *crew) repeat(ctx context.Context, step func(context.Context, *turn) error) {
	trouble, rest := complaint{log: c.log}, leastRest
	for {
		var t turn
		ended := c.scheduler.service.Ended()
		err := step(ctx, &t)
		if ctx.Err() != nil {
			return
		}
		if trouble.about(err, "firings are held back"); err != nil {
			t = turn{awaitsRuns: errors.Is(err, service.ErrQueueFull), fruitful: t.fruitful}
		}
		if rest = min(2*rest, mostRest); t.fruitful {
			rest = leastRest
		}
		t.wakeBy(now().Add(pollInterval))
		if t.awaitsRuns {
			t.wakeBy(now().Add(restsPerPoll * rest))
			_ = clock.Sleep(ctx, min(rest, time.Until(t.next)))
		} else {
			ended = nil
		}
		select {
		case <-ctx.Done():
			return
		case <-ended:
		case <-time.After(time.Until(t.next)):
		}
	}
}

// A refusal is why the run of a firing cannot be made from today's definitions.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// submit queues the run of a firing, in the place of its latest one.
func (s *Scheduler) submit(ctx context.Context, w *workspace.Workspace, t *trigger.Trigger, target int, f record.Firing, afresh bool) (string, error) {
	request, err := t.Request(target, f, now())
	if err != nil {
		return "", refusal{err}
	}
	if err := trigger.Replace(ctx, s.journal, &request, f.Replaces, afresh); err != nil {
		return "", err
	}
	id, err := s.service.Submit(ctx, w, request)
	if problems, ok := errors.AsType[diag.List](err); ok {
		return "", refusal{problems}
	}
	return id, err
}

// fire sees to it that a firing has a run, here or elsewhere, or else is
// recorded as failed and complained about.
func (c *crew) fire(ctx context.Context, target int, f record.Firing, refused *complaint) (hasRun bool, _ error) {
	id, err := c.scheduler.submit(ctx, c.workspace, c.trigger, target, f, false)
	if _, ok := errors.AsType[refusal](err); ok {
		refused.about(err, "a firing's run cannot be made")
		return false, c.scheduler.journal.Miss(ctx, []record.Firing{f}, record.Failed, err.Error())
	}
	if errors.Is(err, record.ErrFired) {
		return true, nil
	}
	if err == nil {
		c.log.Debug("fired", "time", f.Time, "run", id)
	}
	return err == nil, err
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
