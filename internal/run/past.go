package run

import (
	"slices"
	"time"

	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// A past is what a run did before this process took it. The run is walked again
// from its start: what has ended gives its recorded result, and what was under
// way goes on or, if it had effects, fails as OutcomeUnknown.
//
// A nil past holds nothing.
type past struct {
	*ledger
	attempts   map[record.AttemptID]*record.Attempt
	iterations map[string]*record.Iteration // by path
}

// recall brings a run to where its record ends.
func (r *run) recall() {
	if r.recorded == nil || len(r.recorded.Attempts) == 0 {
		return
	}
	r.past = &past{ledger: newLedger(r.Pipeline, r.recorded), attempts: map[record.AttemptID]*record.Attempt{}, iterations: map[string]*record.Iteration{}}
	for _, a := range r.recorded.Attempts {
		r.past.attempts[a.AttemptID] = a
	}
	for i, round := range r.recorded.Iterations {
		r.past.iterations[round.Path] = &r.recorded.Iterations[i]
	}
	for _, text := range r.recorded.Warnings {
		r.warned[text] = true
	}
	r.variables = r.variablesAfter(len(r.recorded.Finished))
}

// variablesAfter returns the variables as the first attempts to end left them.
func (r *run) variablesAfter(ended int) *variables {
	v := newVariables(r.Pipeline)
	for _, a := range r.recorded.Finished[:ended] {
		if step := r.Pipeline.Step(a.Name); step != nil && step.Variable != "" {
			v.repeat(step, a, r.outputOf(a))
		}
	}
	return v
}

func (r *run) outputOf(a *record.Attempt) value.Value {
	if !a.Result.Masked {
		return keptOutput(a.Result)
	}
	return withSecrets(maskedOutput(a.Result), r.Job.secrets[a.ActivityRunID(r.id)])
}

func (p *past) attempt(id record.AttemptID) *record.Attempt {
	if p == nil {
		return nil
	}
	return p.attempts[id]
}

func (p *past) round(path string) *record.Iteration {
	if p == nil {
		return nil
	}
	return p.iterations[path]
}

// entered reports whether any activity of a body has begun.
func (p *past) entered(prefix string, body plan.Body) bool {
	return p != nil && slices.ContainsFunc(body.Steps, func(step *plan.Step) bool { return p.attempts[record.AttemptID{Path: prefix + step.Name}] != nil })
}

// holds reports whether an event has been recorded already.
func (p *past) holds(e record.Event) bool {
	switch {
	case p == nil:
	case e.Began != nil:
		return p.attempts[e.Began.AttemptID] != nil
	case e.Finished != nil:
		was := p.attempts[e.Finished.AttemptID]
		return was != nil && was.Result.Status != record.InProgress
	case e.Iteration != nil:
		was := p.iterations[e.Iteration.Path]
		return was != nil && (e.Iteration.Status == record.InProgress || was.Status != record.InProgress)
	}
	return false
}

// replay lets expressions see an attempt that has ended, and what they could see inside it.
func (s scope) replay(was *record.Attempt) {
	step := s.run.Pipeline.Step(was.Name)
	if step == nil { // a rerun took it over from an older definition
		return
	}
	prefix := was.Path + "/"
	if rounds := s.run.past.rounds[was.Path]; step.Type == plan.Until && len(rounds) > 0 {
		prefix = rounds[len(rounds)-1].Path + "/"
	}
	for _, inner := range s.run.past.inside[prefix] {
		s.replay(inner)
	}
	s.setResult(step, resultOf(was, was.AttemptID, s.run.outputOf(was)))
}

// expressionsAt returns what expressions saw when an attempt began.
func (s scope) expressionsAt(begun *record.Attempt) *expr.Env {
	return &expr.Env{State: &stateAt{frame: s.frame, ended: begun.After}, Now: func() time.Time { return begun.Start }, Rand: s.env.Rand}
}

type stateAt struct {
	*frame
	ended     int
	variables *variables // made when first read
}

func (s *stateAt) Read(function, name string) (value.Value, bool) {
	if function != "variables" {
		return s.frame.Read(function, name)
	}
	if s.variables == nil {
		s.variables = s.run.variablesAfter(s.ended)
	}
	return s.variables.get(name)
}
