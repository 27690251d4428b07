package sqldb

import (
	"context"
	"fmt"
	"slices"

	"github.com/pipelark/pipelark/internal/table"
)

// A Compiler is the part of a [Dialect] that [Query] needs.
type Compiler interface {
	Compile(Block) (Batch, error)
}

// Query runs SQL of our own, and passes each row to a function, which may be nil.
func Query(ctx context.Context, dialect Compiler, session Session, block Block, each func([]table.Cell) error) error {
	batch, err := dialect.Compile(block)
	if err == nil {
		_, err = session.Run(ctx, batch, EachRow(each))
	}
	return err
}

// EachRow is a [Receiver] that passes rows to a function, which may be nil.
type EachRow func([]table.Cell) error

// Columns implements [Receiver].
func (EachRow) Columns([]table.Column) error { return nil }

// Notice implements [Receiver].
func (EachRow) Notice(string) {}

// Row implements [Receiver].
func (each EachRow) Row(row []table.Cell) error {
	if each == nil {
		return nil
	}
	return each(row)
}

// Discard is a [Receiver] that keeps nothing.
type Discard struct{ EachRow }

// Select runs a query of our own, whose parameters a1, a2 and so on are the
// texts, and returns its rows.
func Select(ctx context.Context, dialect Compiler, session Session, query string, texts ...string) (rows [][]table.Cell, err error) {
	block := Block{Text: query}
	for i, text := range texts {
		block.Parameters = append(block.Parameters, Parameter{Name: fmt.Sprint("a", i+1), Type: table.String, Value: table.TextCell(table.String, text)})
	}
	err = Query(ctx, dialect, session, block, func(row []table.Cell) error {
		rows = append(rows, slices.Clone(row))
		return nil
	})
	return rows, err
}

// Exec runs statements of our own, each as a block.
func Exec(ctx context.Context, dialect Compiler, session Session, statements ...string) error {
	for _, statement := range statements {
		if err := Query(ctx, dialect, session, Block{Text: statement}, nil); err != nil {
			return err
		}
	}
	return nil
}

// Number reads a whole number from a catalog, whatever its type there. NULL is zero.
func Number(c table.Cell) int {
	n, _ := c.Convert(table.Int64) // what is no number is zero too
	return int(n.Int())
}

// An Answer is a [Receiver] that keeps the rows of a dialect's own query.
type Answer struct{ Rows [][]table.Cell }

// Columns implements [Receiver].
func (*Answer) Columns([]table.Column) error { return nil }

// Notice implements [Receiver].
func (*Answer) Notice(string) {}

// Row implements [Receiver].
func (a *Answer) Row(cells []table.Cell) error {
	a.Rows = append(a.Rows, slices.Clone(cells))
	return nil
}
