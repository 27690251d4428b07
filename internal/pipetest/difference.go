package pipetest

import (
	"encoding/json/jsontext"
	"math/big"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/pipelark/pipelark/internal/value"
)

const mostDiffLines = 60

// differ returns a diff, or "" if got has all that want has. An object may have
// further members, an array may not, and numbers are equal by value.
func differ(want, got value.Value) string {
	wanted, found := indented(want), indented(project(got, want))
	if wanted == found {
		return ""
	}
	return diffLines(wanted, found)
}

// project returns the part of got that want speaks of, spelled as want spells it.
func project(got, want value.Value) value.Value {
	switch {
	case want.IsNumber() && got.IsNumber() && sameNumber(want, got):
		return want
	case want.Kind() != got.Kind():
		return got
	case want.Kind() == value.KindArray && want.Len() > 0:
		return got.MapIndexed(func(i int, item value.Value) value.Value { return project(item, want.At(min(i, want.Len()-1))) })
	case want.Kind() == value.KindObject:
		var shown value.Builder
		for key, wanted := range want.Members() {
			member, found := got.Lookup(key)
			if !found {
				return got // all of it helps to see why
			}
			shown.Set(key, project(member, wanted))
		}
		return shown.Value()
	}
	return got
}

func sameNumber(a, b value.Value) bool {
	x, okX := new(big.Rat).SetString(a.Text())
	y, okY := new(big.Rat).SetString(b.Text())
	return okX && okY && x.Cmp(y) == 0
}

// indented gives each element of an array one line, which suits rows.
func indented(v value.Value) string {
	if v.Kind() == value.KindArray && v.Len() > 0 {
		var lines strings.Builder
		for _, item := range v.Items() {
			lines.WriteString("  " + item.JSON() + "\n")
		}
		return "[\n" + lines.String() + "]\n"
	}
	text, _ := jsontext.AppendFormat(nil, v.AppendJSON(nil), jsontext.WithIndent("  ")) // a Value's JSON is valid
	return string(text) + "\n"
}

func diffLines(want, got string) string {
	var lines []string
	for line := range strings.Lines(string(diff.Diff("", []byte(want), "", []byte(got)))) {
		lines = append(lines, line)
	}
	lines = lines[4:] // the file names and the first range
	if len(lines) > mostDiffLines {
		lines = append(lines[:mostDiffLines], "…\n")
	}
	return strings.Join(lines, "")
}
