package source

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/dotnet"
	"github.com/pipelark/pipelark/internal/format"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

// A query reads a table, a query or a procedure's result from a database.
type query struct {
	db        *connect.Database
	commands  []activity.Command // more than one only for named partitions
	table     string
	bulk      bool
	isolation sqldb.Isolation
	code      string
	timeout   time.Duration
}

func prepareQuery(env *activity.Env, settings, dataset jsontree.Node, code string, bulk bool) *query {
	q := &query{
		db: env.Database(dataset), bulk: bulk, code: code, isolation: readIsolation(env, settings.Get("isolationLevel")),
		timeout: env.Timeout(settings.Get("queryTimeout"), activity.DefaultSQLTimeout),
	}
	if q.db == nil {
		return q
	}
	partitions := readPartitions(env, q.db, settings)
	text := settings.Get("sqlReaderQuery").Or(settings.Get("query")).Or(settings.Get("oracleReaderQuery"))
	switch procedure := settings.Get("sqlReaderStoredProcedureName"); {
	case procedure.Text() != "":
		command := q.command("procedure " + procedure.Redacted().Text())
		command.CompileCall(env, q.db, procedure, settings.Get("storedProcedureParameters"))
		q.add(env, procedure, command, sqldb.Read{Query: command.Batch})
	case strings.TrimSpace(text.Text()) != "":
		for _, filled := range partitions.fill(text) {
			q.addText(env, filled)
		}
	default:
		q.addTable(env, dataset, partitions)
	}
	return q
}

func readIsolation(env *activity.Env, n jsontree.Node) sqldb.Isolation {
	if n.Text() == "" {
		return sqldb.DefaultIsolation
	}
	return map[string]sqldb.Isolation{
		"ReadCommitted": sqldb.ReadCommitted, "ReadUncommitted": sqldb.ReadUncommitted, "RepeatableRead": sqldb.RepeatableRead,
		"Serializable": sqldb.Serializable, "Snapshot": sqldb.Snapshot,
	}[env.Choice(n, "", "ReadCommitted", "ReadUncommitted", "RepeatableRead", "Serializable", "Snapshot")]
}

func (q *query) command(label string) activity.Command {
	command := activity.Command{Label: label, Code: q.code}
	if !q.bulk {
		command.Timeout = q.timeout
	}
	return command
}

// isPlain reports whether SQL is sent as it is, which saves round trips.
func (q *query) isPlain() bool { return !q.bulk && q.isolation == sqldb.DefaultIsolation }

func (q *query) addText(env *activity.Env, text jsontree.Node) {
	command := q.command("the query")
	command.Compile(env, q.db, text, sqldb.Block{Last: q.isPlain()})
	q.add(env, text, command, sqldb.Read{Query: command.Batch})
}

func (q *query) addTable(env *activity.Env, dataset jsontree.Node, partitions partitions) {
	name, at := Table(env, dataset)
	if name.Name == "" {
		env.Errorf(at, "missing-setting", "the source has no query, and its dataset names no table").WithHint("add one or the other")
		return
	}
	q.table = name.String()
	if texts := partitions.queries(name, at); texts != nil {
		for _, text := range texts {
			q.addText(env, text)
		}
		return
	}
	command, read := q.command("reading "+name.String()), sqldb.Read{Table: name, Where: partitions.condition()}
	command.Compile(env, q.db, rewritten(at, read.Select(q.db.TableName(name.Schema, name.Name))), sqldb.Block{})
	q.add(env, at, command, read)
}

// add takes a compiled command, and turns it into the dialect's read if that is needed.
func (q *query) add(env *activity.Env, at jsontree.Node, command activity.Command, read sqldb.Read) {
	dialect, ok := q.db.Dialect.(sqldb.BulkDialect)
	if ok && !at.IsPending() && !env.Failed() && (read.Query == nil || !q.isPlain()) {
		var err error
		read.Isolation, read.Small = q.isolation, !q.bulk
		command.Batch, err = dialect.Read(read)
		env.Note(at, "invalid-sql", err)
	}
	q.commands = append(q.commands, command)
}

// Table returns a dataset's table, whose name is empty if it has none, and the
// setting that names it. That is pending if any part of the name is.
func Table(env *activity.Env, dataset jsontree.Node) (sqldb.Table, jsontree.Node) {
	settings := dataset.Get("typeProperties")
	schema, name := settings.Get("schema"), settings.Get("table").Or(settings.Get("tableName"))
	t := sqldb.Table{Schema: env.String(schema), Name: env.String(name)}
	if schema.IsPending() {
		return t, schema
	}
	if strings.EqualFold(name.Key(), "tableName") && t.Name != "" && !name.IsPending() {
		// What is no SQL name, such as Order Details, is the table's name as it stands.
		if parts, err := sqldb.ParseName(t.Name, 2); err == nil {
			if t.Name = parts[len(parts)-1].Text; len(parts) == 2 {
				t.Schema = parts[0].Text
			}
		}
	}
	return t, name
}

func (q *query) read(ctx context.Context, to table.Receiver) error {
	for _, command := range q.commands {
		if err := q.run(ctx, command, to); err != nil {
			return err
		}
	}
	return nil
}

func (q *query) run(ctx context.Context, command activity.Command, to table.Receiver) error {
	rows := &oneResult{Receiver: to}
	if q.bulk {
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		rows.waiting = time.AfterFunc(q.timeout, func() {
			cancel(activity.Failf(q.code, "%s timed out: it gave no row within its queryTimeout of %s, and was cancelled on the server", command.Label, dotnet.FormatTimeSpan(q.timeout)))
		})
		defer rows.arrived()
	}
	err := activity.WithSession(ctx, q.db, q.code, func(session sqldb.Session) error {
		if _, err := command.Run(ctx, session, rows); !errors.Is(err, format.ErrStop) {
			return err
		}
		return nil
	})
	if err == nil && rows.sets != 1 {
		return activity.Failf(q.code,
			"the SQL ran and gave %d result sets, but a %s needs exactly one; end it with one SELECT, or use a Script activity",
			rows.sets, map[bool]string{false: "Lookup", true: "Copy"}[q.bulk])
	}
	return err
}

// oneResult passes on the first result, and counts them all.
type oneResult struct {
	table.Receiver
	sets    int
	waiting *time.Timer // for the first row
}

func (r *oneResult) Notice(string) {}

func (r *oneResult) Columns(columns []table.Column) error {
	if r.sets++; r.sets > 1 {
		return nil
	}
	return r.Receiver.Columns(columns)
}

func (r *oneResult) Row(cells []table.Cell) error {
	if r.arrived(); r.sets > 1 {
		return nil
	}
	return r.Receiver.Row(cells)
}

func (r *oneResult) AcceptsRaw(format string) bool {
	raw, ok := r.Receiver.(sqldb.RawReceiver)
	return ok && r.sets == 1 && raw.AcceptsRaw(format)
}

func (r *oneResult) RawRows(data []byte, rows int) error {
	r.arrived()
	return r.Receiver.(sqldb.RawReceiver).RawRows(data, rows)
}

func (r *oneResult) arrived() {
	if r.waiting != nil {
		r.waiting.Stop()
		r.waiting = nil
	}
}

func (q *query) preview() string {
	texts := make([]string, len(q.commands))
	for i, command := range q.commands {
		texts[i] = command.Preview()
	}
	return activity.PreviewDatabase(q.db) + strings.Join(texts, "\n")
}
