package load

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/value"
)

// pendingMark opens the text of a [value.Pending].
const pendingMark = "«"

// An armScope holds the parameters and variables of one template. Each is
// worked out when first needed, so one without a value harms nothing else.
type armScope struct {
	template jsontree.Node
	given    jsontree.Node // {name: {value}}, from a parameters file or a deployment
	outer    *armScope     // of the deployment, whose values are expressions

	known map[string]*evaluation
	depth int
	grown int // by all evaluations, if this is the outermost scope
}

// A gap is something that evaluation could not know. A pending value stands in its place.
type gap struct {
	problem   *diag.Diagnostic
	parameter string // the string parameter that has no value, if that is the cause
	secure    bool   // a secure string, which stands as empty text instead
}

// An evaluation is the work on one part of a template.
type evaluation struct {
	scope  *armScope
	gaps   []gap
	size   int // roughly the bytes of the result, which a few variables could multiply without end
	result value.Value
	done   bool
}

// evaluate replaces the ARM expressions in n.
func (s *armScope) evaluate(n jsontree.Node) (value.Value, []gap) {
	e := evaluation{scope: s}
	v := e.node(n)
	return v, e.gaps
}

func (e *evaluation) node(n jsontree.Node) value.Value {
	e.size += value.ItemBytes
	switch n.Kind() {
	case value.KindString:
		return e.text(n)
	case value.KindArray:
		var items value.List
		for item := range n.Children() {
			items.Add(e.node(item))
		}
		return items.Value()
	case value.KindObject:
		var members value.Builder
		for member := range n.Children() {
			key := e.text(member.With(value.String(member.Key()))).Redacted().Text()
			if namesConnection(n, member.Key()) {
				members.Set(key, e.connectionName(member))
			} else {
				members.Set(key, e.node(member))
			}
		}
		return members.Value()
	default:
		return n.Value
	}
}

func (e *evaluation) text(n jsontree.Node) value.Value {
	text := n.Text()
	e.size += len(text)
	switch {
	case !strings.HasPrefix(text, "[") || !strings.HasSuffix(text, "]"):
		return n.Value
	case strings.HasPrefix(text, "[["):
		return value.String(text[1:])
	}
	expression, problem := parseARM(n)
	if problem != nil {
		return e.fail(problem)
	}
	return expression(e)
}

func namesConnection(parent jsontree.Node, key string) bool {
	if strings.EqualFold(key, "referenceName") {
		return referredKind(parent) == linkedService
	}
	return strings.EqualFold(key, "connection") && strings.EqualFold(parent.Key(), "externalReferences")
}

// connectionName lets a gallery template's parameter stand for a connection of
// its own name, which the user can then map.
func (e *evaluation) connectionName(n jsontree.Node) value.Value {
	v, gaps := e.scope.evaluate(n)
	if len(gaps) == 1 && gaps[0].parameter != "" && v.Text() == value.Pending(gaps[0].parameter).Text() {
		return value.String(gaps[0].parameter)
	}
	e.gaps = append(e.gaps, gaps...)
	return v
}

func (e *evaluation) fail(problem *diag.Diagnostic) value.Value {
	e.gaps = append(e.gaps, gap{problem: problem})
	return unknown()
}

// grow accounts for more bytes of result, unless they pass the limit.
func (e *evaluation) grow(bytes int, place armPlace) bool {
	top := e.scope
	for top.outer != nil {
		top = top.outer
	}
	// A value counts again for each variable that it passes through, so the whole gets more room.
	if e.size+bytes > jsontree.MaxFileBytes || top.grown+bytes > value.MaxBytes {
		e.fail(diag.Errorf(place.pos(), "file-too-large", "this expands to more than the limit of %d MiB for a definition", jsontree.MaxFileBytes>>20))
		return false
	}
	e.size, top.grown = e.size+bytes, top.grown+bytes
	return true
}

// lookup returns a member of the template's "parameters" or "variables".
func (e *evaluation) lookup(section, name string, place armPlace) value.Value {
	s := e.scope
	declared := s.template.Get(section, name)
	if !declared.Exists() {
		return e.fail(diag.Errorf(place.pos(), "invalid-arm-expression", "the template's %s have none named '%s'", section, name).
			WithHint(diag.Suggest(name, s.template.Get(section).Keys())))
	}
	key := section + "/" + declared.Key()
	found := s.known[key]
	if (found != nil && !found.done) || s.depth > value.MaxDepth {
		return e.fail(diag.Errorf(place.pos(), "invalid-arm-expression", "'%s' depends on itself, or on over %d others in a row", name, value.MaxDepth).
			WithHint("give it a value of its own"))
	}
	if found == nil {
		found = s.workOut(key, section, declared)
	}
	if !e.grow(found.size, place) {
		return unknown()
	}
	for _, g := range found.gaps {
		if !slices.Contains(e.gaps, g) {
			e.gaps = append(e.gaps, g)
		}
	}
	return found.result
}

func (s *armScope) workOut(key, section string, declared jsontree.Node) *evaluation {
	if s.known == nil {
		s.known = map[string]*evaluation{}
	}
	e := &evaluation{scope: s}
	s.known[key] = e
	s.depth++
	if section == "variables" {
		e.result = e.node(declared)
	} else {
		e.result = e.parameter(declared)
	}
	s.depth--
	e.done = true
	return e
}

func (e *evaluation) parameter(declared jsontree.Node) value.Value {
	s, name := e.scope, declared.Key()
	typeName := strings.ToLower(declared.Get("type").Text())
	given := s.given.Get(name, "value")
	var v value.Value
	switch {
	case !given.IsNull() && s.outer != nil:
		e.scope = s.outer
		v = e.node(given)
	case !given.IsNull():
		v, e.size = given.Value, given.Pos().Length // a parameters file holds no expressions
	case declared.Get("defaultValue").Exists() && !s.given.Get(name, "reference").Exists():
		v = e.node(declared.Get("defaultValue"))
	case strings.EqualFold(name, "factoryName") || strings.EqualFold(name, "workspaceName"):
		return value.String(name)
	default:
		return e.unset(declared, typeName)
	}
	if strings.HasPrefix(typeName, "secure") && v.Text() != "" {
		return v.AsSecret()
	}
	return v
}

func (e *evaluation) unset(declared jsontree.Node, typeName string) value.Value {
	name, given := declared.Key(), e.scope.given
	where := `a file named parameters.json beside the template, as {"parameters": {...}}`
	if given.Pos().File != nil {
		where = `the "parameters" in ` + given.Pos().File.Name
	}
	g := gap{secure: typeName == "securestring", problem: diag.Errorf(declared.KeyPos(), "arm-parameter-unset", "ARM parameter '%s' has no value", name).
		WithHint(fmt.Sprintf(`add "%s": {"value": ...} to %s`, name, where))}
	if typeName == "string" {
		g.parameter = name
	}
	e.gaps = append(e.gaps, g)
	if g.secure {
		return value.String("")
	}
	return value.Pending(name)
}

// unknown stands for the result of an expression that has a gap.
func unknown() value.Value { return value.Pending("unknown") }
