package connect

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/value"
)

// Offline returns a view in which every named connection is mapped to none, so
// that an activity can be checked to its end whatever the user has mapped. Its
// databases say which dialect their SQL is in.
func (m *Map) Offline() *Map {
	return &Map{Options: m.Options, resources: m.resources, real: m, pools: m.pools, passing: m.passing}
}

func offlineTarget(l *link) *target {
	if l.name == "" {
		return nil
	}
	return &target{literals: []string{none}}
}

// reachable returns nil for a database that is not mapped, or whose mapping has a fault.
func (m *Map) reachable(owner jsontree.Node, env *expr.Env) *Database {
	db, err := m.Database(owner, env)
	if err != nil || db.pool == nil {
		return nil
	}
	return db
}

// Problems returns what is wrong with a dataset or linked service, whatever its arguments.
func (m *Map) Problems(written *model.Resource) diag.List { return m.resources[written]().problems }

// IsMapped reports whether the user has said where the connection of this name leads.
func (m *Map) IsMapped(name string) bool {
	t, _ := m.find(&link{names: []string{name}})
	return t != nil
}

// MappedNames lists the connections that the user has mapped, [EveryDatabase] included.
func (m *Map) MappedNames() []string {
	all := config.Named[*target]{}
	maps.Copy(all, m.configured)
	for name, t := range m.overrides {
		all.Set(name, t)
	}
	return all.Names()
}

// Probe tries a mapped database or file store, and changes nothing in it. It
// leaves alone a web service, where any call may have an effect, and a connection
// that needs parameters. It returns where the mapping is written.
func (m *Map) Probe(ctx context.Context, name string) (tried bool, _ diag.Pos, _ error) {
	t, _ := m.find(&link{names: []string{name}})
	if t.isNone() || slices.Contains([]string{"http", "https"}, t.scheme()) {
		return false, t.Pos(), nil
	}
	owner, env := jsontree.Of(value.String(name)).InObject("linkedServiceName"), &expr.Env{}
	l := m.link(owner)
	isStore := false
	for _, driver := range m.Stores {
		info := driver.Info()
		isStore = isStore || slices.Contains(info.Schemes, t.scheme()) || (t.isAsDefined() && isAny(l.kind, info.LinkedServices...))
	}
	var err error
	switch {
	case isStore:
		err = m.probeStore(ctx, owner, env)
	case t.isAsDefined() && m.dialectOf(l) == nil:
		return false, t.Pos(), nil
	default:
		err = m.probeDatabase(ctx, owner, env)
	}
	if err != nil && diag.From(err, diag.Pos{}, "")[0].Code == "invalid-expression" {
		return false, t.Pos(), nil
	}
	return true, t.Pos(), err
}

func (m *Map) probeDatabase(ctx context.Context, owner jsontree.Node, env *expr.Env) error {
	db, err := m.Database(owner, env)
	if err != nil {
		return err
	}
	session, err := db.Connect(ctx)
	if err != nil {
		return err
	}
	return session.Close()
}

func (m *Map) probeStore(ctx context.Context, owner jsontree.Node, env *expr.Env) error {
	store, err := m.Store(owner, env)
	if err != nil {
		return err
	}
	files, err := store.Files(ctx)
	if err != nil {
		return err
	}
	for _, err = range files.List(ctx, "", false) {
		break
	}
	if errors.Is(err, fs.ErrNotExist) { // a folder is made when it is first written to
		return nil
	}
	return err
}
