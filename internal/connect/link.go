package connect

import (
	"cmp"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/value"
)

// A link is the connection that an activity or dataset names, in whichever
// product's way.
type link struct {
	name       string   // for messages; empty if the owner names none
	names      []string // by which it may be mapped, the most particular first
	pending    bool     // a name depends on earlier results
	pos        diag.Pos
	kind       string          // the linked service's type, if known
	service    *model.Resource // nil in Fabric, or if the factory lacks it
	arguments  jsontree.Node   // what the reference passes to it
	inline     jsontree.Node   // the properties that Fabric writes in place of a reference
	database   jsontree.Node   // the one that a Fabric activity picks
	parameters value.Value     // what linkedService() gives
}

func (m *Map) link(owner jsontree.Node) *link {
	l := &link{pos: owner.Get("name").Pos()}
	var parameters value.Builder
	if reference := owner.Get("linkedServiceName").Or(owner.Get("sqlPool")); !reference.IsNull() {
		name := reference.Get("referenceName").Or(reference)
		l.addName(name)
		if l.service = m.Factory.LinkedServices.Find(name.Text()); l.service != nil {
			l.kind = l.service.Properties.Get("type").Text()
			for declared := range l.service.Properties.Get("parameters").Children() {
				if fallback := declared.Get("defaultValue"); fallback.Exists() {
					parameters.Set(declared.Key(), fallback.Value)
				}
			}
		}
		l.arguments = reference.Get("parameters")
		parameters.Merge(l.arguments.Value)
	} else {
		inline := owner.Get("connectionSettings").Or(owner.Get("linkedService"))
		l.addName(owner.Get("externalReferences", "connection").Or(inline.Get("properties", "externalReferences", "connection")))
		l.addName(inline.Get("name"))
		l.addName(inline.Get("properties", "typeProperties", "artifactId"))
		l.inline = inline.Get("properties")
		l.kind = l.inline.Get("type").Text()
		parameters.Merge(inline.Get("properties", "typeProperties").Value)
		if l.database = owner.Get("typeProperties", "database"); l.database.Exists() {
			parameters.Set("database", l.database.Value)
		}
	}
	l.parameters = parameters.Value()
	return l
}

// NamesIn returns the names by which an activity or dataset's connection may be
// mapped, as they are written. One that is computed holds an @.
func NamesIn(owner jsontree.Node) []string {
	return (&Map{Factory: &model.Factory{}}).link(owner).names
}

func (l *link) addName(n jsontree.Node) {
	if n.Text() == "" {
		return
	}
	if l.name == "" {
		l.name, l.pos, l.pending = n.Redacted().Text(), n.Pos(), n.IsPending()
	}
	l.names = append(l.names, n.Text())
}

// scope returns env with linkedService() added.
func (l *link) scope(env *expr.Env) *expr.Env {
	return withParameters(env, "linkedService", l.parameters)
}

// label names the link in a message.
func (l *link) label() string { return cmp.Or(l.name, "--db") }
