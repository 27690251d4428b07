package run

import (
	"context"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/value"
)

const codeStub = "Stub"

// A stub stands in for an activity.
type stub struct {
	config.Stub
	a        *attempt
	composer activity.Composer // nil for most types of activity
}

// findStub returns the answer that stands in for this attempt. Each iteration
// of a ForEach goes through a sequence from its start, whatever the others do.
func (a *attempt) findStub() (config.Stub, bool) {
	found, ok := a.engine.Config.Stubs.Find(a.id.Path)
	if !ok {
		found, ok = a.engine.Config.Stub(a.step.Name, a.step.Type)
	}
	if len(found.Later) == 0 || a.frame == nil {
		return found, ok
	}
	if asked := a.countAnswer(a.step); asked > 0 {
		return found.Later[min(asked, len(found.Later))-1], true
	}
	return found, true
}

func prepareStub(a *attempt, written config.Stub) activity.Task {
	a.Problems = append(a.Problems, written.Problems...)
	s := stub{Stub: written, a: a}
	if kind, ok := a.engine.Kinds.Find(a.step.Type); ok {
		env := a.Env
		env.Stubbed, env.Problems, env.SeeSQL, env.Warn = true, nil, nil, func(string) {}
		if s.composer, ok = kind(&env).(activity.Composer); ok {
			a.Problems = append(a.Problems, env.Problems...)
		}
	}
	return s
}

func (s stub) Run(ctx context.Context) (value.Value, error) {
	if s.composer == nil {
		return s.answer(ctx, s.a.input)
	}
	composed, err := s.composer.Compose(ctx)
	if err != nil {
		return value.Null, err
	}
	// The command may repeat a secret as it is spelled in there.
	s.a.Definition = s.a.Definition.Set("composed", jsontree.Of(composed))
	output, err := s.answer(ctx, new(value.Builder).Merge(s.a.input).Merge(composed).Value())
	if output.IsNull() || output.Kind() == value.KindObject {
		output = new(value.Builder).Merge(composed).Merge(output).Value()
	}
	return output, err
}

func (s stub) answer(ctx context.Context, input value.Value) (value.Value, error) {
	switch {
	case len(s.Command) > 0:
		return s.runCommand(ctx, input)
	case s.Error != "":
		return s.Output, &activity.Failure{Code: codeStub, Message: s.Error}
	}
	return s.Output, nil
}

func (s stub) Preview() string {
	if s.composer != nil {
		return s.composer.Preview() + "\n" + s.previewAnswer()
	}
	return s.previewAnswer()
}

func (s stub) previewAnswer() string {
	switch {
	case len(s.Command) > 0:
		return "run the command " + s.Command[0]
	case s.Error != "":
		return "fail with: " + s.Error
	}
	return "give a fixed output"
}
