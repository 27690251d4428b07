package server

import (
	"math"
	"strings"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/value"
)

// azureProperties returns a pipeline without its secrets. Azure's clients read
// definitions into types, and one of another shape would spoil a whole list.
func azureProperties(p *plan.Pipeline) value.Value {
	return unquoted(spelledOut(inShapeOf(p.Properties.Value, maskedProperties(p.Definitions()))))
}

// inShapeOf puts back each object that has been masked whole, with nothing but its type.
func inShapeOf(written, masked value.Value) value.Value {
	switch written.Kind() {
	case value.KindArray:
		var items value.List
		for i, item := range masked.Items() {
			items.Add(inShapeOf(written.At(i), item))
		}
		return items.Value()
	case value.KindObject:
		var members value.Builder
		for key, member := range written.Members() {
			switch {
			case masked.Kind() == value.KindObject:
				members.Set(key, inShapeOf(member, masked.Get(key)))
			case key == "type" && member.Kind() == value.KindString:
				members.Set(key, member)
			case strings.EqualFold(key, "value") || strings.EqualFold(key, "defaultValue"):
				members.Set(key, masked)
			}
		}
		return members.Value()
	}
	return masked
}

// spelledOut gives the long form of the settings that an activity may have as plain
// text, as those of outputs and of handwritten files do.
func spelledOut(v value.Value) value.Value {
	v = v.Map(spelledOut)
	settings := v.Get("typeProperties")
	if settings.Kind() != value.KindObject {
		return v
	}
	switch v.Get("type").Text() {
	case plan.ForEach, plan.Filter, plan.IfCondition, plan.Until, plan.Switch:
		for _, key := range []string{"items", "condition", "expression", "on"} {
			settings = wrapText(settings, key, "value", "Expression")
		}
	}
	activity := new(value.Builder).Merge(wrapText(v, "linkedServiceName", "referenceName", "LinkedServiceReference")).Set("typeProperties", unquoted(settings))
	if policy, found := v.Lookup("policy"); found {
		activity.Set("policy", unquoted(policy))
	}
	return activity.Value()
}

// unquoted gives its type to each setting of an object that clients take only as a number or
// a boolean. Pipelark takes it as text too, or as an expression, which is left out.
func unquoted(object value.Value) value.Value {
	if object.Kind() != value.KindObject {
		return object
	}
	var members value.Builder
	for key, member := range object.Members() {
		var in jsontree.Reader
		if member.IsNull() {
			members.Set(key, member)
			continue
		}
		switch key {
		case "concurrency", "batchCount", "retryIntervalInSeconds", "maxConcurrentConnections":
			member = value.Int(in.Int(jsontree.Of(member), 0, 0, math.MaxInt32))
		case "isSequential", "waitOnCompletion", "secureInput", "secureOutput", "setSystemVariable", "disableCertValidation", "turnOffAsync":
			member = value.Bool(in.Bool(jsontree.Of(member), false))
		}
		if len(in.Problems) == 0 {
			members.Set(key, member)
		}
	}
	return members.Value()
}

func wrapText(object value.Value, key, as, ofType string) value.Value {
	text := object.Get(key)
	if text.Kind() != value.KindString {
		return object
	}
	return new(value.Builder).Merge(object).Set(key, new(value.Builder).Set(as, text).Set("type", value.String(ofType)).Value()).Value()
}
