// Package value holds the one type for JSON-like data: settings, parameters,
// variables, expression results and activity outputs.
//
// A [Value] never changes, so goroutines may share it. Objects keep their key
// order and numbers keep every digit. Two marks follow data wherever it goes:
// secret (see [Value.AsSecret]) and pending (see [Pending]).
package value

import (
	"iter"
	"math"
	"strconv"
	"strings"
)

// The stated limits on any value.
const (
	MaxDepth = 200
	MaxBytes = 256 << 20
	MaxItems = MaxBytes / ItemBytes // elements and members, at any depth
)

// Kind is the type of a [Value].
type Kind uint8

// The kinds. KindDecimal is a number that neither KindInt nor KindFloat would
// keep digit for digit.
const (
	KindNull Kind = iota
	KindBool
	KindInt
	KindFloat
	KindDecimal
	KindString
	KindArray
	KindObject
)

// String gives the name that Azure's error messages use.
func (k Kind) String() string {
	return [...]string{"Null", "Boolean", "Integer", "Float", "Decimal", "String", "Array", "Object"}[k]
}

// A Value is null, a boolean, a number, a string, an array or an object.
// The zero Value is null. Accessors give the zero result for another kind.
type Value struct {
	kind  Kind
	marks marks
	bits  uint64
	text  string
	parts *parts
}

// parts are the elements of an array, the members of an object, or the pieces
// of a string that is secret only in part.
type parts struct {
	keys  []string
	items []Value
}

// Null is the null value.
var Null Value

// Bool returns a boolean.
func Bool(b bool) Value {
	if b {
		return Value{kind: KindBool, bits: 1}
	}
	return Value{kind: KindBool}
}

// Int returns an integer.
func Int[N int | int64](n N) Value { return Value{kind: KindInt, bits: uint64(n)} }

// Float returns a double. JSON has no NaN or infinity, so those become strings.
func Float(f float64) Value {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return String(FormatFloat(f, 64))
	}
	return Value{kind: KindFloat, bits: math.Float64bits(f)}
}

// Decimal returns the exact number that digits, a valid JSON number, spells.
// A whole number that fits 64 bits becomes an integer.
func Decimal(digits string) Value {
	if !strings.ContainsAny(digits, ".eE") {
		if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
			return Int(n)
		}
	}
	return Value{kind: KindDecimal, text: digits}
}

// String returns a string.
func String(s string) Value { return Value{kind: KindString, text: s} }

// Array returns an array, and keeps the slice.
func Array(items ...Value) Value {
	return Value{kind: KindArray, marks: marksHeld(items), parts: &parts{items: items}}
}

// Object returns an object with distinct keys, and keeps both slices. The rows
// of one result may share their keys.
func Object(keys []string, items []Value) Value {
	return Value{kind: KindObject, marks: marksHeld(items), parts: &parts{keys: keys, items: items}}
}

// Kind returns v's type.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.kind == KindNull }

// IsNumber reports whether v is an integer, a float or a decimal.
func (v Value) IsNumber() bool {
	return v.kind == KindInt || v.kind == KindFloat || v.kind == KindDecimal
}

// Bool returns a boolean's truth.
func (v Value) Bool() bool { return v.kind == KindBool && v.bits == 1 }

// Int returns an integer's value.
func (v Value) Int() int64 {
	if v.kind != KindInt {
		return 0
	}
	return int64(v.bits)
}

// Float returns the double nearest to any number.
func (v Value) Float() float64 {
	switch v.kind {
	case KindFloat:
		return math.Float64frombits(v.bits)
	case KindDecimal:
		f, _ := strconv.ParseFloat(v.text, 64) // out of range gives an infinity
		return f
	default:
		return float64(v.Int())
	}
}

// Len returns the number of an array's elements or an object's members.
func (v Value) Len() int {
	if v.kind != KindArray && v.kind != KindObject {
		return 0
	}
	return len(v.parts.items)
}

// At returns element or member i, which is secret if v is.
func (v Value) At(i int) Value {
	item := v.parts.items[i]
	item.marks |= v.marks & secret
	return item
}

// Items yields an array's elements or an object's values.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		for i := range v.Len() {
			if !yield(i, v.At(i)) {
				return
			}
		}
	}
}

// Keys returns an object's keys in order. Callers must not change them.
func (v Value) Keys() []string {
	if v.kind != KindObject {
		return nil
	}
	return v.parts.keys
}

// Members yields an object's members in order.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i, key := range v.Keys() {
			if !yield(key, v.At(i)) {
				return
			}
		}
	}
}

// Lookup finds a member as Azure does: by its exact key, or else in any case.
func (v Value) Lookup(key string) (Value, bool) {
	if i := IndexFold(v.Keys(), key); i >= 0 {
		return v.At(i), true
	}
	return Null, false
}

// Get is [Value.Lookup] with null for a missing member.
func (v Value) Get(key string) Value {
	member, _ := v.Lookup(key)
	return member
}

// IndexFold returns the index of name, or else of its first spelling in
// another case, or else -1.
func IndexFold(names []string, name string) int {
	for i, candidate := range names {
		if candidate == name {
			return i
		}
	}
	for i, candidate := range names {
		if strings.EqualFold(candidate, name) {
			return i
		}
	}
	return -1
}
