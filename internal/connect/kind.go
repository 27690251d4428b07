package connect

import (
	"slices"

	"github.com/pipelark/pipelark/internal/filestore"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/value"
)

// KindOf returns the kind of database or store that a connection is mapped to,
// or else that its linked service names. Both are nil for anything else.
func (m *Map) KindOf(name string) (sqldb.Dialect, filestore.Driver) {
	l := m.link(jsontree.Of(value.String(name)).InObject("linkedServiceName"))
	t, overridden := m.find(l)
	dialect, store := m.kindOf(l, t)
	if every := m.overrides[EveryDatabase]; every != nil && store == nil && (dialect != nil || l.kind == "") && !overridden && !t.isNone() {
		return m.kindOf(l, every)
	}
	return dialect, store
}

func (m *Map) kindOf(l *link, t *target) (sqldb.Dialect, filestore.Driver) {
	fits := func(schemes, linkedServices []string) bool {
		if t == nil || t.scheme() == "" {
			return isAny(l.kind, linkedServices...)
		}
		return slices.Contains(schemes, t.scheme())
	}
	for _, dialect := range m.Dialects {
		if info := dialect.Info(); fits(info.Schemes, info.LinkedServices) {
			return dialect, nil
		}
	}
	for _, store := range m.Stores {
		if info := store.Info(); fits(info.Schemes, info.LinkedServices) {
			return nil, store
		}
	}
	return nil, nil
}
