// Package activity is the seam between the interpreter and the activities that
// do work outside a run. Each lives in a directory below this one.
//
// A [Kind] reads settings and does no I/O. It is called before each attempt,
// and also before the run starts, when the values that depend on earlier
// results are pending. So the same code serves execution, checking and dry runs.
package activity

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/value"
)

// A Kind prepares one attempt of one type of activity. It notes problems in the
// [Env]; if there are any, its task is not used and may be nil.
type Kind func(*Env) Task

// A Task is one attempt. It knows nothing of graphs, retries or the journal.
type Task interface {
	// Run does the work. An output that comes with an error is kept, as a
	// script's logs are. An error other than a [*Failure] gets a general code.
	Run(context.Context) (value.Value, error)

	// Preview describes the work for a dry run.
	Preview() string
}

// A TimedTask has a timeout among its settings, in place of its policy's.
type TimedTask interface {
	Task
	Timeout() time.Duration
}

// An Awaiter is a task that, once Run has returned, waits without changing anything.
// So another process can go on with the waiting, and skips Run.
type Awaiter interface {
	Task
	Await(context.Context) (value.Value, error)
}

// A Callback is how the world outside answers one attempt.
type Callback interface {
	// URL returns the address to call, which is secret.
	URL() value.Value

	// Await returns the body of the first call.
	Await(context.Context) (value.Value, error)
}

// A Composer is a task that puts its work together from its settings. It does so
// for a stub too, which gets the result in its input and in its output.
type Composer interface {
	Task

	// Compose returns an object. It may read, and changes nothing.
	Compose(context.Context) (value.Value, error)
}

// Undecided is the task of an activity whose dataset depends on earlier
// results. Only a rehearsal has one.
type Undecided struct{ Task }

// Preview implements [Task].
func (Undecided) Preview() string { return "its dataset depends on earlier results" }

// An Env is what a [Kind] may use.
type Env struct {
	jsontree.Reader

	Name       string
	Definition jsontree.Node // the activity, evaluated
	Settings   jsontree.Node // its typeProperties

	// AzureLimits asks for Azure's limits on output in place of a warning.
	AzureLimits bool

	// Stubbed means that a stub does the work. Unless the task is a [Composer], it
	// is dropped with its problems.
	Stubbed bool

	// RunID returns the attempt's activity run id.
	RunID func() string

	// Warn adds a warning to the run, once however often it is called.
	Warn func(string)

	// Mask hides the secrets in text that a task writes somewhere itself. The
	// interpreter sees to outputs, errors and warnings.
	Mask func(string) string

	// Advance shows how much a running task has moved, and what share of the
	// whole that is, or 0 if that is unknown.
	Advance func(rows, bytes int64, share float64)

	// Sessions counts the databases that the task has resolved, and so the most
	// sessions that it holds at once.
	Sessions int

	// Callback is nil unless a service carries the run.
	Callback Callback

	// Memo, if set, lasts from one preparation of this activity to the next.
	Memo *atomic.Value

	// SeeSQL, if set, is shown each piece of SQL as it is compiled.
	SeeSQL func(SQL)

	Connections *connect.Map
	Expressions *expr.Env
}

// Failed reports whether a problem has been noted.
func (e *Env) Failed() bool { return e.Problems.Err() != nil }

// Note adds the diagnostics in err, or else err itself at n.
func (e *Env) Note(n jsontree.Node, code string, err error) {
	e.Problems = append(e.Problems, diag.From(err, n.Pos(), code)...)
}

// Warnf adds a warning that names the activity.
func (e *Env) Warnf(format string, args ...any) {
	e.Warn(e.Name + ": " + fmt.Sprintf(format, args...))
}

// Unsupported notes something valid in Azure that Pipelark cannot run.
func (e *Env) Unsupported(n jsontree.Node, what string) {
	e.Errorf(n, CodeUnsupported, "Pipelark cannot run %s", what).
		WithHint("stand in for the activity with a stub").WithFix("stubs", e.Name, "{ output: {} }")
}

// CodeUnsupported is the code of the diagnostics that [Env.Unsupported] notes.
const CodeUnsupported = "unsupported"

// Dataset resolves a reference to a dataset, or Fabric's inline settings. It
// reports false after noting a problem.
func (e *Env) Dataset(reference jsontree.Node) (jsontree.Node, bool) {
	if e.Require(reference).IsNull() {
		return reference, false
	}
	dataset, err := e.Connections.Dataset(reference, e.Expressions)
	e.Note(reference, "invalid-dataset", err)
	return dataset, err == nil
}

// Database resolves the connection of the activity or of a dataset. It returns
// nil after noting a problem.
func (e *Env) Database(owner jsontree.Node) *connect.Database {
	db, err := e.Connections.Database(owner, e.Expressions)
	if e.Note(owner, "invalid-connection", err); err != nil {
		return nil
	}
	if e.Sessions++; db.Untranslated != "" {
		e.Warn(db.Untranslated)
	}
	return db
}

// Store resolves the connection of a dataset or of a log's location. Its
// result must not be used if it has noted a problem.
func (e *Env) Store(owner jsontree.Node) *connect.Store {
	store, err := e.Connections.Store(owner, e.Expressions)
	e.Note(owner, "invalid-connection", err)
	return store
}

// LogGrace is how long a log may take to be stored once its activity is cancelled
// or out of time: the log of an activity that was stopped is the one most wanted.
const LogGrace = 30 * time.Second

// A Failure is an error with one of Azure's error codes.
type Failure struct {
	Code    string
	Message string
}

func (f *Failure) Error() string { return f.Message }

// Failf returns a [*Failure].
func Failf(code, format string, args ...any) error {
	return &Failure{Code: code, Message: fmt.Sprintf(format, args...)}
}
