package expr

import (
	"errors"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/pipelark/pipelark/internal/expr/xmltree"
	"github.com/pipelark/pipelark/internal/value"
)

const xmlType = "application/xml;charset=utf-8"

func xmlFunctions() []function {
	return []function{{
		signature: "xml(value String|Object) Object",
		summary:   "An XML value, from XML text or an object with one key. In an object, `@name` is an attribute, `#text` is text, and an array repeats an element.",
		examples:  []example{{`string(xml(json('{"a":{"@id":1,"b":[2,3]}}')))`, `"<a id=\"1\"><b>2</b><b>3</b></a>"`}},
		body:      toXML,
	}, {
		signature: "xpath(xml Object, path String) Any",
		summary:   "The result of an XPath 1.0 expression. Nodes come as an array: elements as XML values, text and attributes as strings.",
		examples:  []example{{`xpath(xml('<a><b>2</b><b>3</b></a>'), '/a/b/text()')`, `["2","3"]`}, {`xpath(xml('<a><b>2</b><b>3</b></a>'), 'sum(//b)')`, `5`}},
		body:      evalXPath,
	}}
}

func isXML(v value.Value) bool {
	return strings.Contains(v.Get(value.ContentTypeKey).Text(), "xml")
}

// document parses the first argument.
func (in *invocation) document() (*xmltree.Node, error) {
	text, err := in.content()
	if err != nil {
		return nil, err
	}
	document, err := xmltree.Parse(text)
	if err != nil {
		return nil, in.unparsable(0, err)
	}
	return document, nil
}

func toXML(in *invocation) (value.Value, error) {
	text, err := in.content()
	if err != nil {
		text, err = xmltree.FromJSON(in.args[0])
	}
	if err == nil {
		_, err = xmltree.Parse(text)
	}
	switch {
	case errors.Is(err, value.ErrTooLarge):
		return value.Null, value.ErrTooLarge
	case err != nil:
		return value.Null, in.unparsable(0, err)
	}
	return contentValue(xmlType, text)
}

func evalXPath(in *invocation) (result value.Value, err error) {
	document, err := in.document()
	if err != nil {
		return value.Null, err
	}
	defer func() { // the library reports an argument of the wrong type by a panic
		if recover() != nil {
			err = in.unparsable(1, errors.New("an XPath function was given an argument that it does not take"))
		}
	}()
	path, err := xpath.Compile(in.text(1))
	if err != nil {
		return value.Null, in.unparsable(1, err)
	}
	switch found := path.Evaluate(document.Navigator()).(type) {
	case bool:
		return value.Bool(found), nil
	case string:
		return value.String(found), nil
	case float64:
		if whole := int64(found); float64(whole) == found {
			return value.Int(whole), nil
		}
		return value.Float(found), nil
	case *xpath.NodeIterator:
		return nodeSet(found)
	}
	return value.Null, in.unparsable(1, errors.New("it gives no value"))
}

func nodeSet(found *xpath.NodeIterator) (_ value.Value, err error) {
	var items value.List
	budget := value.MaxBytes
	for _, node := range xmltree.Selected(found) {
		var item value.Value
		if !node.IsMarkup() {
			item = value.String(node.Text())
		} else if item, err = contentValue(xmlType, node.XML()); err != nil {
			return value.Null, err
		}
		if budget, err = value.Spend(budget-value.ItemBytes, item, 1); err != nil {
			return value.Null, err
		}
		items.Add(item)
	}
	return items.Value(), nil
}
