// Package script is the Script activity: blocks of SQL with typed parameters,
// run one after another on one connection.
package script

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
	"github.com/pipelark/pipelark/internal/value"
)

// Azure's error code for a script that failed.
const codeFailed = "2011"

// A Script is one prepared attempt.
type Script struct {
	env    *activity.Env
	db     *connect.Database
	blocks []*block
	log    logSettings
}

type block struct {
	activity.Command
	query      bool // its rows are wanted
	parameters []sqldb.Parameter
}

// Kind is the Script activity.
func Kind(env *activity.Env) activity.Task {
	return Prepare(env, func(i int) string { return fmt.Sprint("block ", i+1) })
}

// Prepare reads a script's settings. label names each block in messages.
func Prepare(env *activity.Env, label func(block int) string) *Script {
	s := &Script{env: env, db: env.Database(env.Definition), log: readLogSettings(env)}
	if stored := env.Settings.Get("scriptReference"); !stored.IsNull() {
		env.Unsupported(stored, "a script that is read from a stored file")
		return s
	}
	timeout := env.Timeout(env.Settings.Get("scriptBlockExecutionTimeout"), activity.DefaultSQLTimeout)
	scripts := env.Require(env.Settings.Get("scripts"))
	if scripts.Kind() == value.KindArray && scripts.Len() == 0 {
		env.Errorf(scripts, "missing-setting", "the activity has no script blocks").WithHint(`add one, such as {"type": "Query", "text": "SELECT 1"}`)
	}
	options := sqldb.Block{
		LastResultOnly:    !env.Bool(env.Settings.Get("returnMultistatementResult"), false),
		DecimalsAsStrings: env.Bool(env.Settings.Get("treatDecimalAsString"), false),
	}
	for n := range env.Array(scripts) {
		b := &block{query: env.Choice(n.Get("type"), "Query", "Query", "NonQuery") == "Query"}
		b.Label, b.Timeout, b.Code = label(len(s.blocks)), timeout, codeFailed
		s.blocks = append(s.blocks, b)
		db := s.db
		if !b.readParameters(env, n.Get("parameters")) {
			db = nil
		}
		options.Parameters, options.Last = b.parameters, len(s.blocks) == scripts.Len()
		b.Compile(env, db, n.Get("text"), options)
	}
	return s
}

// readParameters reports whether their names and directions are known yet.
func (b *block) readParameters(env *activity.Env, list jsontree.Node) (known bool) {
	known = !list.IsPending()
	for n := range env.Array(list) {
		if n.Kind() != value.KindObject && !n.IsPending() {
			env.Mismatch(n, "a list of objects")
		}
		name, direction, given := n.Get("name"), n.Get("direction"), n.Get("value")
		known = known && !name.IsPending() && !direction.IsPending()
		p := sqldb.Parameter{
			Name:      strings.TrimLeft(strings.TrimSpace(env.String(name)), "@:"),
			Type:      table.String,
			Direction: directions[env.Choice(direction, "Input", "Input", "Output", "InputOutput")],
			Size:      env.Int(n.Get("size"), 0, -1, 1<<31-1),
		}
		p.Size = max(p.Size, 0) // -1 is how SQL Server says "max"
		p.Type, _ = table.TypeNamed(env.Choice(n.Get("type"), "String", table.ParameterTypes()...))
		// The editor's "treat as null" may leave the value blank.
		blank := p.Direction == sqldb.InputOutput && p.Type != table.String && given.Text() == ""
		if p.Direction == sqldb.Output || blank {
			given = given.With(value.Null)
		}
		b.Bind(env, &p, given)
		b.parameters = append(b.parameters, p)
	}
	return known
}

var directions = map[string]sqldb.Direction{"Input": sqldb.Input, "Output": sqldb.Output, "InputOutput": sqldb.InputOutput}

// A Sink takes what a script returns.
type Sink interface {
	sqldb.Receiver

	// EndBlock takes a block's count and its output parameters.
	EndBlock(rowsAffected int64, outputs value.Value) error
}

// Stream runs the blocks and keeps nothing.
func (s *Script) Stream(ctx context.Context, to Sink) error {
	return activity.WithSession(ctx, s.db, codeFailed, func(session sqldb.Session) error {
		for _, b := range s.blocks {
			if err := b.run(ctx, session, to); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *block) run(ctx context.Context, session sqldb.Session, to Sink) error {
	var receiver sqldb.Receiver = to
	if !b.query {
		receiver = noticesOnly{to: to}
	}
	outcome, err := b.Run(ctx, session, receiver)
	if err != nil {
		return err
	}
	var outputs value.Builder
	for i, p := range b.parameters {
		if p.Direction == sqldb.Input {
			continue
		}
		cell, filled := outcome.Outputs[i]
		if !filled {
			cell = p.Value
		}
		if cell, err = fit(cell, p); err != nil {
			return activity.Failf(codeFailed, "%s ran, but the value of its output parameter '%s' is no %s: %v", b.Label, p.Name, p.Type, err)
		}
		outputs.Set(p.Name, cell.Value())
	}
	return to.EndBlock(outcome.RowsAffected, outputs.Value())
}

// fit gives an output its declared type, and cuts text to the declared size.
func fit(cell table.Cell, p sqldb.Parameter) (table.Cell, error) {
	cell, err := cell.Convert(p.Type)
	if err != nil || cell.Type() != table.String || p.Size == 0 {
		return cell, err
	}
	characters := []rune(cell.Raw())
	return table.TextCell(table.String, string(characters[:min(p.Size, len(characters))])), nil
}

type noticesOnly struct {
	sqldb.Discard
	to sqldb.Receiver
}

func (n noticesOnly) Notice(text string) { n.to.Notice(text) }

// Run implements [activity.Task].
func (s *Script) Run(ctx context.Context) (value.Value, error) {
	started := time.Now()
	out := &output{env: s.env, log: s.log.open(ctx)}
	err := s.Stream(ctx, out)
	return out.finish(started, err)
}

// Preview implements [activity.Task].
func (s *Script) Preview() string {
	var blocks []string
	for _, b := range s.blocks {
		if blocks = append(blocks, b.Preview()); len(s.blocks) > 1 {
			blocks[len(blocks)-1] = "-- " + b.Label + "\n" + b.Preview()
		}
	}
	if len(blocks) == 0 {
		blocks = []string{s.env.Settings.Get("scripts").Text()}
	}
	return activity.PreviewDatabase(s.db) + strings.Join(blocks, "\n")
}
