package format

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/pipelark/pipelark/internal/table"
)

// The size of a sheet.
const (
	sheetColumns = 1 << 14
	sheetRows    = 1 << 20
)

type excelSource struct {
	sheetName  string
	sheetIndex int  // -1 if not set
	area       area // zero if not set
	header     bool
	null       string
}

// An area is a rectangle of cells, counted from 1. An edge that is left open is 0.
type area struct{ left, top, right, bottom int }

func (a area) holds(column, row int) bool {
	return a.left <= column && column <= cmp.Or(a.right, sheetColumns) && a.top <= row && row <= cmp.Or(a.bottom, sheetRows)
}

func (s settings) excelSource() excelSource {
	e := excelSource{
		sheetName:  s.text(s.property("sheetName"), ""),
		sheetIndex: -1,
		header:     s.Bool(s.property("firstRowAsHeader"), false),
		null:       s.text(s.property("nullValue"), ""),
	}
	if n := s.property("sheetIndex"); n.Text() != "" {
		e.sheetIndex = s.Int(n, -1, 0, math.MaxInt32)
	}
	if text := strings.TrimSpace(s.text(s.property("range"), "")); text != "" {
		from, to, closed := strings.Cut(strings.ToUpper(strings.ReplaceAll(text, "$", "")), ":")
		a := &e.area
		a.left, a.top = parseReference(from)
		a.right, a.bottom = parseReference(to)
		if a.left == 0 || (closed && (a.right < a.left || cmp.Or(a.bottom, sheetRows) < a.top)) {
			s.Mismatch(s.property("range"), "a first cell such as A3, or cells such as A3:H50")
		}
	}
	return e
}

// parseReference reads B3, or B with row 0. Anything else has column 0.
func parseReference(text string) (column, row int) {
	for ; text != "" && 'A' <= text[0] && text[0] <= 'Z' && column <= sheetColumns; text = text[1:] {
		column = column*26 + int(text[0]-'A') + 1
	}
	row, err := strconv.Atoi(text)
	if column > sheetColumns || (text != "" && (err != nil || row < 1 || row > sheetRows)) {
		return 0, 0
	}
	return column, row
}

func reference(column, row int) string {
	text := strconv.Itoa(row)
	for ; column > 0; column = (column - 1) / 26 {
		text = string(rune('A'+(column-1)%26)) + text
	}
	return text
}

func (e excelSource) read(in io.Reader, to table.Receiver, at *Cursor) error {
	return withRandomAccess(in, func(file *io.SectionReader) error {
		if file.Size() == 0 {
			return nil
		}
		sheet, err := openSheet(file, e.sheetName, e.sheetIndex)
		if err != nil {
			return err
		}
		if e.area.right == 0 {
			if e.area, err = e.measure(sheet); err != nil || e.area.right == 0 {
				return err
			}
		}
		return e.deliver(sheet, to, at)
	})
}

// measure finds the columns that are in use, since the size that a sheet states cannot be trusted.
func (e excelSource) measure(sheet *sheet) (area, error) {
	used, titles := e.area, 0
	inTitle := e.header && e.area == area{}
	err := sheet.preview(e.area, func(row int, cells []sheetCell) error {
		first, last := cells[0].column, cells[len(cells)-1].column
		if inTitle && titles > 0 && len(cells) > 1 {
			return fmt.Errorf("row %d: the rows above it look like a title; set the dataset's range to %q", row, reference(first, row))
		}
		titles++
		inTitle = inTitle && len(cells) == 1 && titles <= maxTitleRows
		used.left, used.right = min(cmp.Or(used.left, first), first), max(used.right, last)
		return nil
	})
	return used, err
}

func (e excelSource) deliver(sheet *sheet, to table.Receiver, at *Cursor) error {
	width, previous := e.area.right-e.area.left+1, 0
	rows, out := trimmedRows{to: to, at: at, empty: make([]table.Cell, width)}, make([]table.Cell, width)
	return sheet.eachRow(e.area, func(row int, cells []sheetCell) error {
		if previous == 0 {
			at.Place, previous = Place{"row", int64(row)}, row
			if err := to.Columns(e.columns(width, cells)); err != nil || e.header {
				return err
			}
		}
		for gap := previous + 1; gap < row && width == 1; gap++ { // in one column, an empty row is a NULL
			rows.hold(int64(gap))
		}
		previous = row
		clear(out)
		for _, cell := range cells {
			if cell.text != e.null {
				out[cell.column-e.area.left] = table.TextCell(table.String, cell.text)
			}
		}
		return rows.send(int64(row), out)
	})
}

func (e excelSource) columns(width int, firstRow []sheetCell) []table.Column {
	names := make([]string, width)
	if e.header {
		for _, cell := range firstRow {
			names[cell.column-e.area.left] = cell.text
		}
	}
	return namedColumns(names)
}
