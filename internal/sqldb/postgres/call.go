package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

// A call is written out only when it runs: the catalog must say how the routine
// is spelled, whether it is a function, and which outputs it has.
type call struct {
	written    string
	schema     sqldb.NamePart // empty for the search path
	name       sqldb.NamePart
	parameters sqldb.Parameters
}

// Call implements [sqldb.Dialect].
func (Dialect) Call(procedure string, arguments []sqldb.Parameter) (sqldb.Batch, error) {
	parts, err := sqldb.ParseName(procedure, 2)
	if err != nil {
		return nil, err
	}
	c := &call{written: procedure, name: parts[len(parts)-1]}
	if len(parts) == 2 {
		c.schema = parts[0]
	}
	if c.parameters, err = sqldb.CheckParameters(arguments); err != nil {
		return nil, err
	}
	for _, argument := range arguments {
		if strings.Contains(argument.Name, "\x00") {
			return nil, &sqldb.Error{Message: fmt.Sprintf("%q is not an argument's name", argument.Name)}
		}
	}
	return c, c.parameters.CheckStatements(nil)
}

// SQL shows the call of a procedure that was created without quotes.
func (c *call) SQL() string {
	return c.query(routine{schema: folded(c.schema), name: folded(c.name)}, true).sql
}

// folded is how PostgreSQL stores a name, unless it was created in double quotes.
func folded(part sqldb.NamePart) string {
	if part.Quote == '"' {
		return part.Text
	}
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, part.Text)
}

// query writes the call. Without types, the server reads each value as its
// argument's type, which spares callers PostgreSQL's strict matching.
func (c *call) query(r routine, typed bool) query {
	var q query
	var list []string
	given := map[string]bool{}
	for i, p := range c.parameters.List {
		a := r.argument(p.Name, i)
		if given[a.name] = true; a.output && r.function {
			continue
		}
		if !typed {
			p.Type = table.Null
		}
		if p.Direction == sqldb.Output {
			p.Value = table.Cell{}
		}
		item := q.add(p)
		if p.Name != "" {
			item = quote(a.name) + " => " + item
		}
		list = append(list, item)
	}
	for _, a := range r.arguments {
		if a.output && !r.function && a.name != "" && !given[a.name] {
			list = append(list, quote(a.name)+" => NULL")
		}
	}
	verb := "CALL "
	if r.function {
		verb = "SELECT * FROM "
	}
	q.sql = verb + quote(r.schema, r.name) + "(" + strings.Join(list, ", ") + ")"
	return q
}

func (s *session) call(ctx context.Context, c *call, to sqldb.Receiver) (sqldb.Outcome, error) {
	var found catalog
	if _, err := s.run(ctx, &batch{queries: []query{c.catalogQuery()}}, &found); err != nil {
		return sqldb.Outcome{}, err
	}
	candidates, err := c.choose(found.routines)
	if err != nil {
		return sqldb.Outcome{}, err
	}
	typed := len(candidates) > 1 || candidates[0].polymorphic
	return s.run(ctx, &batch{queries: []query{c.query(candidates[0], typed)}, parameters: c.parameters, last: true}, to)
}

// choose returns the overloads that the call may mean; the server picks among them.
func (c *call) choose(routines []routine) ([]routine, error) {
	if len(routines) == 0 {
		return nil, &sqldb.Error{
			Message: fmt.Sprintf("42883: procedure %s does not exist", c.written),
			Hint:    "check its name and schema, or create it",
		}
	}
	best := routines[0]
	routines = slices.DeleteFunc(routines, func(r routine) bool { return r.schema != best.schema || r.name != best.name })
	fitting := slices.DeleteFunc(slices.Clone(routines), func(r routine) bool { return !r.accepts(c.parameters) })
	switch {
	case len(fitting) == 0:
		return nil, &sqldb.Error{
			Message: fmt.Sprintf("42883: %s does not take these arguments", c.written),
			Hint:    fmt.Sprintf("it is declared as %s(%s)", best.name, best.signature),
		}
	case slices.ContainsFunc(fitting, func(r routine) bool { return r.function != fitting[0].function }):
		return nil, &sqldb.Error{
			Message: fmt.Sprintf("%s is both a procedure and a function", c.written),
			Hint:    "write the CALL or the SELECT as SQL",
		}
	default:
		return fitting, nil
	}
}
