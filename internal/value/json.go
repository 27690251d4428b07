package value

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// A SyntaxError says where and why JSON could not be read.
type SyntaxError struct {
	Offset int
	Cause  string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%s (at byte %d)", e.Cause, e.Offset+1) }

// NewDecoder returns a decoder of JSON as Azure reads it: of a repeated key,
// the last value counts.
func NewDecoder(r io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true))
}

// Parse reads exactly one JSON value. Its error is a [*SyntaxError].
func Parse(data []byte) (Value, error) {
	if HasMoreItems(data, MaxItems) {
		return Null, &SyntaxError{0, "the JSON has so many elements that it is " + ErrTooLarge.Error()}
	}
	dec := NewDecoder(bytes.NewBuffer(data))
	v, err := Decode(dec)
	offset := int(dec.InputOffset())
	if err == nil {
		rest := bytes.TrimLeft(data[offset:], " \t\r\n")
		if len(rest) == 0 {
			return v, nil
		}
		return Null, &SyntaxError{len(data) - len(rest), "more text follows the JSON value"}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = int(syntax.ByteOffset), syntax.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Null, &SyntaxError{len(data), "the text ends before the JSON is complete"}
	}
	return Null, &SyntaxError{offset, err.Error()}
}

// Decode reads the next value of a stream.
func Decode(dec *jsontext.Decoder) (Value, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return Null, err
	}
	if dec.StackDepth() > MaxDepth {
		return Null, fmt.Errorf("JSON is %w", ErrTooDeep)
	}
	switch token.Kind() {
	case '[':
		return decodeArray(dec)
	case '{':
		return decodeObject(dec)
	case '"':
		return String(token.String()), nil
	case '0':
		return Number(token.String()), nil
	case 't', 'f':
		return Bool(token.Bool()), nil
	default:
		return Null, nil
	}
}

func decodeArray(dec *jsontext.Decoder) (Value, error) {
	var list List
	for dec.PeekKind() != ']' {
		item, err := Decode(dec)
		if err != nil {
			return Null, err
		}
		list.Add(item)
	}
	_, err := dec.ReadToken()
	return list.Value(), err
}

func decodeObject(dec *jsontext.Decoder) (Value, error) {
	var object Builder
	for dec.PeekKind() != '}' {
		key, err := Decode(dec)
		if err != nil {
			return Null, err
		}
		member, err := Decode(dec)
		if err != nil {
			return Null, err
		}
		object.Set(key.text, member)
	}
	_, err := dec.ReadToken()
	return object.Value(), err
}

// Number returns the value of a valid JSON number: an integer if it is one, a
// float if a float prints the same (with an exponent: the same significant
// digits), or else a decimal.
func Number(literal string) Value {
	if strings.ContainsAny(literal, ".eE") {
		f, err := strconv.ParseFloat(literal, 64)
		if err == nil && printsAs(f, literal) {
			return Float(f)
		}
	}
	return Decimal(literal)
}

func printsAs(f float64, literal string) bool {
	if !strings.ContainsAny(literal, "eE") {
		var buffer [32]byte
		return string(appendFloatJSON(buffer[:0], f)) == literal
	}
	significant := func(number string) string {
		return strings.Trim(strings.Replace(number[:strings.IndexAny(number, "eE")], ".", "", 1), "-0")
	}
	return significant(strconv.FormatFloat(f, 'e', -1, 64)) == significant(literal)
}

// JSON returns v as compact JSON, secrets included.
func (v Value) JSON() string { return string(v.AppendJSON(nil)) }

// AppendJSON appends v as compact JSON, secrets included.
func (v Value) AppendJSON(dst []byte) []byte {
	switch v.kind {
	case KindNull:
		return append(dst, "null"...)
	case KindBool:
		return strconv.AppendBool(dst, v.Bool())
	case KindInt:
		return strconv.AppendInt(dst, v.Int(), 10)
	case KindFloat:
		return appendFloatJSON(dst, v.Float())
	case KindDecimal:
		return append(dst, v.text...)
	case KindString:
		return AppendQuoted(dst, v.text)
	case KindArray:
		return v.appendItems(dst, '[', ']')
	default:
		return v.appendItems(dst, '{', '}')
	}
}

func (v Value) appendItems(dst []byte, opening, closing byte) []byte {
	dst = append(dst, opening)
	for i := range v.parts.items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if v.kind == KindObject {
			dst = append(AppendQuoted(dst, v.parts.keys[i]), ':')
		}
		dst = v.parts.items[i].AppendJSON(dst)
	}
	return append(dst, closing)
}

// AppendQuoted appends text as a JSON string.
func AppendQuoted(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // the error only says that invalid UTF-8 became U+FFFD
	return dst
}

// String gives redacted JSON, so that printing a Value cannot leak a secret.
func (v Value) String() string { return v.Redacted().JSON() }
