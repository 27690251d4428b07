package edit

import (
	"strings"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/value"
)

// A style is how a file lays out its JSON.
type style struct {
	newline string // empty if all is on one line
	indent  string
	colon   string
	space   string // after a comma, on one line
}

// The styles of new files: those in which the portals write them.
var (
	azureStyle  = style{newline: "\n", indent: "\t", colon: ": "}
	fabricStyle = style{newline: "\n", indent: "  ", colon: ": "}
)

// styleOf learns from the first members at and below n.
func styleOf(n jsontree.Node) style {
	text := n.Pos().File.Text
	s := style{colon: ": "}
	if len(n.Keys()) > 0 {
		key := n.At(0).KeyPos()
		if colon := text[key.Offset+key.Length : n.At(0).Pos().Offset]; strings.Trim(colon, " ") == ":" {
			s.colon = colon
		}
	}
	if !strings.Contains(strings.TrimSpace(text), "\n") {
		return s.onOneLine()
	}
	s.newline, s.indent = newline(text), "  "
	for line := range strings.Lines(text) {
		if margin := indentation(line); margin != "" && strings.HasPrefix(line[len(margin):], `"`) {
			s.indent = margin
			break
		}
	}
	return s
}

func (s style) onOneLine() style {
	if strings.HasSuffix(s.colon, " ") {
		return style{colon: s.colon, space: " "}
	}
	return style{colon: s.colon}
}

func (s style) lineBreak(margin string) string {
	if s.newline == "" {
		return ""
	}
	return s.newline + margin
}

// key returns what goes before item i of a container.
func (s style) key(container value.Value, i int) string {
	if container.Kind() != value.KindObject {
		return ""
	}
	return value.String(container.Keys()[i]).JSON() + s.colon
}

// format writes a value that starts on a line with this indentation.
func (s style) format(v value.Value, margin string) string {
	var b strings.Builder
	s.write(&b, v, margin)
	return b.String()
}

func (s style) write(b *strings.Builder, v value.Value, margin string) {
	if v.Len() == 0 {
		b.WriteString(v.JSON())
		return
	}
	brackets := "[]"
	if v.Kind() == value.KindObject {
		brackets = "{}"
	}
	b.WriteByte(brackets[0])
	for i, member := range v.Items() {
		if i > 0 {
			b.WriteString("," + s.space)
		}
		b.WriteString(s.lineBreak(margin+s.indent) + s.key(v, i))
		s.write(b, member, margin+s.indent)
	}
	b.WriteString(s.lineBreak(margin) + brackets[1:])
}
