package trigger

import (
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/value"
)

// Definition returns the trigger's properties in Data Factory's form, with its
// secrets marked. Of one that has a mistake or another form, it gives only the
// type and the pipelines.
func (t *Trigger) Definition() value.Value {
	var links value.List
	for _, target := range t.Targets {
		reference := new(value.Builder).Set("referenceName", value.String(target.Pipeline)).Set("type", value.String("PipelineReference"))
		link := new(value.Builder).Set("pipelineReference", reference.Value())
		if target.written.Kind() == value.KindObject {
			link.Set("parameters", target.markedParameters())
		}
		links.Add(link.Value())
	}
	properties := new(value.Builder)
	if t.Problems.Err() == nil {
		properties = t.written.Without("type", "pipeline", "pipelines", "runtimeState")
	}
	if properties.Set("type", value.String(t.Type)); t.Type != Tumbling && t.Type != "ChainingTrigger" {
		properties.Set("pipelines", links.Value())
	} else if links.Len() > 0 {
		properties.Set("pipeline", links.Value().At(0))
	}
	return model.MarkCredentials(properties.Value())
}

// markedParameters takes each for a secret, unless the pipeline declares it as something else.
func (t Target) markedParameters() value.Value {
	var plain []string
	if pipeline, err := t.resolve(); err == nil {
		for _, declared := range pipeline.Parameters {
			if declared.Type != model.SecureString {
				plain = append(plain, declared.Name)
			}
		}
	}
	var marked value.Builder
	for name, v := range t.written.Members() {
		if value.IndexFold(plain, name) < 0 {
			v = v.AsSecret()
		}
		marked.Set(name, v)
	}
	return marked.Value()
}
