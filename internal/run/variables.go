package run

import (
	"slices"
	"sync"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// variables are a run's own, shared by all its iterations.
type variables struct {
	names []string

	mu          sync.Mutex
	values      []value.Value
	lists       []*value.List // of the variables that are being appended to
	sizes       []int         // of what steps have given them
	size        int
	returnValue value.Value
}

func newVariables(p *plan.Pipeline) *variables {
	v := &variables{names: p.Variables.Names(), lists: make([]*value.List, len(p.Variables)), sizes: make([]int, len(p.Variables))}
	for _, declared := range p.Variables {
		v.values = append(v.values, initialValue(declared))
	}
	return v
}

func initialValue(declared model.Declaration) value.Value {
	if !declared.Default.IsNull() {
		return declared.Default
	}
	switch declared.Type {
	case model.Int, model.Float:
		return value.Int(0)
	case model.Bool:
		return value.Bool(false)
	case model.Array:
		return value.Array()
	default:
		return value.String("")
	}
}

func (v *variables) get(name string) (value.Value, bool) {
	i := value.IndexFold(v.names, name)
	if i < 0 {
		return value.Null, false
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.values[i], true
}

// assign does what a SetVariable or AppendVariable step does with a value.
func (v *variables) assign(step *plan.Step, given value.Value) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	i := slices.Index(v.names, step.Variable)
	if err := v.makeRoom(i, given, step.Type == plan.SetVariable); err != nil {
		return err
	}
	switch {
	case i < 0:
		v.returnValue = given
	case step.Type == plan.SetVariable:
		v.values[i], v.lists[i] = given, nil
	case v.values[i].IsPending():
	default:
		if v.lists[i] == nil {
			v.lists[i] = new(value.List)
			for _, item := range v.values[i].Items() {
				v.lists[i].Add(item)
			}
		}
		v.lists[i].Add(given)
		v.values[i] = v.lists[i].Value()
	}
	return nil
}

// makeRoom keeps all variables within the limit on one value, since they are recorded as one.
func (v *variables) makeRoom(i int, given value.Value, replaces bool) error {
	if i < 0 {
		return nil
	}
	freed := 0
	if replaces {
		freed = v.sizes[i]
	}
	room := value.MaxBytes - v.size + freed
	left, err := value.Spend(room-value.ItemBytes, given, 1)
	if err != nil {
		return activity.Failf(activity.CodeOutputTooLarge, "with this value of '%s', the run's variables together would be %v", v.names[i], err)
	}
	v.sizes[i], v.size = v.sizes[i]-freed+room-left, value.MaxBytes-left
	return nil
}

// repeat does to the variables what a recorded attempt with this output did.
func (v *variables) repeat(step *plan.Step, a *record.Attempt, output value.Value) {
	if step.Variable == "" || a.Result.Status != record.Succeeded || a.Stubbed {
		return
	}
	if !output.IsPending() {
		output = output.Get("value")
	}
	_ = v.assign(step, output) // it fitted before
}

func (v *variables) all() (variables, returnValue value.Value) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return value.Object(v.names, slices.Clone(v.values)), v.returnValue
}
