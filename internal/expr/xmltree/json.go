package xmltree

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/antchfx/xpath"

	"github.com/pipelark/pipelark/internal/value"
)

// The keys that stand for something other than an element.
const (
	declarationKey = "?xml"
	textKey        = "#text"
	cdataKey       = "#cdata-section"
)

// JSON converts a node. Attributes become @name, every value is a string, and
// elements of one name become an array if there are several.
func (n *Node) JSON() value.Value {
	if !n.IsMarkup() {
		return value.String(n.text)
	}
	var keys []string
	members := make(map[string][]value.Value)
	add := func(key string, v value.Value) {
		if members[key] == nil {
			keys = append(keys, key)
		}
		members[key] = append(members[key], v)
	}
	if n.text != "" {
		if declaration, err := Parse("<xml " + n.text + "/>"); err == nil {
			add(declarationKey, declaration.children[0].JSON())
		}
	}
	for _, a := range n.attributes {
		add("@"+qualified(a.name), a.JSON())
	}
	for _, child := range n.children {
		if child.kind != xpath.CommentNode {
			add(child.key(), child.JSON())
		}
	}
	items := make([]value.Value, len(keys))
	for i, key := range keys {
		if items[i] = members[key][0]; len(members[key]) > 1 {
			items[i] = value.Array(members[key]...)
		}
	}
	switch {
	case len(keys) == 0 && n.selfClosed:
		return value.Null
	case len(keys) == 0 || (len(keys) == 1 && keys[0] == textKey):
		return value.String(n.Text())
	}
	return value.Object(keys, items)
}

func (n *Node) key() string {
	switch {
	case n.isCDATA:
		return cdataKey
	case n.kind == xpath.TextNode:
		return textKey
	}
	return qualified(n.name)
}

// FromJSON is the reverse of [Node.JSON], and gives the text of a document.
// [Parse] finds out if it has one root.
func FromJSON(object value.Value) (string, error) {
	var w writer
	if declaration, ok := object.Lookup(declarationKey); ok {
		w.WriteString("<" + declarationKey)
		if _, err := w.attributes(declaration); err != nil {
			return "", err
		}
		w.WriteString("?>")
	}
	for key, member := range object.Members() {
		if key == declarationKey {
			continue
		}
		if err := w.member(key, member); err != nil {
			return "", err
		}
	}
	return w.String(), nil
}

func (w *writer) member(key string, v value.Value) error {
	switch {
	case w.Len() > value.MaxBytes: // an array repeats its key
		return value.ErrTooLarge
	case v.Kind() == value.KindArray:
		for _, item := range v.Items() {
			if err := w.member(key, item); err != nil {
				return err
			}
		}
		return nil
	case key == textKey || key == cdataKey:
		w.escaped(scalarText(v), "")
		return nil
	}
	return w.element(key, v)
}

func (w *writer) element(name string, v value.Value) error {
	if err := checkName(name); err != nil {
		return err
	}
	w.WriteString("<" + name)
	count, err := w.attributes(v)
	if err != nil {
		return err
	}
	if v.IsNull() || (v.Kind() == value.KindObject && count == v.Len()) {
		w.WriteString(" />")
		return nil
	}
	w.WriteByte('>')
	if v.Kind() != value.KindObject {
		w.escaped(scalarText(v), "")
	}
	for key, member := range v.Members() {
		if strings.HasPrefix(key, "@") {
			continue
		}
		if err := w.member(key, member); err != nil {
			return err
		}
	}
	w.WriteString("</" + name + ">")
	return nil
}

func (w *writer) attributes(object value.Value) (count int, _ error) {
	for key, member := range object.Members() {
		if name, ok := strings.CutPrefix(key, "@"); ok {
			if err := checkName(name); err != nil {
				return 0, err
			}
			w.attribute(name, scalarText(member))
			count++
		}
	}
	return count, nil
}

func scalarText(v value.Value) string {
	if v.Kind() == value.KindBool {
		return v.JSON()
	}
	return v.Text()
}

// checkName keeps a key from being read as markup.
func checkName(name string) error {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("_-.:", r)
	}) {
		return fmt.Errorf("the key '%s' cannot be an XML name", name)
	}
	return nil
}
