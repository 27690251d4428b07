package run

import (
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// carry takes an attempt over from the earlier run, with all that ran inside
// it. It restores outputs and variables and records the attempt as reused, so
// that the new run can be rerun in its turn.
func (s scope) carry(before *record.Attempt) verdict {
	start, end := *before.AttemptStart, *before.Result
	start.Path, start.Reused, start.Effects = s.prefix+before.Name, true, false
	end.Path = start.Path

	s.run.emit(record.Event{Began: &start})
	scope{frame: s.frame, prefix: start.Path + "/", earlier: before.Path + "/"}.carryAll()
	for _, round := range s.run.Rerun.rounds[before.Path] {
		moved := *round
		moved.Path = start.Path + round.Path[len(before.Path):]
		f := s.frame
		if round.Item != "" {
			f = s.run.newFrame(f, value.Null)
		}
		scope{frame: f, prefix: moved.Path + "/", earlier: round.Path + "/"}.carryRound(moved)
	}
	s.run.emit(record.Event{Finished: &end})
	s.restore(before, start.AttemptID)
	return verdict{status: end.Status, failure: end.Error}
}

func (s scope) carryAll() {
	for _, before := range s.run.Rerun.inside[s.earlier] {
		s.carry(before)
	}
}

func (s scope) carryRound(round record.Iteration) {
	started := round
	started.Status = record.InProgress
	s.run.emit(record.Event{Iteration: &started})
	s.carryAll()
	s.run.emit(record.Event{Iteration: &round})
}

func (s scope) restore(before *record.Attempt, id record.AttemptID) {
	step := s.run.Pipeline.Step(before.Name)
	if step == nil { // the mended pipeline no longer has it
		return
	}
	output := keptOutput(before.Result)
	s.setResult(step, resultOf(before, id, output))
	if was := s.run.past.attempt(id); was == nil || was.Result.Status == record.InProgress {
		s.run.variables.repeat(step, before, output)
	}
}

func resultOf(a *record.Attempt, id record.AttemptID, output value.Value) *result {
	return &result{id: id, status: a.Result.Status, output: output, failure: a.Result.Error, start: a.Start, end: a.End}
}
