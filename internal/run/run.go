package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// A run is one execution of one pipeline.
type run struct {
	*family
	*Job
	*Engine
	parent    *run        // nil unless the same family has it
	awaited   bool        // the parent waits for it
	system    value.Value // what pipeline() gives
	variables *variables
	secrets   []string // the secret parameters of this run and those above it
	past      *past    // nil unless another process began it

	// lineage ends when this run or one above it is asked to cancel. It outlasts
	// the run, for the children that are not waited for.
	lineage    context.Context
	endLineage context.CancelCauseFunc

	emitting sync.Mutex
	warned   map[string]bool
}

func (f *family) newRun(job *Job, parent *run) *run {
	r := &run{family: f, Job: job, Engine: f.engine, parent: parent, variables: newVariables(job.Pipeline), secrets: job.parameters.Secrets(), warned: map[string]bool{}}
	if job.datasets != nil {
		r.Engine = new(*f.engine)
		r.Connections = r.Connections.WithDatasets(job.datasets)
	}
	above := f.ctx
	if parent != nil {
		above, r.secrets = parent.lineage, slices.Concat(parent.secrets, r.secrets)
	}
	r.lineage, r.endLineage = context.WithCancelCause(above)
	r.system = r.systemVariables(job.Pipeline, job.parameters, runFacts{
		id: value.String(job.id), group: value.String(job.start.GroupID), trigger: job.start.Trigger,
		parentName: job.start.Caller, parentID: value.String(job.start.Parent),
	})
	return r
}

// An ending is how a run ended, for the activity that called it.
type ending struct {
	verdict
	message     string
	returnValue value.Value
}

// execute walks a run whose start has been recorded.
func (r *run) execute(ctx context.Context) ending {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r.host.cancels.Store(r.id, context.CancelCauseFunc(func(cause error) {
		cancel(cause)
		r.endLineage(cause)
	}))
	defer r.host.cancels.Delete(r.id)

	defer r.enterLane(ctx)()
	end := ending{status: record.Cancelled}
	if r.parent == nil || r.awaitPlace(ctx) == nil {
		end.verdict = r.topScope().graph(ctx, r.Pipeline.Graph)
	}
	recorded := &record.RunEnd{Status: end.status}
	switch cause := context.Cause(ctx); {
	case end.status == record.Failed:
		end.message, recorded.Code = fmt.Sprintf("Operation on target %s failed: %s", end.failure.Target, end.failure.Message), end.failure.Code
	case end.status == record.Cancelled && errors.Is(cause, context.Canceled):
		end.message = "the run was cancelled"
	case end.status == record.Cancelled:
		end.message = cause.Error()
	}
	r.endUnreachedChildren()
	variables, returnValue := r.variables.all()
	end.returnValue, recorded.Message = returnValue, end.message
	recorded.Variables, recorded.ReturnValue = variables.Redacted().AppendJSON(nil), returnValue.Redacted().AppendJSON(nil)
	r.emit(record.Event{Ended: recorded})
	return end
}

func (r *run) emit(e record.Event) {
	if r.past.holds(e) {
		return
	}
	r.emitting.Lock()
	defer r.emitting.Unlock()
	e.At = now()
	r.log.Add(r.id, e)
	r.observe(e)
}

func (r *run) observe(e record.Event) {
	if r.Observe != nil {
		r.Observe(r.id, e)
	}
	if r.letGo.Load() {
		return
	}
	r.host.observe(r.Job, e)
}

// warn records a warning once, also in each run that waits for this one.
func (r *run) warn(text string) {
	r.emitting.Lock()
	repeat := r.warned[text]
	r.warned[text] = true
	r.emitting.Unlock()
	if repeat {
		return
	}
	r.emit(record.Event{Warning: &text})
	if r.awaited {
		r.parent.warn(text)
	}
}
