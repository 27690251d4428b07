package jsontree

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/value"
)

const (
	// The library builds its whole tree first, at a hundred times the size of the text.
	mostYAMLBytes = 4 << 20

	// Aliases let a small file stand for a huge tree, so the tree is bounded too.
	mostYAMLValues = 1 << 20
)

// ParseYAML reads a file of one YAML document. Numbers keep their digits, and
// whatever is not a JSON number, a boolean or null is a string. Its error is a
// [*diag.Diagnostic].
func ParseYAML(file *diag.File) (Node, error) {
	if len(file.Text) > mostYAMLBytes {
		return Node{}, diag.Errorf(diag.Pos{File: &diag.File{Name: file.Name}}, "file-too-large", "the file is over the limit of %d MiB for YAML", mostYAMLBytes>>20).
			WithHint("keep SQL and data in files of their own")
	}
	dec := yaml.NewDecoder(strings.NewReader(file.Text))
	var document yaml.Node
	if err := dec.Decode(&document); errors.Is(err, io.EOF) {
		return Node{place: &place{pos: diag.Pos{File: file}}}, nil
	} else if err != nil {
		return Node{}, yamlSyntaxError(file, err)
	}
	if err := refuseMoreDocuments(file, dec); err != nil {
		return Node{}, err
	}
	converter := yamlConverter{file: file}
	v, root := converter.convert(document.Content[0], 0)
	if converter.problem != nil {
		return Node{}, converter.problem
	}
	return Node{Value: v, place: &root}, nil
}

func refuseMoreDocuments(file *diag.File, dec *yaml.Decoder) error {
	for {
		var next yaml.Node
		switch err := dec.Decode(&next); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return yamlSyntaxError(file, err)
		case next.Content[0].Tag != "!!null":
			return diag.Errorf(file.At(next.Line, 1), "invalid-yaml", "a second document starts here").WithHint("remove this '---'")
		}
	}
}

func yamlSyntaxError(file *diag.File, err error) error {
	if at := strings.Index(file.Text, ":"+noBreakSpace); at >= 0 {
		return errNoBreakSpace(diag.Pos{File: file, Offset: at + 1})
	}
	parts := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // absent for the first line
	return diag.Errorf(file.At(line, 1), "invalid-yaml", "%s", parts[2]).
		WithHint("indent with spaces, and put single quotes around a value that holds ': ', starts with '@' or '{', or ends with ':'")
}

const noBreakSpace = "\u00a0"

func errNoBreakSpace(pos diag.Pos) *diag.Diagnostic {
	return diag.Errorf(pos, "invalid-yaml", "there is a no-break space here, which YAML reads as text").WithHint("type an ordinary space in its place")
}

// checkPasted refuses what a word processor or a web page makes of YAML's
// quotes and spaces, since that is valid text with another meaning.
func (c *yamlConverter) checkPasted(n *yaml.Node, pos diag.Pos) {
	first, size := utf8.DecodeRuneInString(n.Value)
	last, _ := utf8.DecodeLastRuneInString(n.Value[size:])
	switch {
	case c.problem != nil || n.Kind != yaml.ScalarNode || n.Style != 0:
	case strings.HasPrefix(n.Value, noBreakSpace) || strings.Contains(n.Value, ":"+noBreakSpace):
		c.problem = errNoBreakSpace(pos)
	case strings.ContainsRune("“‘„", first) && strings.ContainsRune("”’“", last):
		c.problem = diag.Errorf(pos, "invalid-yaml", "this is in curly quotes, which YAML reads as part of the text").
			WithHint("type straight quotes in their place or, to keep them, around them")
	}
}

type yamlConverter struct {
	file    *diag.File
	values  int
	bytes   int // of text, with aliases written out
	problem *diag.Diagnostic
}

func (c *yamlConverter) convert(n *yaml.Node, depth int) (value.Value, place) {
	if c.problem != nil {
		return value.Null, place{}
	}
	p := place{pos: c.file.At(n.Line, n.Column)}
	if c.values++; c.values > mostYAMLValues || depth > value.MaxDepth {
		c.problem = diag.Errorf(p.pos, "invalid-yaml", "the file has more than %d values, or nests more than %d deep", mostYAMLValues, value.MaxDepth)
	} else if c.bytes += len(n.Value); c.bytes > MaxFileBytes {
		c.problem = diag.Errorf(p.pos, "file-too-large", "its aliases make the file larger than the limit of %d MiB for a definition", MaxFileBytes>>20)
	}
	switch c.checkPasted(n, p.pos); {
	case c.problem != nil:
		return value.Null, p
	case n.Kind == yaml.AliasNode:
		return c.convert(n.Alias, depth+1)
	case n.Kind == yaml.MappingNode:
		return c.mapping(n, p, depth)
	case n.Kind == yaml.SequenceNode:
		var list value.List
		for _, child := range n.Content {
			item, at := c.convert(child, depth+1)
			list.Add(item)
			p.children = append(p.children, at)
		}
		return list.Value(), p
	}
	return yamlScalar(n), p
}

func (c *yamlConverter) mapping(n *yaml.Node, p place, depth int) (value.Value, place) {
	var object value.Builder
	written := map[string]bool{}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		member, at := c.convert(n.Content[i+1], depth+1)
		if key.Tag == "!!merge" {
			for name, inherited := range c.merged(member, at.pos).Members() {
				if !written[name] {
					object.Set(name, inherited)
				}
			}
			continue
		}
		at.key, at.keyPos = key.Value, c.file.At(key.Line, key.Column)
		c.bytes += len(key.Value)
		at.keyPos.Length = len(key.Value)
		if c.checkPasted(key, at.keyPos); written[key.Value] && c.problem == nil {
			c.problem = diag.Errorf(at.keyPos, "invalid-yaml", "'%s' is given twice", key.Value).WithHint("merge the two, or remove one")
		}
		written[key.Value] = true
		object.Set(key.Value, member)
		p.children = append(p.children, at)
	}
	p.indexMembers()
	return object.Value(), p
}

// merged returns what '<<' brings in: a mapping, or a list of them in which the
// first that has a key wins.
func (c *yamlConverter) merged(sources value.Value, pos diag.Pos) value.Value {
	if sources.Kind() != value.KindArray {
		sources = value.Array(sources)
	}
	var object value.Builder
	for i := sources.Len() - 1; i >= 0; i-- {
		if sources.At(i).Kind() != value.KindObject && c.problem == nil {
			c.problem = diag.Errorf(pos, "invalid-yaml", "'<<' takes a mapping or a list of mappings")
		}
		object.Merge(sources.At(i))
	}
	return object.Value()
}

func yamlScalar(n *yaml.Node) value.Value {
	switch n.Tag {
	case "!!null":
		return value.Null
	case "!!bool":
		return value.Bool(strings.EqualFold(n.Value, "true"))
	case "!!int", "!!float":
		if number, err := value.Parse([]byte(n.Value)); err == nil {
			return number
		}
	}
	return value.String(n.Value)
}
