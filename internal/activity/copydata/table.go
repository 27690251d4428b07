package copydata

import (
	"context"
	"errors"
	"fmt"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/activity/source"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

// A tableSink writes to a database, in one transaction with its preCopyScript.
type tableSink struct {
	db      *connect.Database
	name    sqldb.Table
	script  *activity.Command // nil if there is none
	creates bool
	options sqldb.LoadOptions

	writer  *writer
	session sqldb.Session
	load    *sqldb.Load
	started bool
}

func readTableSink(env *activity.Env, settings, dataset jsontree.Node) *tableSink {
	name, at := source.Table(env, dataset)
	if name.Name == "" {
		env.Errorf(at, "missing-setting", "the sink's dataset names no table").WithHint(`add "table" to its typeProperties`)
	}
	s := &tableSink{db: env.Database(dataset), name: name, creates: choice(env, settings.Get("tableOption"), "none", "autoCreate") == "autoCreate"}
	s.script = readScript(env, s.db, settings.Get("preCopyScript"))
	s.options.Upsert = choice(env, settings.Get("writeBehavior"), "Insert", "Upsert") == "Upsert" ||
		choice(env, settings.Get("writeMethod"), "CopyCommand", "BulkInsert", "Upsert") == "Upsert"
	for key := range env.Array(parsed(env, settings.Get("upsertSettings", "keys"))) {
		s.options.Keys = append(s.options.Keys, env.String(key))
	}
	return s
}

// choice reads one of some names. Nothing, or empty text, is the first.
func choice(env *activity.Env, n jsontree.Node, names ...string) string {
	if n.Text() == "" {
		return names[0]
	}
	return env.Choice(n, names[0], names...)
}

func (s *tableSink) preview() string {
	text := activity.PreviewDatabase(s.db)
	if s.script != nil {
		text += s.script.Preview() + "\n"
	}
	if s.options.Upsert {
		text += "upsert into "
	} else {
		text += "insert into "
	}
	if text += s.name.String(); s.creates {
		text += ", created if it is missing"
	}
	return text
}

func (s *tableSink) follows() bool { return true }

// begin opens the transaction, runs the script and describes the table.
func (s *tableSink) begin(ctx context.Context) (_ []sqldb.TableColumn, err error) {
	if s.session, err = s.db.Connect(ctx); err != nil {
		return nil, err
	}
	if s.load, err = sqldb.BeginLoad(ctx, s.session, s.name); err != nil {
		return nil, err
	}
	if s.script != nil {
		if _, err := s.script.Run(ctx, inLoad{s.load}, sqldb.Discard{}); err != nil {
			return nil, err
		}
	}
	return s.load.Describe(ctx)
}

// inLoad is a load as a session, for a script.
type inLoad struct{ *sqldb.Load }

func (inLoad) Close() error { return nil }

func (s *tableSink) start(ctx context.Context, targets []target, _ *source.File) ([]table.Column, error) {
	existing, err := s.begin(ctx)
	switch {
	case err != nil:
	case len(existing) > 0:
		s.options.Columns, err = s.match(targets, existing)
	case s.creates:
		s.options.Columns, err = s.load.Create(ctx, named(columnsOf(targets), s.writer.env))
	default:
		err = fmt.Errorf("table %s does not exist in '%s'; create it, or set the sink's tableOption to autoCreate", s.name, s.db.Name)
	}
	if err != nil {
		return nil, err
	}
	w := s.writer
	if s.options.AllowTruncation = w.mapping.conversion.truncates; w.skips.incompatibleRows {
		s.options.Duplicate = func(row int64, cells []table.Cell) error {
			return w.skips.row(cells, w.trail.find(row)+": its primary key is in the table already")
		}
	}
	into := make([]table.Column, len(targets))
	for i := range into {
		into[i] = s.options.Columns[i].Column
	}
	s.started = true
	return into, s.load.Start(ctx, s.options)
}

// named gives each column a name of its own.
func named(columns []table.Column, env *activity.Env) []table.Column {
	keys, warnings := table.Keys(columns)
	for _, warning := range warnings {
		env.Warnf("%s", warning)
	}
	for i, key := range keys {
		columns[i].Name = key
	}
	return columns
}

// match finds each target's column in the table: by ordinal, by name or, for a
// file without a header, by position.
func (s *tableSink) match(targets []target, existing []sqldb.TableColumn) ([]sqldb.TableColumn, error) {
	known := make([]table.Column, len(existing))
	for i, column := range existing {
		known[i] = column.Column
	}
	matched := make([]sqldb.TableColumn, len(targets))
	for i, t := range targets {
		at, err := table.Find(known, t.Name)
		if t.to.ordinal > 0 && t.to.Name == "" {
			at, err = t.to.ordinal-1, nil
		} else if err != nil && t.to.Name == "" && isUnnamed(t.Column, i) {
			at, err = i, nil
		}
		switch {
		case err != nil:
			return nil, fmt.Errorf("in table %s, %w; add the column, or choose the columns in the translator's mappings", s.name, err)
		case at >= len(existing):
			return nil, fmt.Errorf("there is a value for column %d, but table %s has %d; choose the columns in the translator's mappings", at+1, s.name, len(existing))
		}
		matched[i] = existing[at]
	}
	return matched, nil
}

func (s *tableSink) row(cells []table.Cell) error { return s.load.Row(cells) }

func (s *tableSink) commit(ctx context.Context) error {
	if !s.started {
		return s.commitScript(ctx)
	}
	loaded, err := s.load.Commit(ctx)
	if failure, ok := errors.AsType[*sqldb.Error](err); ok && failure.OutcomeUnknown {
		return activity.Failf(record.OutcomeUnknown, "%v", err)
	}
	for _, warning := range loaded.Warnings {
		s.writer.env.Warnf("%s", warning)
	}
	s.writer.tally.rowsCopied = loaded.Rows
	return err
}

// commitScript runs the script by itself, when the source had not even columns.
func (s *tableSink) commitScript(ctx context.Context) error {
	if s.script == nil {
		return nil
	}
	s.writer.env.Warnf("the source has no data, so only preCopyScript was run")
	return activity.WithSession(ctx, s.db, codeFailed, func(session sqldb.Session) error {
		_, err := s.script.Run(ctx, session, sqldb.Discard{})
		return err
	})
}

func (s *tableSink) abort() {
	if s.load != nil {
		s.load.Abort()
	}
	if s.session != nil {
		_ = s.session.Close() // the load has been committed or undone
	}
}
