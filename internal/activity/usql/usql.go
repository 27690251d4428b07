// Package usql is the DataLakeAnalyticsU-SQL activity.
//
// It composes the job as Azure did, with one DECLARE for each parameter above
// the script. The service that ran such jobs is retired, so a job goes to a stub,
// or to a database if it does nothing but call procedures.
package usql

import (
	"context"
	"math"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/activity/fileset"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/value"
)

// Azure's error codes for a job that failed, and for a script that cannot be read.
const (
	codeFailed     = "2703"
	codeUnreadable = "2705"
)

type job struct {
	env        *activity.Env
	db         *connect.Database // nil if a stub takes the job
	checksOnly bool
	parameters []parameter
	file       fileset.Location // its Store is nil for an inline script

	script jsontree.Node
	calls  []*activity.Command
}

// Kind is the DataLakeAnalyticsU-SQL activity.
func Kind(env *activity.Env) activity.Task {
	j := &job{env: env, parameters: readParameters(env)}
	env.Int(env.Settings.Get("degreeOfParallelism"), 1, 1, math.MaxInt32)
	env.Int(env.Settings.Get("priority"), 0, 0, math.MaxInt32)
	j.checksOnly = env.Choice(env.Settings.Get("compilationMode"), "Full", "Semantic", "Full", "SingleBox") == "Semantic"
	if !env.Stubbed {
		var err error
		j.db, err = env.Connections.Database(env.Definition, env.Expressions) // Env.Database would warn of untranslated SQL
		env.Note(env.Definition, "invalid-connection", err)
	}
	switch inline, path := env.Settings.Get("script"), env.Settings.Get("scriptPath"); {
	case inline.IsNull() && path.IsNull():
		env.Errorf(inline, "missing-setting", "the activity has no script").WithHint("give 'scriptPath' and 'scriptLinkedService', or 'script'")
	case path.IsNull() || env.Settings.IsPending():
		j.read(inline)
	case inline.IsNull():
		if service := env.Require(env.Settings.Get("scriptLinkedService")); !service.IsNull() {
			j.file = fileset.Location{Store: env.Store(service.InObject("linkedServiceName")), File: fileset.Path(env, path)}
		}
	default:
		env.Errorf(path, "invalid-setting", "both 'script' and 'scriptPath' are given").WithHint("remove one")
	}
	return j
}

// read checks a script and compiles its calls, as far as it is known.
func (j *job) read(script jsontree.Node) {
	j.script = script
	text := j.env.String(script)
	if script.IsPending() || j.env.Settings.Get("parameters").IsPending() {
		return
	}
	r := &reader{Env: j.env, locate: script.Locator(), secret: script.HasSecret()}
	statements, ok := r.split(text)
	switch {
	case !ok:
	case len(statements) == 0:
		j.env.Errorf(script, "missing-setting", "the script has no statement").WithHint("write one, and end it with ';'")
	case r.checkVariables(statements, j.parameters) && !j.env.Stubbed && !j.checksOnly:
		if j.calls = r.compile(statements, j.db); len(r.refused) == 0 {
			r.checkOrder(statements, j.parameters)
		}
	}
}

// Compose implements [activity.Composer]. It gives the job as 'script'.
func (j *job) Compose(ctx context.Context) (value.Value, error) {
	if j.file.Store != nil {
		file, err := j.download(ctx)
		if err != nil {
			return value.Null, activity.Coded(ctx, codeUnreadable, err)
		}
		if j.read(jsontree.TextAt(file.Text, diag.Pos{File: file})); j.env.Failed() {
			return value.Null, activity.Failf(codeFailed, "%v", j.env.Problems)
		}
	}
	return new(value.Builder).Set("script", j.composed(j.script.Value)).Value(), nil
}

func (j *job) download(ctx context.Context) (*diag.File, error) {
	files, err := j.file.Store.Files(ctx)
	if err != nil {
		return nil, err
	}
	file, err := files.Open(ctx, j.file.Path())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return jsontree.ReadFile(j.file.Preview(), file)
}

func (j *job) composed(script value.Value) value.Value {
	var pieces []value.Value
	for _, p := range j.parameters {
		pieces = append(pieces, p.declaration())
	}
	composed := value.Concat(append(pieces, script)...)
	if j.env.Bool(j.env.Definition.Get("policy", "secureInput"), false) {
		return composed.AsSecret() // or the output would give the input away
	}
	return composed
}

// Run implements [activity.Task].
func (j *job) Run(ctx context.Context) (value.Value, error) {
	started := time.Now()
	composed, err := j.Compose(ctx)
	if err == nil && len(j.calls) > 0 {
		err = activity.WithSession(ctx, j.db, codeFailed, func(session sqldb.Session) error {
			for _, call := range j.calls {
				if _, err := call.Run(ctx, session, sqldb.Discard{}); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return activity.AddBookkeeping(new(value.Builder).Merge(composed), started), err
}

// Preview implements [activity.Task].
func (j *job) Preview() string {
	script := j.script.Value
	if j.file.Store != nil {
		script = value.Pending(j.file.Preview())
	}
	parts := []string{strings.TrimSpace(j.composed(script).Redacted().Text())}
	for _, call := range j.calls {
		parts = append(parts, activity.PreviewDatabase(j.db)+call.Preview())
	}
	return strings.Join(parts, "\n")
}
