package server

import (
	"encoding/json/jsontext"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/value"
)

type activityJSON struct {
	Name        string           `json:"name"`
	Type        string           `json:"type"`
	Description string           `json:"description,omitzero"`
	Inactive    bool             `json:"inactive,omitzero"`
	Calls       string           `json:"calls,omitzero"`
	DependsOn   []dependencyJSON `json:"dependsOn"`
	Bodies      []bodyJSON       `json:"bodies"`
	Definition  jsontext.Value   `json:"definition"`
}

type dependencyJSON struct {
	Activity   string   `json:"activity"`
	Conditions []string `json:"conditions"`
}

type bodyJSON struct {
	Key        string         `json:"key"`
	Label      string         `json:"label"`
	Activities []activityJSON `json:"activities"`
}

// maskedProperties returns the pipeline in [plan.Pipeline.Definitions], which holds no secret.
func maskedProperties(definitions []byte) value.Value {
	kept, _ := value.Parse(definitions) // null for a run that has kept none
	return kept.Get("pipeline")
}

// activityTree returns the activities in [plan.Pipeline.Definitions], even if they cannot run.
func activityTree(definitions []byte) []activityJSON {
	pipeline := &model.Resource{Properties: jsontree.Of(maskedProperties(definitions))}
	return activitiesIn(plan.Build(&model.Factory{Pipelines: model.Resources{pipeline}}).Compiled(pipeline).Graph)
}

func activitiesIn(graph *plan.Graph) []activityJSON {
	activities := make([]activityJSON, len(graph.Steps))
	for i, step := range graph.Steps {
		a := activityJSON{
			Name: step.Name, Type: step.Type, Description: step.Node.Get("description").Text(),
			Inactive: step.InactiveAs != "", Definition: withoutBodies(step).AppendJSON(nil),
		}
		if step.Type == plan.ExecutePipeline || step.Type == plan.InvokePipeline {
			a.Calls = plan.Callee(step.Node.Get("typeProperties")).Text()
		}
		for _, edge := range step.Needs {
			a.DependsOn = append(a.DependsOn, dependencyJSON{edge.From.Name, edge.Conditions})
		}
		for _, body := range step.Bodies {
			a.Bodies = append(a.Bodies, bodyJSON{body.Key, body.Label(), activitiesIn(body.Graph)})
		}
		activities[i] = a
	}
	return activities
}

func withoutBodies(step *plan.Step) value.Value {
	settings := step.Node.Get("typeProperties")
	if len(step.Bodies) == 0 || settings.Kind() != value.KindObject {
		return step.Node.Value
	}
	var keys []string
	for _, body := range step.Bodies {
		keys = append(keys, body.Key)
	}
	rest := settings.Without(keys...)
	return new(value.Builder).Merge(step.Node.Value).Set(settings.Key(), rest.Value()).Value()
}
