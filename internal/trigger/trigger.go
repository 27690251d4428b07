// Package trigger reads what starts pipelines by the clock, and turns its
// firings into requests for runs: schedule and tumbling window triggers,
// Fabric's schedules, and the activities of version 1 pipelines.
//
// It keeps no state and starts nothing. A request carries a [record.Firing], by
// which the journal lets each firing run only once.
package trigger

import (
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/trigger/calendar"
	"github.com/pipelark/pipelark/internal/value"
)

// The types of trigger that have a calendar. Fabric's schedules count as
// Schedule, and Slices is Pipelark's own name.
const (
	Schedule = "ScheduleTrigger"
	Tumbling = "TumblingWindowTrigger"
	Slices   = "TimeSlices"
)

// A Trigger starts pipelines. It must not fire if its Problems hold an error.
type Trigger struct {
	Name     string
	Type     string
	Calendar calendar.Calendar // nil if it waits for events, or has no period or an error
	Series   *Series           // set if its firings are windows
	Targets  []Target
	Disabled bool // its own file says that it never fires
	Problems diag.List

	// Key names the trigger in the journal. Each scope, such as an environment,
	// has its own, so what ran in one does not count as done in another.
	Key string

	// Timing changes with an edit to a schedule's calendar, or to how windows are cut.
	Timing string

	pos     diag.Pos
	written value.Value // its properties, if it is one of Data Factory's
}

// Obstacles returns why a server cannot fire the trigger. It is empty if it can.
func (t *Trigger) Obstacles() diag.List {
	problems := t.Problems.Errors()
	for _, upstream := range t.Upstream() {
		problems = append(problems, upstream.Problems.Errors()...)
	}
	switch {
	case len(problems) > 0:
	case t.Disabled && t.Type == Slices:
		problems.Errorf(t.pos, "trigger-disabled", "the pipeline is paused").WithHint(`set "isPaused" to false`)
	case t.Disabled:
		problems.Errorf(t.pos, "trigger-disabled", "the schedule is disabled").WithHint(`set "enabled" to true`)
	case t.Calendar == nil && t.Type == Slices:
		problems.Errorf(t.pos, "missing-setting", `the pipeline has no "start"`).WithHint("add one")
	case t.Calendar == nil:
		problems.Errorf(t.pos, "unsupported", "Pipelark cannot fire a %s", t.Type).WithHint("have the event's sender call createRun, or use a schedule")
	case len(t.Targets) == 0:
		problems = append(problems, t.startsNothing())
	}
	return problems.Unique()
}

// A Target is a pipeline that a trigger starts.
type Target struct {
	Pipeline string
	Activity string // of a version 1 pipeline

	written   value.Value // its parameters
	resolve   func() (*plan.Pipeline, error)
	arguments func(firing) (jsontree.Node, error)
}

// Triggers are those of one factory.
type Triggers []*Trigger

// Find returns the trigger with a name, in any case, or nil.
func (ts Triggers) Find(name string) *Trigger {
	if i := slices.IndexFunc(ts, func(t *Trigger) bool { return strings.EqualFold(t.Name, name) }); i >= 0 {
		return ts[i]
	}
	return nil
}

// KeyPrefix is how the key of every trigger in a scope starts.
func KeyPrefix(scope string) string { return strings.ToLower(scope) + ":" }

// Load reads all of a factory's triggers. A mistake spoils only its own trigger.
func Load(p *plan.Plan, scope string) Triggers {
	var all Triggers
	for _, resource := range p.Factory.Triggers {
		all = append(all, read(p, resource))
	}
	for i, resource := range p.Factory.Triggers {
		if all[i].Series != nil {
			all[i].readDependencies(resource.Properties.Get("typeProperties", "dependsOn"), all)
		}
	}
	all = slices.Concat(all, sliced(p), scheduledOutputs(p))
	for _, t := range all {
		t.Key = KeyPrefix(scope) + strings.ToLower(t.Name)
		if t.Series != nil {
			t.Timing = t.Series.Cuts()
		}
		if t.Problems = t.Problems.Within(t.Name); t.Problems.Err() != nil {
			t.Calendar = nil
		}
	}
	return all
}

type reader struct {
	jsontree.Reader
	plan *plan.Plan
}

func read(p *plan.Plan, resource *model.Resource) *Trigger {
	written := resource.Properties
	t := &Trigger{Name: resource.Name, Type: written.Get("type").Text(), Problems: resource.Problems, pos: written.Pos()}
	if t.Problems.Err() != nil {
		return t
	}
	r := &reader{plan: p}
	if resource.Fabric {
		t.Type, t.Disabled = Schedule, !r.Bool(written.Get("enabled"), true)
		t.Calendar = calendar.Fabric(&r.Reader, written.Get("configuration"))
		t.Timing = written.Get("configuration").JSON()
		t.Targets = []Target{r.target(written, r.fabricArguments(written))}
		t.Problems = r.Problems
		return t
	}
	t.written = written.Value
	t.Type = r.Choice(r.Require(written.Get("type")), t.Type, Schedule, Tumbling,
		"BlobEventsTrigger", "CustomEventsTrigger", "BlobTrigger", "ChainingTrigger", "RerunTumblingWindowTrigger")
	for link := range r.Array(written.Get("pipelines")) {
		t.Targets = append(t.Targets, r.target(link, link.Get("parameters")))
	}
	if link := written.Get("pipeline"); !link.IsNull() {
		t.Targets = append(t.Targets, r.target(link, link.Get("parameters")))
	}
	switch t.Type {
	case Schedule:
		t.Calendar = calendar.Recurrence(&r.Reader, written.Get("typeProperties", "recurrence"))
		t.Timing = written.Get("typeProperties", "recurrence").JSON()
	case Tumbling:
		t.Series = r.tumbling(written.Get("typeProperties"))
		t.Calendar = t.Series.Windows
		if len(t.Targets) > 1 {
			r.Errorf(written.Get("pipelines"), "invalid-setting", "a tumbling window trigger starts only one pipeline").WithHint("give each its own trigger")
		}
	}
	t.Problems = r.Problems
	return t
}

// target reads a link to a pipeline. One that is missing stops the trigger's
// runs but not its calendar, so here it is only a warning.
func (r *reader) target(link, parameters jsontree.Node) Target {
	p, name := r.plan, r.Require(link.Get("pipelineReference", "referenceName"))
	target := Target{Pipeline: name.Text(), written: parameters.Value, resolve: func() (*plan.Pipeline, error) { return p.Pipeline(name) }}
	if found := p.Factory.Pipelines.Find(name.Text()); found != nil {
		target.Pipeline = found.Name
	} else if !name.IsNull() {
		_, err := target.resolve()
		missing := diag.From(err, name.Pos(), "")[0]
		missing.Severity = diag.Warning
		r.Problems = append(r.Problems, missing)
	}
	r.Object(parameters)
	template, problems := expr.Compile(parameters)
	r.Problems = append(r.Problems, problems...)
	target.arguments = func(f firing) (jsontree.Node, error) { return evaluate(template, "trigger", f.describe()) }
	return target
}

// fabricArguments returns a schedule's parameters as an object of constants.
func (r *reader) fabricArguments(schedule jsontree.Node) jsontree.Node {
	var arguments value.Builder
	arguments.Merge(schedule.Get("executionData", "parameters").Value)
	for parameter := range r.Array(schedule.Get("parameters")) {
		if strings.EqualFold(parameter.Get("type").Text(), "VariableReference") {
			r.Errorf(parameter, "unsupported", "Pipelark cannot read a schedule's parameter from a variable library").
				WithHint("give the value itself, or read the library variable in the pipeline")
		}
		arguments.Set(r.String(r.Require(parameter.Get("name"))), parameter.Get("value").Value)
	}
	return schedule.With(expr.Literal(arguments.Value()))
}
