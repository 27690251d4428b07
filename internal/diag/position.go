package diag

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// A File is the text that positions point into.
type File struct {
	Name    string
	Text    string
	Private bool // never quote it

	index      sync.Once
	lineStarts []int

	runeIndex sync.Once
	strides   []int // the offset of every stride-th character

	search    sync.Once
	sensitive bool
	withheld  atomic.Bool
}

const stride = 256

// A Pos is a range of bytes in a file. The zero Pos is no place.
type Pos struct {
	File   *File
	Offset int
	Length int
}

// Excerpts end up in CI logs, so none is taken from a file that may hold a secret.
func (f *File) isSensitive() bool {
	f.search.Do(func() {
		text := strings.ToLower(f.Text)
		f.sensitive = slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(text, word) }) ||
			slices.ContainsFunc(secretPatterns(), func(pattern *regexp.Regexp) bool { return pattern.MatchString(text) })
	})
	return f.Private || f.sensitive || f.withheld.Load()
}

// KeepPrivate stops the file from being quoted. Goroutines may call it at once.
func (f *File) KeepPrivate() { f.withheld.Store(true) }

var secretWords = []string{"securestring", "encryptedcredential", "passw", "pwd=", "secret", "token", "key=", "sig="}

// Each pattern starts with fixed text, which is found far faster than one of several.
var secretPatterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{regexp.MustCompile(`"secureinput"\s*:\s*"?true`), regexp.MustCompile(`://[^/\s]*:.*@`)}
})

func (f *File) buildIndex() {
	f.index.Do(func() {
		f.lineStarts = []int{0}
		for line := range strings.Lines(f.Text) {
			if strings.HasSuffix(line, "\n") {
				f.lineStarts = append(f.lineStarts, f.lineStarts[len(f.lineStarts)-1]+len(line))
			}
		}
	})
}

// At returns the position of a line and a column of characters, both from 1.
func (f *File) At(line, column int) Pos {
	f.buildIndex()
	offset := f.lineStarts[min(max(line, 1), len(f.lineStarts))-1]
	if column > 2*stride { // or the places in one long line would take quadratic time
		offset, column = f.leap(offset, column)
	}
	for ; column > 1 && offset < len(f.Text); column-- {
		_, size := utf8.DecodeRuneInString(f.Text[offset:])
		offset += size
	}
	return Pos{File: f, Offset: offset}
}

// leap moves an offset most of the way to a column, and returns the column from there.
func (f *File) leap(offset, column int) (nearer, left int) {
	f.runeIndex.Do(func() {
		count := 0
		for at := range f.Text {
			if count++; count%stride == 1 {
				f.strides = append(f.strides, at)
			}
		}
	})
	first, _ := slices.BinarySearch(f.strides, offset)
	if first == len(f.strides) {
		return offset, column
	}
	column -= utf8.RuneCountInString(f.Text[offset:f.strides[first]])
	last := min(first+(column-1)/stride, len(f.strides)-1)
	return f.strides[last], column - (last-first)*stride
}

// LineColumn returns p's line and its column in characters, both from 1, or
// zeros if p is no place.
func (p Pos) LineColumn() (line, column int) {
	if p.File == nil {
		return 0, 0
	}
	line, before, _ := p.splitLine()
	return line, utf8.RuneCountInString(before) + 1
}

// splitLine returns p's line number and that line's text before and from p.
func (p Pos) splitLine() (line int, before, after string) {
	f := p.File
	f.buildIndex()
	offset := min(p.Offset, len(f.Text))
	line, _ = slices.BinarySearch(f.lineStarts, offset+1)
	after, _, _ = strings.Cut(f.Text[offset:], "\n")
	return line, f.Text[f.lineStarts[line-1]:offset], strings.TrimSuffix(after, "\r")
}

// String gives file:line:column.
func (p Pos) String() string {
	if p.File == nil {
		return ""
	}
	line, column := p.LineColumn()
	return fmt.Sprintf("%s:%d:%d", p.File.Name, line, column)
}

// FileName is empty if p is no place.
func (p Pos) FileName() string {
	if p.File == nil {
		return ""
	}
	return p.File.Name
}
