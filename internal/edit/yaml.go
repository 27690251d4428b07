package edit

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/value"
)

// A path leads to a value by keys, and by the numbers of elements from 0.
type path []string

func (p path) and(steps ...string) path { return slices.Concat(p, steps) }

// setYAML returns a configuration's text with v at a path, which may end one
// past a list. Null removes what is there. All else keeps its bytes.
//
// YAML has too many forms to be sure of a splice, so each is read back. The
// first that means just what is wanted is taken.
func setYAML(f *diag.File, at path, v value.Value) (string, error) {
	before, err := config.Parse(f)
	if err != nil {
		return "", err
	}
	want := with(before.Value, at, v)
	if equal(before.Value, want) {
		return f.Text, nil
	}
	if strings.Contains(f.Text, "\r") && !strings.Contains(f.Text, "\n") {
		return "", refuse(NotEditable, "the lines of %s end in a lone carriage return; save it with LF or CRLF", f.Name)
	}
	// The last line gets an end for the time being, so that no splice is a special case.
	text, ending := f.Text, ""
	if text != "" && !strings.HasSuffix(text, "\n") {
		ending = newline(text)
	}
	d, err := parseDocument(text + ending)
	if err != nil {
		return "", err
	}
	for _, d.careful = range []bool{false, true} {
		text := strings.TrimSuffix(d.set(nil, d.root, at, v), ending)
		if after, err := config.Parse(&diag.File{Text: text}); err == nil && equal(after.Value, want) {
			return text, nil
		}
	}
	return "", refuse(NotEditable, "'%s' in %s cannot be changed on its own, as when it is shared through an anchor; edit the file itself", strings.Join(at, "."), f.Name)
}

// with is [setYAML] for a value.
func with(container value.Value, at path, v value.Value) value.Value {
	if len(at) == 0 {
		return v
	}
	keys, items := slices.Clone(container.Keys()), make([]value.Value, container.Len())
	for i := range items {
		items[i] = container.At(i)
	}
	i := value.IndexFold(keys, at[0])
	if container.Kind() == value.KindArray {
		i, _ = strconv.Atoi(at[0])
		keys = make([]string, len(items))
	}
	if i < 0 || i == len(items) {
		i, keys, items = len(items), append(keys, at[0]), append(items, value.Null)
	}
	if items[i] = with(items[i], at[1:], v); items[i].IsNull() {
		keys, items = slices.Delete(keys, i, i+1), slices.Delete(items, i, i+1)
	}
	if container.Kind() == value.KindArray {
		return value.Array(items...)
	}
	return value.Object(keys, items)
}

// An entry is a member of a mapping, or an element of a list and then without a key.
type entry struct{ key, value *yaml.Node }

func entriesOf(n *yaml.Node) (entries []entry) {
	for i, child := range n.Content {
		if n.Kind == yaml.SequenceNode {
			entries = append(entries, entry{value: child})
		} else if i%2 == 1 {
			entries = append(entries, entry{n.Content[i-1], child})
		}
	}
	return entries
}

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// set takes the key that n is the value of, if there is one.
func (d document) set(key, n *yaml.Node, at path, v value.Value) string {
	switch {
	case n == nil || isEmpty(n) && key == nil:
		return d.addToEmpty(with(value.Null, at, v))
	case len(at) == 0 || n.Tag == "!!null":
		return d.replace(entry{key, n}, with(value.Null, at, v))
	case n.Kind != yaml.MappingNode && n.Kind != yaml.SequenceNode:
		return d.text
	}
	entries := entriesOf(n)
	var i int
	if n.Kind == yaml.SequenceNode {
		i, _ = strconv.Atoi(at[0])
	} else {
		keys := make([]string, len(entries))
		for i, e := range entries {
			keys[i] = e.key.Value
		}
		i = value.IndexFold(keys, at[0])
	}
	switch {
	case (i < 0 || i == len(entries)) && n.Kind == yaml.SequenceNode:
		return d.add(key, n, value.Array(v))
	case i < 0:
		return d.add(key, n, with(value.Null, at, v))
	case len(at) == 1 && v.IsNull():
		return d.remove(key, n, i)
	}
	d.inFlow = d.inFlow || isFlow(n)
	return d.set(entries[i].key, entries[i].value, at[1:], v)
}

func (d document) splice(start, end int, text string) string {
	line := d.text[d.lineStart(min(end, max(len(d.text)-1, 0))):] // a file may mix its line ends
	return d.text[:start] + strings.ReplaceAll(text, "\n", newline(line)) + d.text[end:]
}

func (d document) addToEmpty(v value.Value) string {
	return d.splice(len(d.text), len(d.text), strings.TrimPrefix(d.block(v, ""), "\n")+"\n")
}

// replace keeps a comment on the key's line.
func (d document) replace(e entry, v value.Value) string {
	if e.key == nil {
		return d.splice(d.start(e.value), d.end(e), d.flow(v))
	}
	start, end, space := d.start(e.value), d.end(e), ""
	if isEmpty(e.value) || v.Len() > 0 {
		start, space = d.afterColon(e.key), " "
	}
	if d.inFlow {
		return d.splice(start, end, space+d.flow(v))
	}
	comment, margin := d.text[end:d.lineEnd(end)], d.column(d.start(e.key))
	if isBlockScalar(e.value) {
		header := d.text[start:d.lineEnd(start)]
		comment = strings.TrimLeft(header, "|>+-0123456789")
		if first := indentation(d.text[d.nextLine(start):]); len(first) > len(margin) {
			d.indent = first[len(margin):]
		}
	}
	head, body := d.blockValue(v, margin, e.value.Style)
	return d.splice(start, d.lineEnd(end), strings.TrimSuffix(space+head, " ")+comment+body)
}

// add puts the one item of more after the last of n, in the manner of that.
func (d document) add(key, n *yaml.Node, more value.Value) string {
	entries := entriesOf(n)
	if len(entries) == 0 && key != nil && !d.inFlow {
		return d.replace(entry{key, n}, more)
	} else if len(entries) == 0 {
		return d.splice(d.start(n), d.end(entry{value: n}), d.flow(more))
	}
	last := entries[len(entries)-1]
	start, end := d.startOfEntry(n, last), d.end(last)
	if isFlow(n) {
		gap := " "
		if d.startsLine(start) {
			gap = "\n" + d.column(start)
		}
		return d.splice(end, end, ","+gap+d.flowItem(more, 0))
	}
	text := d.block(more, d.column(start))
	if last.key == nil && isFlow(last.value) && !strings.Contains(more.JSON(), `\n`) {
		text = "\n" + d.column(start) + "- " + d.flow(more.At(0))
	}
	if len(entries) > 1 && d.followsBlankLine(start) {
		text = "\n" + text
	}
	return d.splice(d.lineEnd(end), d.lineEnd(end), text)
}

// remove leaves the comments on the lines around entry i.
func (d document) remove(key, n *yaml.Node, i int) string {
	entries := entriesOf(n)
	start, end := d.startOfEntry(n, entries[i]), d.end(entries[i])
	if isFlow(n) {
		if next := d.skipSpace(end); d.text[next] == ',' {
			end = next + 1 + len(indentation(d.text[next+1:]))
		} else if i > 0 && strings.TrimSpace(d.text[d.end(entries[i-1]):start]) == "," {
			start = d.end(entries[i-1])
		}
		if !d.startsLine(start) || end != d.lineEnd(end) {
			return d.splice(start, end, "")
		}
	}
	if !d.startsLine(start) && i+1 < len(entries) { // it follows the dash of a list
		return d.splice(start, d.startOfEntry(n, entries[i+1]), "")
	}
	from, to := d.lineStart(start), d.nextLine(end)
	if i > 0 && d.followsBlankLine(start) {
		from = d.lineStart(from - 1)
	} else if i == 0 && len(entries) > 1 && strings.TrimSpace(d.text[to:d.lineEnd(to)]) == "" {
		to = d.nextLine(to)
	}
	if len(entries) == 1 && key != nil && !isFlow(n) {
		colon := d.afterColon(key)
		return d.text[:colon] + map[yaml.Kind]string{yaml.SequenceNode: " []", yaml.MappingNode: " {}"}[n.Kind] + d.text[colon:from] + d.text[to:]
	}
	if !d.careful {
		return d.splice(from, to, "")
	}
	// A block of text above would take in the indented comments that come to follow it.
	comments := d.text[to:d.lineStart(d.skipSpace(to))]
	return d.text[:from] + regexp.MustCompile(`(?m)^ +`).ReplaceAllString(comments, d.column(start)) + d.text[to+len(comments):]
}
