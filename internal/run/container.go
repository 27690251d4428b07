package run

import (
	"context"
	"errors"
	"strings"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// earlierPath returns the attempt's path in the run that is being rerun.
func (a *attempt) earlierPath() string { return a.earlier + a.step.Name }

// iterate runs one round of a loop. On a rerun it resumes the earlier round,
// if there is one, or takes it over whole if that round is settled.
func (a *attempt) iterate(ctx context.Context, f *frame, round record.Iteration, earlier *record.Iteration, settled bool) verdict {
	inner := scope{frame: f, prefix: round.Path + "/"}
	if earlier != nil {
		inner.earlier, inner.resumes = earlier.Path+"/", true
		if settled && !a.run.Rerun.reopens(a.step) {
			round.Status = earlier.Status
			inner.carryRound(round)
			return verdict{status: record.Succeeded}
		}
	}
	round.Status = record.InProgress
	a.run.emit(record.Event{Iteration: new(round)})
	v := inner.graph(ctx, a.step.Bodies[0].Graph)
	a.run.emit(record.Event{Iteration: &record.Iteration{Path: round.Path, Status: v.status}})
	return v
}

func succeeded(round *record.Iteration) bool { return round != nil && round.Status == record.Succeeded }

// conclude turns the verdict of what a container holds into its own result.
func (a *attempt) conclude(ctx context.Context, inner verdict) (value.Value, error) {
	a.redone = inner.redone
	switch inner.status {
	case record.Cancelled:
		return value.Null, context.Cause(ctx)
	case record.Failed:
		return value.Object(nil, nil), activity.Failf(codeInnerFailed,
			"Activity failed because an inner activity failed; Inner activity name: %s, Error: %s", inner.failure.Target, inner.failure.Message)
	default:
		return value.Object(nil, nil), nil
	}
}

// readCondition reads a value as bool() would, which is what Azure does.
func readCondition(r *jsontree.Reader, n jsontree.Node) bool {
	if n.IsNumber() {
		return n.Float() != 0
	}
	if n.IsNull() {
		r.Mismatch(n, "true or false")
	}
	return r.Bool(n, false)
}

// test evaluates the condition of an Until or a Filter.
func (a *attempt) test(env *expr.Env) (bool, error) {
	v, err := a.step.Condition.Eval(env)
	if err != nil {
		return false, err
	}
	if v.HasPending() {
		return false, errSecretNotKept
	}
	var r jsontree.Reader
	holds := readCondition(&r, a.step.Condition.Node().With(v))
	if len(r.Problems) > 0 {
		return false, activity.Failf(codeInvalidTemplate, "%v", r.Problems)
	}
	return holds, nil
}

// previewCondition shows that condition as it was written.
func (a *attempt) previewCondition() string {
	written := a.step.Condition.Node()
	return strings.Join(strings.Fields(written.Get("value").Or(written).Text()), " ")
}

var errSecretNotKept = errors.New("it needs a secret of the earlier run, which history does not keep; rerun all of it")
