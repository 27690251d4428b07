package edit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/value"
)

func parseFile(text string) jsontree.Node { return must(jsontree.Parse(&diag.File{Text: text})) }

func TestRewriteJSON(t *testing.T) {
	for _, tc := range []struct{ name, in, value, want string }{
		{"order and spelling stay", `{"b":1E3, "a" : 1.50,"c":"x"}`, `{"a":1.50,"c":"y","b":1000.0}`, `{"b":1E3, "a" : 1.50,"c":"y"}`},
		{"escapes around a change stay", `["\u0027a\/\ud83d\ude00é\u003e"]`, `["'a/😀è>"]`, `["\u0027a\/\ud83d\ude00è\u003e"]`},
		{"a new member follows its neighbour", "{\n\t\"a\": 1,\n\t\"c\": 3\n}", `{"a":1,"b":[2],"c":3}`, "{\n\t\"a\": 1,\n\t\"b\": [\n\t\t2\n\t],\n\t\"c\": 3\n}"},
		{"an empty list opens", "{\r\n    \"a\": []\r\n}\r\n", `{"a":[1]}`, "{\r\n    \"a\": [\r\n        1\r\n    ]\r\n}\r\n"},
		{"an emptied list closes", "{\n \"a\": [\n  1\n ]\n}", `{"a":[]}`, "{\n \"a\": []\n}"},
		{"one line stays one line", "{\n  \"a\": { \"b\": 1 }\n}", `{"a":{"b":1,"c":[2,3]}}`, "{\n  \"a\": { \"b\": 1, \"c\": [2, 3] }\n}"},
		{"compact stays compact", `{"a":[1]}`, `{"a":[1,{"b":2,"c":3}]}`, `{"a":[1,{"b":2,"c":3}]}`},
		{"the first of a line goes", `{"a": [1, 2]}`, `{"a":[2]}`, `{"a": [2]}`},
		{"comments go with their lines", "[\n  // one\n  1, // a, b\n  2 // two\n]", `[2,1,3]`, "[\n  2, // two\n  // one\n  1, // a, b\n  3\n]"},
		{"a trailing comma stays", "[\n  1,\n]", `[1,2]`, "[\n  1,\n  2,\n]"},
		{"a renamed element is told from a removed one", `[{"name":"a","n":1}, {"n":1E3,"name":"b"}]`, `[{"name":"c","n":1000.0}]`, `[{"n":1E3,"name":"c"}]`},
		{"of a repeated key the last changes", `{"a":1,"b":2,"a":3}`, `{"a":4,"b":2}`, `{"a":1,"b":2,"a":4}`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := rewriteJSON(parseFile(tc.in), parse(tc.value)); got != tc.want {
				t.Errorf("got\n%s\nwant\n%s", got, tc.want)
			}
		})
	}
}

var awkward = []string{
	"", " ", "a", "SELECT 1;", "\n", "\r\n", "\r", "\t", "'", `"`, `\`, "#", " #", ": ", "- ", ",", "{", "}", "[", "]", "|", ">", "&a", "*a", "!", "%", "@{x}", "${X}",
	"null", "true", "no", "1.0", "0x1", "é", "😀", "\u2028", "\u0085", "\u00a0", "\ufeff", "\x00", "\x7f", "//", "/*", "---", "...", ": sqlite::memory: ", "?", "~",
}

func randomText(r *rand.Rand) string {
	var b strings.Builder
	for range r.IntN(6) {
		b.WriteString(awkward[r.IntN(len(awkward))])
	}
	return b.String()
}

func randomValue(r *rand.Rand, depth int) value.Value {
	switch kind := r.IntN(3 + 2*depth); kind {
	case 0:
		return parse([]string{"null", "true", "1.50", "12345678901234567890123", "-7"}[r.IntN(5)])
	case 1, 2:
		return value.String(randomText(r))
	default:
		keys, items := make([]string, r.IntN(5)), []value.Value{}
		for i := range keys {
			keys[i], items = fmt.Sprint("k", i, randomText(r)), append(items, randomValue(r, depth-1))
		}
		if kind%2 == 0 {
			return value.Array(items...)
		}
		return value.Object(keys, items)
	}
}

// randomEdit replaces, inserts or removes one item, and says how many lines that may take.
func randomEdit(r *rand.Rand, v value.Value) (_ value.Value, out, in int) {
	lines := func(v value.Value) int { return strings.Count(azureStyle.format(v, ""), "\n") + 1 }
	keys, items := slices.Clone(v.Keys()), []value.Value{}
	for _, item := range v.Items() {
		items = append(items, item)
	}
	if v.Kind() == value.KindArray {
		keys = make([]string, len(items))
	}
	i, fresh := r.IntN(len(items)+1), randomValue(r, 2)
	switch choice := r.IntN(8); {
	case i == len(items) || choice == 0: // a neighbour may get a comma, or the brackets may part
		keys, items, out, in = slices.Insert(keys, i, "new"), slices.Insert(items, i, fresh), 1, lines(fresh)+2
	case choice == 1:
		out, in = lines(items[i])+2, 1
		keys, items = slices.Delete(keys, i, i+1), slices.Delete(items, i, i+1)
	case choice == 2 || items[i].Len() == 0:
		items[i], out, in = fresh, lines(items[i]), lines(fresh)
	default:
		items[i], out, in = randomEdit(r, items[i])
	}
	if v.Kind() == value.KindArray {
		return value.Array(items...), out, in
	}
	return value.Object(keys, items), out, in
}

func TestAJSONEditTouchesNoOtherLine(t *testing.T) {
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 1))
		s := style{newline: []string{"\n", "\r\n"}[r.IntN(2)], indent: []string{"\t", "  ", "    "}[r.IntN(3)], colon: []string{": ", ":", " : "}[r.IntN(3)]}
		before := object("a", randomValue(r, 4), "z", randomValue(r, 4))
		want, out, in := randomEdit(r, before)
		text := s.format(before, "") + s.newline
		got := rewriteJSON(parseFile(text), want)
		removed, added := changedLines(text, got)
		if !equal(parseFile(got).Value, want) || len(removed) > out || len(added) > in || got != s.format(parseFile(got).Value, "")+s.newline {
			t.Fatalf("seed %d: from\n%s\ngot\n%s\nwant %s", seed, text, got, want)
		}
	}
}

func TestAJSONEditSurvivesAnyLayout(t *testing.T) {
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 2))
		before := object("a", randomValue(r, 3), "z", randomValue(r, 3))
		var text strings.Builder
		for line := range strings.Lines(azureStyle.format(before, "")) {
			text.WriteString(strings.TrimSuffix(line, "\n") + []string{"", "\n", "\r\n\n", " // a, \"b\" ]\n", "/* , */", " /* // \n */\n"}[r.IntN(6)])
		}
		want := before
		for range 1 + r.IntN(4) {
			want, _, _ = randomEdit(r, parse(strings.ReplaceAll(want.JSON(), `"new"`, fmt.Sprintf(`"k%d"`, r.Int()))))
		}
		got := rewriteJSON(parseFile(text.String()), want)
		if after, err := jsontree.Parse(&diag.File{Text: got}); err != nil || !equal(after.Value, want) {
			t.Fatalf("seed %d: from\n%s\ngot\n%s\nwant %s (%v)", seed, text.String(), got, want, err)
		}
	}
}
