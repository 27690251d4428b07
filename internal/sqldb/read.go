package sqldb

import "context"

// A BulkDialect is a dialect that Copy can read from at full speed. Its
// sessions can be given to [BeginLoad].
type BulkDialect interface {
	Dialect

	// ColumnName quotes a column's name.
	ColumnName(name string) string

	// Read compiles a read, which [Session.Run] streams in the database's
	// fastest way. The session can only be closed afterwards.
	Read(Read) (Batch, error)
}

// A Table is a table's name as a user gave it, without quotes. It is found as
// they would expect: in another letter case if only that exists, and in the
// default schema if Schema is empty, or is dbo and no such schema exists.
type Table struct{ Schema, Name string }

func (t Table) String() string {
	if t.Schema == "" {
		return t.Name
	}
	return t.Schema + "." + t.Name
}

// A Read is a query or, if that is nil, all of a table.
type Read struct {
	Query     Batch // from the dialect's Compile or Call
	Table     Table
	Where     string // a condition on the table's rows, or empty
	Isolation Isolation

	// Small means that few rows are expected, so round trips matter most.
	Small bool
}

// SQL shows the read, with its table's name as it was given.
func (r Read) SQL(d Dialect) string {
	if r.Query != nil {
		return r.Query.SQL()
	}
	return r.Select(d.TableName(r.Table.Schema, r.Table.Name))
}

// Select returns the SQL that reads from the table of that quoted name.
func (r Read) Select(name string) string {
	if r.Where == "" {
		return "SELECT * FROM " + name
	}
	return "SELECT * FROM " + name + " WHERE " + r.Where
}

// A PlainRead is the [Batch] of a read, for a dialect whose ordinary queries are its fastest.
type PlainRead struct {
	Read    Read
	Catalog Catalog
	Isolate string // the statement that sets the read's isolation level
}

// SQL implements [Batch].
func (r PlainRead) SQL() string { return r.Read.SQL(r.Catalog.Dialect) }

// Run is what [Session.Run] does with it.
func (r PlainRead) Run(ctx context.Context, session Session, to Receiver) (Outcome, error) {
	query, err := r.Catalog.Query(ctx, session, r.Read)
	if err == nil && r.Read.Isolation != DefaultIsolation {
		err = Exec(ctx, r.Catalog.Dialect, session, r.Isolate)
	}
	if err != nil {
		return Outcome{}, err
	}
	return session.Run(ctx, query, to)
}

// Isolation is a transaction's isolation level, as SQL spells it. A database
// that lacks a level uses the next stricter one.
type Isolation string

// The levels.
const (
	DefaultIsolation Isolation = ""
	ReadUncommitted  Isolation = "READ UNCOMMITTED"
	ReadCommitted    Isolation = "READ COMMITTED"
	RepeatableRead   Isolation = "REPEATABLE READ"
	Snapshot         Isolation = "SNAPSHOT"
	Serializable     Isolation = "SERIALIZABLE"
)

// A RawReceiver is a [Receiver] that may take a [Read]'s rows undecoded. A
// [Load] has the same two methods: when every column goes unchanged to the
// load's column at the same position, pass both calls on to it.
type RawReceiver interface {
	// AcceptsRaw is asked after Columns. The format is opaque. After a true
	// answer, the set's rows come through RawRows and not through Row.
	AcceptsRaw(format string) bool

	// RawRows takes some whole rows. The slice is reused.
	RawRows(data []byte, rows int) error
}
