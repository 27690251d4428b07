package config

import (
	"strings"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/value"
)

// TypePrefix starts the name of a stub for all activities of a type.
const TypePrefix = "type:"

// IsForType reports whether a stub's name starts with [TypePrefix].
func IsForType(name string) bool { return strings.HasPrefix(strings.ToLower(name), TypePrefix) }

// A Stub stands in for an activity: with a fixed output, an error or a command.
type Stub struct {
	Output   value.Value
	Error    string
	Command  []string
	Later    []Stub    // the answers after the first, of which the last repeats
	Dir      string    // where the command runs
	Pos      diag.Pos  // of its name
	Problems diag.List // environment variables that are not set
}

// Stub returns the stub for an activity: the one by its name, or else by its type.
func (c *Config) Stub(name, activityType string) (Stub, bool) {
	if len(c.Stubs) == 0 {
		return Stub{}, false
	}
	if stub, ok := c.Stubs.Find(name); ok {
		return stub, true
	}
	return c.Stubs.Find(TypePrefix + activityType)
}

// stub reads one answer, or a list of them.
func (r *reader) stub(written jsontree.Node) Stub {
	if written.Kind() != value.KindArray || written.Len() == 0 {
		return r.answer(written)
	}
	first := r.answer(written.At(0))
	for i := 1; i < written.Len(); i++ {
		first.Later = append(first.Later, r.answer(written.At(i)))
		first.Problems = append(first.Problems, first.Later[i-1].Problems...)
	}
	first.Pos = written.KeyPos()
	return first
}

func (r *reader) answer(written jsontree.Node) Stub {
	r.Only(written, "output", "error", "command")
	n := Expand(written)
	stub := Stub{Output: n.Get("output").Value, Error: r.String(n.Get("error")), Dir: r.dir, Pos: written.KeyPos(), Problems: n.Problems}
	if stub.Output.IsNull() {
		stub.Output = value.Object(nil, nil)
	}
	for word := range r.Array(n.Get("command")) {
		stub.Command = append(stub.Command, word.Text())
	}
	switch failure, command := n.Get("error"), n.Get("command"); {
	case command.Exists() && n.Len() > 1:
		r.Errorf(command, "invalid-setting", "the stub '%s' has a command, which gives its output or error", n.Key()).WithHint("remove the other keys")
	case command.Exists() && command.Len() == 0 && command.Kind() != value.KindString:
		r.Errorf(command, "invalid-setting", "the command of '%s' is empty", n.Key()).WithHint("list the program and its arguments, as in [python, job.py]")
	case failure.Exists() && stub.Error == "" && len(n.Problems) == 0:
		r.Errorf(failure, "invalid-setting", "the error of '%s' is empty", n.Key()).WithHint("give the message that the activity fails with")
	}
	return stub
}
