package sqldb

import (
	"context"

	"github.com/pipelark/pipelark/internal/table"
)

// A BulkSession is what a dialect adds to its sessions for a [Load].
type BulkSession interface {
	Session

	// LoadSQL returns how the dialect writes a load's statements.
	LoadSQL() LoadSQL

	// Begin opens a transaction unless one is open. If next, which may be nil,
	// could not run inside one, Begin may leave that to a later call. If
	// next is nil, Describe follows.
	Begin(ctx context.Context, next Batch) error

	// Describe finds a table. One that is missing has no columns, and the name
	// under which it would be created.
	Describe(context.Context, Table) (Description, error)

	// OpenRows starts the database's bulk path into the table of that quoted
	// name. The context lasts until the writer is finished or aborted.
	OpenRows(ctx context.Context, name string, columns []TableColumn) (RowWriter, error)
}

// A Numberer is a [BulkSession] whose database would give later rows the
// numbers that a load has put in an identity column.
type Numberer interface {
	// NumberPast has the numbering of those columns go on after the table's values.
	NumberPast(ctx context.Context, t Table, columns []TableColumn) (warnings []string, err error)
}

// A RowWriter sends rows that have been fitted to their columns. Its
// [*RowError] counts the rows that it has accepted.
type RowWriter interface {
	// Row takes a row, and may use the slice until it returns. A [*ValueError]
	// refuses only that row.
	Row([]table.Cell) error

	// Finish sends what is left and waits for the database's answer.
	Finish() error

	// Abort stops the work. It may follow any other call.
	Abort()
}

// A Description is what a database's catalog says of a table.
type Description struct {
	Table   // as the database spells it
	Columns []TableColumn

	NoSchema bool // its schema is missing too

	// Indirect means that the bulk path cannot write to it, though an INSERT can.
	Indirect bool
}

// LoadSQL is the SQL that a load needs from a dialect. The names that it is
// given as strings are already quoted.
type LoadSQL interface {
	Compile(Block) (Batch, error)
	TableName(schema, name string) string
	ColumnName(name string) string

	// ColumnType returns the type that holds every value of a source's column.
	ColumnType(table.Column) string

	// CreateSchema returns the statements that create a schema of that unquoted name.
	CreateSchema(name string) []string

	// Interim returns how to make an empty table for this session alone, with
	// some columns like those of source, and then a 64-bit one called number.
	// The name is unique and unquoted.
	Interim(name, source string, columns []TableColumn, number string) Interim

	// Update returns the statement that sets columns of target, called t, to
	// those of the rows of source, called s, that match a condition.
	Update(target, source, match string, columns []string) string

	// Insert returns the statement that adds a query's rows to target. With
	// identity, the columns include one that the database would number.
	Insert(target, columns, query string, identity bool) string
}

// An Interim is a table that holds rows on their way to an upsert.
type Interim struct {
	Name   string   // quoted
	Create []string // statements
	Filled []string // statements, run once the rows are in
	Drop   []string // statements, run after the commit
}

// AppendEscaped appends a field in the tab-separated form that bulk paths read.
func AppendEscaped[T string | []byte](b []byte, text T) []byte {
	done := 0
	for i := range len(text) {
		if letter := escapes[text[i]]; letter != 0 {
			b, done = append(append(b, text[done:i]...), '\\', letter), i+1
		}
	}
	return append(b, text[done:]...)
}

var escapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}
