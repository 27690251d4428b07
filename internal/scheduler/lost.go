package scheduler

import (
	"context"
	"sync"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/trigger"
)

const mostRemembered = 10_000

// lostWork remembers the answers of [trigger.LostWork], which reads whole runs.
// They are of runs that have ended, and so never change.
type lostWork struct {
	journal record.Journal

	mu    sync.Mutex
	byRun map[string]string
}

func (l *lostWork) in(ctx context.Context, run string) (string, error) {
	l.mu.Lock()
	lost, known := l.byRun[run]
	l.mu.Unlock()
	if known {
		return lost, nil
	}
	lost, err := trigger.LostWork(ctx, l.journal, run)
	if err != nil {
		return "", err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byRun == nil || len(l.byRun) == mostRemembered {
		l.byRun = map[string]string{}
	}
	l.byRun[run] = lost
	return lost, nil
}
