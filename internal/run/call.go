package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// The stated limits on how deep pipelines may call each other, and on how wide:
// a recursion that branches would never get that deep.
const (
	deepestChild  = 64
	mostRecursing = 10_000
)

// A call is an ExecutePipeline or an InvokePipeline. The child is a run of its own.
type call struct {
	*attempt
	name      jsontree.Node
	target    *plan.Pipeline // nil if the name is pending
	arguments jsontree.Node
	waits     bool
}

func prepareCall(a *attempt) activity.Task {
	c := &call{
		attempt: a, arguments: a.Settings.Get("parameters"),
		name:  plan.Callee(a.Settings),
		waits: a.Bool(a.Settings.Get("waitOnCompletion"), a.step.Type == plan.InvokePipeline),
	}
	if operation := a.Settings.Get("operationType"); operation.Exists() && !strings.EqualFold(operation.Text(), "InvokeFabricPipeline") {
		a.Unsupported(operation, "the operation "+operation.Text())
	} else if !a.Require(c.name).IsNull() && !c.name.IsPending() {
		c.findTarget()
	}
	if c.target != nil {
		a.Problems = append(a.Problems, a.engine.problemsOf(c.target)...)
		c.bindArguments()
	}
	return c
}

func (c *call) findTarget() {
	name := c.name
	if alias, ok := c.engine.Config.Pipelines.Find(name.Text()); ok {
		name, c.Problems = alias.Node, append(c.Problems, alias.Problems...)
	}
	var err error
	c.target, err = c.engine.Plan.Pipeline(name)
	// Fabric's exports may name a child by an id that only the service knows.
	if problem, ok := errors.AsType[*diag.Diagnostic](err); ok && uuid.Validate(name.Text()) == nil {
		problem.WithHint("say which pipeline has this id, or stub the activity").WithFix(config.PipelinesKey, name.Text(), c.likelyTarget())
	}
	c.Note(name, "unknown-pipeline", err)
}

// likelyTarget guesses the child from the activity's name.
func (c *call) likelyTarget() string {
	spaceless := strings.NewReplacer(" ", "", "_", "", "-", "")
	likely := ""
	for _, name := range c.engine.Plan.Factory.Pipelines.Names() {
		if len(name) > len(likely) && strings.Contains(spaceless.Replace(strings.ToLower(c.Name)), spaceless.Replace(strings.ToLower(name))) {
			likely = name
		}
	}
	return value.String(cmp.Or(likely, "NAME")).JSON()
}

// bindArguments converts the arguments, so that one which the child declares as
// secure is masked in the caller's record too.
func (c *call) bindArguments() {
	if c.step.SecureInput {
		c.arguments = c.arguments.With(c.arguments.AsSecret())
	}
	bound, problems := c.target.Parameters.Bind(c.arguments)
	c.Problems = append(c.Problems, problems...)
	var shown value.Builder
	for argument := range c.Object(c.arguments) {
		i := c.target.Parameters.Index(argument.Key())
		if i < 0 {
			shown.Set(argument.Key(), argument.Value)
			continue
		}
		shown.Set(argument.Key(), bound.Get(argument.Key()))
		if c.target.Parameters[i].Type == model.Array && !model.Array.Holds(argument.Value) && len(problems) == 0 {
			c.Mismatch(argument, "an array").WithHint("Azure rejects text here; pass the array through an expression such as @json(...)")
		}
	}
	c.input = new(value.Builder).Merge(c.input).Set("parameters", shown.Value()).Value()
	c.passNullForTheRest(bound)
}

// passNullForTheRest fills in the parameters that have no argument and no
// default. Azure's editor leaves out a blank argument, and working factories
// read such parameters.
func (c *call) passNullForTheRest(bound value.Value) {
	if bound.Len() == len(c.target.Parameters) || c.arguments.IsPending() {
		return
	}
	all := new(value.Builder).Merge(c.arguments.Value)
	for _, name := range c.target.Parameters.Names() {
		if _, given := bound.Lookup(name); !given {
			all.Set(name, value.Null)
			if slices.ContainsFunc(c.target.Steps, func(step *plan.Step) bool { return step.ReadsParameter(name) }) {
				c.Warn(fmt.Sprintf("%s is called without its parameter '%s', which has no default, so it is null", c.target.Name, name))
			}
		}
	}
	c.arguments = c.arguments.With(all.Value())
}

func (c *call) Run(ctx context.Context) (value.Value, error) {
	child, err := c.begunChild(ctx)
	if child == nil && err == nil {
		child, err = c.startChild(ctx)
	}
	if err != nil {
		return value.Null, err
	}
	output := new(value.Builder).Set("pipelineName", value.String(child.pipeline)).Set("pipelineRunId", value.String(c.child))
	if child.await == nil {
		return output.Value(), nil
	}

	end := child.await(ctx)
	c.redone = end.redone
	if !end.returnValue.IsNull() {
		output.Set(plan.ReturnValue, end.returnValue)
	}
	if c.step.Type == plan.InvokePipeline {
		output.Set("properties", new(value.Builder).Set("status", value.String(string(end.status))).Set("returnValue", end.returnValue).Value())
	}
	switch end.status {
	case record.Succeeded:
		return output.Value(), nil
	case record.Failed:
		return output.Value(), &activity.Failure{Code: end.failure.Code, Message: end.message}
	default:
		return output.Value(), errors.New("the child run was cancelled")
	}
}

// A child is a run that a call has started.
type child struct {
	pipeline string
	await    func(context.Context) ending // nil if the caller does not wait
}

func (c *call) startChild(ctx context.Context) (*child, error) {
	if err := cmp.Or(c.refusal(), c.checkLimits(c.run.within(c.target))); err != nil {
		return nil, err
	}
	rerun, err := c.childRerun(ctx)
	if err != nil {
		return nil, err
	}
	trigger := record.Trigger{Type: "PipelineActivity", Name: c.step.Name, ID: c.RunID(), Time: c.Expressions.Now()}
	job := newJob(c.child, c.run.engine, Request{Pipeline: c.target, Arguments: c.arguments, Origin: c.run.start.Origin, Rerun: rerun}, trigger, c.run)
	started := &child{pipeline: c.target.Name}
	if !c.waits && job.start.Served {
		return started, c.run.detach(job)
	}
	// A run above it would hold the place that it waits for.
	job.start.Queued = job.start.Limit > 0 && !c.run.within(c.target) && !c.run.frozen()
	r := c.run.newRun(job, c.run)
	r.emit(c.run.host.startEvent(job))
	if r.awaited = c.waits; c.waits {
		started.await = r.executeCalled
	} else {
		c.run.detached.Go(func() { r.executeCalled(r.lineage) })
	}
	return started, nil
}

func (r *run) executeCalled(ctx context.Context) ending {
	if r.parent.within(r.Pipeline) {
		r.recursing.Add(1)
		defer r.recursing.Add(-1)
	}
	return r.execute(ctx)
}

// checkLimits refuses a call that goes past a limit, and from then on every
// recursive call, since each other branch would go as far.
func (c *call) checkLimits(recursive bool) error {
	var excess string
	switch earlier := c.run.runaway.Load(); {
	case c.run.start.Depth == deepestChild:
		excess = fmt.Sprintf("more than %d deep", deepestChild)
	case recursive && c.run.recursing.Load() >= mostRecursing:
		excess = fmt.Sprintf("in more than %d runs at once", mostRecursing)
	case recursive && earlier != nil:
		excess = *earlier
	default:
		return nil
	}
	c.run.runaway.Store(&excess)
	return activity.Failf(codeBadRequest, "pipelines call each other %s at %s; give the recursion a condition that ends it", excess, c.name.Pos())
}

// within reports whether the run, or one above it, is a run of the pipeline.
func (r *run) within(p *plan.Pipeline) bool {
	return r != nil && (p != nil && r.Pipeline.Name == p.Name || r.parent.within(p))
}

// childRerun lets the child resume where it failed in the run that is being rerun.
func (c *call) childRerun(ctx context.Context) (*Rerun, error) {
	if !c.resumes {
		return nil, nil
	}
	before := c.run.Rerun.latest[c.earlierPath()]
	if before == nil || before.Child == "" {
		return nil, nil
	}
	earlier, err := record.ReadLatest(ctx, c.run.host.journal, before.Child)
	switch {
	case errors.Is(err, record.ErrNoRun): // the process died before the child began
		return nil, nil
	case err != nil:
		return nil, err
	case earlier.Pipeline != c.target.Name:
		return nil, nil
	}
	c.warnOfNewArguments(earlier)
	return newRerun(c.target, earlier, nil, false), nil
}

// warnOfNewArguments does not start the child over: an argument such as the
// run's id differs in every rerun, and finished work must not be repeated for it.
func (c *call) warnOfNewArguments(earlier *record.Run) {
	before, _ := value.Parse(earlier.Parameters) // the journal has checked it
	today, _ := c.target.Parameters.Bind(c.arguments)
	for name, v := range today.Redacted().Members() {
		if was, found := before.Lookup(name); found && was.JSON() != v.JSON() {
			c.Warn(fmt.Sprintf("'%s' now passes another value for '%s', but what succeeded in %s with the earlier value is kept; to start it over, rerun from '%s'",
				c.step.Name, name, c.target.Name, c.step.Name))
		}
	}
}

func (c *call) Preview() string {
	name := c.name.Redacted().Text()
	if c.target != nil {
		name = c.target.Name
	}
	if !c.waits {
		return "start " + name + " and do not wait"
	}
	return "run " + name
}
