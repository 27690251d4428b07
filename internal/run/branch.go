package run

import (
	"context"
	"slices"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/value"
)

// A branch is an IfCondition or a Switch: it runs one of its bodies.
type branch struct {
	*attempt
	on     value.Value
	chosen int // index of the body
}

func prepareIf(a *attempt) activity.Task {
	on := a.Settings.Get("expression")
	wanted := plan.FalseBody
	if readCondition(&a.Reader, on) {
		wanted = plan.TrueBody
	}
	return &branch{a, on.Value, slices.IndexFunc(a.step.Bodies, func(b plan.Body) bool { return b.Key == wanted })}
}

func prepareSwitch(a *attempt) activity.Task {
	on := a.Settings.Get("on").Or(a.Settings.Get("expression"))
	if !on.Exists() {
		a.Require(on)
	}
	text := a.String(on)
	// The default comes last.
	return &branch{a, on.Value, slices.IndexFunc(a.step.Bodies, func(b plan.Body) bool { return b.Key == plan.DefaultBody || b.Case == text })}
}

func (b *branch) Run(ctx context.Context) (value.Value, error) {
	inner := b.scope
	inner.prefix, inner.earlier = b.id.Path+"/", b.earlierPath()+"/"
	// A condition need not come out the same twice, and work has begun on the first answer.
	if entered := slices.IndexFunc(b.step.Bodies, func(body plan.Body) bool { return b.run.past.entered(inner.prefix, body) }); entered >= 0 {
		b.chosen = entered
	}
	return b.conclude(ctx, inner.graph(ctx, b.step.Bodies[b.chosen].Graph))
}

func (b *branch) Preview() string { return "on " + jsontree.Describe(b.on) }
