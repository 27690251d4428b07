package run

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
)

// A verdict is how a step or a whole graph ended.
type verdict struct {
	status  record.Status // of a step, as its edges see it
	failure *record.Failure

	// redone means that a rerun did work here that the earlier run had tried or
	// passed over, so the earlier results of what follows no longer count.
	redone bool
}

// A walk is one execution of a graph.
type walk struct {
	scope
	verdicts []verdict      // by step; each is written before its dependents start
	arrived  []atomic.Int32 // how many of a step's edges have been decided
	branches sync.WaitGroup
}

// graph runs each step as soon as all that it depends on have ended.
func (s scope) graph(ctx context.Context, g *plan.Graph) verdict {
	w := &walk{scope: s, verdicts: make([]verdict, len(g.Steps)), arrived: make([]atomic.Int32, len(g.Steps))}
	w.advance(ctx, g.Steps, func(step *plan.Step) bool { return len(step.Needs) == 0 })
	w.branches.Wait()

	whole := verdict{status: record.Succeeded}
	if culprit := g.Culprit(func(step *plan.Step) record.Status { return w.verdicts[step.Index].status }); culprit != nil {
		whole = verdict{status: record.Failed, failure: w.verdicts[culprit.Index].failure}
	}
	for _, v := range w.verdicts {
		whole.redone = whole.redone || v.redone
		if v.status == record.Cancelled {
			whole.status = record.Cancelled
		}
	}
	return whole
}

// advance runs the candidates that are ready, and all that they make ready. It
// keeps one for its own goroutine, so a plain chain needs no other.
func (w *walk) advance(ctx context.Context, candidates []*plan.Step, ready func(*plan.Step) bool) {
	for {
		var own *plan.Step
		for _, step := range candidates {
			switch {
			case !ready(step):
			case own == nil:
				own = step
			default:
				w.branches.Go(func() { w.advance(ctx, []*plan.Step{step}, func(*plan.Step) bool { return true }) })
			}
		}
		if own == nil {
			return
		}
		w.verdicts[own.Index] = w.decide(ctx, own)
		candidates, ready = own.Next, w.arrive
	}
}

func (w *walk) arrive(step *plan.Step) bool {
	return int(w.arrived[step.Index].Add(1)) == len(step.Needs)
}

func (w *walk) decide(ctx context.Context, step *plan.Step) verdict {
	// What another process began is still seen to, as in a loop whose time ran out meanwhile.
	if ctx.Err() != nil && w.run.past.attempt(record.AttemptID{Path: w.prefix + step.Name}) == nil {
		return verdict{status: record.Cancelled}
	}
	met, redone := true, w.resumes && step == w.run.Rerun.from
	var cause *record.Failure
	for _, edge := range step.Needs {
		before := w.verdicts[edge.From.Index]
		cause = cmp.Or(cause, before.failure)
		met, redone = met && edge.MetBy(before.status), redone || before.redone
	}
	switch leftOut := leavesOut(step, w.run.start.Trigger.Type); {
	case leftOut && met:
		return verdict{status: record.Succeeded, redone: redone}
	case leftOut:
		return verdict{status: record.Skipped, redone: redone}
	case !met && step.FailsUnreached && cause != nil:
		w.failUnreached(step, cause)
		return verdict{status: record.Failed, failure: cause, redone: redone}
	case !met:
		w.passOver(step, record.Skipped, nil)
		return verdict{status: record.Skipped, failure: cause, redone: redone}
	case step.InactiveAs != "":
		w.passOver(step, record.Inactive, nil)
		failure := &record.Failure{Code: codeInnerFailed, Message: "the activity is inactive and marked as failed", Type: userError, Target: step.Name}
		return verdict{status: step.InactiveAs, failure: failure, redone: redone}
	}
	s := w.scope
	s.resumes = s.resumes && !redone
	v := s.perform(ctx, step)
	v.redone = v.redone || redone
	return v
}

func (s scope) passOver(step *plan.Step, status record.Status, failure *record.Failure) {
	id := record.AttemptID{Path: s.prefix + step.Name}
	s.run.emit(record.Event{Began: &record.AttemptStart{AttemptID: id, Name: step.Name, Type: step.Type}})
	s.run.emit(record.Event{Finished: &record.AttemptEnd{AttemptID: id, Status: status, Error: failure}})
	s.setResult(step, &result{id: id, status: status, failure: failure})
}
