package copydata

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pipelark/pipelark/internal/format"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

// A writer maps and converts batches, and gives their rows to the sink.
type writer struct {
	*task
	pipe *pipe
	sink sink

	first []target       // of the set with which the sink's table or file began
	into  []table.Column // what the sink said of them

	set        *rowSet
	targets    []target
	inOrder    bool  // the targets are the source's columns
	blanks     []int // the source's columns that are left out, and so must be empty
	neverEmpty []int // the targets in which empty text can only mean NULL
	converters []*converter
	row        []table.Cell

	trail  trail
	cut    map[string]int64 // by column, values that lost something
	opened bool
}

func (w *writer) write(ctx context.Context, b *batch) error {
	if b.set != w.set {
		if err := w.begin(ctx, b.set); err != nil {
			return err
		}
	}
	if b.offer != "" {
		w.pipe.answerOffer(func() bool { return w.inOrder && len(w.converters) == 0 && w.table.load.AcceptsRaw(b.offer) })
	}
	if w.tally.bytesWritten += int64(b.bytes); b.rawRows > 0 {
		return w.table.load.RawRows(b.raw, b.rawRows)
	}
	width := len(b.set.columns)
	for i, number := range b.numbers {
		cells, at := b.cells[i*width:(i+1)*width], place{b.set.file, format.Place{Unit: b.unit, Number: number}}
		if err := w.writeRow(cells, at); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// begin fits the mapping and the sink to a new set of rows.
func (w *writer) begin(ctx context.Context, set *rowSet) error {
	w.countCuts()
	w.set = set
	targets, err := w.mapping.arrange(set.columns)
	if w.blanks = nil; w.table != nil && !w.table.creates {
		targets, w.blanks = w.mapping.withoutUnnamed(targets)
	}
	if err == nil && w.files != nil {
		targets, err = inPlace(targets)
	}
	switch {
	case err != nil:
	case w.sink.follows() && len(set.columns) == 0:
		return nil
	case w.sink.follows() && w.first != nil:
		targets, err = w.mapping.align(w.first, targets)
	default:
		w.first = targets
		w.into, err = w.sink.start(ctx, targets, set.file)
	}
	if err != nil && set.file != nil {
		return fmt.Errorf("%s: %w", set.file.Label, err)
	} else if err != nil {
		return err
	}
	if !w.opened {
		w.opened = true
		close(w.pipe.opened)
	}
	w.plan(targets)
	return nil
}

func (w *writer) plan(targets []target) {
	w.targets, w.row, w.inOrder = targets, make([]table.Cell, len(targets)), len(targets) == len(w.set.columns)
	w.neverEmpty = nil
	for i, t := range targets {
		w.inOrder = w.inOrder && t.pick == i
		if w.mapping.untyped && (!holdsEmpty(t.from.Type) || !holdsEmpty(w.into[i].Type)) {
			w.neverEmpty = append(w.neverEmpty, i)
		}
		if c := w.mapping.conversion.converterOf(t, i, w.into[i]); c != nil {
			w.converters = append(w.converters, c)
		}
	}
}

// holdsEmpty reports whether empty text is a value of a type.
func holdsEmpty(t table.Type) bool { return t == table.Null || t == table.String || t == table.Bytes }

func (w *writer) writeRow(cells []table.Cell, at place) (err error) {
	for _, i := range w.blanks {
		if cell := cells[i]; !cell.IsNull() {
			return w.skips.row(cells, fmt.Sprintf("%s: %s is in a column that has no name in the header", at, w.show(cell)))
		}
	}
	row := cells
	if !w.inOrder || len(w.converters) > 0 {
		row = w.row
		for i := range row {
			if pick := w.targets[i].pick; pick >= 0 {
				row[i] = cells[pick]
			}
		}
	}
	for _, i := range w.neverEmpty {
		if row[i].Raw() == "" {
			row[i] = table.Cell{}
		}
	}
	for _, c := range w.converters {
		if row[c.index], err = c.convert(row[c.index]); err != nil {
			return w.refuse(cells, at, &format.BadValue{Index: c.index, Column: c.into.Name, Cause: err})
		}
	}
	if w.table != nil {
		w.trail.add(at)
	}
	if err = w.sink.row(row); err != nil {
		return w.refuse(cells, at, err)
	}
	return nil
}

// refuse skips a row that does not fit, or says where and why it does not.
func (w *writer) refuse(cells []table.Cell, at place, err error) error {
	var index int
	var column string
	if refused, ok := errors.AsType[*sqldb.ValueError](err); ok {
		index, column, err = refused.Index, fmt.Sprintf("'%s' (%s)", refused.Column.Name, refused.Column.Native), refused.Reason
	} else if refused, ok := errors.AsType[*format.BadValue](err); ok {
		index, column, err = refused.Index, "'"+refused.Column+"'", refused.Cause
	} else if w.files != nil {
		return fmt.Errorf("writing %s: %w", at, err)
	} else {
		return err
	}
	t, cell := w.targets[index], table.Cell{}
	if t.pick >= 0 {
		cell = cells[t.pick]
	}
	reason := fmt.Sprintf("%s, column '%s': %s does not fit the sink's column %s: %v", at, cmp.Or(t.source.Name, t.Name), w.show(cell), column, err)
	switch into := w.into[index].Type; {
	case cell.Type() != table.String:
	case into.IsTime():
		reason += "; typeConversionSettings has dateTimeFormat and culture for other spellings"
	case table.Single <= into && into <= table.Decimal && strings.Contains(cell.Raw(), ","):
		reason += "; for a decimal comma, set culture in typeConversionSettings"
	}
	return w.skips.row(cells, reason)
}

// show masks a value before it shortens it, which would leave part of a secret.
func (w *writer) show(cell table.Cell) string {
	if cell.Type() == table.String {
		cell = table.TextCell(table.String, w.env.Mask(cell.Raw()))
	}
	return jsontree.Describe(cell.Value())
}

func (w *writer) countCuts() {
	for _, c := range w.converters {
		if c.cut > 0 {
			w.cut[c.into.Name] += c.cut
		}
	}
	w.converters = nil
}

// finish commits the sink, once all has been read.
func (w *writer) finish(ctx context.Context) error {
	if w.first == nil && w.files != nil && w.set != nil && w.files.follows() {
		// Every file was empty. So is the result, in place of an older one.
		targets, _ := w.mapping.arrange(nil)
		if _, err := w.sink.start(ctx, targets, nil); err != nil {
			return err
		}
	}
	if err := w.sink.commit(ctx); err != nil {
		return err
	}
	w.countCuts()
	for _, column := range w.into {
		if count := w.cut[column.Name]; count > 0 {
			w.env.Warnf("values that were truncated to fit column '%s', as allowDataTruncation lets them be: %d", column.Name, count)
		}
	}
	w.skips.commit()
	return nil
}
