// Package output translates the outputs of pipelark.yaml into ordinary
// pipelines: a Script activity for each script, around a call of the job.
//
// A translation keeps the places of what the user wrote, so findings point into
// the configuration or the SQL file. Package check validates the SQL.
package output

import (
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/value"
)

// AddAll returns the factory with a pipeline for each output. A mistake spoils
// only its own output, and a pipeline that has the same name.
func AddAll(factory *model.Factory, settings *config.Config) *model.Factory {
	extended := *factory
	extended.Pipelines = slices.Clone(factory.Pipelines)
	for _, name := range settings.Outputs.Names() {
		written := settings.Outputs[name]
		i := value.IndexFold(factory.Pipelines.Names(), name)
		if i < 0 {
			extended.Pipelines = append(extended.Pipelines, Translate(written, factory, settings.Dir()))
			continue
		}
		// Whichever of the two was meant, running the other would do harm.
		spoiled := *factory.Pipelines[i]
		spoiled.Problems = append(slices.Clip(spoiled.Problems),
			diag.Errorf(written.KeyPos(), "duplicate-name", "an output and a pipeline are both named '%s'", spoiled.Name).
				WithHint("rename the output; case does not count"))
		extended.Pipelines[i] = &spoiled
	}
	return &extended
}

type translator struct {
	jsontree.Reader
	dir        string
	activities jsontree.Node
	roles      map[string]model.Role
}

// Translate returns the pipeline of one output, whose files start at dir.
func Translate(written config.Output, factory *model.Factory, dir string) *model.Resource {
	t := &translator{dir: dir, activities: written.With(value.Array()), roles: map[string]model.Role{}}
	t.Problems = slices.Clip(written.Problems)
	job := t.findJob(written.Get("pipeline"), factory)
	properties := object(written.Node)
	if job != nil {
		declared := job.Properties.Get("parameters")
		before := t.addScripts(written.Scripts, config.BeforeIngest, nil)
		t.addJob(written.Get("pipeline").With(value.String(job.Name)), declared.Keys(), before)
		t.addScripts(written.Scripts, config.AfterPublish, []string{job.Name})
		properties = properties.Set("parameters", declared).Set("activities", t.activities)
	}
	return &model.Resource{
		Name: written.Key(), Properties: properties, Problems: t.Problems.Within(written.Key()),
		Output: &model.Output{Schedule: written.Get("schedule"), Roles: t.roles},
	}
}

func (t *translator) findJob(name jsontree.Node, factory *model.Factory) *model.Resource {
	job := factory.Pipelines.Find(name.Text())
	switch {
	case job == nil:
		t.Errorf(name, "unknown-pipeline", "no pipeline is named '%s'", name.Text()).WithHint(diag.Suggest(name.Text(), factory.Pipelines.Names()))
	case job.Slicing != nil:
		t.Errorf(name, "invalid-setting", "%s is a version 1 pipeline, which runs once for each time slice", job.Name).
			WithHint("run it with 'pipelark backfill', and give the output an ordinary pipeline")
	case job.Bare:
		t.Errorf(name, "invalid-setting", "%s is a lone activity", job.Name).WithHint("put it in a pipeline that declares its parameters")
	default:
		return job
	}
	return nil
}

// addJob adds the call of the job, which is passed each of the output's parameters.
func (t *translator) addJob(name jsontree.Node, parameters, after []string) {
	var arguments value.Builder
	for _, parameter := range parameters {
		arguments.Set(parameter, value.String("@pipeline().parameters['"+strings.ReplaceAll(parameter, "'", "''")+"']"))
	}
	settings := object(name).
		Set("pipeline", name.InObject("referenceName")).
		Set("waitOnCompletion", jsontree.Of(value.Bool(true))).
		Set("parameters", jsontree.Of(arguments.Value()))
	t.activities = t.activities.Add(activity(name, "ExecutePipeline", after, settings))
}

func activity(name jsontree.Node, kind string, after []string, settings jsontree.Node) jsontree.Node {
	var dependsOn value.List
	for _, earlier := range after {
		dependsOn.Add(new(value.Builder).Set("activity", value.String(earlier)).Value())
	}
	return object(name).Set("name", name).Set("type", text(kind)).Set("dependsOn", jsontree.Of(dependsOn.Value())).Set("typeProperties", settings)
}

// object returns an empty object at the place of n.
func object(n jsontree.Node) jsontree.Node { return n.With(value.Object(nil, nil)) }

func text(s string) jsontree.Node { return jsontree.Of(value.String(s)) }
