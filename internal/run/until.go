package run

import (
	"context"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

const defaultUntilTimeout = 7 * 24 * time.Hour

// A round takes seconds in Azure and microseconds here, so a body that keeps
// failing would hammer its database without a pause that grows.
const (
	firstPause   = 10 * time.Millisecond
	longestPause = 5 * time.Second
)

type until struct{ *attempt }

func prepareUntil(a *attempt) activity.Task {
	a.policy.timeout = a.Timeout(a.Settings.Get("timeout"), defaultUntilTimeout)
	return until{a}
}

// Run repeats the body until the condition holds. The last round decides how the loop ends.
func (u until) Run(ctx context.Context) (value.Value, error) {
	var earlier []*record.Iteration
	if u.resumes && !u.step.Contains(u.run.Rerun.from) {
		earlier = u.run.Rerun.rounds[u.earlierPath()]
	}
	redone := u.resumes && earlier == nil
	var pause time.Duration
	for i := range mostIterations {
		// The earlier run went on after all its rounds but the last.
		wentOn := i < len(earlier)-1
		var before *record.Iteration
		if i < len(earlier) {
			before = earlier[i]
		}
		u.forgetInside(u.step)
		v := u.iterate(ctx, u.frame, record.Iteration{Path: iterationPath(u.id.Path, i)}, before, wentOn || succeeded(before))
		v.redone = v.redone || redone
		if redone = v.redone; wentOn && !redone || u.run.past.round(iterationPath(u.id.Path, i+1)) != nil {
			continue
		}
		if v.status == record.Cancelled {
			return u.conclude(ctx, v)
		}
		if done, err := u.test(u.Expressions); err != nil {
			return value.Null, err
		} else if done {
			return u.conclude(ctx, v)
		}
		if pause = min(max(2*pause, firstPause), longestPause); v.status == record.Succeeded {
			pause = 0
		}
		if err := clock.Sleep(ctx, pause); err != nil {
			return value.Null, err
		}
	}
	return value.Null, activity.Failf(codeInnerFailed, "the condition was still false after %d rounds, the most that a loop may take", mostIterations)
}

func (u until) Preview() string { return "repeat until " + u.previewCondition() }
