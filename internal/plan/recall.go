package plan

import (
	"slices"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/value"
)

// traits returns what a pipeline's JSON cannot say of it.
func traits(pipeline *model.Resource) value.Value {
	var all, roles value.Builder
	if pipeline.Fabric {
		all.Set("fabricId", value.String(pipeline.ID))
	}
	if pipeline.Bare {
		all.Set("bare", value.Bool(true))
	}
	if pipeline.Output != nil {
		for activity := range pipeline.Properties.Get("activities").Children() {
			name := activity.Get("name").Text()
			role := pipeline.Output.Roles[name]
			roles.Set(name, value.Object(roleKeys(), []value.Value{value.Bool(role.NotManual), value.Bool(role.NotScheduled), value.Bool(role.FailsUnreached)}))
		}
		all.Set("roles", roles.Value())
	}
	return all.Value()
}

func roleKeys() []string { return []string{"notManual", "notScheduled", "failsUnreached"} }

// Recall compiles a pipeline from the text of its [Pipeline.Complete], and returns
// the datasets that were kept with it.
func (p *Plan) Recall(name, part string, text []byte) (*Pipeline, model.Resources, error) {
	kept, err := jsontree.Parse(&diag.File{Name: "the stored definition of " + name, Text: string(text), Private: true})
	if err != nil {
		return nil, nil, err
	}
	written := kept.Get("traits")
	resource := &model.Resource{
		Name: name, Properties: kept.Get("pipeline"),
		Fabric: written.Get("fabricId").Exists(), ID: written.Get("fabricId").Text(), Bare: written.Get("bare").Bool(),
	}
	if written.Get("roles").Exists() {
		resource.Output = &model.Output{Roles: map[string]model.Role{}}
		for role := range written.Get("roles").Children() {
			resource.Output.Roles[role.Key()] = model.Role{NotManual: role.At(0).Bool(), NotScheduled: role.At(1).Bool(), FailsUnreached: role.At(2).Bool()}
		}
	}
	var datasets model.Resources
	for dataset := range kept.Get("datasets").Children() {
		datasets = append(datasets, &model.Resource{Name: dataset.Key(), Properties: dataset})
	}
	factory := *p.Factory
	factory.Datasets = append(slices.Clip(datasets), factory.Datasets...)
	pipeline := compile(&factory, resource)
	pipeline.Part = part
	return pipeline, datasets, pipeline.Problems.Err()
}
