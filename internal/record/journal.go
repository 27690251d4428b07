package record

import (
	"context"
	"errors"
	"iter"
	"time"
)

// The refusals that a caller may act on.
var (
	ErrNoRun  = errors.New("no such run")
	ErrFenced = errors.New("another process has taken the run over")
	ErrBusy   = errors.New("the pipeline has as many runs in progress as its concurrency allows")
	ErrRerun  = errors.New("another process has meanwhile rerun the run")
)

// IsRefusal reports whether a journal works, but will not take what it was given.
func IsRefusal(err error) bool {
	return errors.Is(err, ErrFenced) || errors.Is(err, ErrFired) || errors.Is(err, ErrBusy) || errors.Is(err, ErrRerun)
}

// A Journal keeps the events of runs. It is safe for concurrent use, also by
// several processes.
type Journal interface {
	// Append stores all of the batches durably, or none. It fails with [ErrFenced]
	// if a batch's place is taken or its run has ended, which fences a stale writer.
	// A start may be refused with [ErrFired], [ErrBusy] or [ErrRerun], and a [Take]
	// with [ErrBusy]. A Take is the first event of its batch, or follows the start.
	Append(context.Context, []Batch) error

	// Events yields a run's events in order. A run whose process has died ends
	// with the status [Interrupted], unless it is served.
	Events(ctx context.Context, id string) iter.Seq2[Event, error]

	// Definitions returns the [RunStart.Definitions] of a run.
	Definitions(ctx context.Context, id string) ([]byte, error)

	// Runs lists runs. It fails with [ErrCursor] if [Filter.After] is malformed.
	Runs(context.Context, Filter) ([]Summary, error)

	// Firings lists the firings of one key from the first time to the last, in order.
	Firings(ctx context.Context, key string, first, last time.Time) ([]Fired, error)

	// Prune removes the finished runs that started before a time, except the
	// newest keep of them. Child runs go with their parents, and the latest run
	// of a window stays until the window has succeeded. A run also stays with a rerun
	// of it that has not succeeded. It returns how many went.
	Prune(ctx context.Context, before time.Time, keep int) (int, error)

	// RequestCancel asks the process that carries a run to cancel it.
	RequestCancel(ctx context.Context, id string) error

	// CancelRequests lists the unfinished runs that are to be cancelled, whoever carries them.
	CancelRequests(context.Context) ([]string, error)

	Close() error
}

// A Batch is the next events of one run.
type Batch struct {
	Run    string
	Next   int64 // how many events the run has before these
	Events []Event
}

// Read folds a run's events.
func Read(ctx context.Context, journal Journal, id string) (*Run, error) {
	run := NewRun(id)
	for event, err := range journal.Events(ctx, id) {
		if err != nil {
			return nil, err
		}
		run.Apply(event)
	}
	return run, nil
}

// ReadForRerun is [Read], and also fills in [Run.Resumed] unless that run has been pruned.
func ReadForRerun(ctx context.Context, journal Journal, id string) (*Run, error) {
	run, err := Read(ctx, journal, id)
	if err != nil || !run.Resumes && run.From == "" || run.Status == Succeeded {
		return run, err
	}
	if run.Resumed, err = ReadForRerun(ctx, journal, run.RerunOf); err != nil && !errors.Is(err, ErrNoRun) {
		return nil, err
	}
	return run, nil
}

// ReadLatest folds the events of a run's most recent rerun, or of the run
// itself if it has none. Resuming any other would repeat finished work.
func ReadLatest(ctx context.Context, journal Journal, id string) (*Run, error) {
	reruns, err := journal.Runs(ctx, Filter{RerunOf: id, Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(reruns) > 0 {
		return ReadLatest(ctx, journal, reruns[0].ID)
	}
	return ReadForRerun(ctx, journal, id)
}
