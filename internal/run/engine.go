// Package run is the interpreter. It walks a plan, starts each activity as soon
// as it is ready, and is the only writer of a run's events.
//
// [Engine.Rehearse] takes the same walk without any I/O, to find beforehand
// what is certain to go wrong and to describe a dry run. An activity's start is
// durable before it does anything outside the run, and nothing secret reaches
// an event. A [Host] carries runs for a service: it goes on with a run that
// another process has left, by walking it again with the recorded results.
package run

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
)

// MostSessions is how many database sessions a run holds at once. Nested loops
// multiply, and a server takes about a hundred connections by default. This
// leaves room for Azure's largest batch, and for other clients.
const MostSessions = 64

// An Engine runs the pipelines of one factory, any number at once.
type Engine struct {
	Plan        *plan.Plan
	Config      *config.Config
	Connections *connect.Map
	Kinds       config.Named[activity.Kind] // by activity type
	Journal     record.Journal

	// Served says that a [Host] carries the runs, so that they can be called back.
	Served bool

	// Frozen, if set, makes runs repeatable for tests: the clock stands at this
	// time, ids and random values are the same each time, and waits are skipped.
	Frozen time.Time

	// Observe sees every event, those of child runs too. The events of one run
	// come one at a time and in order.
	Observe func(runID string, e record.Event)

	// Advance, if set, hears how far each copy has come. None of it is recorded.
	Advance func(runID, path string, rows, bytes int64, share float64)
}

// A Request asks for one run.
type Request struct {
	Pipeline  *plan.Pipeline
	Arguments jsontree.Node // an object of parameter values
	Origin    record.Origin
	Rerun     *Rerun // nil for a run of its own

	// Trigger is what asks for the run; its ID and Time are filled in at the
	// start. It is empty for a manual run.
	Trigger record.Trigger

	// Firing, if set, makes the run the latest of that firing. If another run got
	// there first, nothing is done or recorded, and the error is [record.ErrFired].
	Firing *record.Firing
}

// Run carries a run to its end, and waits for the child runs that it did not
// wait for. How the run went is in its events; the error says only that they
// could not all be recorded. Callers rehearse first.
func (e *Engine) Run(ctx context.Context, request Request) error {
	h := newHost(e.Journal, MostSessions)
	id, trigger := uuid.NewString(), fired(request.trigger())
	if e.frozen() {
		ctx, id, trigger.ID, trigger.Time = clock.WithoutWaiting(ctx), frozenRunID, frozenRunID, e.Frozen
	}
	f := h.newFamily(ctx, e)
	var watcher sync.WaitGroup
	if !e.frozen() {
		watcher.Go(func() { h.WatchCancelRequests(f.ctx, func(string) {}) })
	}
	r := f.newRun(newJob(id, e, request, trigger, nil), nil)
	if r.emit(record.Event{Started: r.start}); request.Firing != nil {
		_ = f.record() // stops the run if the firing is not its own
	}
	r.execute(f.ctx)
	f.detached.Wait()
	f.abort(nil)
	watcher.Wait()
	err := f.log.Close()
	if err != nil && f.log.Empty() {
		return Unstarted{err}
	}
	return err
}

// Unstarted is why not even a run's start was recorded, so that it did nothing.
type Unstarted struct{ error }

func (u Unstarted) Unwrap() error { return u.error }

func (e *Engine) azureLimits() bool { return e.Config.Limits == config.LimitsAzure }

func now() time.Time { return time.Now().UTC() }
