// Package connect decides where a factory's connections lead, and owns the
// pools behind them.
//
// A factory's files name production servers, so nothing is reached unless the
// user has mapped it. Resolving does no I/O: a run finds every unmapped
// connection before its first activity.
package connect

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/entra"
	"github.com/pipelark/pipelark/internal/filestore"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/value"
)

// EveryDatabase is the name under which [Options.Overrides] maps all SQL connections.
const EveryDatabase = ""

// EveryStore is the name under which it maps the file stores that have no mapping of their own.
const EveryStore = "/"

// Options are what a [Map] is made from.
type Options struct {
	Factory  *model.Factory
	Config   *config.Config
	Dialects []sqldb.Dialect
	Stores   []filestore.Driver

	// Overrides are URLs from the command line, by connection name. They come
	// before the configuration, and their paths start at WorkDir.
	Overrides map[string]string
	WorkDir   string

	// PoolsOf, if set, is the map whose connections this one shares.
	PoolsOf *Map

	// SignIn and Transport stand in for Microsoft Entra and the way to a vault, unless nil.
	SignIn    func(entra.Identity, azcore.ClientOptions) (azcore.TokenCredential, error)
	Transport http.RoundTripper
}

// A Map resolves connections for one run and its children; [Map.ForRun] gives
// one for another. It is safe for concurrent use.
type Map struct {
	Options
	overrides  config.Named[*target]
	configured config.Named[*target]
	resources  map[*model.Resource]func() *resource
	real       *Map // nil unless this is its [Map.Offline] view

	*pools
	*passing
}

// A location is a URL and the folder that a path in it starts at.
type location struct{ url, dir string }

// New returns a map. It connects to nothing.
func New(options Options) *Map {
	m := &Map{
		Options: options, overrides: config.Named[*target]{}, configured: config.Named[*target]{},
		resources: map[*model.Resource]func() *resource{},
		pools:     newPools(), passing: newPassing(),
	}
	if options.PoolsOf != nil {
		m.pools, m.PoolsOf = options.PoolsOf.pools, nil
	}
	for name, url := range options.Overrides {
		m.overrides.Set(name, newTarget(config.Setting{Node: jsontree.Of(value.String(url))}, options.WorkDir))
	}
	for name, setting := range options.Config.Connections {
		m.configured[name] = newTarget(setting, options.Config.Dir())
	}
	m.addResources(slices.Concat(options.Factory.Datasets, options.Factory.LinkedServices))
	return m
}

func (m *Map) addResources(resources model.Resources) {
	for _, written := range resources {
		m.resources[written] = sync.OnceValue(func() *resource { return compileResource(written) })
	}
}

// WithDatasets returns a view in which these come before the factory's own.
func (m *Map) WithDatasets(datasets model.Resources) *Map {
	view, factory := *m, *m.Factory
	factory.Datasets = slices.Concat(datasets, factory.Datasets)
	view.Factory, view.resources = &factory, maps.Clone(m.resources)
	view.addResources(datasets)
	return &view
}

// find returns where a link is mapped by name, or nil.
func (m *Map) find(l *link) (found *target, overridden bool) {
	if m.real != nil {
		return offlineTarget(l), false
	}
	for i, targets := range []config.Named[*target]{m.overrides, m.configured} {
		for _, name := range l.names {
			if t, ok := targets.Find(name); ok {
				return t, i == 0
			}
		}
	}
	return nil, false
}

// check reports whether a link's target leads anywhere. It does not, without
// that being an error, if it is none or if the link's name is still pending.
func (l *link) check(t *target, example string) (reachable bool, err error) {
	switch {
	case t.isNone() || (t == nil && l.pending):
		return false, nil
	case t != nil:
		return len(t.Problems) == 0, t.Problems.Err()
	case l.name == "":
		return false, diag.Errorf(l.pos, "missing-connection", "no connection is named here").
			WithHint("add a linkedServiceName or, for SQL, pass --db URL")
	}
	kind := ""
	if l.kind != "" {
		kind = " (" + l.kind + ")"
	}
	return false, diag.Errorf(l.pos, "unmapped-connection", "the connection '%s'%s is not mapped", l.name, kind).
		WithHint(fmt.Sprintf("map it in %s, or pass --connect '%s=%s'", config.FileName, l.name, example)).
		WithFix("connections", l.name, example)
}

func errMappedToNone(name string) error {
	return fmt.Errorf("the connection '%s' is mapped to none", name)
}

// byScheme returns the dialect or driver that a target's URL asks for.
func byScheme[T any](t *target, l *link, what string, choices []T, schemesOf func(T) []string) (nothing T, _ error) {
	var known []string
	for _, choice := range choices {
		schemes := schemesOf(choice)
		if slices.Contains(schemes, t.scheme()) {
			return choice, nil
		}
		known = append(known, schemes[0]+":")
	}
	return nothing, diag.Errorf(t.Pos(), "invalid-connection", "the connection '%s' is not mapped to the URL of %s", l.label(), what).
		WithHint("start it with one of " + strings.Join(known, " "))
}
