package plan

import (
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/value"
)

// Part returns what runs for one slice of one activity of a version 1 pipeline:
// that activity, after the loops in which it awaits external data. The other
// activities that it depends on have runs of their own.
func (p *Plan) Part(whole *Pipeline, activity string) (*Pipeline, error) {
	if err := whole.Problems.Err(); err != nil {
		return nil, err
	}
	step := whole.Step(activity)
	if step == nil {
		return nil, diag.Errorf(diag.Pos{}, "unknown-activity", "%s has no activity named '%s'", whole.Name, activity).
			WithHint(diag.Suggest(activity, whole.StepNames()))
	}
	var loops, dependsOn []value.Value
	for i, edge := range step.Needs {
		if edge.From.Type == ForEach {
			loops, dependsOn = append(loops, edge.From.Node.Value), append(dependsOn, step.Node.Get("dependsOn").At(i).Value)
		}
	}
	alone := step.Node.Without("dependsOn").Set("dependsOn", value.Array(dependsOn...)).Value()
	list := step.Node.InArray().With(value.Array(append([]value.Value{alone}, loops...)...))

	resource := *whole.Resource
	resource.Properties = list.InObject("activities").With(whole.Properties.Without("activities").Set("activities", list.Value).Value())
	part := compile(p.Factory, &resource)
	part.Part = step.Name
	return part, nil
}
