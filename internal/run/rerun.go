package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// A Rerun says which results of an earlier run still count.
//
// An activity that succeeded keeps its result, with all inside it, unless
// something that it depends on is done again. History keeps no secret, so an
// activity whose output was secret runs again if later work reads it.
type Rerun struct {
	pipeline *plan.Pipeline
	earlier  *record.Run
	from     *plan.Step // nil to start at the failures
	all      bool

	*ledger
	masked map[*plan.Step][]value.Value // its outputs that were secret in part

	unsettled map[*plan.Step]bool // it may run
	again     map[*plan.Step]bool // it runs for the sake of its secret output
}

// ErrNoFailure refuses to rerun from its failures a run that succeeded.
var ErrNoFailure = errors.New("succeeded, so there is no failure to start from; rerun all of it, or from an activity")

// NewRerun plans a rerun of an earlier run with today's pipeline: of all of it,
// from a named activity, or else from its failures.
func NewRerun(pipeline *plan.Pipeline, earlier *record.Run, from string, all bool) (*Rerun, error) {
	var start *plan.Step
	switch {
	case earlier.Status.Unfinished():
		return nil, fmt.Errorf("run %s is still in progress; wait for it, or cancel it", earlier.ID)
	case from != "":
		if start = pipeline.Step(from); start == nil {
			return nil, diag.Errorf(diag.Pos{}, "unknown-activity", "%s has no activity named '%s'", pipeline.Name, from).
				WithHint(diag.Suggest(from, pipeline.StepNames()))
		}
	case earlier.Status == record.Succeeded && !all:
		return nil, fmt.Errorf("run %s %w", earlier.ID, ErrNoFailure)
	}
	r := newRerun(pipeline, earlier, start, all)
	if start != nil && !r.canStartAt(start) {
		return nil, fmt.Errorf("run %s did not get as far as '%s'; rerun from the failure, or from an earlier activity", earlier.ID, start.Name)
	}
	return r, nil
}

func (r *Rerun) canStartAt(start *plan.Step) bool {
	var statuses []record.Status
	for _, attempt := range r.latest {
		if r.pipeline.Step(attempt.Name) == start {
			statuses = append(statuses, attempt.Result.Status)
		}
	}
	if len(statuses) == 0 { // it may be new
		return start.Container == nil || r.canStartAt(start.Container)
	}
	return slices.ContainsFunc(statuses, func(status record.Status) bool { return status != record.Skipped })
}

func newRerun(pipeline *plan.Pipeline, earlier *record.Run, from *plan.Step, all bool) *Rerun {
	r := &Rerun{
		pipeline: pipeline, earlier: earlier, from: from, all: all, ledger: newLedger(pipeline, earlier),
		masked: map[*plan.Step][]value.Value{}, unsettled: map[*plan.Step]bool{}, again: map[*plan.Step]bool{},
	}
	for _, attempt := range r.latest {
		if step := pipeline.Step(attempt.Name); attempt.Result.Masked {
			r.masked[step] = append(r.masked[step], keptOutput(attempt.Result))
		}
	}
	r.findUnsettled()
	return r
}

// findUnsettled finds the steps that may run, and then the secret sources that they read.
func (r *Rerun) findUnsettled() {
	for _, step := range r.pipeline.Graph.Steps {
		before := r.latest[step.Name]
		passedOver := leavesOut(step, r.earlier.Trigger.Type) ||
			before != nil && (before.Result.Status == record.Skipped || before.Result.Status == record.Inactive && step.InactiveAs != "")
		r.unsettled[step] = r.all || step == r.from || !passedOver && !r.keeps(step, before) ||
			slices.ContainsFunc(step.Needs, func(edge plan.Edge) bool { return r.unsettled[edge.From] })
	}
	for _, step := range r.pipeline.Steps {
		if step.Container != nil {
			r.unsettled[step] = r.unsettled[step.Container]
		}
	}
	for _, step := range r.pipeline.Steps {
		if step.Variable == plan.ReturnValue {
			r.need(step, nil)
		}
		if r.unsettled[step] {
			r.needSourcesOf(step)
		}
	}
}

func (r *Rerun) needSourcesOf(reader *plan.Step) {
	for _, ref := range reader.References() {
		readsOutput := ref.Function == "activity" && (len(ref.Path) == 0 || strings.EqualFold(ref.Path[0], "output"))
		for _, source := range r.pipeline.Steps {
			if readsOutput && (ref.Name == "" || strings.EqualFold(ref.Name, source.Name)) {
				r.need(source, ref.Path[min(1, len(ref.Path)):])
			} else if ref.Function == "variables" && source.Variable != "" && (ref.Name == "" || strings.EqualFold(ref.Name, source.Variable)) {
				r.need(source, nil)
			}
		}
	}
}

// need notes that a path in a step's output will be read.
func (r *Rerun) need(source *plan.Step, path []string) {
	if r.again[source] || !lacks(r.masked[source], path) {
		return
	}
	r.again[source] = true
	for step := source; step != nil; step = step.Container {
		r.unsettled[step] = true
		r.needSourcesOf(step)
	}
}

// keeps reports whether a step's earlier attempt stands.
func (r *Rerun) keeps(step *plan.Step, before *record.Attempt) bool {
	if before == nil || r.again[step] && before.Result.Masked || r.reopens(step) {
		return false
	}
	status := before.Result.Status
	return status == record.Succeeded || r.from != nil && (status == record.Failed || status == record.TimedOut)
}

// reopens reports whether a container must be entered although it succeeded.
func (r *Rerun) reopens(container *plan.Step) bool {
	if container.Contains(r.from) {
		return true
	}
	for source := range r.again {
		// An output in a ForEach is not seen outside its own iteration.
		if container.Contains(source) && (source.Variable != "" || source.Loop() == container.Loop()) {
			return true
		}
	}
	return false
}

// Arguments returns the earlier run's parameters, and the names of the secret
// ones that the rerun needs to be given again.
func (r *Rerun) Arguments() (arguments value.Value, missing []string) {
	recorded, _ := value.Parse(r.earlier.Parameters) // the journal has checked it
	var kept value.Builder
	for _, declared := range r.pipeline.Parameters {
		v, found := recorded.Lookup(declared.Name)
		switch {
		case value.IndexFold(r.earlier.Masked, declared.Name) >= 0:
			kept.Set(declared.Name, notKept())
			if slices.ContainsFunc(r.pipeline.Steps, func(step *plan.Step) bool { return r.unsettled[step] && step.ReadsParameter(declared.Name) }) {
				missing = append(missing, declared.Name)
			}
		case found && !declared.Default.HasSecret():
			kept.Set(declared.Name, v)
		}
	}
	return kept.Value(), missing
}
