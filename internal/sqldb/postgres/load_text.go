package postgres

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"strconv"
	"strings"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
	"github.com/pipelark/pipelark/internal/value"
)

// A textEncoder writes the fields of COPY's text format.
type textEncoder struct {
	literal []byte // a field before it is escaped
	element []byte // an array's element before it is quoted
	json    bytes.Buffer
	decoder jsontext.Decoder
}

// append appends a value that is not NULL.
func (e *textEncoder) append(b []byte, t *sinkType, c *table.Cell) (_ []byte, err error) {
	switch c.Type() {
	case table.String:
		return sqldb.AppendEscaped(b, c.Raw()), nil
	case table.Boolean:
		return strconv.AppendInt(b, c.Int(), 10), nil
	case table.JSON:
		e.literal, err = e.appendArray(e.literal[:0], e.parse(c), t)
		return sqldb.AppendEscaped(b, e.literal), err
	case table.Bytes:
		b = append(b, '\\') // for the one that its literal starts with
	case table.Decimal:
		if t.decimalComma {
			return append(b, strings.Replace(c.Raw(), ".", ",", 1)...), nil
		}
	default:
	}
	return appendLiteral(b, *c, t.oid), nil
}

// parse is [table.Cell.Value] without a new decoder for each cell.
func (e *textEncoder) parse(c *table.Cell) value.Value {
	e.json.Reset()
	e.json.WriteString(c.Raw())
	e.decoder.Reset(&e.json)
	if v, err := value.Decode(&e.decoder); err == nil {
		return v
	}
	return c.Value()
}

// appendArray turns [1,2] into {"1","2"}. What is no JSON array, such as {},
// is left for the server to read.
func (e *textEncoder) appendArray(b []byte, v value.Value, t *sinkType) (_ []byte, err error) {
	if v.Kind() != value.KindArray {
		return v.AppendJSON(b), nil
	}
	delimiter := byte(',')
	if t.oid == boxArrayOID {
		delimiter = ';'
	}
	interim, _ := resultType(t.element)
	b = append(b, '{')
	for i, item := range v.Items() {
		if i > 0 {
			b = append(b, delimiter)
		}
		switch item.Kind() {
		case value.KindNull:
			b = append(b, "NULL"...)
		case value.KindArray:
			b, err = e.appendArray(b, item, t)
		default:
			b, err = e.appendElement(b, item, interim, t.element)
		}
		if err != nil {
			return b, err
		}
	}
	return append(b, '}'), nil
}

func (e *textEncoder) appendElement(b []byte, item value.Value, interim table.Type, oid uint32) ([]byte, error) {
	cell, err := table.FromValue(item, interim)
	if err != nil && item.Kind() != value.KindString {
		return b, fmt.Errorf("in an element, %w", err)
	} else if err != nil {
		cell = table.TextCell(table.String, item.Text()) // such as infinity
	}
	e.element, b = appendLiteral(e.element[:0], cell, oid), append(b, '"')
	for _, c := range e.element {
		if c == '"' || c == '\\' {
			b = append(b, '\\')
		}
		b = append(b, c)
	}
	return append(b, '"'), nil
}
