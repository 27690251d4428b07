package postgres

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

// A decoder reads the server's text for a value of an interim type. A block can
// change settings without the client hearing of it in time, so decoders go by
// the shape of the text alone.
type decoder func(t table.Type, text []byte) (table.Cell, error)

func decodeBool(_ table.Type, text []byte) (table.Cell, error) {
	return table.BoolCell(string(text) == "t"), nil
}

func decodeInt(t table.Type, text []byte) (table.Cell, error) {
	n, err := strconv.ParseInt(string(text), 10, 64)
	return table.IntCell(t, n), err
}

func decodeFloat(t table.Type, text []byte) (table.Cell, error) {
	bits := 64
	if t == table.Single {
		bits = 32
	}
	f, err := strconv.ParseFloat(string(text), bits)
	return table.FloatCell(t, f), err
}

func decodeText(t table.Type, text []byte) (table.Cell, error) {
	if !utf8.Valid(text) {
		return table.Cell{}, &sqldb.Error{Message: "the server sent text that is not UTF-8", Hint: encodingHint}
	}
	return table.TextCell(t, string(text)), nil
}

func decodeNumeric(t table.Type, text []byte) (table.Cell, error) {
	if bytes.ContainsAny(text, "NI") { // NaN or Infinity
		t = table.String
	}
	return table.TextCell(t, string(text)), nil
}

// decodeMoney reads $1,234.56. What the separators of other locales mean cannot
// be told from the text, so such an amount stays as the server wrote it.
func decodeMoney(t table.Type, text []byte) (table.Cell, error) {
	amount, negative := strings.CutPrefix(string(text), "-")
	amount, dollars := strings.CutPrefix(amount, "$")
	whole, cents, _ := strings.Cut(amount, ".")
	whole = strings.ReplaceAll(whole, ",", "")
	if _, err := strconv.ParseUint(whole+cents, 10, 64); err != nil || !dollars || len(cents) != 2 {
		return decodeText(table.String, text)
	}
	if negative {
		whole = "-" + whole
	}
	return table.TextCell(t, whole+"."+cents), nil
}

// decodeBytea reads both formats: the escape format doubles a backslash, so it never starts with \x.
func decodeBytea(t table.Type, text []byte) (table.Cell, error) {
	if digits, ok := bytes.CutPrefix(text, []byte(`\x`)); ok {
		data, err := hex.AppendDecode(nil, digits)
		return table.TextCell(t, string(data)), err
	}
	var data strings.Builder
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+3 < len(text) && text[i+1] != '\\' {
			c = (text[i+1]-'0')<<6 | (text[i+2]-'0')<<3 | (text[i+3] - '0')
			i += 3
		} else if c == '\\' {
			i++
		}
		data.WriteByte(c)
	}
	return table.TextCell(t, data.String()), nil
}

// arrayOf returns a decoder that turns {1,2} into [1,2]. Bounds other than the
// usual, as in [0:1]={1,2}, are dropped.
func arrayOf(element pgType, delimiter byte) decoder {
	var out, item []byte
	marks := string([]byte{'{', '}', delimiter})
	return func(t table.Type, text []byte) (table.Cell, error) {
		out = out[:0]
		for i := max(bytes.IndexByte(text, '{'), 0); i < len(text); {
			if mark := strings.IndexByte(marks, text[i]); mark >= 0 {
				out, i = append(out, "[],"[mark]), i+1
				continue
			}
			start := i
			if item, i = arrayItem(item[:0], text, i, delimiter); string(text[start:i]) == "NULL" {
				out = append(out, "null"...)
				continue
			}
			cell, err := element.decode(element.interim, item)
			if err != nil {
				return cell, fmt.Errorf("in an array: %w", err)
			}
			out = cell.AppendJSON(out)
		}
		return table.TextCell(t, string(out)), nil
	}
}

// arrayItem appends the element at i, without its quotes, and returns where it ends.
func arrayItem(item, text []byte, i int, delimiter byte) ([]byte, int) {
	for quoted := false; i < len(text) && (quoted || text[i] != delimiter && text[i] != '}'); i++ {
		switch {
		case text[i] == '"':
			quoted = !quoted
			continue
		case text[i] == '\\' && i+1 < len(text):
			i++
		}
		item = append(item, text[i])
	}
	return item, i
}
