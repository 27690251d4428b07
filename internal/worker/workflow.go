package worker

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// These names, and the steps of the workflow, are in the histories that Temporal keeps.
// A release that changes them cannot go on with the workflows of an earlier one.
const (
	workflowName = "PipelarkRun"
	activityName = "Carry"
	wakeSignal   = "wake"
)

// Temporal demands a limit on an activity. A run has its own timeouts.
const forever = 10 * 365 * 24 * time.Hour

func workflowID(run string) string { return "pipelark-" + run }

// seeThrough is the workflow: it has a run carried until that has ended. A failed try
// is repeated by Temporal, which adds nothing to the history. The wake signal cuts
// short the pause before the next one.
func (w *worker) seeThrough(ctx workflow.Context, id string) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: forever, HeartbeatTimeout: w.heartbeatTimeout,
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: retryPause, BackoffCoefficient: 1},

		// A try that has begun goes on, and no second one may start beside it.
		WaitForCancellation: true,
	})
	wakes := workflow.GetSignalChannel(ctx, wakeSignal)
	for ended := false; !ended; {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
			return workflow.NewContinueAsNewError(ctx, workflowName, id)
		}
		trying, interrupt := workflow.WithCancel(ctx)
		carried := workflow.ExecuteActivity(trying, activityName, id)
		workflow.NewSelector(ctx).
			AddFuture(carried, func(workflow.Future) {}).
			AddReceive(wakes, func(workflow.ReceiveChannel, bool) { interrupt() }).
			Select(ctx)
		_ = carried.Get(ctx, &ended)  // whatever went wrong, the run needs another try
		for wakes.ReceiveAsync(nil) { // which answers all of these
			continue
		}
	}
	return nil
}
