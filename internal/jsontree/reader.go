package jsontree

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/dotnet"
	"github.com/pipelark/pipelark/internal/value"
)

// A Reader takes typed settings from nodes and collects what is wrong with
// them. A setting that is missing, null, pending or wrong gives the fallback.
// Published files quote numbers and booleans and vary the case of names, so
// those are accepted.
type Reader struct {
	Problems diag.List
}

// Errorf notes a problem with n, and returns it so that a hint can be added.
func (r *Reader) Errorf(n Node, code, format string, args ...any) *diag.Diagnostic {
	return r.Problems.Errorf(n.Pos(), code, format, args...)
}

// Mismatch notes that n is not what its setting takes, such as "an array".
func (r *Reader) Mismatch(n Node, want string) *diag.Diagnostic {
	if file := n.Pos().File; file != nil && file.Private {
		return r.Errorf(n, "invalid-setting", "'%s' must be %s", n.key, want)
	}
	return r.Errorf(n, "invalid-setting", "'%s' must be %s, not %s", n.key, want, Describe(n.Value))
}

// Describe names a value in a message, briefly and without its secrets.
func Describe(v value.Value) string {
	switch {
	case v.IsPending():
		return v.Redacted().Text()
	case v.Kind() == value.KindArray:
		return "an array"
	case v.Kind() == value.KindObject:
		return "an object"
	default:
		return runewidth.Truncate(v.String(), 60, "…")
	}
}

// Require notes a setting that is missing or null, and returns n.
func (r *Reader) Require(n Node) Node {
	if n.IsNull() {
		r.Errorf(n, "missing-setting", "'%s' is missing", n.key).WithHint(fmt.Sprintf("add \"%s\" here", n.key))
	}
	return n
}

// String reads text; a number counts as its digits. The text of a pending
// value is its stand-in.
func (r *Reader) String(n Node) string {
	if n.Kind() != value.KindString && !n.IsNumber() && !n.IsNull() {
		r.Mismatch(n, "text")
		return ""
	}
	return n.Text()
}

// Bool reads true or false.
func (r *Reader) Bool(n Node, fallback bool) bool {
	return read(r, n, fallback, "true or false", func(text string) (bool, bool) {
		return strings.EqualFold(text, "true"), strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
	})
}

// Int reads a whole number from least to most.
func (r *Reader) Int(n Node, fallback, least, most int) int {
	if unset(n) {
		return fallback
	}
	return read(r, n, fallback, fmt.Sprintf("a whole number from %d to %d", least, most), func(text string) (int, bool) {
		i, err := strconv.Atoi(text)
		return i, err == nil && least <= i && i <= most
	})
}

// Timeout reads a positive span of time.
func (r *Reader) Timeout(n Node, fallback time.Duration) time.Duration {
	return read(r, n, fallback, "a time above zero as [days.]hh:mm:ss", func(text string) (time.Duration, bool) {
		span, ok := dotnet.ParseTimeSpan(text)
		return span, ok && span > 0
	})
}

// Choice reads one of some names, and returns it as spelled there.
func (r *Reader) Choice(n Node, fallback string, names ...string) string {
	if unset(n) {
		return fallback
	}
	if i := value.IndexFold(names, strings.TrimSpace(n.Text())); i >= 0 {
		return names[i]
	}
	r.Errorf(n, "invalid-setting", "'%s' cannot be %s", n.key, Describe(n.Value)).WithHint(diag.Suggest(n.Text(), names))
	return fallback
}

// Array yields the elements of an array.
func (r *Reader) Array(n Node) iter.Seq[Node] { return r.children(n, value.KindArray, "an array") }

// Object yields the members of an object.
func (r *Reader) Object(n Node) iter.Seq[Node] { return r.children(n, value.KindObject, "an object") }

func (r *Reader) children(n Node, kind value.Kind, want string) iter.Seq[Node] {
	if n.Kind() != kind && !unset(n) {
		r.Mismatch(n, want)
		n = Node{}
	}
	return n.Children()
}

// Only notes each member of an object that is not one of keys, or that repeats one in another case.
func (r *Reader) Only(n Node, keys ...string) {
	for member := range r.Object(n) {
		switch i := value.IndexFold(keys, member.key); {
		case i < 0:
			r.Problems.Errorf(member.KeyPos(), "unknown-key", "unknown key '%s'", member.key).WithHint(diag.Suggest(member.key, keys))
		case n.Keys()[value.IndexFold(n.Keys(), keys[i])] != member.key:
			r.Problems.Errorf(member.KeyPos(), "invalid-setting", "'%s' is given twice", keys[i]).WithHint("merge the two, or remove one")
		}
	}
}

func unset(n Node) bool { return n.IsNull() || n.IsPending() }

func read[T any](r *Reader, n Node, fallback T, want string, parse func(string) (T, bool)) T {
	if unset(n) {
		return fallback
	}
	parsed, ok := parse(strings.TrimSpace(n.Text()))
	if !ok {
		r.Mismatch(n, want)
		return fallback
	}
	return parsed
}
