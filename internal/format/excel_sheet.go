package format

import (
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipelark/pipelark/internal/value"
)

// A sheet is one worksheet, with what its cells refer to.
type sheet struct {
	book     workbook
	part     string
	from1904 bool
	styles   []numberMeaning
	shared   []string
	kept     []sheetRow // by a preview
}

type sheetCell struct {
	column int
	text   string
}

func (s *sheet) loadStrings(x *xmlScanner) error {
	size := 0
	return x.each(func(start xml.StartElement) error {
		if start.Name.Local != "si" {
			return nil
		}
		text, _, err := x.content()
		const header = 16
		if size += header + len(text); size > value.MaxBytes {
			return fmt.Errorf("the workbook's text is %w; save the sheet as CSV", errTooLong)
		}
		s.shared = append(s.shared, unescapeCell(text))
		return err
	})
}

// keptBytes bounds the rows that a sheet remembers.
const keptBytes = 20 << 20

type sheetRow struct {
	number int
	cells  []sheetCell
}

// preview is eachRow for a first pass. The next pass, which must want the same
// cells, is spared reading the XML again unless they are too many to remember.
func (s *sheet) preview(within area, visit func(row int, cells []sheetCell) error) error {
	const header = 24
	var kept []sheetRow
	size := 0
	err := s.eachRow(within, func(row int, cells []sheetCell) error {
		for _, cell := range cells {
			size += header + len(cell.text)
		}
		if size += header; size > keptBytes {
			kept = nil
		} else {
			kept = append(kept, sheetRow{row, slices.Clone(cells)})
		}
		return visit(row, cells)
	})
	s.kept = kept
	return err
}

// eachRow gives the filled cells, left to right, of each row that has any within an area.
func (s *sheet) eachRow(within area, visit func(row int, cells []sheetCell) error) error {
	if s.kept != nil {
		for _, row := range s.kept {
			if err := visit(row.number, row.cells); err != nil {
				return err
			}
		}
		return nil
	}
	r := sheetScanner{sheet: s, within: within, visit: visit}
	err := s.book.scan(s.part, func(x *xmlScanner) error {
		return x.each(func(start xml.StartElement) error {
			switch start.Name.Local {
			case "row":
				return r.startRow(attribute(start, "r"))
			case "c":
				return r.readCell(x, start)
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	return r.endRow()
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

type sheetScanner struct {
	*sheet
	within      area
	visit       func(row int, cells []sheetCell) error
	row, column int
	cells       []sheetCell
}

var errCellOrder = errors.New("its cells are out of order")

func (r *sheetScanner) startRow(number string) error {
	if err := r.endRow(); err != nil {
		return err
	}
	next := r.row + 1
	if number != "" {
		next, _ = strconv.Atoi(number)
	}
	if next <= r.row || next > sheetRows {
		return damagedWorkbook(errCellOrder)
	}
	r.row, r.column = next, 0
	return nil
}

func (r *sheetScanner) endRow() error {
	cells := r.cells
	if r.cells = r.cells[:0]; len(cells) == 0 {
		return nil
	}
	return r.visit(r.row, cells)
}

func (r *sheetScanner) readCell(x *xmlScanner, start xml.StartElement) error {
	next := r.column + 1
	if name := attribute(start, "r"); name != "" {
		next, _ = parseReference(name)
	}
	if next <= r.column || next > sheetColumns || r.row == 0 {
		return damagedWorkbook(errCellOrder)
	}
	r.column = next
	text, formula, err := x.content()
	if err != nil || !r.within.holds(r.column, r.row) {
		return err
	}
	kind := attribute(start, "t")
	if formula && text == "" && kind != "str" {
		return fmt.Errorf("cell %s has a formula that was never calculated; open the workbook in Excel and save it", reference(r.column, r.row))
	}
	if text != "" {
		text, err = r.cellText(text, kind, attribute(start, "s"))
	}
	if text != "" {
		r.cells = append(r.cells, sheetCell{r.column, text})
	}
	return err
}

func (s *sheet) cellText(text, kind, style string) (string, error) {
	switch kind {
	case "s":
		i, err := strconv.Atoi(text)
		if err != nil || i < 0 || i >= len(s.shared) {
			return "", damagedWorkbook(errors.New("a cell refers to text that is missing"))
		}
		return s.shared[i], nil
	case "b":
		return strings.ToUpper(strconv.FormatBool(text == "1" || text == "true")), nil
	case "", "n":
		meaning := plainNumber
		if i, _ := strconv.Atoi(style); 0 <= i && i < len(s.styles) {
			meaning = s.styles[i]
		}
		return meaning.text(text, s.from1904), nil
	}
	return unescapeCell(text), nil
}

// unescapeCell restores the characters that XML cannot hold, which are written as _x000D_.
func unescapeCell(text string) string {
	var plain []byte
	for {
		i := strings.Index(text, "_x")
		if i < 0 || len(text) < i+len("_x0000_") {
			return string(plain) + text
		}
		if code, err := strconv.ParseUint(text[i+2:i+6], 16, 16); err == nil && text[i+6] == '_' {
			plain, text = append(append(plain, text[:i]...), string(rune(code))...), text[i+7:]
		} else {
			plain, text = append(plain, text[:i+1]...), text[i+1:]
		}
	}
}
