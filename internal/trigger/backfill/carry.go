package backfill

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/trigger/calendar"
)

// How often a window that another process runs is looked at.
const pollInterval = 100 * time.Millisecond

// carry runs a window, or follows the run that has it, until it succeeds or its
// retries are used up.
func (b *Backfill) carry(ctx context.Context, w *Window) error {
	recording := context.WithoutCancel(ctx) // how a cancelled run ended is still read
	for failures := 0; ; {
		if !w.taken {
			if err := b.start(ctx, w); err != nil {
				return err
			}
		}
		if err := b.refresh(recording, w); err != nil {
			return err
		}
		var pause time.Duration
		switch w.Status {
		case record.Queued, record.InProgress:
			pause = pollInterval
		case record.Interrupted: // the other process was killed
		case record.Failed:
			if failures++; failures > w.Trigger.Series.Retries {
				return nil
			}
			pause = w.Trigger.Series.RetryInterval
		default:
			return nil
		}
		if cmp.Or(ctx.Err(), clock.Sleep(ctx, pause)) != nil {
			return nil //nolint:nilerr // the window stays as it last stood
		}
	}
}

// start carries a new run of the window to its end, unless another run has it.
// While other processes use up the trigger's concurrency, it waits.
func (b *Backfill) start(ctx context.Context, w *Window) error {
	for {
		request, err := b.Request(w)
		if err != nil {
			return err
		}
		if err := trigger.Replace(ctx, b.engine.Journal, &request, w.Run, b.All); err != nil {
			return err
		}
		switch err := b.engine.Run(ctx, request); {
		case errors.Is(err, record.ErrFired):
			return nil
		case !errors.Is(err, record.ErrBusy):
			return err
		case clock.Sleep(ctx, pollInterval) != nil:
			return nil //nolint:nilerr // the window stays as it last stood
		}
	}
}

func (b *Backfill) refresh(ctx context.Context, w *Window) error {
	history, err := w.Trigger.History(ctx, b.engine.Journal, calendar.One(w.Cell))
	if err != nil {
		return err
	}
	latest := history[w.Cell]
	w.Status, w.Run, w.Message = cmp.Or(latest.Status, trigger.Due), latest.Run, latest.Message
	w.taken = latest.Status.Unfinished()
	return b.holdIfUnknown(ctx, w, latest.Status)
}

// holdIfUnknown keeps a window from running again if its latest run, which has
// the status, lost track of work that it had sent.
func (b *Backfill) holdIfUnknown(ctx context.Context, w *Window, status record.Status) error {
	if status == record.Succeeded || status.Unfinished() {
		return nil
	}
	lost, err := trigger.LostWork(ctx, b.engine.Journal, w.Run)
	if lost != "" {
		w.Status, w.Message = trigger.Unknown, lost
	}
	return err
}
