package diag

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func find(file *File, text string) Pos {
	return Pos{File: file, Offset: strings.Index(file.Text, text), Length: len(text)}
}

func TestText(t *testing.T) {
	file := &File{Name: "p.json", Text: "{\r\n\t\"名\": \"Gte\"\r\n}"}
	got := List{Errorf(find(file, "Gte"), "unknown", "no %s\x1b", "such").WithHint("one\ntwo")}.Within("Load > Get").Text()
	want := `p.json:2:8: error: no such� [unknown]
  2 | "名": "Gte"
    |        ^^^
  in: Load > Get
  hint: one
    two
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestALongLineIsCutAroundThePlace(t *testing.T) {
	file := &File{Text: strings.Repeat("a", 500) + "X" + strings.Repeat("b", 500)}
	lines := strings.Split(strings.ReplaceAll(find(file, "X").excerpt(), "…", "."), "\n")
	if len(lines[0]) > 160 || strings.Index(lines[0], "X") != strings.Index(lines[1], "^") {
		t.Errorf("got %q", lines)
	}
}

func TestAFileThatMayHoldASecretIsNotQuoted(t *testing.T) {
	for _, file := range []*File{
		{Text: `"Password": "hunter2"`}, {Text: "postgres://u:hunter2@host"}, {Text: `"hunter2", "type": "SecureString"`}, {Text: "hunter2", Private: true},
	} {
		if got := (List{Errorf(find(file, "hunter2"), "c", "m")}).Text(); strings.Contains(got, "hunter2") {
			t.Errorf("got %s", got)
		}
	}
}

func TestLinesAndColumnsAgreeWithOffsets(t *testing.T) {
	file := &File{Text: "é😀\r\n\nx\n"}
	for offset := range file.Text + " " {
		if line, column := (Pos{File: file, Offset: offset}).LineColumn(); file.At(line, column).Offset != offset {
			t.Errorf("offset %d is %d:%d, which is offset %d", offset, line, column, file.At(line, column).Offset)
		}
	}
}

func TestLists(t *testing.T) {
	warning, failure := Warningf(Pos{}, "w", "odd"), Errorf(Pos{File: &File{Name: "f"}}, "e", "bad").WithHint("mend it")
	if (List{warning}).Err() != nil || From(nil, Pos{}, "c") != nil {
		t.Error("a warning, or nothing, is an error")
	}
	if got := From(fmt.Errorf("wrapped: %w", List{warning, failure, failure}.Err()), Pos{}, "c").Unique().Error(); got != "odd\nf:1:1: bad; mend it" {
		t.Errorf("got %q", got)
	}
	if got := From(errors.New("100%"), Pos{}, "c").Text(); got != "error: 100% [c]\n" {
		t.Errorf("got %q", got)
	}
	if placed := (List{failure}).Within("inner").Within("outer"); placed[0].In != "inner" || failure.In != "" {
		t.Errorf("the context is %q, and that of the original %q", placed[0].In, failure.In)
	}
}

func TestSuggest(t *testing.T) {
	for _, tc := range []struct{ name, known, want string }{
		{"getwatermak", "Load GetWatermark", "did you mean 'GetWatermark'?"},
		{"Publish", "Load Copy", "choose from Load, Copy"},
		{"Publish", "a b c d e f g h i j k l m n", "choose from a, b, c, d, e, f, g, h, i, j, k, l and 2 more"},
		{"Publish", "", ""},
	} {
		if got := Suggest(tc.name, strings.Fields(tc.known)); got != tc.want {
			t.Errorf("Suggest(%q, %q) = %q, want %q", tc.name, tc.known, got, tc.want)
		}
	}
}

func TestEveryColumnOfLongLinesIsFound(t *testing.T) {
	const width = 1500
	file := &File{Text: strings.Repeat(strings.Repeat("aé€", width/3)+"\n", 3)}
	for i := range 3 * width {
		if line, column := file.At(i/width+1, i%width+1).LineColumn(); line != i/width+1 || column != i%width+1 {
			t.Fatalf("%d:%d is found at %d:%d", i/width+1, i%width+1, line, column)
		}
	}
}
