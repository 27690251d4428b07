// Package sqldb is the seam between activities and databases.
//
// A [Dialect] compiles a [Block] of SQL without any I/O, so whatever it refuses
// is refused before a run starts. A [Session] runs the result on one physical
// connection and streams what comes back to a [Receiver]. Each dialect lives in
// a directory below this one, uses the one SQL scanner here, and passes the
// suite in package sqltest.
package sqldb

import (
	"context"

	"github.com/pipelark/pipelark/internal/table"
)

// A Dialect is one kind of database.
type Dialect interface {
	// Info names the dialect.
	Info() Info

	// Compile splits a block and binds its parameters. It refuses with an
	// [*Error] what the database cannot run or would run wrongly.
	Compile(Block) (Batch, error)

	// Call compiles a call of a stored procedure, whose name is as the user
	// wrote it, quoted or not. No part of the name can become other SQL.
	// A call is like a [Block.Last].
	Call(procedure string, arguments []Parameter) (Batch, error)

	// TableName quotes a table's name. The schema may be empty.
	TableName(schema, name string) string

	// Open checks a URL and returns its database without connecting. Relative
	// paths start at dir. No error repeats a password.
	Open(url, dir string) (Database, error)
}

// Info is how users name a dialect.
type Info struct {
	Name           string   // such as "PostgreSQL"
	Schemes        []string // of its URLs
	LinkedServices []string // the types of linked service whose SQL is this dialect

	// SnapshotReads means that a query that has started never waits for a writer.
	SnapshotReads bool
}

// A Database hands out sessions and keeps their connections for reuse. It is
// safe for concurrent use, and never makes one session wait for another to end.
type Database interface {
	// Connect returns a session that has no state from any earlier one.
	Connect(context.Context) (Session, error)

	// Close ends the idle connections. Sessions go on, and new ones can be had
	// unless the database is in memory, but their connections need not be kept.
	Close() error
}

// A Session is one connection, so temporary tables and settings last from one
// block to the next. One goroutine uses it at a time.
type Session interface {
	// Run executes a batch of its own dialect at most once. When ctx ends, Run
	// stops the work on the server, waits for that, and returns ctx's cause.
	// A failure of the database is an [*Error]; one of the receiver is returned
	// as it is. After any error the session can only be closed.
	Run(ctx context.Context, batch Batch, to Receiver) (Outcome, error)

	// Close ends the session. If it leaves a transaction open, Close rolls it
	// back and, unless Run has failed, returns [ErrOpenTransaction].
	Close() error
}

// A Block is the text of a script block, with its parameters.
type Block struct {
	Text       string
	Parameters []Parameter

	// Last promises that the session runs nothing after this block, so its
	// reset may travel with it.
	Last bool

	// Snowflake's options, which other dialects ignore.
	LastResultOnly    bool // only the last query's rows are returned
	DecimalsAsStrings bool
}

// A Batch is a compiled [Block]. It may be run any number of times.
type Batch interface {
	// SQL returns what is sent to the server, for a dry run to show.
	SQL() string
}

// Uncompiled is the [Batch] of SQL that is only shown, and that no session can run.
type Uncompiled string

// SQL implements [Batch].
func (u Uncompiled) SQL() string { return string(u) }

// Direction says which way a parameter's value travels.
type Direction uint8

// The directions.
const (
	Input Direction = iota
	Output
	InputOutput
)

// A Parameter is a value bound to a block.
type Parameter struct {
	Name      string     // without a leading @ or :, and empty if positional
	Type      table.Type // Null only for a procedure's argument whose type the server should infer
	Value     table.Cell // NULL or of that type
	Direction Direction
	Size      int // the most characters of a String output; 0 for no limit
}

// A Receiver takes what a block returns, in order of arrival.
type Receiver interface {
	// Each result set is a set of rows. Statements without columns start none.
	table.Receiver

	// Notice takes a message from the server, such as that of RAISE NOTICE or PRINT.
	Notice(string)
}

// An Outcome is what is known once a block has ended.
type Outcome struct {
	// RowsAffected sums the rows that statements wrote. Rows only read do not count.
	RowsAffected int64

	// Outputs holds the output parameters that the block filled, by their
	// index in [Block.Parameters], as the database gave them.
	Outputs map[int]table.Cell
}
