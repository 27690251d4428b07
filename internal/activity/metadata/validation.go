package metadata

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/value"
)

// Azure's defaults for a Validation.
const (
	defaultTimeout      = 7 * 24 * time.Hour
	defaultSleepSeconds = 10
)

// leastSleep keeps a sleep of 0 from hammering a store.
const leastSleep = 100 * time.Millisecond

type validation struct {
	subject
	timeout, sleep time.Duration
	minimumSize    int
	wantsChildren  *bool // nil if a folder only has to exist
}

// ValidationKind is the Validation activity.
func ValidationKind(env *activity.Env) activity.Task {
	v := &validation{
		subject:     readSubject(env, nil),
		timeout:     env.Timeout(env.Settings.Get("timeout"), defaultTimeout),
		sleep:       max(leastSleep, time.Duration(env.Int(env.Settings.Get("sleep"), defaultSleepSeconds, 0, math.MaxInt32))*time.Second),
		minimumSize: env.Int(env.Settings.Get("minimumSize"), 0, 0, math.MaxInt),
	}
	if n := env.Settings.Get(childItems); !n.IsNull() {
		v.wantsChildren = new(env.Bool(n, true))
	}
	if v.subject == nil {
		return activity.Undecided{}
	}
	return v
}

func (v *validation) Timeout() time.Duration { return v.timeout }

// Run has nothing to do, since a Validation only waits.
func (v *validation) Run(context.Context) (value.Value, error) { return value.Null, nil }

// Await gives what it saw last, also when it is stopped.
func (v *validation) Await(ctx context.Context) (seen value.Value, _ error) {
	for {
		var output value.Builder
		met, err := v.look(ctx, &output)
		if errors.Is(err, fs.ErrNotExist) {
			output.Set(exists, value.Bool(false))
		} else if err != nil {
			return seen, failure(ctx, v.subject, err)
		}
		if seen = output.Value(); met {
			return seen, nil
		}
		if err := clock.Sleep(ctx, v.sleep); err != nil {
			return seen, err
		}
	}
}

func (v *validation) look(ctx context.Context, output *value.Builder) (met bool, _ error) {
	found, err := v.find(ctx)
	if err != nil {
		return false, err
	}
	output.Set(exists, value.Bool(true))
	e, isEntry := found.(entry)
	switch {
	case isEntry && !e.IsFolder:
		output.Set(size, value.Int(e.Size))
		return e.Size >= int64(v.minimumSize), nil
	case !isEntry || v.wantsChildren == nil:
		return true, nil
	}
	children, err := e.childItems(ctx)
	if output.Set(childItems, children); err != nil || !*v.wantsChildren {
		return err == nil && children.Len() == 0, err
	}
	for below, err := range e.store.List(ctx, e.Path, true) {
		if err != nil || !below.IsFolder {
			return err == nil, err
		}
	}
	return false, nil
}

func (v *validation) Preview() string { return "wait for " + v.subject.Preview() }
