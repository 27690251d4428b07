package mysql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/sqldb"
)

// A call is a compiled call of a procedure. MySQL passes arguments by position
// only, so names are put in order when it runs.
type call struct {
	procedure  []string
	list       sqldb.Parameters
	parameters []parameter
}

// A formal is one of the arguments that a procedure declares.
type formal struct {
	name              string
	isInput, isOutput bool
}

// Call implements [sqldb.Dialect].
func (Dialect) Call(procedure string, arguments []sqldb.Parameter) (sqldb.Batch, error) {
	const mostParts = 2 // database, procedure
	parts, err := sqldb.ParseName(procedure, mostParts)
	if err != nil {
		return nil, err
	}
	c := &call{}
	for _, part := range parts {
		c.procedure = append(c.procedure, part.Text)
	}
	if c.list, err = sqldb.CheckParameters(arguments); err != nil {
		return nil, err
	}
	if c.parameters, err = convertAll(c.list.List); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *call) SQL() string {
	items := make([]string, len(c.list.List))
	for i, p := range c.list.List {
		if items[i] = "?"; p.Name != "" {
			items[i] = "/* " + p.Name + " */ ?"
		}
	}
	return c.text(items)
}

func (c *call) text(items []string) string {
	return "CALL " + quote(c.procedure...) + "(" + strings.Join(items, ", ") + ")"
}

func (c *call) plan(on *conn) (*plan, error) {
	signature, err := on.signature(c.procedure)
	if err == nil {
		err = c.checkArguments(signature)
	}
	if err != nil {
		return nil, err
	}
	p, s := &plan{parameters: c.parameters}, statement{verb: "CALL"}
	items := make([]string, len(signature))
	for position, f := range signature {
		i := c.list.Find(f.name)
		if c.list.Positional() && position < len(c.parameters) {
			i = position
		}
		switch {
		case i == sqldb.Undeclared && f.isInput:
			return nil, &sqldb.Error{
				Message: fmt.Sprintf("procedure %s needs the argument '%s'", quote(c.procedure...), f.name),
				Hint:    "add it to the parameters; MySQL has no default values",
			}
		case i == sqldb.Undeclared:
			items[position] = "@pipelark_unused"
		case f.isOutput || c.parameters[i].isVariable:
			items[position], p.variables = c.parameters[i].variable, append(p.variables, i)
		default:
			items[position], s.binds = c.parameters[i].placeholder, append(s.binds, i)
		}
	}
	s.text = c.text(items)
	p.statements = []statement{s}
	return p, nil
}

// checkArguments refuses an argument that the procedure has no place for.
func (c *call) checkArguments(signature []formal) error {
	names := make([]string, len(signature))
	for i, f := range signature {
		names[i] = f.name
	}
	for i, p := range c.list.List {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, p.Name) }) || p.Name == "" && i < len(names) {
			continue
		}
		e := &sqldb.Error{Message: fmt.Sprintf("procedure %s has no %s", quote(c.procedure...), sqldb.ParameterLabel(p, i)), Hint: diag.Suggest(p.Name, names)}
		if len(names) == 0 {
			e.Hint = "check that it exists, that it takes arguments and that the user may run it"
		}
		return e
	}
	return nil
}

// signature returns a procedure's arguments, and none if there is no such procedure.
func (c *conn) signature(procedure []string) ([]formal, error) {
	var database any
	if len(procedure) > 1 {
		database = procedure[0]
	}
	rows, err := c.ask(`SELECT parameter_name, parameter_mode FROM information_schema.parameters
		WHERE specific_schema = COALESCE(?, DATABASE()) AND specific_name = ? AND routine_type = 'PROCEDURE'
		ORDER BY ordinal_position LIMIT 65535`, database, procedure[len(procedure)-1])
	signature := make([]formal, len(rows))
	for i, row := range rows {
		signature[i] = formal{row[0].Raw(), row[1].Raw() != "OUT", row[1].Raw() != "IN"}
	}
	return signature, err
}
