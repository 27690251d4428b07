package sqldb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/table"
)

// commitGrace is how long a commit may go on after its context has ended.
const commitGrace = 15 * time.Second

// A Load puts rows into one table, in one transaction on one session:
//
//	load, err := BeginLoad(ctx, session, name)
//	defer load.Abort()
//	load.Run       any number of times, for scripts that come first
//	load.Describe  and Create, if the table is missing
//	load.Start
//	load.Row       for each row, or RawRows
//	load.Commit
//
// One goroutine uses it at a time. Any error but a [*ValueError] ends it, and
// when a context ends, the work stops on the server and its cause is returned.
// Until it has ended, its locks can keep another session from reading the
// table, or on SQLite the database. The caller closes the session afterwards.
type Load struct {
	session BulkSession
	sql     LoadSQL
	table   Table
	found   Description

	options LoadOptions
	fitter  fitter
	writer  RowWriter
	staging *staging // nil if rows go straight to the table
	given   int64    // rows
	refused []int64  // the numbers of those that did not fit
	ended   bool
}

// LoadOptions says which columns a load writes, and how.
type LoadOptions struct {
	// Columns has one for each cell of a row, from Describe or Create.
	Columns []TableColumn

	// Upsert updates the rows that match on Keys and inserts the rest. Of rows
	// with the same keys the last wins, and a NULL key matches nothing.
	Upsert bool
	Keys   []string // names in any case; the primary key if empty

	// Duplicate, if set, makes an insert skip each row whose primary key is in
	// the table or in an earlier row. Commit calls it for each, in order, with
	// the row's number as in [RowError] and its converted cells.
	Duplicate func(row int64, cells []table.Cell) error

	// AllowTruncation lets a time lose the digits of a second that its column
	// lacks, with a warning. Without it, such a row is refused.
	AllowTruncation bool
}

// Loaded is what a committed load did.
type Loaded struct {
	Rows     int64 // those given, less the refused and the skipped duplicates
	Warnings []string
}

// BeginLoad starts a load on a session that has run nothing.
func BeginLoad(ctx context.Context, session Session, t Table) (*Load, error) {
	bulk, ok := session.(BulkSession)
	if !ok {
		return nil, &Error{Message: "this database cannot be the sink of a copy"}
	}
	return &Load{session: bulk, sql: bulk.LoadSQL(), table: t}, context.Cause(ctx)
}

// Run is [Session.Run] inside the load's transaction, before Start.
func (l *Load) Run(ctx context.Context, script Batch, to Receiver) (Outcome, error) {
	if err := l.session.Begin(ctx, script); err != nil {
		return Outcome{}, uncommitted(err)
	}
	return l.session.Run(ctx, script, to)
}

// Describe returns the table's columns in order, or none if it is missing.
func (l *Load) Describe(ctx context.Context) (columns []TableColumn, err error) {
	if err = l.session.Begin(ctx, nil); err == nil {
		l.found, err = l.session.Describe(ctx, l.table)
	}
	return l.found.Columns, uncommitted(err)
}

// Create makes the table that Describe did not find, and its schema if need be,
// and describes it. Its columns are nullable and it has no key. A source column
// of type Null becomes text, unless the database has columns without a type.
func (l *Load) Create(ctx context.Context, source []table.Column) ([]TableColumn, error) {
	definitions := make([]string, len(source))
	for i, column := range source {
		definitions[i] = l.sql.ColumnName(column.Name) + " " + l.sql.ColumnType(column)
	}
	statements := []string{fmt.Sprintf("CREATE TABLE %s (%s)", l.sql.TableName(l.found.Schema, l.found.Name), strings.Join(definitions, ", "))}
	if l.found.NoSchema {
		statements = append(l.sql.CreateSchema(l.found.Schema), statements...)
	}
	if err := l.exec(ctx, statements...); err != nil {
		return nil, uncommitted(err)
	}
	l.table = l.found.Table
	return l.Describe(ctx)
}

// Start opens the bulk path. Its context must last until the load has ended.
func (l *Load) Start(ctx context.Context, options LoadOptions) (err error) {
	if err := l.checkColumns(options.Columns); err != nil {
		return err
	}
	l.options, l.fitter = options, newFitter(options)
	name, columns := l.sql.TableName(l.found.Schema, l.found.Name), options.Columns
	if l.staging, err = l.stage(ctx, name); err != nil {
		return uncommitted(err)
	}
	if l.staging != nil {
		name, columns = l.staging.Name, l.staging.columns
	}
	writer, err := l.session.OpenRows(ctx, name, columns)
	if err == nil {
		l.writer = writer
	}
	return uncommitted(err)
}

func (l *Load) checkColumns(columns []TableColumn) error {
	if len(columns) == 0 {
		return &Error{Message: fmt.Sprintf("no column goes to table %s", l.found.Table), Hint: "check the mapping"}
	}
	seen := make(map[string]bool, len(columns))
	for _, column := range columns {
		switch {
		case column.Generated:
			return &Error{Message: fmt.Sprintf("column '%s' of %s is computed by the database", column.Name, l.found.Table), Hint: "leave it out of the mapping"}
		case seen[column.Name]:
			return &Error{Message: fmt.Sprintf("column '%s' of %s would be written twice", column.Name, l.found.Table), Hint: "map one source column to it"}
		}
		seen[column.Name] = true
	}
	return nil
}

// Row converts each cell to its column's type, checks that it fits, and sends
// the row. It neither keeps nor changes the slice. Cells may be of any type
// that converts, and Strings are as quick as any, so pass them as they come.
func (l *Load) Row(cells []table.Cell) error {
	l.given++
	row, err := l.fitter.fit(cells)
	if err == nil && l.staging != nil {
		row = append(row, table.IntCell(table.Int64, l.given))
	}
	if err == nil {
		if err = l.writer.Row(row); err == nil {
			return nil
		}
	}
	if _, ok := errors.AsType[*ValueError](err); ok {
		l.refused = append(l.refused, l.given)
		return err
	}
	return l.failure(err)
}

// AcceptsRaw implements [RawReceiver]. It may be asked once, before any row. A
// load that skips duplicates declines, since raw rows cannot be skipped.
func (l *Load) AcceptsRaw(format string) bool {
	raw, ok := l.writer.(RawReceiver)
	return ok && l.staging == nil && l.options.Duplicate == nil && raw.AcceptsRaw(format)
}

// RawRows implements [RawReceiver]. A row that does not fit is a [*RowError].
func (l *Load) RawRows(data []byte, rows int) error {
	l.given += int64(rows)
	return l.failure(l.writer.(RawReceiver).RawRows(data, rows))
}

// failure numbers a writer's row as the caller does.
func (l *Load) failure(err error) error {
	if failed, ok := errors.AsType[*RowError](err); ok {
		for _, refused := range l.refused {
			if refused <= failed.Row {
				failed.Row++
			}
		}
	}
	return uncommitted(err)
}

// Commit finishes the load. Of all its errors, and those of the load's other
// methods but Run, only a lost commit is [Error.OutcomeUnknown].
func (l *Load) Commit(ctx context.Context) (Loaded, error) {
	if err := l.writer.Finish(); err != nil {
		return Loaded{}, l.failure(err)
	}
	loaded := Loaded{Rows: l.given - int64(len(l.refused)), Warnings: l.fitter.warnings()}
	if l.staging != nil {
		skipped, err := l.merge(ctx)
		if err != nil {
			return Loaded{}, uncommitted(err)
		}
		loaded.Rows -= skipped
	}
	if numberer, ok := l.session.(Numberer); ok {
		warnings, err := numberer.NumberPast(ctx, l.found.Table, l.options.Columns)
		if loaded.Warnings = append(loaded.Warnings, warnings...); err != nil {
			return Loaded{}, uncommitted(err)
		}
	}
	if err := l.commit(ctx); err != nil {
		return Loaded{}, err
	}
	l.end()
	return loaded, nil
}

// commit outlasts a cancel for a while, since only its answer tells what happened.
func (l *Load) commit(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	lasting, done := clock.Outlast(ctx, commitGrace)
	defer done()
	err := Query(lasting, l.sql, l.session, Block{Text: "COMMIT", Last: l.staging == nil}, nil)
	if err != nil && lasting.Err() != nil {
		return &Error{Message: "the copy was stopped while the database was committing it", Hint: "check whether the rows arrived", OutcomeUnknown: true}
	}
	return err
}

// Abort undoes the load, unless it has been committed.
func (l *Load) Abort() {
	if l.ended {
		return
	}
	if l.writer != nil {
		l.writer.Abort()
	}
	l.end("ROLLBACK")
}

// end ignores errors: closing the session does the same work.
func (l *Load) end(statements ...string) {
	l.ended = true
	if l.staging != nil {
		statements = slices.Concat(statements, l.staging.Drop)
	}
	ctx, cancel := context.WithTimeout(context.Background(), commitGrace)
	defer cancel()
	_ = l.exec(ctx, statements...)
}

func (l *Load) exec(ctx context.Context, statements ...string) error {
	return Exec(ctx, l.sql, l.session, statements...)
}

// uncommitted rewords an error from before the commit, whose outcome is known,
// and whose line is in SQL that the user did not write.
func uncommitted(err error) error {
	if failure, ok := errors.AsType[*Error](err); ok {
		if failure.Line = 0; failure.OutcomeUnknown {
			failure.OutcomeUnknown, failure.Hint = false, "no rows were committed, so the copy can be run again"
		}
	}
	return err
}
