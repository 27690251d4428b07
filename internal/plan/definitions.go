package plan

import (
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/value"
)

// definitions returns what a run keeps of its pipeline and datasets. Linked
// services are left out: they are mostly credentials, and the mapping decides
// where a connection leads.
func definitions(factory *model.Factory, pipeline *model.Resource) value.Value {
	var datasets value.Builder
	for n := range pipeline.Properties.Walk() {
		if name := n.Get("referenceName"); name.Exists() && n.Get("type").Text() == "DatasetReference" {
			if dataset := factory.Datasets.Find(name.Text()); dataset != nil {
				datasets.Set(name.Text(), dataset.Properties.Value)
			}
		}
	}
	kept := new(value.Builder).Set("pipeline", pipeline.Properties.Value).Set("datasets", datasets.Value())
	if more := traits(pipeline); more.Len() > 0 {
		kept.Set("traits", more)
	}
	return MarkSecrets(factory, kept.Value())
}
