// Package plan turns a loaded factory into something that can run.
//
// It parses each expression once, resolves names, orders activities and
// rejects cycles. It opens no connection and knows no parameter's value; what
// depends on those is left for package run to check.
//
// A pipeline is compiled when it is first asked for and never changes
// afterwards, so concurrent runs may share a [Plan].
package plan

import (
	"math"
	"slices"
	"sync"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/value"
)

// A Plan holds the pipelines of a factory.
type Plan struct {
	Factory   *model.Factory
	pipelines map[*model.Resource]func() *Pipeline
}

// A Pipeline is a compiled pipeline. It must not run if it has Problems.
type Pipeline struct {
	*model.Resource
	Parameters model.Declarations
	Variables  model.Declarations
	Library    value.Value // the values of Fabric's library variables, by alias
	Graph      *Graph
	Steps      []*Step // at every depth, each before those inside it
	Part       string  // see [Plan.Part]; empty for a whole pipeline

	Concurrency int // how many of its runs may be in progress; 0 for any number

	Problems diag.List

	// BeyondAzure gives what only Azure's limits forbid.
	BeyondAzure func() diag.List

	// Complete gives the pipeline and its datasets, and Definitions the same as JSON without secrets.
	Complete    func() value.Value
	Definitions func() []byte

	byName map[string]*Step
}

// Build returns the plan of a factory.
func Build(factory *model.Factory) *Plan {
	p := &Plan{Factory: factory, pipelines: make(map[*model.Resource]func() *Pipeline, len(factory.Pipelines))}
	for _, resource := range factory.Pipelines {
		p.pipelines[resource] = sync.OnceValue(func() *Pipeline { return compile(factory, resource) })
	}
	return p
}

// Compiled returns one of the factory's pipelines.
func (p *Plan) Compiled(resource *model.Resource) *Pipeline { return p.pipelines[resource]() }

// Pipeline returns the pipeline with a name or id. The error says that there is none.
func (p *Plan) Pipeline(name jsontree.Node) (*Pipeline, error) {
	if resource := p.Factory.Pipelines.Find(name.Text()); resource != nil {
		return p.Compiled(resource), nil
	}
	return nil, diag.Errorf(name.Pos(), "unknown-pipeline", "no pipeline is named '%s'", name.Redacted().Text()).
		WithHint(diag.Suggest(name.Redacted().Text(), p.Factory.Pipelines.Names()))
}

// Step returns the activity with a name, in any case and at any depth, or nil.
func (p *Pipeline) Step(name string) *Step { return p.byName[foldName(name)] }

// StepNames lists the activities at every depth.
func (p *Pipeline) StepNames() []string {
	names := make([]string, len(p.Steps))
	for i, step := range p.Steps {
		names[i] = step.Name
	}
	return names
}

type compiler struct {
	jsontree.Reader
	factory  *model.Factory
	pipeline *Pipeline
}

func compile(factory *model.Factory, resource *model.Resource) *Pipeline {
	p := &Pipeline{Resource: resource, Graph: &Graph{}, Problems: resource.Problems, byName: map[string]*Step{}}
	p.Complete = sync.OnceValue(func() value.Value { return definitions(factory, resource) })
	p.Definitions = sync.OnceValue(func() []byte { return p.Complete().Redacted().AppendJSON(nil) })
	p.BeyondAzure = sync.OnceValue(func() diag.List { return beyondAzure(p) })
	if resource.Problems.Err() != nil {
		return p
	}
	c := &compiler{factory: factory, pipeline: p}
	p.Parameters = model.ReadDeclarations(&c.Reader, resource.Properties.Get("parameters"))
	p.Variables = model.ReadDeclarations(&c.Reader, resource.Properties.Get("variables"))
	p.Concurrency = c.Int(resource.Properties.Get("concurrency"), 0, 0, math.MaxInt32)
	p.Library = c.library(resource.Properties.Get("libraryVariables"))
	p.Graph = c.graph(resource.Properties.Get("activities"), nil)
	for _, step := range p.Steps {
		c.within(step, func() { c.checkReferences(step) })
	}
	p.Problems = c.Problems.Within(p.Name)
	slices.SortStableFunc(p.Problems, func(a, b *diag.Diagnostic) int { return a.Pos.Offset - b.Pos.Offset })
	return p
}

// within gives the problems that work finds the step's context.
func (c *compiler) within(step *Step, work func()) {
	known := len(c.Problems)
	work()
	c.Problems = append(c.Problems[:known], c.Problems[known:].Within(step.Trail)...)
}

// library leaves out a variable that no library has; reading it is reported.
func (c *compiler) library(aliases jsontree.Node) value.Value {
	var values value.Builder
	for alias := range c.Object(aliases) {
		library := c.factory.Libraries.Get(alias.Get("libraryName").Text())
		if v, ok := library.Lookup(alias.Get("variableName").Text()); ok {
			values.Set(alias.Key(), v)
		}
	}
	return values.Value()
}
