package scheduler

import (
	"context"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

// A firing that was due at most this long before a server was there still runs.
const grace = time.Minute

const (
	missedAtOnce  = 5000
	missedMessage = "no server could fire it when it was due"
)

// A schedule fires one target of a schedule trigger. It records its firings
// strictly in order, so the latest in the journal tells where to go on.
type schedule struct {
	*crew
	target  int
	refused complaint

	after   time.Time // every firing up to here has been seen to
	placed  bool      // after has taken the journal into account
	watched time.Time // since when this process has been awake for it
	rested  time.Time // when the last step ended
}

func newSchedule(c *crew, target int, after, watched time.Time) *schedule {
	return &schedule{crew: c, target: target, refused: complaint{log: c.log}, after: after, watched: watched, rested: now()}
}

// noticeSuspension counts the time for which the process or its machine has slept as down.
func (s *schedule) noticeSuspension() {
	if now().Sub(s.rested) > grace {
		s.watched = now()
	}
}

func (s *schedule) step(ctx context.Context, t *turn) error {
	s.noticeSuspension()
	defer func() { s.rested = now() }()
	if err := s.place(ctx); err != nil {
		return err
	}
	due, more := s.trigger.Calendar.Next(s.after)
	if !more {
		return nil
	}
	if t.wakeBy(due); due.After(now()) {
		return nil
	}
	// Another process may have stopped the trigger since the last poll.
	if state, err := s.scheduler.switches.since(ctx, due, s.trigger.Key); err != nil || !same(state, s.started) {
		*t = turn{}
		return err
	}
	if overdue := s.watched.Add(-grace - time.Nanosecond); !due.After(overdue) {
		_, err := s.miss(ctx, overdue, missedMessage)
		return err
	}
	_, err := s.fire(ctx, s.target, s.firing(due), &s.refused)
	if err == nil {
		s.after, t.fruitful = due, true
	}
	return err
}

func (s *schedule) firing(due time.Time) record.Firing {
	return record.Firing{Key: s.trigger.KeyOf(s.target), Time: due}
}

func (s *schedule) place(ctx context.Context) error {
	if s.placed {
		return nil
	}
	latest, err := s.scheduler.journal.TriggerRuns(ctx, record.FiringFilter{Keys: []string{s.trigger.KeyOf(s.target)}, Descending: true, Limit: 1})
	if s.placed = err == nil; len(latest) > 0 {
		s.after = later(s.after, latest[0].Time)
	}
	return err
}

// miss records some of the firings up to a time as missed, and reports whether that was all of them.
func (s *schedule) miss(ctx context.Context, until time.Time, why string) (done bool, _ error) {
	var missed []record.Firing
	for due, more := s.trigger.Calendar.Next(s.after); more && !due.After(until) && len(missed) < missedAtOnce; due, more = s.trigger.Calendar.Next(due) {
		missed = append(missed, s.firing(due))
	}
	if len(missed) == 0 {
		return true, nil
	}
	if err := s.scheduler.journal.Miss(ctx, missed, record.Missed, why); err != nil {
		return false, err
	}
	s.after = missed[len(missed)-1].Time
	s.log.Warn("firings were missed", "count", len(missed), "from", missed[0].Time, "to", s.after, "reason", why)
	return len(missed) < missedAtOnce, nil
}

// forfeit records all of the firings up to a time that have had no run as missed.
func (s *schedule) forfeit(ctx context.Context, until time.Time, why string) error {
	err := s.place(ctx)
	for done := false; !done && err == nil; {
		done, err = s.miss(ctx, until, why)
	}
	return err
}
