package trigger

import (
	"strings"
	"sync"
	"time"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/dotnet"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/value"
)

// sliced returns a trigger for each activity of the version 1 pipelines.
func sliced(p *plan.Plan) (all Triggers) {
	producers := map[string][]*Trigger{} // by dataset
	inputs := map[*Trigger][]model.SlicedInput{}
	for _, pipeline := range p.Factory.Pipelines {
		if pipeline.Slicing == nil {
			continue
		}
		for _, a := range pipeline.Slicing.Activities {
			t := slicedActivity(p, pipeline, a)
			all, inputs[t] = append(all, t), a.Inputs
			for _, output := range a.Outputs {
				producers[strings.ToLower(output)] = append(producers[strings.ToLower(output)], t)
			}
		}
	}
	for _, t := range all {
		for _, input := range inputs[t] {
			switch on := producers[strings.ToLower(input.Dataset)]; {
			case input.External:
			case len(on) == 0:
				t.Problems.Errorf(input.Pos, "input-never-ready", "no activity that was loaded produces '%s', so its slices are never ready", input.Dataset).
					WithHint(`give the folder that holds all of the pipelines, or mark the dataset "external": true`)
			default:
				t.Series.Dependencies = append(t.Series.Dependencies, Dependency{On: on, owner: t, period: periodOf(input)})
			}
		}
	}
	return all
}

func slicedActivity(p *plan.Plan, pipeline *model.Resource, a model.SlicedActivity) *Trigger {
	t := &Trigger{
		Name: pipeline.Name + "/" + a.Name, Type: Slices, Series: &Series{Windows: a.Slices, Pace: a.Pace},
		Disabled: pipeline.Slicing.Paused, Problems: pipeline.Problems.Within(pipeline.Name), pos: pipeline.Properties.Pos(),
	}
	if pipeline.Slicing.HasPeriod {
		t.Calendar = a.Slices
	}
	resolve := sync.OnceValues(func() (*plan.Pipeline, error) {
		return p.Part(p.Compiled(pipeline), a.Name)
	})
	t.Targets = []Target{{Pipeline: pipeline.Name, Activity: a.Name, resolve: resolve, arguments: sliceArguments(a.Inputs)}}
	return t
}

// An activity awaits at most so many slices of one external dataset.
const mostAwaitedSlices = 100_000

func sliceArguments(inputs []model.SlicedInput) func(firing) (jsontree.Node, error) {
	periods := make([]func(Window) (time.Time, time.Time, error), len(inputs))
	for i, input := range inputs {
		periods[i] = periodOf(input)
	}
	return func(f firing) (jsontree.Node, error) {
		var awaited value.Builder
		for i, input := range inputs {
			if !input.Awaited {
				continue
			}
			start, end, err := periods[i](f.window)
			if err != nil {
				return jsontree.Node{}, err
			}
			cells := input.Slices.Overlapping(start, end)
			if cells.Len() > mostAwaitedSlices {
				return jsontree.Node{}, diag.Errorf(input.Pos, "too-many-items", "one slice would await %d slices of '%s', and the limit is %d",
					cells.Len(), input.Dataset, mostAwaitedSlices).WithHint("shorten the time that it needs")
			}
			var slices value.List
			for cell := cells.First; cell < cells.End; cell++ {
				slices.Add(bounds(input.Slices.Start(cell), input.Slices.Start(cell+1)).Value())
			}
			awaited.Set(input.Dataset, slices.Value())
		}
		return jsontree.Of(bounds(f.window.Start, f.window.End).Set(model.InputSlices, awaited.Value()).Value()), nil
	}
}

func bounds(start, end time.Time) *value.Builder {
	return new(value.Builder).Set(model.SliceStart, timestamp(start)).Set(model.SliceEnd, timestamp(end))
}

// periodOf returns the function that gives the time of an input that a slice
// needs. A period without length stands for the slice that holds its start.
func periodOf(input model.SlicedInput) func(Window) (start, end time.Time, err error) {
	template, _ := expr.Compile(input.Period) // its translation has reported what is wrong
	return func(w Window) (time.Time, time.Time, error) {
		system := new(value.Builder).Set(plan.Parameters, bounds(w.Start, w.End).Value()).Value()
		period, err := evaluate(template, "pipeline", system)
		start, _ := dotnet.ParseTimestamp(period.At(0).Text())
		end, _ := dotnet.ParseTimestamp(period.At(1).Text())
		if !end.Time.After(start.Time) {
			end.Time = start.Time.Add(time.Nanosecond)
		}
		return start.Time, end.Time, err
	}
}
