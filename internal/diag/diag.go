// Package diag describes mistakes in a user's files: where they are, what
// caused them and what to do next.
//
// A [Diagnostic] and a [List] are both errors, so they travel up ordinary
// error returns and keep their positions until a command renders them.
package diag

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Severity says whether a diagnostic stops a run.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Diagnostic is one finding.
type Diagnostic struct {
	Severity Severity
	Code     string // stable, such as "unknown-activity"
	Message  string
	Pos      Pos
	In       string // the way from the pipeline to the place, such as "Load > Each > Copy"
	Hint     string // the next step; may span lines
	Fix      Fix    // the setting that would resolve it, if any
}

// A Fix is a line to add to the configuration file.
type Fix struct {
	Section string // such as "connections"
	Name    string
	Value   string // as YAML
}

// Errorf returns an error diagnostic.
func Errorf(pos Pos, code, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Error, Code: code, Message: fmt.Sprintf(format, args...), Pos: pos}
}

// Warningf returns a warning diagnostic.
func Warningf(pos Pos, code, format string, args ...any) *Diagnostic {
	d := Errorf(pos, code, format, args...)
	d.Severity = Warning
	return d
}

// WithHint sets the next step and returns d.
func (d *Diagnostic) WithHint(hint string) *Diagnostic {
	d.Hint = hint
	return d
}

// WithFix sets the line of configuration to add and returns d.
func (d *Diagnostic) WithFix(section, name, yaml string) *Diagnostic {
	d.Fix = Fix{Section: section, Name: name, Value: yaml}
	return d
}

// Summary gives the cause and the hint on one line.
func (d *Diagnostic) Summary() string {
	if d.Hint == "" {
		return d.Message
	}
	return d.Message + "; " + d.Hint
}

// Error gives the place too.
func (d *Diagnostic) Error() string {
	if d.Pos.File == nil {
		return d.Summary()
	}
	return d.Pos.String() + ": " + d.Summary()
}

// A List holds the findings of one pass.
type List []*Diagnostic

// From returns the diagnostics that err carries. Any other error becomes one
// diagnostic at pos with the given code.
func From(err error, pos Pos, code string) List {
	if err == nil {
		return nil
	}
	if list, ok := errors.AsType[List](err); ok {
		return list
	}
	if d, ok := errors.AsType[*Diagnostic](err); ok {
		return List{d}
	}
	return List{Errorf(pos, code, "%s", err)}
}

// Errorf adds an error and returns it, so that the caller can add a hint.
func (l *List) Errorf(pos Pos, code, format string, args ...any) *Diagnostic {
	d := Errorf(pos, code, format, args...)
	*l = append(*l, d)
	return d
}

// Within returns a copy of l in which findings without a context have this one.
func (l List) Within(context string) List {
	placed := make(List, len(l))
	for i, d := range l {
		placed[i] = new(*d)
		if d.In == "" {
			placed[i].In = context
		}
	}
	return placed
}

// Unique returns l without the repeats that arise when one place is reached
// by several routes, or one fix resolves several findings.
func (l List) Unique() List {
	type finding struct {
		pos     Pos
		message string
		fix     Fix
	}
	seen := make(map[finding]bool, len(l))
	return slices.DeleteFunc(slices.Clone(l), func(d *Diagnostic) bool {
		key := finding{pos: d.Pos, message: d.Message}
		if d.Fix != (Fix{}) {
			key = finding{fix: d.Fix}
		}
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
}

// Errors returns l without its warnings.
func (l List) Errors() List {
	return slices.DeleteFunc(slices.Clone(l), func(d *Diagnostic) bool { return d.Severity != Error })
}

// Err returns l if it holds an error, and nil if it holds only warnings.
func (l List) Err() error {
	if slices.ContainsFunc(l, func(d *Diagnostic) bool { return d.Severity == Error }) {
		return l
	}
	return nil
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, d := range l {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}
