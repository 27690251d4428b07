// Package expr is the expression language of Data Factory, Synapse and Fabric.
//
// [Compile] parses the expressions in a JSON tree once, and [Template.Eval]
// gives the tree with their results. The package does no I/O: the state of a
// run, the clock and randomness all come from an [Env].
//
// Each function is one entry of a table, which the checks, the evaluator, the
// reference page and the tests all read. Secret and pending marks are handled by
// the evaluator, so a function's body sees only known values of the right kinds.
package expr

import (
	"errors"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/value"
)

// An Env is all that expressions can see of the world.
type Env struct {
	State State            // nil: each function of the run's state fails
	Now   func() time.Time // nil: functions of the clock give a pending value
	Rand  io.Reader        // nil: guid and rand give a pending value
}

// State answers the functions that read a run.
type State interface {
	// Read takes a function as [Reference] names it, and the argument of
	// variables or activity. If ok is false, the evaluator words the error.
	Read(function, name string) (v value.Value, ok bool)
}

// An Error is a failed evaluation. It holds no secret.
type Error struct {
	Message  string   // in Azure's words
	Pos      diag.Pos // of the failing call or access
	Property string   // the missing property, if that is the cause
}

func (e *Error) Error() string { return e.Message }

// AsDiagnostic turns an [*Error] into a finding at its place, and leaves any other error as it is.
func AsDiagnostic(err error) error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return diag.Errorf(failure.Pos, "invalid-expression", "%s", failure.Message)
	}
	return err
}

// A Reference is a place where an expression reads the state of a run.
type Reference struct {
	Function string   // pipeline, variables, activity, item, dataset, linkedService, trigger or triggerBody
	Name     string   // the argument of variables or activity, if it is a literal
	Path     []string // the property names that follow, up to the first computed step or index
	Optional bool     // a step of Path uses ?
	Pos      diag.Pos // of Name if there is one, or else of the call and Path
}

// A Template is a JSON tree whose expressions have been parsed. It never
// changes, so goroutines may share it.
type Template struct {
	node  jsontree.Node
	root  tree
	reads []*call
}

// A tree is a string with expressions, a container that holds some, or else a
// constant.
type tree struct {
	constant value.Value // of a container: as it was written
	leaf     term
	source   *source
	children []tree
	secure   bool
}

func (t *tree) isConstant() bool { return t.leaf == nil && t.children == nil }

// Compile parses every expression in n: bare strings, and Expression wrappers
// at any depth. It reports every problem. The template is usable even so, and
// gives a pending value for each string that has one.
func Compile(n jsontree.Node) (*Template, diag.List) {
	var c compiler
	root := c.compile(n, false)
	return &Template{node: n, root: root, reads: c.reads}, c.problems
}

// Node returns what was compiled.
func (t *Template) Node() jsontree.Node { return t.node }

// Eval evaluates the tree. If that fails it returns the first [*Error], and
// also the tree with a pending value for each string that failed.
func (t *Template) Eval(env *Env) (value.Value, error) {
	if t.root.isConstant() {
		return t.root.constant, nil
	}
	e := newEvaluator(env)
	defer e.release()
	v := e.tree(&t.root, 0)
	if e.failure != nil {
		return v, e.failure
	}
	return v, nil
}

// References lists the reads of a run's state, in the order they are written.
func (t *Template) References() []Reference {
	references := make([]Reference, len(t.reads))
	for i, c := range t.reads {
		references[i] = c.reference()
	}
	return references
}

func (c *call) reference() Reference {
	r, place := Reference{Function: c.function.name}, c.span
	for _, s := range c.steps {
		name, ok := literalText(s.key)
		if !ok {
			break
		}
		r.Path, r.Optional, place.end = append(r.Path, name), r.Optional || s.optional, s.end
	}
	if len(c.args) > 0 {
		if name, ok := literalText(c.args[0]); ok {
			r.Name, place = name, c.args[0].(*literal).span
		}
	}
	r.Pos = c.source.pos(place)
	return r
}

func literalText(t term) (string, bool) {
	if l, ok := t.(*literal); ok && l.value.Kind() == value.KindString {
		return l.value.Text(), true
	}
	return "", false
}

type compiler struct {
	problems diag.List
	reads    []*call
}

func (c *compiler) compile(n jsontree.Node, secure bool) tree {
	if n.Kind() == value.KindString {
		return c.compileString(n, secure)
	}
	if inner, ok := unwrap(n); ok {
		return c.compile(inner, secure)
	}
	isSecureString := hasType(n.Value, "SecureString")
	children := make([]tree, n.Len())
	for i := range children {
		child := n.At(i)
		children[i] = c.compile(child, secure || (isSecureString && strings.EqualFold(child.Key(), "value")))
	}
	if slices.ContainsFunc(children, func(t tree) bool { return !t.isConstant() }) {
		return tree{constant: n.Value, children: children, secure: secure}
	}
	return constant(n.MapIndexed(func(i int, _ value.Value) value.Value { return children[i].constant }), secure)
}

func (c *compiler) compileString(n jsontree.Node, secure bool) tree {
	text := n.Text()
	switch {
	case len(text) < 2 || n.IsPending() || (strings.EqualFold(n.Key(), "name") && isSQLName(text)):
		return constant(n.Value, secure)
	case text[0] != '@' && !strings.Contains(text, "@{"):
		return constant(n.Value, secure)
	}
	secure = secure || n.HasSecret()
	if strings.HasPrefix(text, "@@") {
		return constant(value.String(text[1:]), secure)
	}
	known := len(c.problems)
	s := &source{node: n, text: text, secure: secure}
	leaf := parse(c, s)
	if len(c.problems) > known {
		return constant(value.Pending(text), secure)
	}
	if l, ok := leaf.(*literal); ok {
		return constant(l.value, secure)
	}
	return tree{leaf: leaf, source: s, secure: secure}
}

func constant(v value.Value, secure bool) tree { return tree{constant: secretIf(secure, v)} }

// isSQLName reports whether text is like @id, as users name SQL parameters.
func isSQLName(text string) bool {
	return text[0] == '@' && !strings.ContainsFunc(text[1:], func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$' && r != '#'
	})
}

// unwrap returns what an Expression wrapper holds.
func unwrap(n jsontree.Node) (jsontree.Node, bool) {
	if n.Len() != 2 || !hasType(n.Value, "Expression") {
		return n, false
	}
	inner := n.Get("value")
	if !inner.Exists() {
		inner = n.Get("content")
	}
	return inner, inner.Exists()
}

func hasType(object value.Value, name string) bool {
	t := object.Get("type")
	return t.Kind() == value.KindString && strings.EqualFold(t.Text(), name)
}
