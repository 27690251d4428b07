package view

import (
	"bufio"
	"fmt"
	"io"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/format"
	"github.com/pipelark/pipelark/internal/table"
	"github.com/pipelark/pipelark/internal/value"
)

// RowFormats are the names that [NewRows] takes.
var RowFormats = []string{"table", "json", "jsonl", "csv"}

// Rows streams what a script returns. Rows go to one writer; messages, counts
// and output parameters go to another, unless the format has a place for them.
type Rows struct {
	out      *bufio.Writer
	messages io.Writer
	format   rowFormat
	keys     []string // of the open result set
	objects  format.ObjectEncoder
	open     bool
	sets     int
	rows     int

	affected   int64
	parameters value.Builder
}

type rowFormat interface {
	begin(r *Rows)
	row(r *Rows, cells []table.Cell) error
	end(r *Rows)
}

// NewRows returns a stream in one of the [RowFormats].
func NewRows(name string, style Style, out, messages io.Writer) *Rows {
	formats := map[string]rowFormat{"table": &tableFormat{style: style}, "json": jsonFormat{}, "jsonl": linesFormat{}, "csv": csvFormat{format.NewCSVEncoder()}}
	r := &Rows{out: bufio.NewWriterSize(out, 64<<10), messages: messages, format: formats[name]}
	if r.isDocument() {
		r.write(`{"resultSets":[`)
	}
	return r
}

func (r *Rows) isDocument() bool { return r.format == jsonFormat{} }

// write leaves errors to the buffer, which repeats the first at each row and flush.
func (r *Rows) write(text string) { _, _ = r.out.WriteString(text) }

// Columns starts a result set.
func (r *Rows) Columns(columns []table.Column) error {
	r.endSet()
	var warnings []string
	r.keys, warnings = table.Keys(columns)
	for _, warning := range warnings {
		r.Notice("warning: " + warning)
	}
	r.open, r.rows, r.objects = true, 0, format.NewObjectEncoder(r.keys)
	r.format.begin(r)
	return nil
}

// Row writes one row.
func (r *Rows) Row(cells []table.Cell) error {
	r.rows++
	return r.format.row(r, cells)
}

// Notice writes a message from the server.
func (r *Rows) Notice(text string) { fmt.Fprintln(r.messages, diag.Printable(text)) }

// EndBlock writes what a block has left.
func (r *Rows) EndBlock(rowsAffected int64, outputs value.Value) error {
	r.endSet()
	r.affected += rowsAffected
	r.parameters.Merge(outputs)
	if err := r.out.Flush(); err != nil || r.isDocument() {
		return err
	}
	if rowsAffected > 0 {
		r.Notice(diag.Count(rowsAffected, "row") + " affected")
	}
	for name, v := range outputs.Members() {
		r.Notice(name + " = " + v.JSON())
	}
	return nil
}

func (r *Rows) endSet() {
	if r.open {
		r.format.end(r)
		r.open = false
		r.sets++
	}
}

// Close ends the stream. A JSON document stays whole, and says if the script failed.
func (r *Rows) Close(failure error) error {
	r.endSet()
	if r.isDocument() {
		r.write(fmt.Sprintf(`],"resultSetCount":%d,"recordsAffected":%d,"outputParameters":%s`, r.sets, r.affected, r.parameters.Value().JSON()))
		if failure != nil {
			r.write(`,"error":` + value.String(failure.Error()).JSON())
		}
		r.write("}\n")
	}
	return r.out.Flush()
}

func (r *Rows) writeObject(before string, cells []table.Cell, after string) error {
	line := r.objects.Append(append(r.out.AvailableBuffer(), before...), cells)
	_, err := r.out.Write(append(line, after...))
	return err
}

type linesFormat struct{}

func (linesFormat) begin(*Rows)                           {}
func (linesFormat) row(r *Rows, cells []table.Cell) error { return r.writeObject("", cells, "\n") }
func (linesFormat) end(*Rows)                             {}

type jsonFormat struct{}

func (jsonFormat) begin(r *Rows) { r.write(commaIf(r.sets > 0) + `{"rows":[`) }
func (jsonFormat) end(r *Rows)   { r.write(fmt.Sprintf(`],"rowCount":%d}`, r.rows)) }

func (jsonFormat) row(r *Rows, cells []table.Cell) error {
	return r.writeObject(commaIf(r.rows > 1), cells, "")
}

func commaIf(needed bool) string {
	if needed {
		return ","
	}
	return ""
}

type csvFormat struct{ records *format.RecordEncoder }

func (f csvFormat) begin(r *Rows) {
	if r.sets > 0 {
		r.write("\n")
	}
	header := make([]table.Cell, len(r.keys))
	for i, key := range r.keys {
		header[i] = table.TextCell(table.String, key)
	}
	_ = f.row(r, header) // see write
}

func (f csvFormat) row(r *Rows, cells []table.Cell) error {
	line, err := f.records.Append(r.out.AvailableBuffer(), cells)
	if err == nil {
		_, err = r.out.Write(line)
	}
	return err
}

func (csvFormat) end(*Rows) {}

// How many rows decide the widths of a table's columns.
const sampledRows = 200

type tableFormat struct {
	style  Style
	sample [][]value.Value
	grid   *grid
}

func (f *tableFormat) begin(r *Rows) {
	if f.sample, f.grid = nil, nil; r.sets > 0 {
		r.write("\n")
	}
}

func (f *tableFormat) row(r *Rows, cells []table.Cell) error {
	row := make([]value.Value, len(cells))
	for i, cell := range cells {
		row[i] = cell.Value()
	}
	if f.grid != nil {
		_, err := r.out.WriteString(f.grid.row(row))
		return err
	}
	if f.sample = append(f.sample, row); len(f.sample) == sampledRows {
		f.writeSample(r)
	}
	return nil
}

func (f *tableFormat) writeSample(r *Rows) {
	f.grid = newGrid(f.style, "", 0, r.keys, f.sample)
	r.write(f.grid.all(f.sample))
}

func (f *tableFormat) end(r *Rows) {
	if f.grid == nil {
		f.writeSample(r)
	}
	r.write(f.style.paint(faint, "("+diag.Count(r.rows, "row")+")") + "\n")
}
