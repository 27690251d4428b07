// Package clock has the waits and timeouts that follow a context. In a user's test
// they take no real time: see [WithoutWaiting].
package clock

import (
	"context"
	"sync/atomic"
	"time"
)

// Sleep waits, and returns the cause if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	if b, skipping := ctx.Value(budgetKey{}).(*budget); skipping {
		b.spend(d)
		return context.Cause(ctx)
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// WithoutWaiting returns a context in which [Sleep] takes no real time, and
// still counts towards each timeout that [WithTimeout] has set around it.
func WithoutWaiting(ctx context.Context) context.Context {
	return context.WithValue(ctx, budgetKey{}, (*budget)(nil))
}

// WithTimeout is [context.WithTimeoutCause], for work that may call [Sleep].
func WithTimeout(ctx context.Context, d time.Duration, cause error) (context.Context, func()) {
	ctx, stop := context.WithTimeoutCause(ctx, d, cause)
	outer, skipping := ctx.Value(budgetKey{}).(*budget)
	if !skipping {
		return ctx, stop
	}
	ctx, cancel := context.WithCancelCause(ctx)
	b := &budget{outer: outer, limit: d, expire: func() { cancel(cause) }}
	return context.WithValue(ctx, budgetKey{}, b), stop
}

type budgetKey struct{}

// A budget is a timeout that skipped waits use up.
type budget struct {
	outer  *budget
	limit  time.Duration
	spent  atomic.Int64
	expire func()
}

func (b *budget) spend(d time.Duration) {
	for ; b != nil; b = b.outer {
		if time.Duration(b.spent.Add(int64(d))) >= b.limit {
			b.expire()
		}
	}
}

// Outlast returns a context that ends some time after ctx does, for work that
// must be seen to its end.
func Outlast(ctx context.Context, grace time.Duration) (_ context.Context, done func()) {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	forget := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return lasting, func() { forget(); cancel() }
}
