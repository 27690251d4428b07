package plan

import (
	"strings"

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
	return model.MarkCredentials(markSecureActivities(kept.Value()))
}

// markSecureActivities marks as secret all that an activity with secureInput
// takes in, since its literals are as secret as its evaluated input.
func markSecureActivities(v value.Value) value.Value {
	secure := func(flag string) bool { return strings.EqualFold(v.Get("policy").Get(flag).Text(), "true") }
	_, setsVariable := v.Get("typeProperties").Lookup("variableName")
	if !secure("secureInput") && (!setsVariable || !secure("secureOutput")) {
		return v.Map(markSecureActivities)
	}
	var marked value.Builder
	for key, member := range v.Members() {
		if value.IndexFold([]string{"name", "type", "description", "dependsOn", "policy", "state", "onInactiveMarkAs"}, key) < 0 {
			member = member.AsSecret()
		}
		marked.Set(key, member)
	}
	return marked.Value()
}
