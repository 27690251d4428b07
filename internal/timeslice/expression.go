package timeslice

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/value"
)

const marker = "$$"

// A scope is how an @ expression reaches the bounds of its slice.
type scope string

const (
	inPipeline scope = "pipeline().parameters."
	inDataset  scope = "dataset()."
	inLoop     scope = "item()."
)

// A kind is the type of a term, as messages name it. Dates travel as ISO 8601 text.
type kind string

const (
	text    kind = "text"
	integer kind = "a whole number"
	date    kind = "a date"
)

// A term is a translated expression.
type term struct {
	code       string
	kind       kind
	start, end int     // in the source
	literal    *string // if it is quoted text
}

// Formats can repeat their arguments, and so grow with each level of nesting.
const mostGrowth = 1 << 20

func isExpression(v value.Value) bool {
	return v.Kind() == value.KindString && !v.IsPending() && strings.HasPrefix(v.Text(), marker)
}

// translateSettings translates the $$ expressions at any depth, and escapes the
// other strings, in which @ means nothing.
func translateSettings(r *jsontree.Reader, n jsontree.Node, in scope) value.Value {
	switch {
	case isExpression(n.Value):
		return value.String("@" + translateExpression(r, n, in).asText())
	case n.Len() == 0:
		return expr.Literal(n.Value)
	}
	return n.MapIndexed(func(i int, _ value.Value) value.Value { return translateSettings(r, n.At(i), in) })
}

// translateDate translates a setting that is an expression for a date.
func translateDate(r *jsontree.Reader, n jsontree.Node, in scope) term {
	t := translateExpression(r, n, in)
	if t.kind != date && t.kind != "" {
		r.Errorf(n, "type-mismatch", "'%s' must give a date, and gives %s", n.Key(), t.kind).WithHint("write it as Date.AddDays(SliceStart, -1)")
	}
	return t
}

// translateExpression translates a string, with or without its marker. After a
// fault the term has no kind.
func translateExpression(r *jsontree.Reader, n jsontree.Node, in scope) term {
	p := &parser{reader: r, node: n, source: n.Text(), scope: in}
	p.at = len(p.source) - len(strings.TrimPrefix(p.source, marker))
	t := p.term(0)
	if p.skipSpace(); p.rest() != "" {
		p.expected("the end of the expression")
	}
	if p.failed {
		return term{code: "''"}
	}
	return t
}

func (t term) asText() string {
	if t.kind == integer {
		return "string(" + t.code + ")"
	}
	return t.code
}

// A parser translates as it reads. At the first fault it jumps to the end of
// the text, so that its callers unwind without checks.
type parser struct {
	reader *jsontree.Reader
	node   jsontree.Node
	source string
	scope  scope
	at     int
	failed bool
}

func (p *parser) term(depth int) (t term) {
	p.skipSpace()
	start := p.at
	switch {
	case depth > value.MaxDepth:
		p.fail(start, start+1, "expression-too-deep", "the expression is nested more than %d deep", value.MaxDepth).WithHint("simplify it")
	case p.take('\''):
		t = p.quoted(start)
	case p.take('-'):
		t = term{code: "sub(0, " + p.require(p.term(depth+1), integer, "a minus sign").code + ")", kind: integer}
	default:
		t = p.named(start, depth)
	}
	t.start, t.end = start, p.at
	return t
}

func (p *parser) quoted(start int) term {
	for i := p.at; i < len(p.source); i++ {
		if strings.HasPrefix(p.source[i:], `\'`) {
			i++
		} else if p.source[i] == '\'' {
			content := strings.ReplaceAll(p.source[p.at:i], `\'`, "'")
			p.at = i + 1
			return term{code: quote(content), kind: text, literal: &content}
		}
	}
	p.fail(start, start+1, "expression-syntax", "this quote is never closed").WithHint(quoteHint)
	return term{}
}

// named reads a number, a variable or a call.
func (p *parser) named(start, depth int) term {
	p.at = len(p.source) - len(strings.TrimLeftFunc(p.rest(), func(r rune) bool { return r == '.' || unicode.IsLetter(r) || unicode.IsDigit(r) }))
	name := p.source[start:p.at]
	if n, err := strconv.ParseInt(name, 10, 64); err == nil {
		return term{code: strconv.FormatInt(n, 10), kind: integer}
	}
	variables := []string{model.SliceStart, model.SliceEnd, "WindowStart", "WindowEnd"}
	switch i := value.IndexFold(variables, name); {
	case name == "":
		p.expected("a function, a variable, a whole number or text in single quotes")
	case i >= 0:
		return term{code: string(p.scope) + variables[i%2], kind: date}
	case p.take('('):
		return p.call(name, start, depth)
	default:
		p.fail(start, p.at, "unknown-variable", "version 1 has no variable '%s'", name).WithHint(diag.Suggest(name, variables))
	}
	return term{}
}

func (p *parser) arguments(depth int) (all []term) {
	if p.take(')') {
		return nil
	}
	for more := true; more; more = p.take(',') {
		all = append(all, p.term(depth+1))
	}
	if !p.take(')') {
		p.expected("',' or ')'")
	}
	return all
}

func (p *parser) require(t term, want kind, by string) term {
	if t.kind != want {
		p.fail(t.start, t.end, "type-mismatch", "%s needs %s here, and this is %s", by, want, t.kind).
			WithHint("a number has no quotes, and DateTime.From makes a date of text")
	}
	return t
}

func (p *parser) rest() string { return p.source[p.at:] }

func (p *parser) skipSpace() {
	p.at = len(p.source) - len(strings.TrimLeftFunc(p.rest(), unicode.IsSpace))
}

func (p *parser) take(c byte) bool {
	rest := strings.TrimLeftFunc(p.rest(), unicode.IsSpace)
	if rest == "" || rest[0] != c {
		return false
	}
	p.at = len(p.source) - len(rest) + 1
	return true
}

const quoteHint = `a quote inside text follows a backslash, which JSON writes as \\'`

func (p *parser) expected(what string) {
	p.skipSpace()
	p.fail(p.at, p.at+1, "expression-syntax", "unable to parse the expression: expected %s", what).WithHint("look for a missing comma or bracket; " + quoteHint)
}

// fail notes the first fault, and abandons the rest of the text.
func (p *parser) fail(start, end int, code, format string, args ...any) *diag.Diagnostic {
	problem := diag.Errorf(p.node.PosIn(start, end-start), code, format, args...)
	if !p.failed {
		p.reader.Problems = append(p.reader.Problems, problem)
	}
	p.at, p.failed = len(p.source), true
	return problem
}

func quote(content string) string { return "'" + strings.ReplaceAll(content, "'", "''") + "'" }
