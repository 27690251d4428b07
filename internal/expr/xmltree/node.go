// Package xmltree holds the XML documents of the functions xml, json and xpath.
//
// It keeps prefixes as they were written and converts to and from JSON as Azure
// does. It reads no DTD, so a document can neither define nor fetch entities.
package xmltree

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/pipelark/pipelark/internal/value"
)

// A Node is a document, an element, an attribute, text or a comment.
type Node struct {
	kind       xpath.NodeType
	name       xml.Name // Space is the prefix
	text       string   // of a document: what its declaration holds
	isCDATA    bool
	selfClosed bool
	order      int // in the document
	index      int // among the parent's children or attributes
	parent     *Node
	attributes []*Node
	children   []*Node
}

// A node takes some 200 bytes, and may be written in four.
const mostNodes = 1_000_000

// Parse reads a document with one root element.
func Parse(text string) (*Node, error) {
	text = strings.TrimLeft(text, "\uFEFF \t\r\n")
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The text is already decoded, whatever its declaration says.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	document := &Node{kind: xpath.RootNode}
	b := builder{open: document}
	for {
		start := decoder.InputOffset()
		token, err := decoder.RawToken()
		switch {
		case errors.Is(err, io.EOF) && b.depth == 0 && b.hasRoot:
			return document, nil
		case errors.Is(err, io.EOF):
			return nil, errors.New("the text ends before a root element is complete")
		case b.count > mostNodes:
			return nil, fmt.Errorf("the document has more than %d nodes", mostNodes)
		case err == nil:
			err = b.read(token, text[start:decoder.InputOffset()])
		}
		if err != nil {
			return nil, err
		}
	}
}

type builder struct {
	open    *Node
	depth   int
	count   int
	hasRoot bool
}

func (b *builder) read(token xml.Token, written string) error {
	switch t := token.(type) {
	case xml.StartElement:
		return b.start(t)
	case xml.EndElement:
		if b.depth == 0 || t.Name != b.open.name {
			return fmt.Errorf("</%s> does not match the open element", qualified(t.Name))
		}
		b.open.selfClosed = written == ""
		b.open, b.depth = b.open.parent, b.depth-1
	case xml.CharData:
		switch {
		case strings.Trim(written, " \t\r\n") == "": // indentation
		case b.depth == 0:
			return errors.New("text stands outside the root element")
		default:
			b.add(&b.open.children, &Node{kind: xpath.TextNode, text: string(t), isCDATA: written[0] == '<'})
		}
	case xml.Comment:
		b.add(&b.open.children, &Node{kind: xpath.CommentNode, text: string(t)})
	case xml.ProcInst:
		if t.Target == "xml" && b.depth == 0 {
			b.open.text = string(t.Inst)
		}
	}
	return nil
}

func (b *builder) start(t xml.StartElement) error {
	switch {
	case b.depth == 0 && b.hasRoot:
		return errors.New("there is more than one root element")
	case b.depth >= value.MaxDepth:
		return fmt.Errorf("elements are nested more than %d deep", value.MaxDepth)
	}
	element := &Node{kind: xpath.ElementNode, name: t.Name}
	b.add(&b.open.children, element)
	b.open, b.depth, b.hasRoot = element, b.depth+1, true
	for _, a := range t.Attr {
		b.add(&element.attributes, &Node{kind: xpath.AttributeNode, name: a.Name, text: a.Value})
	}
	return nil
}

func (b *builder) add(siblings *[]*Node, n *Node) {
	b.count++
	n.parent, n.index, n.order = b.open, len(*siblings), b.count
	*siblings = append(*siblings, n)
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

// IsMarkup reports whether n is a document or an element.
func (n *Node) IsMarkup() bool { return n.kind == xpath.RootNode || n.kind == xpath.ElementNode }

// Text returns the value of an attribute, or all the text in a node.
func (n *Node) Text() string {
	if !n.IsMarkup() {
		return n.text
	}
	var text strings.Builder
	n.walk(func(inner *Node) {
		if inner.kind == xpath.TextNode {
			text.WriteString(inner.text)
		}
	})
	return text.String()
}

func (n *Node) walk(visit func(*Node)) {
	visit(n)
	for _, a := range n.attributes {
		visit(a)
	}
	for _, child := range n.children {
		child.walk(visit)
	}
}

// declares returns the prefix whose namespace an attribute declares.
func (n *Node) declares() (prefix string, ok bool) {
	if n.name.Space == "xmlns" {
		return n.name.Local, true
	}
	return "", n.name == xml.Name{Local: "xmlns"}
}

// declaration finds the attribute that gives a prefix its namespace at n.
func (n *Node) declaration(prefix string) *Node {
	for ; n != nil; n = n.parent {
		for _, a := range n.attributes {
			if declared, ok := a.declares(); ok && declared == prefix {
				return a
			}
		}
	}
	return nil
}
