package expr

import (
	"errors"
	"fmt"
	"sync"

	"github.com/pipelark/pipelark/internal/value"
)

// An evaluator holds what one evaluation needs. They are pooled, and arguments
// share one stack, so that a call allocates nothing but its result.
type evaluator struct {
	env     Env
	stack   []value.Value
	current invocation
	held    int // the bytes on the stack
	budget  int // the bytes that results may still add to the tree
	failure *Error
}

var evaluators = sync.Pool{New: func() any { return new(evaluator) }}

func newEvaluator(env *Env) *evaluator {
	e := evaluators.Get().(*evaluator)
	if env != nil {
		e.env = *env
	}
	e.budget = value.MaxBytes
	return e
}

func (e *evaluator) release() {
	*e = evaluator{stack: e.stack}
	evaluators.Put(e)
}

func (e *evaluator) popTo(base int) {
	for _, v := range e.stack[base:] {
		e.held -= ownBytes(v)
	}
	clear(e.stack[base:])
	e.stack = e.stack[:base]
}

func (e *evaluator) tree(t *tree, depth int) value.Value {
	switch {
	case t.isConstant():
		return t.constant
	case t.leaf == nil:
		return secretIf(t.secure, t.constant.MapIndexed(func(i int, _ value.Value) value.Value { return e.tree(&t.children[i], depth+1) }))
	}
	v, failure := t.leaf.eval(e)
	if failure == nil && depth > 0 {
		if left, err := value.Spend(e.budget, v, depth); err != nil {
			failure = t.source.overLimit(err)
		} else {
			e.budget = left
		}
	}
	if failure != nil {
		v = value.Pending(t.source.text)
		if e.failure == nil {
			e.failure = failure
		}
	}
	return secretIf(t.secure, v)
}

func (s *source) overLimit(err error) *Error {
	return &Error{Message: fmt.Sprintf("The expression cannot be evaluated because %s.", reason(err)), Pos: s.node.Pos()}
}

func secretIf(secret bool, v value.Value) value.Value {
	if secret {
		return v.AsSecret()
	}
	return v
}

func (l *literal) eval(*evaluator) (value.Value, *Error) { return l.value, nil }

func (t *interpolation) eval(e *evaluator) (value.Value, *Error) {
	base := len(e.stack)
	defer e.popTo(base)
	if failure := e.push(t.pieces, t.source); failure != nil {
		return value.Null, failure
	}
	joined, err := concat(e.stack[base:])
	if err != nil {
		return value.Null, t.source.overLimit(err)
	}
	return joined, nil
}

func (e *evaluator) push(terms []term, in *source) *Error {
	for _, t := range terms {
		v, failure := t.eval(e)
		if failure != nil {
			return failure
		}
		e.stack = append(e.stack, v)
		if e.held += ownBytes(v); e.held > mostHeldBytes {
			return in.overLimit(errHoldsTooMuch)
		}
	}
	return nil
}

func (c *call) eval(e *evaluator) (v value.Value, failure *Error) {
	if c.function.next != nil {
		v, failure = c.choose(e)
	} else {
		v, failure = c.apply(e)
	}
	for i := 0; failure == nil && i < len(c.steps); i++ {
		v, failure = c.access(e, v, &c.steps[i])
	}
	return v, failure
}

// apply evaluates every argument and runs the function's body.
func (c *call) apply(e *evaluator) (value.Value, *Error) {
	f, base := c.function, len(e.stack)
	defer e.popTo(base)
	if failure := e.push(c.args, c.source); failure != nil {
		return value.Null, failure
	}
	args := e.stack[base:]
	var secret, pending bool
	if !f.keepsMarks {
		for i := range args {
			secret, pending = secret || args[i].HasSecret(), pending || args[i].HasPending()
		}
	}
	if pending || (f.readsClock && e.env.Now == nil) || (f.readsRand && e.env.Rand == nil) {
		return secretIf(secret, c.pending(c.end)), nil
	}
	for i := range args {
		if err := f.check(i, args[i]); err != nil {
			return value.Null, c.failed(err)
		}
	}
	e.current = invocation{Env: &e.env, name: f.name, args: args, secret: secret}
	v, err := f.body(&e.current)
	if err == nil && !f.readsState {
		err = f.withinLimits(v)
	}
	if err != nil {
		return value.Null, c.failed(err)
	}
	return secretIf(secret, v), nil
}

// choose runs a lazy function, whose result is the last argument it evaluates.
func (c *call) choose(e *evaluator) (v value.Value, failure *Error) {
	secret := false
	for i := 0; i < len(c.args); i = c.function.next(i, v) {
		if v, failure = c.args[i].eval(e); failure != nil {
			return value.Null, failure
		}
		secret = secret || v.HasSecret()
		if v.IsPending() && (i == 0 || c.function.repeats) {
			return secretIf(secret, c.pending(c.end)), nil
		}
		if err := c.function.check(i, v); err != nil {
			return value.Null, c.failed(err)
		}
	}
	return secretIf(secret, v), nil
}

func (c *call) pending(end int) value.Value { return value.Pending(c.source.text[c.start:end]) }

func (c *call) failed(err error) *Error {
	failure, worded := errors.AsType[*Error](err)
	if !worded {
		failure = errorf("The function '%s' cannot be evaluated because %s.", c.function.name, reason(err))
	}
	failure.Pos = c.source.pos(c.span)
	return failure
}
