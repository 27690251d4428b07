package edit

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/value"
)

func TestSetYAML(t *testing.T) {
	for _, tc := range []struct{ name, in, at, value, want string }{
		{"an empty file", "", "a/b", `"sqlite:x.db"`, "a:\n  b: sqlite:x.db\n"},
		{"only comments, and no last line end", "# c", "a", `"x"`, "# c\na: x"},
		{"a section that is empty", "a:  # c\n  # b: none\nz: 1\n", "a/b", `"x"`, "a:  # c\n  b: x\n  # b: none\nz: 1\n"},
		{"the file's indentation and line ends", "a:\r\n    b: 1\r\n", "c/d", `"x"`, "a:\r\n    b: 1\r\nc:\r\n    d: x\r\n"},
		{"mixed line ends", "a: 1\r\nb: 2\n", "c", `3`, "a: 1\r\nb: 2\nc: 3\n"},
		{"a key in another case", "A: 1\n", "a", `"x"`, "A: x\n"},
		{"the memory URL", "a:\n  b: sqlite::memory:\n", "a/c", `"sqlite::memory:"`, "a:\n  b: sqlite::memory:\n  c: \"sqlite::memory:\"\n"},
		{"lines become a block", "a: x # c\nz: 1\n", "a", `"1;\n\n2;"`, "a: |- # c\n  1;\n\n  2;\nz: 1\n"},
		{"a block stays one", "a: | # c\n  1;\n  2;\n\nz: 1\n", "a", `"1;\n3;\n"`, "a: | # c\n  1;\n  3;\n\nz: 1\n"},
		{"a block keeps its indentation", "a: |\n      1;\n      2;\n", "a", `"1;\n3;\n"`, "a: |\n      1;\n      3;\n"},
		{"a list in braces goes on so", "a:\n- { b: x }\n", "a/1", `{"b":"y;"}`, "a:\n- { b: x }\n- { b: \"y;\" }\n"},
		{"blank lines go on between entries", "a:\n  - b: 1\n\n  - b: 2\n# c\n", "a/2", `{"b":3,"c":4}`, "a:\n  - b: 1\n\n  - b: 2\n\n  - b: 3\n    c: 4\n# c\n"},
		{"a member between braces", "a: { b: 1 } # c\n", "a/c", `"x"`, "a: { b: 1, c: x } # c\n"},
		{"empty brackets open", "a: [] # c\n", "a/0", `{"b":1}`, "a: # c\n  - b: 1\n"},
		{"the last element goes", "a: # c\n  - b: 1\nz: 1\n", "a/0", `null`, "a: [] # c\nz: 1\n"},
		{"an element goes from between brackets", "a: [1, 2, 3]\n", "a/2", `null`, "a: [1, 2]\n"},
		{"an alias gives way", "a: &x 1\nb: *x\n", "b", `"x"`, "a: &x 1\nb: x\n"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got, err := setYAML(&diag.File{Text: tc.in}, strings.Split(tc.at, "/"), parse(tc.value)); got != tc.want {
				t.Errorf("got %q (%v), want %q", got, err, tc.want)
			}
		})
	}
}

func TestWhatAnAnchorSharesIsNotChanged(t *testing.T) {
	for _, at := range []path{{"a", "k"}, {"b", "k"}} {
		_, err := setYAML(&diag.File{Text: "a: &x { k: 1 }\nb: *x\n"}, at, value.String("x"))
		wantRefusal(t, err, NotEditable, "anchor")
	}
}

// The ways to write a script. The comments are all of the form "# c".
var scriptForms = []string{
	"- when: x\n  sql: SELECT 'é';\n",
	"- sql: SELECT 1 # c\n  when: x\n",
	"- sql: SELECT\n    1;\n",
	"- when: x\n  sql: | # c\n    SELECT 1;\n\n      -- #1\n",
	"- sql: >-\n    SELECT\n    1;\n  # c\n  when: x\n",
	"- { when: x, sql: \"a \\\" }\" } # c\n",
	"- {sql: 'it''s',\n   when: x, }\n",
	"-\n  sql: !!str 1\n",
	"- sql:\n  when: x\n",
}

func TestAYAMLEditTouchesNoOtherLine(t *testing.T) {
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 3))
		margin, ending := strings.Repeat(" ", 2+2*r.IntN(2)), []string{"\n", "\r\n"}[r.IntN(2)]
		parts := []string{"# c\nz: sqlite::memory:\n\nout: # c\n  scripts:\n"}
		for range 1 + r.IntN(4) {
			parts = append(parts, regexp.MustCompile(`(?m)^.`).ReplaceAllString(scriptForms[r.IntN(len(scriptForms))], margin+"$0"))
		}
		count := len(parts) - 1
		parts = append(parts, []string{"", "        # c\n", "\n# c\nlast: 1\n"}[r.IntN(3)])
		if strings.HasSuffix(parts[count], "#1\n") { // it would take an indented comment in
			parts[count+1] = strings.TrimLeft(parts[count+1], " ")
		}
		for i := range parts {
			parts[i] = strings.ReplaceAll(parts[i], "\n", ending)
		}
		i, sql := r.IntN(count), value.String(randomText(r))
		at, to := path{"out", "scripts", strconv.Itoa(i)}, sql
		head, tail := parts[:i+1], parts[i+2:]
		switch r.IntN(4) {
		case 0:
			if to = value.Null; count == 1 {
				head = nil
			}
			tail = []string{strings.TrimLeft(strings.Join(tail, ""), " ")} // a comment may move left
		case 1:
			at[2], to, head, tail = strconv.Itoa(count), object("when", "x", "sql", sql), parts[:count+1], parts[count+1:]
		default:
			at = at.and([]string{"sql", "sql", "runs"}[r.IntN(3)])
		}
		text := strings.Join(parts, "")
		got, err := setYAML(&diag.File{Text: text}, at, to)
		read := func(text string) value.Value { return must(config.Parse(&diag.File{Text: text})).Value }
		if err != nil || !equal(read(got), with(read(text), at, to)) ||
			!strings.HasPrefix(got, strings.Join(head, "")) || !strings.HasSuffix(got, strings.Join(tail, "")) ||
			!to.IsNull() && strings.Count(got, "# c") != strings.Count(text, "# c") ||
			slices.ContainsFunc(slices.Collect(strings.Lines(got)), func(line string) bool { return newline(line) != ending }) {
			t.Fatalf("seed %d: %v to %s in\n%s\ngot\n%s\n%v", seed, at, to, text, got, err)
		}
	}
}
