package trigger

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/value"
)

// A firing is one time that a trigger is due.
type firing struct {
	name               string
	scheduled, started time.Time
	window             Window // zero for a schedule
}

// KeyOf names the firings of one target in the journal. Each target has its
// own, so that a crash between two of them neither repeats nor loses a run.
func (t *Trigger) KeyOf(target int) string {
	if target == 0 {
		return t.Key
	}
	return fmt.Sprintf("%s:%d", t.Key, target)
}

// Keys returns the key of each target. There is one even if the trigger has none.
func (t *Trigger) Keys() []string {
	keys := make([]string, max(len(t.Targets), 1))
	for target := range keys {
		keys[target] = t.KeyOf(target)
	}
	return keys
}

// Firing returns the firing of the window with a number.
func (t *Trigger) Firing(cell int64) record.Firing {
	w := t.Series.Window(cell)
	return record.Firing{Key: t.Key, Time: w.Start, Until: w.End, Most: t.Series.Concurrency}
}

// Request returns the run of one of the trigger's firings, if it starts now.
func (t *Trigger) Request(target int, key record.Firing, now time.Time) (run.Request, error) {
	if len(t.Targets) == 0 {
		return run.Request{}, t.startsNothing()
	}
	f := firing{name: t.Name, scheduled: key.Time, started: now}
	if t.Series != nil {
		f.scheduled, f.window = key.Until, t.Series.Window(t.Series.Cell(key.Time))
		for _, dependency := range t.Series.Dependencies {
			if _, err := dependency.Needed(f.window); err != nil {
				return run.Request{}, err
			}
		}
	}
	pipeline, err := t.Targets[target].resolve()
	if err != nil {
		return run.Request{}, err
	}
	arguments, err := t.Targets[target].arguments(f)
	return run.Request{Pipeline: pipeline, Arguments: arguments, Trigger: record.Trigger{Type: t.Type, Name: t.Name}, Firing: &key}, err
}

func (t *Trigger) startsNothing() *diag.Diagnostic {
	return diag.Errorf(t.pos, "missing-setting", "the trigger '%s' starts no pipeline", t.Name).WithHint("add a pipelineReference to it")
}

// describe returns what trigger() gives.
func (f firing) describe() value.Value {
	var outputs value.Builder
	if f.window != (Window{}) {
		outputs.Set("windowStartTime", timestamp(f.window.Start)).Set("windowEndTime", timestamp(f.window.End))
	}
	return new(value.Builder).Set("name", value.String(f.name)).Set("scheduledTime", timestamp(f.scheduled)).
		Set("startTime", timestamp(f.started)).Set("outputs", outputs.Value()).Value()
}

func timestamp(t time.Time) value.Value {
	return value.String(t.UTC().Format("2006-01-02T15:04:05.9999999Z"))
}

// evaluate gives a template the answer of one function of a run's state.
func evaluate(template *expr.Template, function string, answer value.Value) (jsontree.Node, error) {
	v, err := template.Eval(&expr.Env{State: state{function, answer}, Now: time.Now, Rand: rand.Reader})
	return template.Node().With(v), expr.AsDiagnostic(err)
}

type state struct {
	function string
	answer   value.Value
}

func (s state) Read(function, _ string) (value.Value, bool) { return s.answer, function == s.function }
