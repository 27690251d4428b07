package run

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/value"
)

// Azure waits for seven days at most.
const longestWaitSeconds = 7 * 24 * 60 * 60

type wait time.Duration

func prepareWait(a *attempt) activity.Task {
	return wait(a.remaining(time.Duration(a.Int(a.Require(a.Settings.Get("waitTimeInSeconds")), 0, 0, longestWaitSeconds)) * time.Second))
}

func (w wait) Run(ctx context.Context) (value.Value, error) {
	return value.Object(nil, nil), clock.Sleep(ctx, time.Duration(w))
}

func (w wait) Preview() string { return "for " + time.Duration(w).String() }

type fail activity.Failure

func prepareFail(a *attempt) activity.Task {
	usable := func(v value.Value) bool { return v.Kind() == value.KindString && strings.TrimSpace(v.Text()) != "" }
	message, code := a.Settings.Get("message"), a.Settings.Get("errorCode")
	f := &fail{Code: code.Redacted().Text(), Message: message.Redacted().Text()}
	if !usable(code.Value) {
		f.Code = "ErrorCodeNotString"
	}
	switch {
	case usable(message.Value):
	case !message.Exists():
		f.Message = "Fail message was not provided"
	case message.IsNull() || message.Kind() == value.KindString:
		f.Message = fmt.Sprintf("Failed to interpret %s fail message or error code", a.Name)
	default:
		f.Message = a.Name + " fail message parameter could not be interpreted as a string"
	}
	return f
}

func (f *fail) Run(context.Context) (value.Value, error) { return value.Null, (*activity.Failure)(f) }

func (f *fail) Preview() string { return "with " + f.Code + ": " + f.Message }

type filter struct {
	*attempt
	items value.Value
}

func prepareFilter(a *attempt) activity.Task { return &filter{a, readItems(a)} }

func (f *filter) Run(ctx context.Context) (value.Value, error) {
	env := *f.Expressions
	state := &itemState{State: env.State}
	env.State = state
	var kept value.List
	for _, state.item = range f.items.Items() {
		holds, err := f.test(&env)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return value.Null, err
		}
		if holds {
			kept.Add(state.item)
		}
	}
	return value.Object([]string{"ItemsCount", "FilteredItemsCount", "Value"},
		[]value.Value{value.Int(f.items.Len()), value.Int(kept.Len()), kept.Value()}), nil
}

func (f *filter) Preview() string { return "keep the items where " + f.previewCondition() }
