package run

import (
	"errors"
	"math"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// Azure's defaults for an activity's policy.
const (
	defaultTimeout      = 12 * time.Hour
	defaultRetrySeconds = 30
	mostRetrySeconds    = 86400
)

// An attempt is one try of a step, with its expressions evaluated.
type attempt struct {
	activity.Env
	engine   *Engine
	pipeline *plan.Pipeline
	step     *plan.Step

	unevaluated *expr.Error
	input       value.Value
	task        activity.Task
	policy      policy
	stubbed     bool
	effects     bool // the task reaches outside the run

	// The rest is unset in a rehearsal.
	scope
	id     record.AttemptID
	child  string          // the id of the run that it starts
	redone bool            // see verdict
	begun  *record.Attempt // as another process left it, if one did
	rest   func()          // gives back what admit took
}

type policy struct {
	timeout  time.Duration // none if zero
	retries  int
	interval time.Duration
}

// prepare evaluates a step and reads its settings, without any I/O. An
// expression that fails is left pending, so that a rehearsal still learns what
// else the step needs.
func (e *Engine) prepare(pipeline *plan.Pipeline, step *plan.Step, a *attempt) *attempt {
	a.engine, a.pipeline, a.step = e, pipeline, step
	definition, err := step.Definition.Eval(a.Expressions)
	a.unevaluated, _ = errors.AsType[*expr.Error](err)

	a.Name, a.AzureLimits, a.Connections, a.Memo = step.Name, e.azureLimits(), e.Connections, &step.Memo
	a.Definition = step.Node.With(model.MarkCredentials(definition))
	a.Settings = a.Definition.Get("typeProperties")
	if a.input = a.Settings.Value; e.Served {
		a.Callback = callback{a}
	}

	if stub, ok := a.findStub(); ok {
		a.task, a.stubbed, a.effects = prepareStub(a, stub), true, len(stub.Command) > 0
	} else if a.task = prepareControl(a); a.task == nil {
		a.effects = true
		if kind, ok := e.Kinds.Find(step.Type); ok {
			a.task = kind(&a.Env)
		} else {
			a.Unsupported(step.Node.Get("type"), "activities of type "+step.Type)
			a.Problems[len(a.Problems)-1].Fix.Name = "type:" + step.Type
		}
	}
	if a.effects || a.stubbed || step.Type == plan.InvokePipeline {
		a.readPolicy()
	}
	return a
}

func (a *attempt) readPolicy() {
	written := a.Definition.Get("policy")
	a.policy = policy{
		timeout:  a.Timeout(written.Get("timeout"), defaultTimeout),
		retries:  a.Int(written.Get("retry"), 0, 0, math.MaxInt32),
		interval: time.Duration(a.Int(written.Get("retryIntervalInSeconds"), defaultRetrySeconds, 0, mostRetrySeconds)) * time.Second,
	}
	if timed, ok := a.task.(activity.TimedTask); ok {
		a.policy.timeout = timed.Timeout()
	}
}

// prepareControl returns nil for a step that is not one of the control types.
func prepareControl(a *attempt) activity.Task {
	switch a.step.Type {
	case plan.ForEach:
		return prepareForEach(a)
	case plan.Until:
		return prepareUntil(a)
	case plan.IfCondition:
		return prepareIf(a)
	case plan.Switch:
		return prepareSwitch(a)
	case plan.Filter:
		return prepareFilter(a)
	case plan.Wait:
		return prepareWait(a)
	case plan.Fail:
		return prepareFail(a)
	case plan.SetVariable, plan.AppendVariable:
		return prepareAssignment(a)
	case plan.ExecutePipeline, plan.InvokePipeline:
		return prepareCall(a)
	default:
		return nil
	}
}
