package fileset

import (
	"testing"
	"unicode/utf8"
)

func FuzzANameMatchesItself(f *testing.F) {
	f.Add("a*^?.csv")
	f.Fuzz(func(t *testing.T, name string) {
		newPattern(name).matches(name)
		if escaped := literally(name); utf8.ValidString(name) && (!newPattern(escaped).matches(name) || !newPattern("*"+escaped+"?").matches("x"+name)) {
			t.Errorf("%q does not match %q", escaped, name)
		}
	})
}
