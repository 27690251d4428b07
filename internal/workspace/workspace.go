// Package workspace opens a factory for running: it loads the files and the
// configuration, and wires the interpreter to all that is built in.
//
// A [Workspace] never changes. A process that follows edits opens the next one
// with [Workspace.Reopen].
package workspace

import (
	"cmp"
	"sync"

	"github.com/pipelark/pipelark/internal/catalog"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/load"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/output"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/value"
)

// A Workspace is a loaded factory with its configuration.
type Workspace struct {
	*load.Source
	Origin record.Origin
	Engine *run.Engine

	// Triggers returns all that starts runs by itself. Callers share the list.
	Triggers func() trigger.Triggers
}

// Open loads the factory that an origin names. It connects to nothing.
func Open(origin record.Origin) (*Workspace, error) { return open(origin, load.Find, nil) }

// OpenOrEmpty is [Open], but takes a folder without definitions for an empty factory.
func OpenOrEmpty(origin record.Origin) (*Workspace, error) {
	return open(origin, load.FindOrEmpty, nil)
}

func open(origin record.Origin, find func(string) (*load.Found, error), pools *connect.Map) (*Workspace, error) {
	found, err := find(origin.Path)
	if err != nil {
		return nil, err
	}
	settings, err := config.Load(found.Dir, origin.Config, origin.Environment)
	if err != nil {
		return nil, err
	}
	settings.Limits = cmp.Or(origin.Limits, settings.Limits)
	source, err := found.Load(load.Options{ARMParameters: origin.ARMParameters, ValueSet: settings.ValueSet})
	if err != nil {
		return nil, err
	}
	return assemble(*source, output.AddAll(source.Factory, settings), settings, origin, pools), nil
}

func assemble(source load.Source, factory *model.Factory, settings *config.Config, origin record.Origin, pools *connect.Map) *Workspace {
	source.Factory = factory
	connections := connect.New(connect.Options{
		Factory: factory, Config: settings, Dialects: catalog.Dialects(), Stores: catalog.Stores(),
		Overrides: origin.Connections, WorkDir: origin.WorkDir, PoolsOf: pools,
	})
	if origin.Scope = origin.Environment; connections.Detour() != "" {
		origin.Scope += "@" + connections.Detour()
	}
	engine := &run.Engine{Plan: plan.Build(factory), Config: settings, Connections: connections, Kinds: catalog.Activities()}
	return &Workspace{
		Source: &source, Origin: origin, Engine: engine,
		Triggers: sync.OnceValue(func() trigger.Triggers { return trigger.Load(engine.Plan, origin.Scope) }),
	}
}

// Close closes every connection, also those of the workspaces reopened from w.
func (w *Workspace) Close() error { return w.Engine.Connections.Close() }

// Pipeline returns the named pipeline, or else the only one.
func (w *Workspace) Pipeline(name string) (*plan.Pipeline, error) {
	if name = cmp.Or(name, w.Source.Pipeline); name == "" {
		names := w.Factory.Pipelines.Names()
		if len(names) != 1 {
			return nil, diag.Errorf(diag.Pos{}, "ambiguous-pipeline", "%s has %d pipelines", w.Origin.Path, len(names)).
				WithHint("name the one to run: " + diag.Enumerate(names))
		}
		name = names[0]
	}
	return w.Engine.Plan.Pipeline(jsontree.Of(value.String(name)))
}

// Request returns the request for a manual run.
func (w *Workspace) Request(name string, arguments jsontree.Node) (run.Request, error) {
	p, err := w.Pipeline(name)
	if err == nil && p.Slicing != nil {
		err = diag.Errorf(diag.Pos{}, "sliced-pipeline", "%s is a version 1 pipeline, which runs once for each time slice", p.Name).
			WithHint("use 'pipelark backfill'")
	}
	return run.Request{Pipeline: p, Arguments: arguments}, err
}
