// Package table holds typed rows: what databases and data files give and take.
//
// Its types are Data Factory's interim types. A dialect or a file format maps
// its own types to a [Cell] once; how a cell becomes JSON or text, and how one
// type converts to another, is written here for all of them.
package table

import (
	"math"
	"time"
)

// Type is an interim type.
type Type uint8

// The types. The twelve from Boolean to Timespan are those of Script parameters.
const (
	Null Type = iota // of a cell: no value; of a column: each cell has its own type
	Boolean
	Int16
	Int32
	Int64
	Single
	Double
	Decimal
	String
	GUID
	DateTime
	DateTimeOffset
	Timespan
	Date
	Bytes
	JSON // structured data such as a PostgreSQL array, as JSON text
)

var typeNames = [...]string{
	"Null", "Boolean", "Int16", "Int32", "Int64", "Single", "Double", "Decimal", "String", "Guid",
	"DateTime", "DateTimeOffset", "Timespan", "Date", "Byte[]", "Json",
}

// String gives Azure's name for the type.
func (t Type) String() string { return typeNames[t] }

// A Column describes one column of a result.
type Column struct {
	Name      string
	Type      Type
	Precision int // of a Decimal; 0 if unknown
	Scale     int
}

// A Cell is one typed value; the zero Cell is NULL. A value that its column's
// type cannot hold, such as an infinite date, is a String cell in that column.
type Cell struct {
	head
	number int64
	text   string
}

// A head is the small fields of a cell. They are grouped because the compiler
// keeps a struct in registers only if it has at most four fields.
type head struct {
	typ    Type
	offset int16 // minutes east of UTC
	nanos  int32
}

// BoolCell returns a Boolean.
func BoolCell(b bool) Cell {
	if b {
		return Cell{typ: Boolean, number: 1}
	}
	return Cell{typ: Boolean}
}

// IntCell returns an Int16, Int32 or Int64.
func IntCell(t Type, n int64) Cell { return Cell{typ: t, number: n} }

// FloatCell returns a Single or a Double.
func FloatCell(t Type, f float64) Cell {
	return Cell{typ: t, number: int64(math.Float64bits(f))}
}

// TextCell returns a cell of a type that is held as text: a String; a Decimal
// as -?digits[.digits] without extra leading zeros; a GUID in lower case with
// hyphens; Bytes as they are; or valid JSON.
func TextCell(t Type, text string) Cell { return Cell{typ: t, text: text} }

// TimeCell returns a DateTimeOffset, which keeps when's instant and offset, or
// a DateTime or Date, which keep its wall clock.
func TimeCell(t Type, when time.Time) Cell {
	_, offset := when.Zone()
	c := Cell{typ: t, nanos: int32(when.Nanosecond()), number: when.Unix()}
	if t == DateTimeOffset {
		c.offset = int16(offset / 60)
	} else {
		c.number += int64(offset)
	}
	return c
}

// SpanCell returns a Timespan.
func SpanCell(span time.Duration) Cell { return Cell{typ: Timespan, number: int64(span)} }

// Type returns the type of the value, or Null.
func (c Cell) Type() Type { return c.typ }

// IsNull reports whether c is NULL.
func (c Cell) IsNull() bool { return c.typ == Null }

// Bool returns a Boolean's truth.
func (c Cell) Bool() bool { return c.number != 0 }

// Int returns the value of an Int16, Int32 or Int64.
func (c Cell) Int() int64 { return c.number }

// Float returns the value of a Single or a Double.
func (c Cell) Float() float64 { return math.Float64frombits(uint64(c.number)) }

// Raw returns the text given to [TextCell].
func (c Cell) Raw() string { return c.text }

// Span returns a Timespan's length.
func (c Cell) Span() time.Duration { return time.Duration(c.number) }

// Time returns a DateTimeOffset in its own offset, or the wall clock of a
// DateTime or Date as if it were UTC.
func (c Cell) Time() time.Time {
	when := time.Unix(c.number, int64(c.nanos))
	if c.offset == 0 {
		return when.UTC()
	}
	return when.In(time.FixedZone("", int(c.offset)*60))
}
