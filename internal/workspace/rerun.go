package workspace

import (
	"fmt"
	"strings"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/value"
)

// RerunOptions say where a rerun starts: by default, at the failures.
type RerunOptions struct {
	From      string // an activity
	All       bool
	Arguments jsontree.Node // the secret parameters, given again

	// Ask, if set, is asked for a secret parameter that is needed and not given.
	Ask func(name string) (value.Value, error)
}

// MissingSecrets is the error of a rerun that needs these parameters to be given again.
type MissingSecrets []string

func (m MissingSecrets) Error() string {
	return "the parameter '" + strings.Join(m, "' and '") + "' is secret, and history does not keep it; pass it again"
}

// Rerun returns the request that runs an earlier run again with today's definitions.
func (w *Workspace) Rerun(earlier *record.Run, o RerunOptions) (request run.Request, err error) {
	if request.Pipeline, err = w.Pipeline(earlier.Pipeline); err != nil {
		return request, err
	}
	if err := request.Pipeline.Problems.Err(); err != nil {
		return request, err
	}
	if err := w.inheritFiring(&request, earlier); err != nil {
		return request, err
	}
	if request.Rerun, err = run.NewRerun(request.Pipeline, earlier, o.From, o.All); err != nil {
		return request, err
	}
	request.Arguments, err = o.arguments(request)
	return request, err
}

// inheritFiring lets a rerun count for the window of the earlier run, unless it
// goes to another environment or database.
func (w *Workspace) inheritFiring(request *run.Request, earlier *record.Run) (err error) {
	if earlier.Firing != nil && strings.HasPrefix(earlier.Firing.Key, trigger.KeyPrefix(w.Origin.Scope)) {
		request.Trigger, request.Firing = earlier.Trigger, new(*earlier.Firing)
		request.Firing.Replaces = earlier.ID
	}
	if request.Pipeline.Output != nil { // the trigger decides which scripts run
		request.Trigger = earlier.Trigger
	}
	if earlier.Part != "" {
		request.Pipeline, err = w.Engine.Plan.Part(request.Pipeline, earlier.Part)
	}
	return err
}

// arguments returns the earlier run's parameters, with its secrets given again.
func (o RerunOptions) arguments(request run.Request) (jsontree.Node, error) {
	given := o.Arguments
	kept, needed := request.Rerun.Arguments()
	today, _ := request.Pipeline.Parameters.Bind(given) // the rehearsal reports a misfit
	arguments := new(value.Builder).Merge(kept)
	for name, v := range given.Members() {
		if i := value.IndexFold(kept.Keys(), name); i >= 0 && kept.At(i).HasSecret() {
			name, v = kept.Keys()[i], v.AsSecret()
		} else if i >= 0 && kept.At(i).JSON() != today.Get(name).JSON() {
			return given, fmt.Errorf("a rerun keeps the earlier run's parameters, and '%s' was %s; to change it, start a new run", name, jsontree.Describe(kept.At(i)))
		}
		arguments.Set(name, v)
	}
	var missing MissingSecrets
	for _, name := range needed {
		switch {
		case given.Get(name).Exists():
		case o.Ask == nil:
			missing = append(missing, name)
		default:
			secret, err := o.Ask(name)
			if err != nil {
				return given, err
			}
			arguments.Set(name, secret)
		}
	}
	if missing != nil {
		return given, missing
	}
	return given.With(arguments.Value()), nil
}
