package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// ErrEnded means that there is nothing left to do for a run.
var ErrEnded = errors.New("the run has ended")

// A hindrance is why a run can never go on here, as opposed to a journal that fails.
type hindrance struct{ error }

// Job reads an unfinished run from the journal. A run that is to be cancelled, or
// that cannot go on with this engine in this scope, is ended instead.
func (h *Host) Job(ctx context.Context, e *Engine, scope, id string) (*Job, error) {
	summary, err := record.Summarize(ctx, h.journal, id)
	if errors.Is(err, record.ErrNoRun) || err == nil && !summary.Status.Unfinished() {
		return nil, ErrEnded
	} else if err != nil {
		return nil, err
	}
	recorded, err := record.Read(ctx, h.journal, id)
	if err != nil {
		return nil, err
	}
	if !recorded.Status.Unfinished() {
		return nil, ErrEnded
	}
	end := record.RunEnd{Status: record.Cancelled, Message: errCancelRequested.Error()}
	if !summary.Cancelling {
		job, err := h.recallJob(ctx, e, scope, recorded)
		if _, hindered := errors.AsType[hindrance](err); !hindered {
			return job, err
		}
		end = record.RunEnd{Status: record.Interrupted, Message: "the run cannot go on in this process: " + err.Error()}
	}
	if err := h.abandon(ctx, recorded, end); err != nil {
		return nil, err
	}
	return nil, ErrEnded
}

func (h *Host) recallJob(ctx context.Context, e *Engine, scope string, recorded *record.Run) (*Job, error) {
	if recorded.Origin.Scope != scope {
		return nil, hindrance{errors.New("it was accepted under another --env, --db or --connect; rerun it under those")}
	}
	job := &Job{id: recorded.ID, loaded: e, start: &recorded.RunStart, accepted: recorded.Start, recorded: recorded, secrets: map[string]value.Value{}}
	sealed, err := h.unseal(ctx, job.id, startBox)
	if err != nil {
		return nil, err
	}
	parameters, _ := value.Parse(recorded.Parameters) // the journal has checked it
	job.parameters = withSecrets(parameters, sealed.Get("parameters"))
	for _, a := range recorded.Finished {
		if id := a.ActivityRunID(job.id); a.Result.Masked && !a.Reused {
			if job.secrets[id], err = h.unseal(ctx, job.id, id); err != nil {
				return nil, err
			}
		}
	}
	if err := h.recallPipeline(ctx, job, sealed.Get("definitions")); err != nil {
		return nil, err
	}
	return job, h.recallRerun(ctx, job)
}

// recallPipeline gives a job the definitions that its run started with. Today's are
// preferred if they are the same, since their messages point into the user's files.
func (h *Host) recallPipeline(ctx context.Context, job *Job, complete value.Value) (err error) {
	text := complete.AppendJSON(nil)
	if complete.IsNull() {
		if text, err = h.journal.Definitions(ctx, job.id); err != nil {
			return err
		}
	}
	plan := job.loaded.Plan
	if resource := plan.Factory.Pipelines.Find(job.start.Pipeline); resource != nil {
		if today := plan.Compiled(resource); today.Problems.Err() == nil && bytes.Equal(today.Complete().AppendJSON(nil), text) {
			job.Pipeline = today
			return nil
		}
	}
	if job.Pipeline, job.datasets, err = plan.Recall(job.start.Pipeline, job.start.Part, text); err != nil {
		return hindrance{err}
	}
	return nil
}

func (h *Host) recallRerun(ctx context.Context, job *Job) error {
	start := job.start
	if !start.Resumes && start.From == "" {
		return nil
	}
	earlier, err := record.ReadForRerun(ctx, h.journal, start.RerunOf)
	if errors.Is(err, record.ErrNoRun) {
		return hindrance{fmt.Errorf("it is a rerun of %s, which has been pruned", start.RerunOf)}
	} else if err == nil {
		job.Rerun = newRerun(job.Pipeline, earlier, job.Pipeline.Step(start.From), false)
	}
	return err
}

func (j *Job) hadEffects() bool {
	return j.recorded != nil && slices.ContainsFunc(j.recorded.Attempts, func(a *record.Attempt) bool { return a.Effects || a.Child != "" })
}

// CancelQueued ends a run if it still waits to be carried.
func (h *Host) CancelQueued(ctx context.Context, id string) error {
	summary, err := record.Summarize(ctx, h.journal, id)
	if err != nil || summary.Status != record.Queued {
		return err
	}
	recorded, err := record.Read(ctx, h.journal, id)
	if err != nil || recorded.Status != record.Queued || recorded.Parent != "" && !recorded.Detached {
		return err
	}
	if err := h.abandon(ctx, recorded, record.RunEnd{Status: record.Cancelled, Message: errCancelRequested.Error()}); !errors.Is(err, record.ErrFenced) {
		return err
	}
	return nil // it has just been taken, and its carrier sees the request
}

// abandon ends a run that nobody carries, after the children that it waits for.
func (h *Host) abandon(ctx context.Context, recorded *record.Run, end record.RunEnd) error {
	if err := h.abandonChildren(ctx, recorded, end); err != nil {
		return err
	}
	event := record.Event{At: now(), Ended: &end}
	err := h.journal.Append(ctx, []record.Batch{{Run: recorded.ID, Next: recorded.Events, Events: []record.Event{event}}})
	if err == nil {
		h.observe(&Job{id: recorded.ID, start: &recorded.RunStart, accepted: recorded.Start}, event)
	}
	return err
}

func (h *Host) abandonChildren(ctx context.Context, parent *record.Run, end record.RunEnd) error {
	for _, a := range parent.Attempts {
		if a.Child == "" || a.Result.Status != record.InProgress {
			continue
		}
		child, err := record.Read(ctx, h.journal, a.Child)
		if err == nil && child.Status.Unfinished() && !child.Detached {
			err = h.abandon(ctx, child, end)
		}
		if err != nil && !errors.Is(err, record.ErrNoRun) {
			return err
		}
	}
	return nil
}

// endUnreachedChildren ends the children that another process began, and to which
// this one's walk did not come back since it was cancelled or out of time.
func (r *run) endUnreachedChildren() {
	if r.past == nil || r.record() != nil {
		return
	}
	if err := r.host.abandonChildren(r.ctx, r.recorded, record.RunEnd{Status: record.Cancelled, Message: "the run that waited for it has ended"}); err != nil {
		r.release(err)
	}
}

// begunChild returns the child that another process started for this call, if it did.
func (c *call) begunChild(ctx context.Context) (*child, error) {
	if c.begun == nil {
		return nil, nil
	}
	host, ctx := c.run.host, context.WithoutCancel(ctx)
	job, err := host.recallChild(ctx, c.run, c.child)
	var recorded *record.Run
	if err == nil && job == nil {
		recorded, err = record.Read(ctx, host.journal, c.child)
	}
	switch {
	case errors.Is(err, record.ErrNoRun):
		return nil, nil
	case err != nil:
		c.run.release(err)
		return nil, err
	case job != nil:
		r := c.run.newRun(job, c.run)
		r.awaited = true
		return &child{pipeline: job.start.Pipeline, await: r.executeCalled}, nil
	case recorded.Detached:
		return &child{pipeline: recorded.Pipeline}, nil
	}
	returned, _ := value.Parse(recorded.ReturnValue) // null if there was none
	end := ending{status: recorded.Status, failure: &record.Failure{Code: recorded.Code}, redone: recorded.Resumes, message: recorded.Message, returnValue: withoutMasks(returned)}
	return &child{pipeline: recorded.Pipeline, await: func(context.Context) ending { return end }}, nil
}

// recallChild returns nil for a child that has ended, or that is carried by itself.
func (h *Host) recallChild(ctx context.Context, parent *run, id string) (*Job, error) {
	recorded, err := record.Read(ctx, h.journal, id)
	if err != nil || recorded.Detached {
		return nil, err
	}
	job, err := h.Job(ctx, parent.engine, parent.start.Origin.Scope, id)
	if errors.Is(err, ErrEnded) {
		return nil, nil
	}
	return job, err
}
