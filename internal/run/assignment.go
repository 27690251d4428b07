package run

import (
	"context"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/value"
)

// An assignment is a SetVariable or an AppendVariable.
type assignment struct {
	*attempt
	value value.Value
}

func prepareAssignment(a *attempt) activity.Task {
	given := a.Settings.Get("value")
	if !given.Exists() {
		a.Require(given)
	}
	if a.step.SecureInput {
		given = given.With(given.AsSecret())
	}
	i := a.pipeline.Variables.Index(a.step.Variable)
	if i < 0 {
		return &assignment{a, returnedObject(a, a.step.Node.Get("typeProperties", "value"), given)}
	}
	declared := a.pipeline.Variables[i]
	if a.step.Type == plan.AppendVariable {
		if declared.Type != model.Array {
			a.Errorf(a.Settings.Get("variableName"), "type-mismatch", "the variable '%s' is of type %s, and only an Array can be appended to", declared.Name, declared.Type).
				WithHint("use SetVariable, or declare it as an Array")
		}
		return &assignment{a, given.Value}
	}
	// Files quote literal numbers and booleans; what an expression gives is not converted.
	if written := a.step.Node.Get("typeProperties", "value"); written.Kind() == value.KindString && written.Text() == given.Text() {
		if converted, err := declared.Type.Convert(given.Value); err == nil {
			given = given.With(converted)
		}
	}
	if !declared.Type.Holds(given.Value) {
		a.Errorf(given, "type-mismatch", "the variable '%s' of type '%s' cannot be updated with a value of type '%s'", declared.Name, declared.Type, given.Kind()).
			WithHint("convert the value, as with string() or int(), or change the declared type")
	}
	return &assignment{a, given.Value}
}

func (t *assignment) Run(context.Context) (value.Value, error) {
	if err := t.run.variables.assign(t.step, t.value); err != nil {
		return value.Null, err
	}
	return value.Object([]string{"name", "value"}, []value.Value{value.String(t.step.Variable), t.value}), nil
}

func (t *assignment) Preview() string {
	sign := " = "
	if t.step.Type == plan.AppendVariable {
		sign = " += "
	}
	return t.step.Variable + sign + jsontree.Describe(t.value)
}

// returnedObject reads a list of {key, value} entries. It looks at what was
// written too, since an expression's result may itself look like an entry.
func returnedObject(a *attempt, written, evaluated jsontree.Node) value.Value {
	if written.Kind() != value.KindArray {
		return evaluated.Value
	}
	var object value.Builder
	for i := range written.Len() {
		entry := evaluated.At(i)
		object.Set(written.At(i).Get("key").Text(), returnedValue(a, written.At(i).Get("value"), entry.Get("value")))
	}
	return object.Value()
}

func returnedValue(a *attempt, written, evaluated jsontree.Node) value.Value {
	kind := a.Choice(written.Get("type"), "Expression", "Expression", "String", "Int", "Float", "Boolean", "Null", "Array", "Object")
	content, writtenContent := evaluated.Get("content"), written.Get("content")
	switch {
	case kind == "Expression":
		return evaluated.Value
	case kind == "Null":
		return value.Null
	case kind == "Object":
		return returnedObject(a, writtenContent, content)
	case kind == "Array" && writtenContent.Kind() == value.KindArray:
		var list value.List
		for i := range writtenContent.Len() {
			list.Add(returnedValue(a, writtenContent.At(i), content.At(i)))
		}
		return list.Value()
	}
	converted, err := model.ReadType(&a.Reader, written.Get("type")).Convert(content.Value)
	if err != nil {
		a.Errorf(content, "type-mismatch", "the return value %v", err).WithHint("change the value or the type")
	}
	return converted
}
