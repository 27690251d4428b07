package connect

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzAQuotedValueReadsBack(f *testing.F) {
	f.Add(`a=b;c={d}};e};f='g''h'; i = "j"`)
	f.Fuzz(func(t *testing.T, text string) {
		splitPairs(text)
		pairs, ok := splitPairs(`Password="` + strings.ReplaceAll(text, `"`, `""`) + `";Server=x`)
		if utf8.ValidString(text) && (!ok || len(pairs) != 2 || pairs[0].text != text) {
			t.Errorf("%q reads back as %q", text, pairs)
		}
	})
}
