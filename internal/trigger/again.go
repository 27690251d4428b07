package trigger

import (
	"context"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/value"
)

// Replace makes a firing's request take the place of its latest run, which has
// ended. The id is empty if it has had none.
//
// Unless afresh, a run that was stopped goes on from there. A failed one starts
// over, as in Azure: other windows may since have used what its first
// activities prepared.
func Replace(ctx context.Context, journal record.Journal, request *run.Request, id string, afresh bool) error {
	request.Firing.Replaces = id
	earlier, err := readRun(ctx, journal, id)
	if earlier == nil || earlier.Pipeline != request.Pipeline.Name {
		return err
	}
	resumes := !afresh && (earlier.Status == record.Interrupted || earlier.Status == record.Cancelled)
	if request.Rerun, err = run.NewRerun(request.Pipeline, earlier, "", !resumes); err != nil {
		return err
	}
	if resumes {
		request.Arguments = Overlay(request.Arguments, keptArguments(request.Rerun))
	}
	return nil
}

// keptArguments leaves out the secrets, which history does not keep.
func keptArguments(rerun *run.Rerun) value.Value {
	var kept value.Builder
	all, _ := rerun.Arguments()
	for name, v := range all.Members() {
		if !v.HasSecret() {
			kept.Set(name, v)
		}
	}
	return kept.Value()
}

// Overlay lays some arguments over others, whose names match in any case.
func Overlay(arguments jsontree.Node, over value.Value) jsontree.Node {
	all := new(value.Builder).Merge(arguments.Value)
	for name, v := range over.Members() {
		all.Set(arguments.Get(name).Key(), v)
	}
	return arguments.With(all.Value())
}
