package edit

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// A document is YAML text with its tree. The parser tells only where each node
// starts, so the ends are found here.
type document struct {
	text  string // empty, or with an end to its last line
	root  *yaml.Node
	lines []int // where each starts
	speller
	inFlow bool // the node at hand is between brackets
}

var (
	yamlLineBreak  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`) })
	yamlProperties = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[&!]\S*\s+)*`) })
	yamlQuoted     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`) })
	yamlSpace      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\s|#.*)*`) })
)

func parseDocument(text string) (document, error) {
	d := document{text: text, lines: []int{0}, indent: "  "}
	for _, found := range yamlLineBreak().FindAllStringIndex(text, -1) {
		d.lines = append(d.lines, found[1])
	}
	// The configuration allows this URL without quotes, and YAML does not.
	var top yaml.Node
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, memoryURL, memoryStandIn)), &top); err != nil || len(top.Content) == 0 {
		return d, err
	}
	d.root = top.Content[0]
	for _, e := range entriesOf(d.root) {
		if e.value.Kind == yaml.MappingNode && !isFlow(e.value) && e.key != nil && e.value.Content[0].Column > e.key.Column {
			d.indent = strings.Repeat(" ", e.value.Content[0].Column-e.key.Column)
			break
		}
	}
	return d, nil
}

const memoryURL, memoryStandIn = "sqlite::memory:", "sqlite::memory_"

func isEmpty(n *yaml.Node) bool { return n.Tag == "!!null" && n.Value == "" }

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// start returns where a node starts, after its anchor and tag.
func (d document) start(n *yaml.Node) int {
	if n.Line > len(d.lines) {
		return len(d.text)
	}
	at := d.lines[n.Line-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(d.text[at:])
		at += size
	}
	return at + len(yamlProperties().FindString(d.text[at:]))
}

// startOfEntry includes the dash of an element.
func (d document) startOfEntry(parent *yaml.Node, e entry) int {
	if e.key != nil {
		return d.start(e.key)
	}
	at := d.start(e.value)
	if isFlow(parent) {
		return at
	}
	for line := d.lineStart(at); line > 0; line = d.lineStart(line - 1) {
		if margin := indentation(d.text[line:]); strings.HasPrefix(d.text[line+len(margin):], "-") {
			return line + len(margin)
		}
	}
	return at
}

func (d document) end(e entry) int {
	n := e.value
	at, entries := d.start(n), entriesOf(n)
	switch {
	case isEmpty(n) && e.key != nil:
		return d.afterColon(e.key)
	case n.Kind == yaml.AliasNode:
		return at + len("*"+n.Value)
	case isFlow(n):
		if at++; len(entries) > 0 {
			at = d.end(entries[len(entries)-1])
		}
		if at = d.skipSpace(at); strings.HasPrefix(d.text[at:], ",") {
			at = d.skipSpace(at + 1)
		}
		return min(at+1, len(d.text))
	case len(entries) > 0:
		return d.end(entries[len(entries)-1])
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return at + len(yamlQuoted().FindString(d.text[at:]))
	case isBlockScalar(n):
		return d.lineEnd(d.afterWords(d.lineEnd(at), n.Value))
	}
	return d.afterWords(at, n.Value)
}

// afterWords passes over a scalar without escapes: only its spaces differ from what is written.
func (d document) afterWords(at int, text string) int {
	for word := range strings.FieldsSeq(text) {
		at = len(d.text) - len(strings.TrimLeftFunc(d.text[at:], unicode.IsSpace))
		at = min(at+len(word), len(d.text))
	}
	return at
}

func (d document) afterColon(key *yaml.Node) int {
	at := d.end(entry{value: key})
	return at + strings.IndexByte(d.text[at:], ':') + 1
}

// skipSpace also skips comments.
func (d document) skipSpace(at int) int { return at + len(yamlSpace().FindString(d.text[at:])) }

func (d document) lineStart(at int) int { return strings.LastIndexByte(d.text[:at], '\n') + 1 }

func (d document) lineEnd(at int) int { return at + max(strings.IndexAny(d.text[at:], "\r\n"), 0) }

func (d document) nextLine(at int) int { return at + strings.IndexByte(d.text[at:], '\n') + 1 }

func (d document) startsLine(at int) bool { return strings.TrimSpace(d.text[d.lineStart(at):at]) == "" }

func (d document) followsBlankLine(at int) bool {
	line := d.lineStart(at)
	return line > 0 && strings.TrimSpace(d.text[d.lineStart(line-1):line]) == ""
}

// column returns the indentation that lines up with an offset.
func (d document) column(at int) string {
	return strings.Repeat(" ", utf8.RuneCountInString(d.text[d.lineStart(at):at]))
}
