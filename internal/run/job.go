package run

import (
	"time"

	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// A Job is all that is needed to carry one run.
type Job struct {
	Pipeline *plan.Pipeline
	Rerun    *Rerun

	id         string
	loaded     *Engine         // the factory as it stood when the job was made
	datasets   model.Resources // the run's own, if the factory's have changed since it started
	parameters value.Value
	start      *record.RunStart
	accepted   time.Time

	// These are set for a job that has been read from the journal.
	recorded *record.Run
	secrets  map[string]value.Value // the secret parts of outputs, by activity run id
}

// ID returns the id of the job's run.
func (j *Job) ID() string { return j.id }

// Limited reports whether the run has yet to get a place under its pipeline's concurrency.
func (j *Job) Limited() bool {
	return j.start.Queued && j.start.Limit > 0 && (j.recorded == nil || j.recorded.Status == record.Queued)
}

func newJob(id string, e *Engine, request Request, trigger record.Trigger, parent *run) *Job {
	p := request.Pipeline
	parameters, _ := p.Parameters.Bind(request.Arguments) // the rehearsal or the caller has reported a misfit
	start := &record.RunStart{
		Pipeline: p.Name, GroupID: id, Trigger: trigger, Firing: request.Firing, Part: p.Part, Origin: request.Origin, Limit: p.Concurrency,
		Parameters: parameters.Redacted().AppendJSON(nil), Definitions: p.Definitions(),
	}
	for name, v := range parameters.Members() {
		if v.HasSecret() && request.Arguments.Get(name).Exists() {
			start.Masked = append(start.Masked, name)
		}
	}
	if rerun := request.Rerun; rerun != nil {
		start.RerunOf, start.GroupID = rerun.earlier.ID, rerun.earlier.GroupID
		if start.Resumes = !rerun.all && rerun.from == nil; rerun.from != nil {
			start.From = rerun.from.Name
		}
	}
	if parent != nil {
		start.Parent, start.Caller, start.Depth = parent.id, parent.Pipeline.Name, parent.start.Depth+1
		start.Served, start.Server = parent.start.Served, parent.start.Server
	}
	return &Job{Pipeline: p, Rerun: request.Rerun, id: id, loaded: e, parameters: parameters, start: start, accepted: now()}
}
