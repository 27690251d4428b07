// Package backfill runs the windows of some triggers that are due and have not
// succeeded, each after the windows that it depends on.
//
// All state is in the journal, which lets only one run take a window. Where
// another process has taken one, a backfill waits for it in one of its own
// slots, so that together they keep to the trigger's concurrency.
package backfill

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pipelark/pipelark/internal/check"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/trigger/calendar"
)

// MostWindows is the stated limit on one backfill.
const MostWindows = 1_000_000

// Options say which windows to run, and how.
type Options struct {
	From, To time.Time // a window must start at or after From and before To; either may be zero
	Now      time.Time
	Most     int64 // of the windows that are still to run

	All          bool // run those that have succeeded too
	RetryUnknown bool // run those whose SQL may already have taken effect too

	Arguments jsontree.Node // laid over the trigger's
	Origin    record.Origin
}

// TooMany is the error of a backfill with more windows to run than [Options.Most].
type TooMany int64

func (n TooMany) Error() string { return fmt.Sprintf("this backfill has %d windows to run", int64(n)) }

// A Window is one window of a backfill, and how it stands.
type Window struct {
	trigger.Window
	Trigger *trigger.Trigger
	Status  record.Status
	Run     string // its latest, if it has any
	Message string
	Earlier bool // it had succeeded before this backfill

	needs []need // those not yet known to be met
	taken bool   // another process was running it when last seen
}

// A need is some windows that must have succeeded.
type need struct {
	trigger.Dependency
	cells calendar.Range
}

// A Backfill is the windows of one call.
type Backfill struct {
	Options
	Windows []*Window // by trigger, and then oldest first

	engine    *run.Engine
	succeeded map[place]bool
}

type place struct {
	trigger *trigger.Trigger
	cell    int64
}

// New finds the due windows of triggers that have a series, and reads how they
// stand. The engine's journal may be nil until the backfill runs.
func New(ctx context.Context, engine *run.Engine, triggers trigger.Triggers, options Options) (*Backfill, error) {
	b := &Backfill{Options: options, engine: engine, succeeded: map[place]bool{}}
	history := map[place]record.Fired{}
	var total, done int64
	for _, t := range triggers {
		if err := b.readHistory(ctx, t, b.selected(t), history); err != nil {
			return nil, err
		}
		total += b.selected(t).Len()
	}
	for _, latest := range history {
		if latest.Status == record.Succeeded && !b.All {
			done++
		}
	}
	if total-done > b.Most {
		return nil, TooMany(total - done)
	}
	for _, t := range triggers {
		for cells := b.selected(t); cells.Len() > 0; cells.First++ {
			if err := b.add(ctx, t, cells.First, history[place{t, cells.First}]); err != nil {
				return nil, err
			}
		}
	}
	return b, b.readUpstream(ctx)
}

func (b *Backfill) selected(t *trigger.Trigger) calendar.Range {
	cells := t.Series.DueBy(b.Now)
	chosen := t.Series.Starting(b.From, b.To)
	if b.From.IsZero() {
		chosen.First = cells.First
	}
	if b.To.IsZero() {
		chosen.End = cells.End
	}
	return cells.Within(chosen)
}

// readHistory adds the latest runs of some windows.
func (b *Backfill) readHistory(ctx context.Context, t *trigger.Trigger, cells calendar.Range, into map[place]record.Fired) error {
	latest, err := t.History(ctx, b.engine.Journal, cells)
	for cell, fired := range latest {
		into[place{t, cell}] = fired
	}
	return err
}

func (b *Backfill) add(ctx context.Context, t *trigger.Trigger, cell int64, latest record.Fired) error {
	w := &Window{Window: t.Series.Window(cell), Trigger: t, Status: trigger.Due, Run: latest.Run, taken: latest.Status.Unfinished()}
	b.Windows = append(b.Windows, w)
	if w.Earlier = latest.Status == record.Succeeded && !b.All; w.Earlier {
		w.Status = record.Succeeded
		return nil
	}
	for _, dependency := range t.Series.Dependencies {
		cells, err := dependency.Needed(w.Window)
		if err != nil {
			return err
		}
		w.needs = append(w.needs, need{dependency, cells})
	}
	if b.RetryUnknown {
		return nil
	}
	return b.holdIfUnknown(ctx, w, latest.Status)
}

// readUpstream learns which of the windows that are needed have succeeded.
func (b *Backfill) readUpstream(ctx context.Context) error {
	spans := map[*trigger.Trigger]calendar.Range{}
	for _, w := range b.Windows {
		for _, n := range w.needs {
			for _, t := range n.On {
				span, seen := spans[t]
				if !seen {
					span = n.cells
				}
				spans[t] = calendar.Range{First: min(span.First, n.cells.First), End: max(span.End, n.cells.End)}
			}
		}
	}
	history := map[place]record.Fired{}
	for t, span := range spans {
		if err := b.readHistory(ctx, t, span, history); err != nil {
			return err
		}
	}
	for at, latest := range history {
		b.succeeded[at] = latest.Status == record.Succeeded
	}
	for _, w := range b.Windows {
		b.succeeded[place{w.Trigger, w.Cell}] = w.Earlier
	}
	return nil
}

// Request returns the run of a window, as if it had none before.
func (b *Backfill) Request(w *Window) (run.Request, error) {
	request, err := w.Trigger.Request(0, w.Trigger.Firing(w.Cell), time.Now())
	request.Origin, request.Arguments = b.Origin, trigger.Overlay(request.Arguments, b.Arguments.Value)
	return request, err
}

// Rehearse returns what is certain to go wrong in any window that is due. Of
// each trigger, it reports the first such window.
func (b *Backfill) Rehearse(ctx context.Context) diag.List {
	var problems diag.List
	var spoilt *trigger.Trigger
	for _, w := range b.Windows {
		if w.Status != trigger.Due || w.Trigger == spoilt || ctx.Err() != nil {
			continue
		}
		request, err := b.Request(w)
		found := diag.From(err, diag.Pos{}, "invalid-trigger")
		if err == nil {
			found = check.BeforeRun(b.engine, request)
		}
		if problems = slices.Concat(problems, found).Unique(); found.Err() != nil {
			spoilt = w.Trigger
		}
	}
	return problems
}
