package edit

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/value"
)

// rewriteJSON returns the text of n's file with want in place of n. Whatever
// the two have in common keeps its bytes.
func rewriteJSON(n jsontree.Node, want value.Value) string {
	text := n.Pos().File.Text
	w := rewriter{text: text, style: styleOf(n)}
	return text[:n.Pos().Offset] + w.rewrite(n, want, w.marginAt(n.Pos().Offset)) + text[endOf(n):]
}

func endOf(n jsontree.Node) int { return n.Pos().Offset + n.Pos().Length }

type rewriter struct {
	text string
	style
}

// rewrite takes the indentation of the line that n starts on.
func (w rewriter) rewrite(n jsontree.Node, want value.Value, margin string) string {
	switch {
	case equal(n.Value, want):
		return w.text[n.Pos().Offset:endOf(n)]
	case n.Kind() != want.Kind():
	case n.Kind() == value.KindString:
		return w.rewriteString(n, want.Text())
	case n.Kind() == value.KindObject || n.Kind() == value.KindArray:
		return w.rewriteContainer(n, want, margin)
	}
	return w.format(want, margin)
}

// rewriteString keeps the escapes before and after the change as they were spelt.
func (w rewriter) rewriteString(n jsontree.Node, want string) string {
	old := n.Text()
	inRune := func(i int) bool { return i < len(old) && !utf8.RuneStart(old[i]) }
	var head, tail int
	for head < min(len(old), len(want)) && old[head] == want[head] {
		head++
	}
	for inRune(head) {
		head--
	}
	for head+tail < min(len(old), len(want)) && old[len(old)-1-tail] == want[len(want)-1-tail] {
		tail++
	}
	for inRune(len(old) - tail) {
		tail--
	}
	changed, quoted := n.PosIn(head, len(old)-head-tail), value.String(want[head:len(want)-tail]).JSON()
	return w.text[n.Pos().Offset:changed.Offset] + quoted[1:len(quoted)-1] + w.text[changed.Offset+changed.Length:endOf(n)]
}

// An item is an element or a member, with the space and comments that are its own.
type item struct {
	node               jsontree.Node
	lead, key, body    string // key has the colon
	beforeComma, trail string
	first              bool // in the file
}

const blockComment = `/\*(?:[^*]|\*+[^*/])*\*+/`

// gapPattern splits what follows an item: up to the comma, the comma, and a comment that ends the line.
var gapPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:((?:\s|` + blockComment + `|//.*\n)*)(,))?(?:((?:[ \t]|` + blockComment + `)*(?://[^\r\n]*)?)\r?\n)?`)
})

// items takes a container apart. tail is what is left before its closing bracket.
func (w rewriter) items(n jsontree.Node) (items []item, tail string, trailingComma bool) {
	for child := range n.Children() {
		items = append(items, item{node: child})
	}
	// A repeated key has the place of its last occurrence.
	slices.SortFunc(items, func(a, b item) int { return a.node.Pos().Offset - b.node.Pos().Offset })
	at, end := n.Pos().Offset+1, endOf(n)-1
	for i := range items {
		it := &items[i]
		keyStart := it.node.KeyPos().Offset
		it.first, it.lead, it.key = i == 0, w.text[at:keyStart], w.text[keyStart:it.node.Pos().Offset]
		gap := gapPattern().FindStringSubmatch(w.text[endOf(it.node):end])
		it.beforeComma, trailingComma, it.trail = gap[1], gap[2] != "", gap[3]
		at = endOf(it.node) + len(gap[1]) + len(gap[2]) + len(gap[3])
	}
	return items, w.text[at:end], trailingComma
}

func (w rewriter) rewriteContainer(n jsontree.Node, want value.Value, margin string) string {
	old, tail, trailingComma := w.items(n)
	firstLead, laterLead := w.leads(old, margin)
	switch {
	case want.Len() == 0 && strings.TrimSpace(tail) == "":
		return want.JSON()
	case len(old) == 0 && !strings.Contains(tail, "\n"):
		tail += w.lineBreak(margin)
	}
	// New items that share a line with others are written on one line too.
	fresh := w.style
	if !strings.Contains(laterLead, "\n") {
		fresh = w.onOneLine()
	}
	var items []item
	for i, m := range match(old, want) {
		lead := laterLead
		if i == 0 {
			lead = firstLead
		}
		it := item{lead: lead}
		if m.old >= 0 {
			if it = old[m.old]; it.first != (i == 0) && strings.TrimSpace(it.lead) == "" && strings.Contains(it.lead, "\n") == strings.Contains(lead, "\n") {
				it.lead = lead
			}
			it.body = w.rewrite(it.node, want.At(m.wanted), marginAfter(it.lead, margin))
		} else {
			it.key, it.body = w.key(want, m.wanted), fresh.format(want.At(m.wanted), marginAfter(lead, margin))
		}
		items = append(items, it)
	}
	return w.text[n.Pos().Offset:][:1] + w.join(items, tail, trailingComma) + w.text[endOf(n)-1:][:1]
}

func (w rewriter) join(items []item, tail string, trailingComma bool) string {
	var b strings.Builder
	for i, it := range items {
		b.WriteString(it.lead + it.key + it.body + it.beforeComma)
		next := tail
		if i < len(items)-1 {
			next = items[i+1].lead
		}
		if i < len(items)-1 || trailingComma {
			b.WriteByte(',')
		}
		if b.WriteString(it.trail); strings.Contains(it.trail, "//") && !strings.HasPrefix(strings.TrimPrefix(next, "\r"), "\n") {
			b.WriteString(newline(w.text))
		}
	}
	return b.String() + tail
}

// leads returns the space that goes before a container's first item, and before the others.
func (w rewriter) leads(old []item, margin string) (first, later string) {
	if len(old) == 0 {
		first = w.lineBreak(margin + w.indent)
		return first, first
	}
	space := func(lead string) string {
		if strings.Contains(lead, "\n") {
			return newline(w.text) + marginAfter(lead, "")
		}
		return indentation(lead)
	}
	first, later = space(old[0].lead), space(old[len(old)-1].lead)
	if len(old) == 1 && later == "" {
		later = w.onOneLine().space
	}
	return first, later
}

func (w rewriter) marginAt(offset int) string { return marginAfter("\n"+w.text[:offset], "") }

// marginAfter returns the indentation of the last line of lead, or else that of the line it continues.
func marginAfter(lead, margin string) string {
	if _, line, found := strings.CutLast(lead, "\n"); found {
		return indentation(line)
	}
	return margin
}

func indentation(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
