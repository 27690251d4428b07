package worker

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"golang.org/x/sync/singleflight"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/service"
)

// DefaultHeartbeatTimeout is how long a worker may be silent before its runs go to others.
const DefaultHeartbeatTimeout = 15 * time.Second

const (
	retryPause   = time.Second // Temporal's timers are no finer
	failurePause = 5 * time.Second

	// How long a worker that has drained tries to tell Temporal so.
	partingTime = 10 * time.Second
)

// A worker takes runs from Temporal, and has its service carry them.
type worker struct {
	*Temporal
	service          *service.Service
	heartbeatTimeout time.Duration
	poller           sdk.Worker

	carrying context.Context // ends when the grace of a drain is over
	stop     context.CancelFunc
	working  sync.RWMutex       // read-locked by each try
	tries    singleflight.Group // by run id
}

// Work takes runs until [Temporal.Drain], as many at once as the service may carry.
// If it cannot go on, it calls fail.
func (t *Temporal) Work(s *service.Service, heartbeatTimeout time.Duration, fail func(error)) error {
	w := &worker{Temporal: t, service: s, heartbeatTimeout: heartbeatTimeout}
	w.carrying, w.stop = context.WithCancel(context.Background())
	// The history is a few events, so no workflow need be tied to a worker that may die.
	sdk.SetStickyWorkflowCacheSize(0)
	sdk.SetBinaryChecksum("pipelark") // or the SDK reads the whole program to make one
	w.poller = sdk.New(t.client, t.queue, sdk.Options{
		MaxConcurrentActivityExecutionSize: s.MaxRuns,
		MaxHeartbeatThrottleInterval:       heartbeatTimeout / 3,
		WorkerStopTimeout:                  forever,
		DeadlockDetectionTimeout:           time.Minute, // a busy machine is no deadlock
		OnFatalError:                       fail,
	})
	w.poller.RegisterWorkflowWithOptions(w.seeThrough, workflow.RegisterOptions{Name: workflowName})
	w.poller.RegisterActivityWithOptions(w.carry, activity.RegisterOptions{Name: activityName})
	s.Observe(w.wakeAfterTake)
	t.worker = w
	return w.poller.Start()
}

// Drain implements [service.Drainer]. It takes no more runs, gives those that it has
// their grace, and then waits only for the activities under way.
func (t *Temporal) Drain() {
	w := t.worker
	if w == nil {
		return
	}
	defer time.AfterFunc(w.service.Grace, w.stop).Stop()
	parted, part := context.WithCancel(context.Background())
	go func() {
		defer part()
		w.poller.Stop()
	}()
	w.working.Lock()
	w.stop()
	w.working.Unlock()
	defer time.AfterFunc(partingTime, part).Stop()
	<-parted.Done()
}

// carry is the activity. It reports whether the run has ended, and says no more of
// an error than its kind, since the text may be anything.
func (w *worker) carry(ctx context.Context, id string) (ended bool, _ error) {
	if !w.working.TryRLock() { // the worker drains
		return false, nil
	}
	defer w.working.RUnlock()
	carrying, done := w.whileEntrusted(ctx)
	defer done()
	if carrying.Err() != nil {
		return false, nil
	}
	// If Temporal has given up on a try that is still at work here, this one waits for it.
	_, err, _ := w.tries.Do(id, func() (any, error) { return nil, w.service.Carry(carrying, id) })
	switch {
	case err == nil:
		w.wakeAfterEnd(id)
		return true, nil
	case carrying.Err() != nil:
		w.log.Info("left the run for another worker", "run", id)
		return false, nil
	case errors.Is(err, run.ErrSuspended):
		return false, tryAgain("GaveWay", retryPause)
	case errors.Is(err, record.ErrBusy):
		return false, tryAgain("Queued", w.pauseInQueue(carrying, id))
	case errors.Is(err, record.ErrFenced):
		w.log.Warn("another process has taken the run over", "run", id)
		return false, tryAgain("Fenced", retryPause)
	}
	w.log.Error("the run was stopped, and will be taken up again", "run", id, "error", err)
	return false, tryAgain("HistoryUnavailable", failurePause)
}

func tryAgain(kind string, pause time.Duration) error {
	return temporal.NewApplicationErrorWithOptions(kind, kind, temporal.ApplicationErrorOptions{
		NextRetryDelay: pause, Category: temporal.ApplicationErrorCategoryBenign, // which keeps it out of the log
	})
}

// whileEntrusted sends an activity's heartbeats until done is called. Its context ends
// with the grace of a drain, or once Temporal may have given the run to another worker.
func (w *worker) whileEntrusted(task context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(w.carrying)
	beating, stopBeating := context.WithCancel(context.WithoutCancel(task))
	beat := func() {
		activity.RecordHeartbeat(beating)
		cause := context.Cause(task)
		// The workflow cancels only to wake a run, and this one is awake.
		if cause != nil && !temporal.IsCanceledError(cause) {
			cancel()
		}
		if _, givenUp := errors.AsType[*serviceerror.NotFound](cause); givenUp {
			stopBeating()
		}
	}
	// A worker that was paused may find tasks that have long gone to others, and must not fence those off.
	beat()
	go func() {
		for tick := time.Tick(activity.GetInfo(task).HeartbeatTimeout / 10); ; beat() {
			select {
			case <-tick:
			case <-beating.Done():
				return
			}
		}
	}()
	return ctx, func() {
		stopBeating()
		cancel()
	}
}
