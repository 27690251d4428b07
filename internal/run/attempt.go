package run

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/dotnet"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// Error codes and failure types.
const (
	codeInvalidTemplate = "InvalidTemplate"
	codeBadRequest      = "BadRequest"
	codeInnerFailed     = "ActionFailed"
	codeTimedOut        = "ActionTimedOut"
	codeUnrecorded      = "HistoryUnavailable"
	userError           = "UserError"
)

var errTimedOut = errors.New("an activity ran past its timeout")

// perform runs a step whose dependencies are met, as often as its policy allows.
func (s scope) perform(ctx context.Context, step *plan.Step) verdict {
	var earlier *record.Attempt
	if s.resumes {
		earlier = s.run.Rerun.latest[s.earlier+step.Name]
		if s.run.Rerun.keeps(step, earlier) {
			return s.carry(earlier)
		}
		if earlier != nil && earlier.Result.Error != nil && earlier.Result.Error.Code == record.OutcomeUnknown && earlier.Effects {
			s.run.warn(s.prefix + step.Name + " runs again, although its earlier attempt may have taken effect; check that nothing was done twice")
		}
	}
	for id := (record.AttemptID{Path: s.prefix + step.Name}); ; id.Retry++ {
		var end *record.AttemptEnd
		var pause time.Duration
		if was := s.run.past.attempt(id); was != nil && was.Result.Status != record.InProgress {
			s.replay(was)
			end, pause = was.Result, time.Until(was.Result.RetryAt)
		} else {
			a := s.prepare(step, id, was)
			end, pause = a.execute(ctx), a.policy.interval
		}
		if end.RetryAt.IsZero() {
			return verdict{status: end.Status, failure: end.Error, redone: end.Redone || (earlier != nil && earlier.Result.Status != record.Succeeded)}
		}
		if clock.Sleep(ctx, pause) != nil {
			return verdict{status: record.Cancelled}
		}
	}
}

func (s scope) prepare(step *plan.Step, id record.AttemptID, begun *record.Attempt) *attempt {
	a := &attempt{scope: s, id: id, begun: begun}
	switch a.Expressions = &s.env; {
	case s.run.frozen():
		a.Expressions = a.frozenExpressions()
	case begun != nil:
		a.Expressions = s.expressionsAt(begun)
		defer func() { a.Expressions = &s.env }()
	}
	a.RunID = func() string { return a.id.ActivityRunID(s.run.id) }
	a.Mask = a.scrub
	a.Advance = func(rows, bytes int64, share float64) {
		if s.run.Advance != nil {
			s.run.Advance(s.run.id, a.id.Path, rows, bytes, share)
		}
	}
	a.Warn = func(text string) { s.run.warn(a.scrub(text)) }
	return s.run.prepare(s.run.Pipeline, step, a)
}

// refusal says why the attempt cannot start, if it cannot.
func (a *attempt) refusal() error {
	switch {
	case a.unevaluated != nil:
		return a.unevaluated
	case a.Definition.HasPending():
		return errSecretNotKept
	case a.Failed():
		return activity.Failf(codeBadRequest, "%v", a.Problems)
	}
	return nil
}

// execute records the attempt's start, does its work and records its end.
func (a *attempt) execute(ctx context.Context) *record.AttemptEnd {
	err := a.refusal()
	if _, calls := a.task.(*call); calls && (err == nil || a.begun != nil && a.begun.Child != "") {
		a.child, err = uuid.NewSHA1(uuid.Nil, []byte(a.RunID())).String(), nil
	}
	_, awaits := a.task.(activity.Awaiter)
	lost := a.begun != nil && (a.begun.Effects || a.effects && err == nil) && !awaits
	if err == nil && a.effects && !lost {
		var release func()
		release, err = a.admit(ctx)
		defer release()
	}
	ended := &result{id: a.id, start: now()}
	if a.begun != nil {
		ended.start = a.begun.Start
	}
	a.run.emit(record.Event{Began: &record.AttemptStart{
		AttemptID: a.id, Name: a.step.Name, Type: a.step.Type, Input: a.recordedInput(),
		Effects: a.effects && err == nil, Stubbed: a.stubbed, Resumes: a.resumes, Child: a.child,
	}})
	if err == nil && !lost {
		ended.output, err = a.work(ctx)
	}
	ended.end = now()
	if ended.status, ended.failure = a.judge(ctx, err); lost {
		ended.status, ended.failure = record.Failed, a.begun.Lost()
	}
	return a.finish(ended)
}

func (a *attempt) finish(ended *result) *record.AttemptEnd {
	ended.output = a.protect(ended.output)
	end := &record.AttemptEnd{
		AttemptID: a.id, Status: ended.status, Error: ended.failure, Redone: a.redone,
		Output: a.recordedOutput(ended.output), Masked: ended.output.HasSecret(),
	}
	if failed := end.Status == record.Failed || end.Status == record.TimedOut; failed && a.id.Retry < a.policy.retries && a.refusal() == nil {
		end.RetryAt = ended.end.Add(a.policy.interval)
	}
	event := record.Event{Finished: end}
	if end.Masked {
		event.Sealed = a.run.host.seal(a.run.id, a.RunID(), secretParts(ended.output))
	}
	a.run.emit(event)
	a.setResult(a.step, ended)
	return end
}

// admit waits until the attempt may reach outside the run.
func (a *attempt) admit(ctx context.Context) (release func(), _ error) {
	// It takes all its sessions' places at once, so no two attempts can wait for each other.
	sessions := int64(a.Sessions)
	if sessions > 0 {
		if err := a.run.host.sessions.Acquire(ctx, sessions); err != nil {
			return func() {}, err
		}
	}
	a.run.working.RLock()
	a.rest = sync.OnceFunc(func() {
		a.run.working.RUnlock()
		a.run.host.sessions.Release(sessions)
	})
	return a.rest, nil
}

// remaining returns what is left of a time that counts from the attempt's start.
func (a *attempt) remaining(d time.Duration) time.Duration {
	if a.begun == nil {
		return d
	}
	return d - time.Since(a.begun.Start)
}

func (a *attempt) runTask(ctx context.Context) (value.Value, error) {
	awaiter, awaits := a.task.(activity.Awaiter)
	if !awaits {
		return a.task.Run(ctx)
	}
	if a.begun == nil {
		if output, err := a.task.Run(ctx); err != nil {
			return output, err
		}
	}
	a.rest()
	return awaiter.Await(ctx)
}

func (a *attempt) work(ctx context.Context) (value.Value, error) {
	if a.effects {
		if err := a.run.record(); err != nil {
			return value.Null, activity.Failf(codeUnrecorded, "nothing was sent: %v", err)
		}
	}
	if a.policy.timeout == 0 {
		return a.runTask(ctx)
	}
	limited, cancel := clock.WithTimeout(ctx, a.remaining(a.policy.timeout), errTimedOut)
	defer cancel()
	output, err := a.runTask(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil && !hasCode(err, record.OutcomeUnknown) {
		err = activity.Failf(codeTimedOut, "the activity timed out: it ran past its timeout of %s, and was stopped", dotnet.FormatTimeSpan(a.policy.timeout))
	}
	return output, err
}

func (a *attempt) judge(ctx context.Context, err error) (record.Status, *record.Failure) {
	if err == nil {
		return record.Succeeded, nil
	}
	failure := &record.Failure{Code: codeInnerFailed, Message: err.Error(), Type: userError, Target: a.step.Name}
	if coded, ok := errors.AsType[*activity.Failure](err); ok {
		failure.Code = a.scrub(coded.Code)
	} else if unevaluated, ok := errors.AsType[*expr.Error](err); ok {
		failure.Code, failure.Message = codeInvalidTemplate, unevaluated.Message
		if unevaluated.Pos.File != nil {
			failure.Message += " (at " + unevaluated.Pos.String() + ")"
		}
	} else if ctx.Err() != nil {
		return record.Cancelled, nil
	}
	failure.Message = a.scrub(failure.Message)
	if failure.Code == codeTimedOut && a.policy.timeout > 0 {
		return record.TimedOut, failure
	}
	return record.Failed, failure
}

func hasCode(err error, code string) bool {
	failure, ok := errors.AsType[*activity.Failure](err)
	return ok && failure.Code == code
}
