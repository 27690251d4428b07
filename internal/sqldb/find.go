package sqldb

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// InDefaultSchema reports whether a table that is not found under its schema's
// name, because there is no such schema, belongs in the default one.
func (t Table) InDefaultSchema() bool { return t.Schema == "" || strings.EqualFold(t.Schema, "dbo") }

// A Catalog finds tables. Its queries are for [Select], and give one column.
type Catalog struct {
	Dialect Dialect
	Schemas string              // selects the schemas named a1 in any letter case
	Tables  string              // likewise the tables in the schema a2, or where a bare name is looked for if that is empty
	Fold    func(string) string // gives the name that a bare word stands for
}

// Find spells a table's name as the database does, as far as it is there.
func (c Catalog) Find(ctx context.Context, session Session, t Table) (d Description, err error) {
	d.Table = t
	if t.Schema != "" {
		if d.Schema, err = c.choose(ctx, session, c.Schemas, t.Schema); err != nil {
			return d, err
		}
	}
	if d.NoSchema = d.Schema == "" && !t.InDefaultSchema(); d.NoSchema {
		d.Schema = t.Schema
		return d, nil
	}
	name, err := c.choose(ctx, session, c.Tables, t.Name, d.Schema)
	d.Name = cmp.Or(name, t.Name)
	return d, err
}

// Query returns a read's query, which for a table is compiled once that is found.
func (c Catalog) Query(ctx context.Context, session Session, r Read) (Batch, error) {
	if r.Query != nil {
		return r.Query, nil
	}
	found, err := c.Find(ctx, session, r.Table)
	if err != nil {
		return nil, err
	}
	return c.Dialect.Compile(Block{Text: r.Select(c.Dialect.TableName(found.Schema, found.Name)), Last: true})
}

// choose returns the name that the first text means: the same, else the one
// that it stands for without quotes, else the only one in another letter case.
// It is empty if there is none.
func (c Catalog) choose(ctx context.Context, session Session, query string, texts ...string) (string, error) {
	rows, err := Select(ctx, c.Dialect, session, query, texts...)
	if err != nil {
		return "", err
	}
	want, unquoted := texts[0], c.Fold(texts[0])
	var names []string
	for _, row := range rows {
		if strings.EqualFold(row[0].Raw(), want) {
			names = append(names, row[0].Raw())
		}
	}
	slices.Sort(names)
	switch names = slices.Compact(names); {
	case len(names) == 0:
		return "", nil
	case len(names) == 1:
		return names[0], nil
	case slices.Contains(names, want):
		return want, nil
	case slices.Contains(names, unquoted):
		return unquoted, nil
	default:
		return "", &Error{Message: fmt.Sprintf("'%s' could be '%s'", want, strings.Join(names, "' or '")), Hint: "write the name in its own letter case"}
	}
}
