// Package check finds the mistakes in a factory, and says what each pipeline
// needs before it can run.
//
// Packages load, plan and run report most mistakes themselves. This package
// gathers those, adds the rules that only it applies, and sorts the result: a
// mistake in a file is a diagnostic, while a gap in the configuration is a need.
// An error is only what Azure would reject or what is certain to fail.
//
// Nothing is contacted unless [Options.Online] is set.
package check

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/value"
)

// Options say what to check.
type Options struct {
	Pipeline string // only this one, if set
	Online   bool   // also ask the mapped databases and stores

	// OnlineIn, if set, limits the asking to the SQL in this file.
	OnlineIn *diag.File
}

// A Report is all that a check has found.
type Report struct {
	Pipelines   []*Pipeline
	Diagnostics diag.List // in the order of their files
	Online      *Online   // nil unless it was asked for
}

// A Pipeline is how ready one pipeline is.
type Pipeline struct {
	Name, File  string
	Unsupported []string // what Pipelark cannot run among its own activities
	Needs       []Need   // none if it runs as it is
	OnlyServed  bool     // it reaches a WebHook, and the engine is not a service's

	compiled *plan.Pipeline
	findings diag.List
	sql      []*statement
}

// Findings returns the report's diagnostics that are about this pipeline.
func (p *Pipeline) Findings() diag.List { return inOrder(slices.Clone(p.findings)) }

type checker struct {
	engine  *run.Engine
	offline *run.Engine
	shared  sync.Map // diag.List by *plan.Pipeline
}

// Factory checks a factory. Its error is one in the configuration's rules.
func Factory(ctx context.Context, engine *run.Engine, options Options) (*Report, error) {
	if err := unknownRules(engine.Config).Err(); err != nil {
		return nil, err
	}
	c := &checker{engine: engine, offline: offlineEngine(engine)}

	resources := engine.Plan.Factory.Pipelines
	if options.Pipeline != "" {
		resources = model.Resources{resources.Find(options.Pipeline)}
	}
	report := &Report{Pipelines: make([]*Pipeline, len(resources))}
	// A goroutine for each pipeline would grow a deep stack for each.
	var workers sync.WaitGroup
	var taken atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(resources)) && ctx.Err() == nil; i = taken.Add(1) - 1 {
				report.Pipelines[i] = c.pipeline(engine.Plan.Compiled(resources[i]))
			}
		})
	}
	if workers.Wait(); ctx.Err() != nil {
		return nil, ctx.Err()
	}

	findings := slices.Concat(engine.Plan.Factory.Problems, engine.UnusedSettings())
	if others := c.resources(); options.Pipeline == "" { // it also marks the files that must not be quoted
		findings = append(findings, others...)
	}
	if options.Online {
		report.Online = &Online{}
		findings = append(findings, c.online(ctx, report, options.OnlineIn)...)
	}
	for _, p := range report.Pipelines {
		p.findings = c.mistakes(p.findings)
		p.needFixes()
		findings = append(findings, p.findings...)
	}
	report.Diagnostics = inOrder(c.mistakes(findings))
	return report, ctx.Err()
}

// offlineEngine sees the files as Azure would: without stubs or mappings.
func offlineEngine(engine *run.Engine) *run.Engine {
	settings := *engine.Config
	settings.Stubs, settings.Limits = nil, config.LimitsNone
	return &run.Engine{Plan: engine.Plan, Config: &settings, Connections: engine.Connections.Offline(), Kinds: engine.Kinds, Served: true}
}

func (c *checker) pipeline(compiled *plan.Pipeline) *Pipeline {
	p := &Pipeline{Name: compiled.Name, File: fileOf(compiled.Resource), compiled: compiled}
	surveyed := c.offline.Survey(compiled, func(step *plan.Step, sql activity.SQL) {
		p.sql = append(p.sql, newStatement(compiled, step, sql))
	})
	surveyed = slices.DeleteFunc(surveyed, func(d *diag.Diagnostic) bool {
		return d.Code == "missing-connection" && (compiled.Bare || c.engine.Connections.IsMapped(connect.EveryDatabase))
	})
	p.findings = slices.Concat(compiled.Problems, surveyed, c.sharedRules(compiled), neverRuns(compiled), plainSecrets(compiled.Resource))
	if compiled.Resource.Problems.Err() == nil {
		p.findings = append(p.findings, compiled.BeyondAzure()...)
	}
	for _, step := range compiled.Steps {
		if step.InactiveAs == "" {
			p.findings = append(p.findings, c.references(step.Definition.Node()).Within(step.Trail)...)
		}
	}
	for _, s := range p.sql {
		p.findings = append(p.findings, s.check().Within(s.step.Trail)...)
	}
	p.Unsupported = unsupportedIn(p.findings)
	request := run.Request{Pipeline: compiled}
	if compiled.Slicing != nil { // a backfill gives all of its parameters
		request.Arguments = jsontree.Of(value.Pending("the slice"))
	}
	obstacles := c.beforeRun(c.engine, request)
	if p.OnlyServed = slices.ContainsFunc(obstacles, needsServer); p.OnlyServed {
		served := *c.engine
		served.Served = true
		obstacles = c.beforeRun(&served, request)
	}
	p.addNeeds(obstacles)
	return p
}

// BeforeRun returns what forbids a run, and the few warnings that matter to it.
// SQL is left to its database, which has the last word and is about to read it.
func BeforeRun(engine *run.Engine, request run.Request) diag.List {
	c := &checker{engine: engine}
	return slices.Concat(unknownRules(engine.Config), c.beforeRun(engine, request), c.enabled(engine.UnusedSettings()))
}

func (c *checker) beforeRun(engine *run.Engine, request run.Request) diag.List {
	rehearsal := engine.Rehearse(request, false)
	problems := rehearsal.Problems
	for _, p := range rehearsal.Reached {
		for _, d := range c.enabled(c.sharedRules(p)) {
			if d.Severity == diag.Error || ruleFor(d.Code).inRun {
				problems = append(problems, d)
			}
		}
	}
	return problems
}

// sharedRules applies the rules that a run heeds too.
func (c *checker) sharedRules(p *plan.Pipeline) diag.List {
	found, known := c.shared.Load(p)
	if !known {
		found, _ = c.shared.LoadOrStore(p, slices.Concat(c.expressions(p), racingVariables(p), outputScripts(c.engine, p)))
	}
	return found.(diag.List)
}

// enabled leaves out the findings of rules that are switched off.
func (c *checker) enabled(findings diag.List) diag.List {
	return slices.DeleteFunc(slices.Clone(findings), func(d *diag.Diagnostic) bool {
		setting, _ := c.engine.Config.Rules.Find(d.Code)
		return setting.Off
	})
}

// mistakes leaves out the needs too.
func (c *checker) mistakes(findings diag.List) diag.List {
	return slices.DeleteFunc(c.enabled(findings), func(d *diag.Diagnostic) bool { return needOf(d) != Need{} })
}

// inOrder sorts findings by place. Where several passes have come upon one
// mistake, it keeps the most severe wording.
func inOrder(findings diag.List) diag.List {
	slices.SortStableFunc(findings, func(a, b *diag.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.FileName(), b.Pos.FileName()), cmp.Compare(a.Pos.Offset, b.Pos.Offset),
			cmp.Compare(a.Code, b.Code), cmp.Compare(a.Severity, b.Severity))
	})
	return slices.CompactFunc(findings.Unique(), func(later, first *diag.Diagnostic) bool {
		return later.Pos == first.Pos && later.Code == first.Code && later.Severity != first.Severity
	})
}

// fileOf also finds the file of a definition that could not be read.
func fileOf(resource *model.Resource) string {
	name := resource.Properties.Pos().FileName()
	if name == "" && len(resource.Problems) > 0 {
		return resource.Problems[0].Pos.FileName()
	}
	return name
}

func warning(d *diag.Diagnostic) *diag.Diagnostic {
	d.Severity = diag.Warning
	return d
}
