package cli

import (
	"fmt"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/workspace"
)

// asScheduled returns the request that an output's schedule would make now, with
// the given arguments laid over its own. It counts for none of the real firings.
func asScheduled(w *workspace.Workspace, request run.Request) (run.Request, error) {
	p := request.Pipeline
	if p.Output == nil && p.Problems.Err() == nil {
		return request, fmt.Errorf("--scheduled is for outputs, and %s is a pipeline", p.Name)
	}
	request.Trigger = record.Trigger{Type: trigger.Schedule, Name: p.Name}
	if p.Output == nil || p.Output.Schedule.IsNull() {
		return request, nil
	}
	var schedule *trigger.Trigger
	for _, t := range w.Triggers() {
		if t.Name == p.Name { // an output's comes last
			schedule = t
		}
	}
	if err := schedule.Problems.Err(); err != nil {
		return request, err
	}
	now := time.Now().Truncate(time.Second)
	due, err := schedule.Request(0, record.Firing{Time: now}, now)
	if err != nil {
		return request, err
	}
	arguments := new(value.Builder).Merge(request.Arguments.Value)
	for name, v := range due.Arguments.Members() {
		if !request.Arguments.Get(name).Exists() {
			arguments.Set(name, v)
		}
	}
	request.Arguments = due.Arguments.With(arguments.Value())
	return request, nil
}
