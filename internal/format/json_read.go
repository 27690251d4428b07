package format

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"strconv"
	"strings"

	"github.com/pipelark/pipelark/internal/table"
	"github.com/pipelark/pipelark/internal/value"
)

type jsonSource struct{ charset charset }

func (s settings) jsonSource() jsonSource {
	for _, key := range []string{"jsonNodeReference", "jsonPathDefinition", "nestingSeparator"} {
		if n := s.older().Get(key); !n.IsNull() && !n.IsPending() {
			s.unsupported(n, "'"+key+"'").WithHint("use a Json dataset, with paths in the activity's mappings")
		}
	}
	return jsonSource{s.charset()}
}

func (j jsonSource) documents(in io.Reader, each func(value.Value) error, at *Cursor) error {
	return j.eachDocument(in, at, true, func(text string) error {
		document, err := value.Parse([]byte(text))
		if err != nil {
			return fmt.Errorf("%s: %w", at.Place, err)
		}
		return each(document)
	})
}

func (j jsonSource) read(in io.Reader, to table.Receiver, at *Cursor) error {
	return withRandomAccess(in, func(file *io.SectionReader) error {
		shape := jsonShape{index: map[string]int{}}
		at.Total = 0
		err := j.eachDocument(file, at, true, func(text string) error {
			at.Total++
			return placed(at, shape.learn(text))
		})
		if err != nil || len(shape.columns) == 0 {
			return err
		}
		if err := to.Columns(shape.columns); err != nil {
			return err
		}
		cells := make([]table.Cell, len(shape.columns))
		return j.eachDocument(io.NewSectionReader(file, 0, file.Size()), at, false, func(text string) error {
			if err := shape.fill(cells, text); err != nil {
				return placed(at, err)
			}
			return to.Row(cells)
		})
	})
}

func placed(at *Cursor, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", at.Place, err)
}

// A jsonShape is the columns that the objects of a file have between them.
type jsonShape struct {
	columns []table.Column
	seen    []uint32 // for each column, a bit for each type of value
	quoted  []string // each key as it was first written
	index   map[string]int
}

// The bit for an integer that a double cannot hold.
const seenLongInteger = 1 << 31

// find returns the column of a quoted key, which usually is the one after the last.
func (s *jsonShape) find(quoted string, last int) (int, bool) {
	if next := last + 1; next < len(s.quoted) && s.quoted[next] == quoted {
		return next, true
	}
	i, ok := s.index[unquote(quoted)]
	return i, ok
}

func (s *jsonShape) learn(object string) error {
	if object[0] != '{' {
		return fmt.Errorf("a row must be an object, with a key for each column, but this starts with %q", object[:1])
	}
	column, known := -1, false
	for key, member, i := nextMember(object, 0); key != ""; key, member, i = nextMember(object, i) {
		if column, known = s.find(key, column); !known {
			if column = len(s.columns); column == maxColumns {
				return fmt.Errorf("the objects have over %d different keys; map the ones that you need", maxColumns)
			}
			key = strings.Clone(key) // so that its block can go
			s.index[unquote(key)] = column
			s.columns, s.seen, s.quoted = append(s.columns, table.Column{Name: unquote(key)}), append(s.seen, 0), append(s.quoted, key)
		}
		if s.columns[column].Type == table.Decimal && member[0] != '"' && member[0] <= '9' {
			continue // it holds any number
		}
		t := jsonType(member)
		seen := s.seen[column] | 1<<t
		if t == table.Int64 && len(member) > 15 {
			seen |= seenLongInteger
		}
		if seen != s.seen[column] {
			s.seen[column], s.columns[column].Type = seen, commonType(seen)
		}
	}
	return nil
}

// commonType returns the type that holds all that were seen, or else Null.
func commonType(seen uint32) table.Type {
	const doubles = 1<<table.Int64 | 1<<table.Double
	switch types := seen &^ (1<<table.Null | seenLongInteger); {
	case types == 0:
		return table.Null
	case types&(types-1) == 0:
		return table.Type(bits.TrailingZeros32(types))
	case types == doubles && seen&seenLongInteger == 0:
		return table.Double
	case types&^(doubles|1<<table.Decimal) == 0:
		return table.Decimal
	}
	return table.Null
}

// jsonType returns the type that keeps every digit of a value.
func jsonType(member string) table.Type {
	switch member[0] {
	case 'n':
		return table.Null
	case 't', 'f':
		return table.Boolean
	case '"':
		return table.String
	case '{', '[':
		return table.JSON
	}
	const alwaysFits = 18
	if len(member) <= alwaysFits && strings.IndexFunc(member, func(r rune) bool { return r == '.' || r > '9' }) < 0 {
		return table.Int64
	}
	switch value.Number(member).Kind() {
	case value.KindInt:
		return table.Int64
	case value.KindFloat:
		return table.Double
	default:
		return table.Decimal
	}
}

func (s *jsonShape) fill(cells []table.Cell, object string) (err error) {
	clear(cells)
	column, known := -1, false
	for key, member, i := nextMember(object, 0); key != ""; key, member, i = nextMember(object, i) {
		if column, known = s.find(key, column); !known {
			return errors.New("the file changed while it was read; run again when it is complete")
		}
		if cells[column], err = jsonCell(member, s.columns[column].Type); err != nil {
			return fmt.Errorf("key %s: %w", key, err)
		}
	}
	return nil
}

func jsonCell(member string, t table.Type) (table.Cell, error) {
	if t == table.Null || member[0] == 'n' {
		t = jsonType(member)
	}
	switch t {
	case table.Null:
		return table.Cell{}, nil
	case table.String:
		return table.TextCell(t, unquote(member)), nil
	case table.Double:
		f, err := strconv.ParseFloat(member, 64)
		return table.FloatCell(t, f), err
	case table.JSON:
		compact := jsontext.Value(member)
		err := compact.Compact()
		return table.TextCell(t, string(compact)), err
	default:
		return table.Parse(member, t)
	}
}
