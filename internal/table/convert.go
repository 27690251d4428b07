package table

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/pipelark/pipelark/internal/dotnet"
	"github.com/pipelark/pipelark/internal/value"
)

// ParameterTypes returns the names of the types of Script parameters, in the
// order of [Type] from Boolean.
func ParameterTypes() []string { return slices.Clone(typeNames[Boolean : Timespan+1]) }

// TypeNamed finds a type by any of Azure's names for it, in any case.
func TypeNamed(name string) (Type, bool) {
	switch name = strings.ToLower(strings.TrimSpace(name)); name {
	case "bool":
		return Boolean, true
	case "byte", "sbyte", "short":
		return Int16, true
	case "int", "integer", "uint16":
		return Int32, true
	case "long", "uint32":
		return Int64, true
	case "uint64":
		return Decimal, true
	case "float":
		return Double, true
	case "time":
		return Timespan, true
	case "binary", "bytearray":
		return Bytes, true
	}
	i := value.IndexFold(typeNames[Boolean:], name)
	return Type(i + 1), i >= 0
}

// Parse reads text as a cell of type t, and as a String if t is Null. A Single
// or a Double is the nearest one; every other type holds the value exactly or
// refuses it. The error says what was expected and never quotes the text.
func Parse(text string, t Type) (Cell, error) {
	if t == String || t == Null {
		return TextCell(String, text), nil
	}
	var c Cell
	var ok bool
	switch text = strings.TrimSpace(text); t {
	case Boolean:
		c, ok = parseBool(text)
	case Int16, Int32, Int64:
		c, ok = parseInt(text, t)
	case Single, Double:
		c, ok = parseFloat(text, t)
	case Decimal:
		text, ok = plainDecimal(text)
		c = TextCell(t, text)
	case GUID:
		c, ok = parseGUID(text)
	case DateTime, DateTimeOffset, Date:
		if stamp, valid := dotnet.ParseTimestamp(text); valid {
			c, ok = fitTime(stamp.Time, t)
		}
	case Timespan:
		span, valid := dotnet.ParseTimeSpan(text)
		c, ok = SpanCell(span), valid
	case Bytes:
		data, err := base64.StdEncoding.DecodeString(text)
		c, ok = TextCell(t, string(data)), err == nil
	default:
		_, err := value.Parse([]byte(text))
		c, ok = TextCell(t, text), err == nil
	}
	return checked(c, ok, t)
}

// FromValue converts a JSON value by the rules of [Parse]. Null gives NULL. If
// t is Null, the value's kind chooses the type.
func FromValue(v value.Value, t Type) (Cell, error) {
	switch v.Kind() {
	case value.KindNull:
		return Cell{}, nil
	case value.KindBool:
		if t == String {
			return TextCell(t, v.Text()), nil
		}
		return BoolCell(v.Bool()).Convert(t)
	case value.KindInt:
		return IntCell(Int64, v.Int()).Convert(t)
	case value.KindFloat:
		return FloatCell(Double, v.Float()).Convert(t)
	case value.KindDecimal:
		if t == Bytes {
			return Cell{}, expected(t)
		}
		if t == Null {
			t = Decimal
		}
		return Parse(v.Text(), t)
	case value.KindString:
		return Parse(v.Text(), t)
	}
	if t == Bytes {
		content, ok := v.Content()
		return checked(TextCell(t, string(content)), ok, t)
	}
	return TextCell(JSON, v.JSON()).Convert(t)
}

// Convert returns c as a cell of type t, by the rules of [Parse]. NULL stays
// NULL, and if t is Null the cell keeps its type.
func (c Cell) Convert(t Type) (Cell, error) {
	switch {
	case c.typ == t || c.typ == Null || t == Null:
		return c, nil
	case c.typ == String || t == String:
		return Parse(c.Text(), t)
	case t == JSON:
		return TextCell(t, c.Value().JSON()), nil
	case c.typ == Bytes || t == Bytes: // base64 can look like a number
		return Cell{}, expected(t)
	case c.typ <= Int64 && Int16 <= t && t <= Int64:
		return checked(IntCell(t, c.number), fitsInt(c.number, t), t)
	case c.typ == Boolean && t <= Decimal:
		return IntCell(Int64, c.number).Convert(t)
	case c.typ.IsTime() && t.IsTime():
		fitted, ok := fitTime(c.Time(), t)
		return checked(fitted, ok, t)
	}
	return Parse(c.Text(), t)
}

// IsTime reports whether t is Date, DateTime or DateTimeOffset.
func (t Type) IsTime() bool { return t == DateTime || t == DateTimeOffset || t == Date }

func checked(c Cell, ok bool, t Type) (Cell, error) {
	if !ok {
		return Cell{}, expected(t)
	}
	return c, nil
}

func expected(t Type) error {
	switch t {
	case Boolean:
		return errors.New("it is not true, false, 1 or 0")
	case Int16, Int32, Int64:
		return fmt.Errorf("it is not a whole number from %d to %d", -maxInt(t)-1, maxInt(t))
	case Single, Double:
		return fmt.Errorf("it is not a number in the range of a %s, written like -1234.5 or 1.2E-05", t)
	case Decimal:
		return fmt.Errorf("it is not a number written like -1234.5 or 1.2E-05, with an exponent within %d", maxExponent)
	case GUID:
		return errors.New("it is not a GUID of 32 hexadecimal digits")
	case DateTime, DateTimeOffset:
		return errors.New("it is not a date and time in the years 1 to 9999, written like 2024-12-31T23:59:00Z or 12/31/2024 23:59")
	case Date:
		return errors.New("it is not a date without a time of day, written like 2024-12-31 or 12/31/2024")
	case Timespan:
		return errors.New("it is not a span of time written as [days.]hh:mm:ss")
	case Bytes:
		return errors.New("it is not binary content or base64 text")
	default:
		return errors.New("it is not JSON")
	}
}

func parseBool(text string) (Cell, bool) {
	truth := text == "1" || strings.EqualFold(text, "true") || strings.EqualFold(text, "t")
	return BoolCell(truth), truth || text == "0" || strings.EqualFold(text, "false") || strings.EqualFold(text, "f")
}

func maxInt(t Type) int64 { return [...]int64{math.MaxInt16, math.MaxInt32, math.MaxInt64}[t-Int16] }

func fitsInt(n int64, t Type) bool { return -maxInt(t)-1 <= n && n <= maxInt(t) }

func parseInt(text string, t Type) (Cell, bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil { // 52.0 and 1E+03 are whole too
		plain, ok := plainDecimal(text)
		whole, fraction, _ := strings.Cut(plain, ".")
		if !ok || strings.Trim(fraction, "0") != "" {
			return Cell{}, false
		}
		n, err = strconv.ParseInt(whole, 10, 64)
	}
	return IntCell(t, n), err == nil && fitsInt(n, t)
}

func parseFloat(text string, t Type) (Cell, bool) {
	bits := 64
	if t == Single {
		bits = 32
	}
	f, err := strconv.ParseFloat(text, bits)
	if f == 0 {
		if mantissa, _ := cutExponent(text); strings.ContainsAny(mantissa, "123456789") {
			return Cell{}, false // too small to hold
		}
	}
	return FloatCell(t, f), err == nil && !strings.ContainsAny(text, "xX_")
}

func parseGUID(text string) (Cell, bool) {
	if n := len(text) - 1; n > 0 && ((text[0] == '{' && text[n] == '}') || (text[0] == '(' && text[n] == ')')) {
		text = text[1:n]
	}
	id, err := uuid.Parse(text)
	switch {
	case err == nil && len(text) == 36:
		return TextCell(GUID, strings.ToLower(text)), true
	case err == nil && len(text) == 32:
		return TextCell(GUID, id.String()), true
	}
	return Cell{}, false
}

func fitTime(when time.Time, t Type) (Cell, bool) {
	switch t {
	case DateTime:
		return TimeCell(t, when.UTC()), true
	case Date:
		hour, minute, second := when.Clock()
		return TimeCell(t, when), hour+minute+second+when.Nanosecond() == 0
	default:
		return TimeCell(t, when), true
	}
}
