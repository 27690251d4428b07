package edit

import (
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/pipelark/pipelark/internal/value"
)

// A speller writes new YAML, with line feeds.
type speller struct {
	indent  string
	careful bool // gives up looks for safety, as by double quotes, which can hold any text anywhere
}

// block writes each item of a container on a new line.
func (s speller) block(v value.Value, margin string) string {
	var b strings.Builder
	for i, member := range v.Items() {
		switch b.WriteString("\n" + margin); {
		case v.Kind() == value.KindObject:
			head, body := s.blockValue(member, margin, 0)
			b.WriteString(strings.TrimSuffix(s.scalar(v.Keys()[i], false)+": "+head, " ") + body)
		case member.Len() > 0:
			b.WriteString("- " + strings.TrimLeft(s.block(member, margin+"  "), "\n "))
		default:
			b.WriteString("- " + s.flow(member))
		}
	}
	return b.String()
}

// blockValue returns what follows a key on its line, and the lines below. It
// keeps the style of the value that it replaces where that can hold the text.
func (s speller) blockValue(v value.Value, margin string, old yaml.Style) (head, body string) {
	text := v.Text()
	switch {
	case v.Len() > 0:
		return "", s.block(v, margin+s.indent)
	case v.Kind() != value.KindString:
		return v.JSON(), ""
	case (strings.Contains(text, "\n") || old&yaml.LiteralStyle != 0) && !s.careful && isPrintable(text):
		head = "|"
		if !strings.HasSuffix(text, "\n") {
			head += "-"
		}
		for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
			if body += "\n"; line != "" {
				body += margin + s.indent + line
			}
		}
		return head, body
	case old&yaml.DoubleQuotedStyle != 0:
		return doubleQuoted(text), ""
	}
	return s.scalar(text, false), ""
}

func (s speller) flow(v value.Value) string {
	items := make([]string, v.Len())
	for i := range items {
		items[i] = s.flowItem(v, i)
	}
	switch {
	case v.Kind() == value.KindString:
		return s.scalar(v.Text(), true)
	case v.Kind() == value.KindArray:
		return "[" + strings.Join(items, ", ") + "]"
	case len(items) > 0:
		return "{ " + strings.Join(items, ", ") + " }"
	}
	return v.JSON()
}

func (s speller) flowItem(container value.Value, i int) string {
	if container.Kind() == value.KindArray {
		return s.flow(container.At(i))
	}
	return s.scalar(container.Keys()[i], true) + ": " + s.flow(container.At(i))
}

// scalar leaves out the quotes where YAML does, and no neighbour could be taken for part of the text.
func (s speller) scalar(text string, inFlow bool) string {
	written, _ := yaml.Marshal(text)
	isWord := !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && r != '-' })
	if string(written) == text+"\n" && isPrintable(text) && (isWord || !s.careful && !inFlow) {
		return text
	}
	return doubleQuoted(text)
}

func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' })
}

// doubleQuoted uses Go's escapes, which YAML has too. It hides from the
// configuration's reader the one URL that it would put in quotes.
func doubleQuoted(text string) string {
	return strings.ReplaceAll(strconv.Quote(text), " "+memoryURL, `\x20`+memoryURL)
}
