package record

import (
	"time"
)

// A Run is the state that a run's events add up to.
type Run struct {
	ID string
	RunStart
	RunEnd
	Start, End time.Time
	Events     int64 // how many have been folded
	Warnings   []string
	Attempts   []*Attempt  // in the order they started
	Finished   []*Attempt  // in the order they ended
	Iterations []Iteration // in the order they started

	// Resumed is the run that this one went on from, if it did so and did not
	// succeed. Only [ReadForRerun] sets it.
	Resumed *Run

	open      map[AttemptID]*Attempt
	iterating map[string]int
}

// An Attempt is one try of one activity, or the note that it was skipped.
type Attempt struct {
	*AttemptStart
	Result     *AttemptEnd // its status is InProgress until it ends
	Start, End time.Time
	After      int // how many attempts had ended when it started
}

// NewRun returns the state of a run before its first event.
func NewRun(id string) *Run {
	return &Run{ID: id, Status: InProgress, open: map[AttemptID]*Attempt{}, iterating: map[string]int{}}
}

var inProgress = &AttemptEnd{Status: InProgress}

// Apply folds the next event into r. It returns the attempt that the event
// started or ended, if any.
func (r *Run) Apply(e Event) *Attempt {
	r.Events++
	switch {
	case e.Started != nil:
		if r.RunStart, r.Start = *e.Started, e.At; r.Queued {
			r.Status = Queued
		}
	case e.Taken != nil:
		r.Status = InProgress
	case e.Began != nil:
		attempt := &Attempt{AttemptStart: e.Began, Result: inProgress, Start: e.At, After: len(r.Finished)}
		r.Attempts = append(r.Attempts, attempt)
		r.open[attempt.AttemptID] = attempt
		return attempt
	case e.Finished != nil:
		return r.finish(e.Finished, e.At)
	case e.Iteration != nil:
		r.iterate(*e.Iteration)
	case e.Warning != nil:
		r.Warnings = append(r.Warnings, *e.Warning)
	case e.Ended != nil:
		r.RunEnd, r.End = *e.Ended, e.At
		r.abandonOpenAttempts()
	}
	return nil
}

func (r *Run) finish(end *AttemptEnd, at time.Time) *Attempt {
	attempt := r.open[end.AttemptID]
	if attempt != nil {
		attempt.Result, attempt.End = end, at
		r.Finished = append(r.Finished, attempt)
		delete(r.open, end.AttemptID)
	}
	return attempt
}

func (r *Run) iterate(it Iteration) {
	if i, started := r.iterating[it.Path]; started {
		r.Iterations[i].Status = it.Status
		delete(r.iterating, it.Path)
		return
	}
	r.iterating[it.Path] = len(r.Iterations)
	r.Iterations = append(r.Iterations, it)
}

// abandonOpenAttempts ends what was in flight when the run's process died.
func (r *Run) abandonOpenAttempts() {
	for i := len(r.Attempts) - 1; i >= 0 && len(r.open) > 0; i-- {
		attempt := r.Attempts[i]
		if attempt.Result != inProgress {
			continue
		}
		end := &AttemptEnd{AttemptID: attempt.AttemptID, Status: Interrupted}
		if attempt.Effects {
			end.Status, end.Error = Failed, attempt.Lost()
		}
		r.finish(end, r.End)
	}
}

// Lost returns the error of an attempt with effects whose process died.
func (a *AttemptStart) Lost() *Failure {
	return &Failure{
		Code: OutcomeUnknown, Type: "SystemError", Target: a.Name,
		Message: "the process ended while this activity ran, so it may or may not have taken effect",
	}
}
