package plan

import (
	"strings"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/value"
)

// MarkSecrets marks all in one of a factory's definitions that must not be shown.
func MarkSecrets(factory *model.Factory, definition value.Value) value.Value {
	return model.MarkCredentials(markSecureActivities(markSecureArguments(factory, definition)))
}

// markSecureArguments marks the literals that are passed to a child's SecureString parameters.
func markSecureArguments(factory *model.Factory, v value.Value) value.Value {
	var child *model.Resource
	if v.Get("parameters").Len() > 0 {
		if name := Callee(jsontree.Of(v)); name.Exists() {
			child = factory.Pipelines.Find(name.Text())
		}
	}
	if child == nil {
		return v.Map(func(item value.Value) value.Value { return markSecureArguments(factory, item) })
	}
	var arguments value.Builder
	for name, argument := range v.Get("parameters").Members() {
		secure := strings.EqualFold(child.Properties.Get("parameters", name, "type").Text(), string(model.SecureString))
		if secure && argument.Kind() != value.KindObject && !strings.HasPrefix(argument.Text(), "@") {
			argument = argument.AsSecret()
		}
		arguments.Set(name, argument)
	}
	return new(value.Builder).Merge(v).Set(jsontree.Of(v).Get("parameters").Key(), arguments.Value()).Value()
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
