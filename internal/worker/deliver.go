package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
)

// How long a caller waits for Temporal. The next sweep makes up for a call that fails.
const callTimeout = 3 * time.Second

// Deliver starts a run's workflow, unless that is running.
func (t *Temporal) Deliver(ctx context.Context, id string) error {
	if !t.repeats.due(id) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	options := client.StartWorkflowOptions{ID: workflowID(id), TaskQueue: t.queue, WorkflowExecutionErrorWhenAlreadyStarted: true}
	_, err := t.client.ExecuteWorkflow(ctx, options, workflowName, id)
	_, running := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err)
	if err != nil && !running {
		return fmt.Errorf("deliver to Temporal: %w", err)
	}
	t.repeats.note(id, running)
	return nil
}

const (
	// In each period, so many deliveries may turn out needless.
	mostNeedless   = 100
	needlessPeriod = 10 * time.Second

	// How long a delivery is remembered at most.
	memoryPeriod = 5 * time.Minute
)

// repeats spares Temporal most of a long queue, which every process sweeps again
// and again. A sweep has the oldest runs first, so those are checked each time. One
// that finds workflows lost goes on for as long as it does.
type repeats struct {
	mu                       sync.Mutex
	delivered                map[string]bool
	needless                 int
	memoryEnds, countingEnds time.Time
}

func (r *repeats) due(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	if now.After(r.memoryEnds) {
		r.delivered, r.memoryEnds = map[string]bool{}, now.Add(memoryPeriod)
	}
	if now.After(r.countingEnds) {
		r.needless, r.countingEnds = 0, now.Add(needlessPeriod)
	}
	return !r.delivered[id] || r.needless < mostNeedless
}

func (r *repeats) note(id string, needless bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.delivered[id] = true; needless {
		r.needless++
	}
}
