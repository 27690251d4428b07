package plan

import (
	"math/big"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// The types of activity that steer a run. The interpreter carries them out itself.
const (
	ForEach         = "ForEach"
	IfCondition     = "IfCondition"
	Switch          = "Switch"
	Until           = "Until"
	Filter          = "Filter"
	Wait            = "Wait"
	Fail            = "Fail"
	SetVariable     = "SetVariable"
	AppendVariable  = "AppendVariable"
	ExecutePipeline = "ExecutePipeline"
	InvokePipeline  = "InvokePipeline"
)

// ControlTypes lists them.
var ControlTypes = []string{ForEach, IfCondition, Switch, Until, Filter, Wait, Fail, SetVariable, AppendVariable, ExecutePipeline, InvokePipeline}

// ReturnValue is the system variable through which a pipeline answers its caller.
const ReturnValue = "pipelineReturnValue"

// A Step is a compiled activity.
type Step struct {
	Name  string
	Type  string // a control type in its proper case, or else as written
	Node  jsontree.Node
	Trail string // such as "Load > Each > Get"

	Index     int // in its graph
	Needs     []Edge
	Next      []*Step // one for each edge that leads from here
	Container *Step   // nil at the top
	Bodies    []Body

	// InactiveAs is how edges see an inactive step, and empty for an active one.
	// An inactive step has none of the fields below.
	InactiveAs record.Status

	SecureInput, SecureOutput bool

	model.Role // zero outside an output

	// Definition is what is evaluated before each attempt: typeProperties,
	// policy and the references to datasets and connections.
	Definition *expr.Template

	// Condition is evaluated later and repeatedly: that of Until or Filter.
	Condition *expr.Template

	// Variable is the one that SetVariable or AppendVariable writes, as
	// declared, or else [ReturnValue].
	Variable string

	// Memo is all of a step that changes: where its activity keeps what is costly to make again.
	Memo atomic.Value

	graph     *Graph
	ancestors *big.Int // bits by Index
}

// A Body is one list of activities in a container.
type Body struct {
	Key  string // the setting that holds it, such as ifTrueActivities
	Case string // its value, if Key is "cases"
	*Graph
}

// The keys of bodies.
const (
	LoopBody    = "activities"
	TrueBody    = "ifTrueActivities"
	FalseBody   = "ifFalseActivities"
	CaseBody    = "cases"
	DefaultBody = "defaultActivities"
)

// Label names a branch of an IfCondition or a Switch.
func (b Body) Label() string {
	return map[string]string{TrueBody: "if true", FalseBody: "if false", CaseBody: "case " + b.Case, DefaultBody: "default"}[b.Key]
}

// Callee returns the name or id of the pipeline that some typeProperties call, or null.
func Callee(settings jsontree.Node) jsontree.Node {
	return settings.Get("pipeline", "referenceName").Or(settings.Get("pipelineId"))
}

// References lists the run state that the step's own expressions read.
func (s *Step) References() []expr.Reference {
	var all []expr.Reference
	for _, template := range []*expr.Template{s.Definition, s.Condition} {
		if template != nil {
			all = append(all, template.References()...)
		}
	}
	return all
}

// Contains reports whether other is inside s, at any depth.
func (s *Step) Contains(other *Step) bool {
	return other != nil && (other.Container == s || s.Contains(other.Container))
}

// Follows reports whether s starts only after other has ended or been passed over.
func (s *Step) Follows(other *Step) bool {
	for later := s; later != nil; later = later.Container {
		for earlier := other; earlier != nil; earlier = earlier.Container {
			if earlier.graph == later.graph {
				return later.ancestors.Bit(earlier.Index) == 1
			}
		}
	}
	return false
}

// Loop returns the nearest ForEach around s, or nil.
func (s *Step) Loop() *Step {
	if s.Container == nil || s.Container.Type == ForEach {
		return s.Container
	}
	return s.Container.Loop()
}

func foldName(name string) string { return strings.ToLower(name) }

func (c *compiler) step(n jsontree.Node, g *Graph, container *Step) *Step {
	step := &Step{Name: n.Get("name").Text(), Type: n.Get("type").Text(), Node: n, Container: container, graph: g}
	if i := value.IndexFold(ControlTypes, step.Type); i >= 0 {
		step.Type = ControlTypes[i]
	}
	if output := c.pipeline.Output; output != nil {
		step.Role = output.Roles[step.Name]
	}
	step.Trail = c.pipeline.Name + " > " + step.Name
	if container != nil {
		step.Trail = container.Trail + " > " + step.Name
	} else if c.pipeline.Bare {
		step.Trail = step.Name
	}
	c.within(step, func() {
		if n.Kind() != value.KindObject {
			c.Errorf(n, "invalid-setting", "an activity must be an object, not %s", jsontree.Describe(n.Value))
			step.Definition = c.template(jsontree.Node{})
			return
		}
		c.String(c.Require(n.Get("name")))
		c.String(c.Require(n.Get("type")))
		c.register(step)
		if c.Choice(n.Get("state"), "Active", "Active", "Inactive") == "Inactive" {
			step.InactiveAs = record.Status(c.Choice(n.Get("onInactiveMarkAs"), onSucceeded, onSucceeded, onFailed, onSkipped))
			return
		}
		c.settings(step)
	})
	return step
}

func (c *compiler) register(step *Step) {
	if first := c.pipeline.Step(step.Name); first != nil && step.Name != "" {
		c.Errorf(step.Node.Get("name"), "duplicate-activity", "another activity is named '%s', at %s", first.Name, first.Node.Get("name").Pos()).
			WithHint("rename one; names are shared by all levels of a pipeline, and case does not count")
	} else {
		c.pipeline.byName[foldName(step.Name)] = step
	}
	c.pipeline.Steps = append(c.pipeline.Steps, step)
}

func (c *compiler) settings(step *Step) {
	settings := step.Node.Get("typeProperties")
	step.SecureInput = c.Bool(step.Node.Get("policy", "secureInput"), false)
	step.SecureOutput = c.Bool(step.Node.Get("policy", "secureOutput"), false)

	var later []string
	switch step.Type {
	case ForEach:
		later = c.bodies(step, LoopBody)
	case IfCondition:
		later = c.bodies(step, TrueBody, FalseBody)
	case Switch:
		c.cases(step)
		later = append(c.bodies(step, DefaultBody), CaseBody)
	case Until:
		later = append(c.bodies(step, LoopBody), "expression")
		step.Condition = c.template(c.Require(settings.Get("expression")))
	case Filter:
		later = []string{"condition"}
		step.Condition = c.template(c.Require(settings.Get("condition")))
	case SetVariable, AppendVariable:
		c.variable(step)
	}
	definition := step.Node.Without("name", "type", "description", "dependsOn", "userProperties")
	if len(later) > 0 {
		definition.Set(settings.Key(), settings.Without(later...).Value())
	}
	step.Definition = c.template(step.Node.With(definition.Value()))
}

func (c *compiler) bodies(step *Step, keys ...string) []string {
	for _, key := range keys {
		step.Bodies = append(step.Bodies, Body{Key: key, Graph: c.graph(step.Node.Get("typeProperties", key), step)})
	}
	return keys
}

func (c *compiler) cases(step *Step) {
	for n := range c.Array(step.Node.Get("typeProperties", CaseBody)) {
		body := Body{Key: CaseBody, Case: c.Require(n.Get("value")).Text(), Graph: c.graph(n.Get("activities"), step)}
		if slices.ContainsFunc(step.Bodies, func(other Body) bool { return other.Case == body.Case }) {
			c.Errorf(n.Get("value"), "duplicate-case", "an earlier case has the value '%s'", body.Case).WithHint("merge the two, or change one value")
		}
		step.Bodies = append(step.Bodies, body)
	}
}

func (c *compiler) variable(step *Step) {
	name := c.Require(step.Node.Get("typeProperties", "variableName"))
	if i := c.pipeline.Variables.Index(name.Text()); c.Bool(step.Node.Get("typeProperties", "setSystemVariable"), false) ||
		(i < 0 && strings.EqualFold(name.Text(), ReturnValue)) {
		step.Variable = ReturnValue
	} else if i >= 0 {
		step.Variable = c.pipeline.Variables[i].Name
	} else if !name.IsNull() {
		c.unknownVariable(name.Pos(), name.Text())
	}
	// Its input, its output and the variable all hold the same value.
	step.SecureInput = step.SecureInput || step.SecureOutput
	step.SecureOutput = step.SecureInput
}

func (c *compiler) unknownVariable(pos diag.Pos, name string) {
	c.Problems.Errorf(pos, "unknown-variable", "the pipeline declares no variable '%s'", name).
		WithHint(suggestOrDeclare(name, c.pipeline.Variables.Names(), "variables"))
}

func (c *compiler) template(n jsontree.Node) *expr.Template {
	template, problems := expr.Compile(n)
	c.Problems = append(c.Problems, problems...)
	return template
}
