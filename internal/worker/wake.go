package worker

import (
	"context"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/service"
)

// Of the runs that wait for a place under a pipeline's concurrency, only the first asks
// often. It is woken when it has become the first, and when a run has ended. A wake
// that gets lost costs time and nothing else, so no error here is reported.

const pauseBehindOthers = time.Minute

// pauseInQueue returns how long a run that got no place sleeps, unless it is woken.
func (w *worker) pauseInQueue(ctx context.Context, id string) time.Duration {
	if run, err := record.Summarize(ctx, w.service.Journal, id); err == nil {
		if first := w.firstInQueue(ctx, run.Pipeline); first != "" && first != id {
			return pauseBehindOthers
		}
	}
	return retryPause
}

func (w *worker) firstInQueue(ctx context.Context, pipeline string) (id string) {
	runs, _ := w.service.Journal.Runs(ctx, record.Filter{Pipeline: pipeline, Status: record.Queued, Carried: true, Limit: 1})
	if len(runs) == 0 {
		return ""
	}
	return runs[0].ID
}

func (w *worker) wakeAfterTake(run service.Observed, e record.Event) {
	if e.Taken != nil && e.Taken.Limit > 0 {
		go w.wakeFirst(run.Pipeline)
	}
}

func (w *worker) wakeAfterEnd(id string) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	if run, err := record.Summarize(ctx, w.service.Journal, id); err == nil && run.Limited {
		w.wakeFirst(run.Pipeline)
	}
}

func (w *worker) wakeFirst(pipeline string) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	if id := w.firstInQueue(ctx, pipeline); id != "" {
		_ = w.client.SignalWorkflow(ctx, workflowID(id), "", wakeSignal, nil)
	}
}
