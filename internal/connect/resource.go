package connect

import (
	"slices"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/value"
)

// A resource is a compiled dataset or linked service.
type resource struct {
	parameters model.Declarations
	properties *expr.Template
	problems   diag.List
}

func compileResource(written *model.Resource) *resource {
	var reader jsontree.Reader
	r := &resource{parameters: model.ReadDeclarations(&reader, written.Properties.Get("parameters"))}
	// Descriptions, defaults and column names may start with @ and mean nothing by it.
	evaluated := written.Properties.Without("description", "annotations", "parameters", "schema", "structure", "folder")
	r.properties, r.problems = expr.Compile(written.Properties.With(evaluated.Value()))
	r.problems = slices.Concat(written.Problems, reader.Problems, r.problems)
	return r
}

// evaluate returns a resource's properties, with its own parameters readable
// through the named function.
func (m *Map) evaluate(written *model.Resource, function string, arguments jsontree.Node, env *expr.Env) (jsontree.Node, error) {
	r := m.resources[written]()
	parameters, problems := r.parameters.Bind(arguments)
	if err := slices.Concat(r.problems, problems).Err(); err != nil {
		return jsontree.Node{}, err
	}
	properties, err := r.properties.Eval(withParameters(env, function, parameters))
	if err != nil {
		return jsontree.Node{}, expr.AsDiagnostic(err)
	}
	return written.Properties.With(model.MarkCredentials(properties)), nil
}

// Dataset returns the properties of the dataset that a reference names, with
// its expressions evaluated. Fabric's inline settings are those properties already.
func (m *Map) Dataset(reference jsontree.Node, env *expr.Env) (jsontree.Node, error) {
	name := reference.Get("referenceName")
	if !name.Exists() || name.IsPending() {
		return reference, nil
	}
	dataset := m.Factory.Datasets.Find(name.Text())
	if dataset == nil {
		return jsontree.Node{}, diag.Errorf(name.Pos(), "unknown-dataset", "no dataset is named '%s'", name.Text()).
			WithHint(diag.Suggest(name.Text(), m.Factory.Datasets.Names()))
	}
	return m.evaluate(dataset, "dataset", reference.Get("parameters"), env)
}

// parameterState adds dataset() or linkedService() to the state of a run.
type parameterState struct {
	outer      expr.State
	function   string
	parameters value.Value
}

func withParameters(env *expr.Env, function string, parameters value.Value) *expr.Env {
	inner := *env
	inner.State = parameterState{env.State, function, parameters}
	return &inner
}

func (s parameterState) Read(function, name string) (value.Value, bool) {
	switch {
	case function == s.function:
		return s.parameters, true
	case s.outer == nil:
		return value.Null, false
	}
	return s.outer.Read(function, name)
}
