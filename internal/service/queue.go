package service

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/run"
)

// ErrQueueFull refuses a run while as many wait as the queue may hold.
var ErrQueueFull = errors.New("the queue of runs is full")

// queue implements [run.Queue].
type queue struct{ *Service }

func (q queue) Add(ctx context.Context, job *run.Job, accept func() error) (err error) {
	if err := q.room.reserve(ctx, q.Journal, q.MaxQueue); err != nil {
		return err
	}
	if q.local != nil {
		err = q.local.add(job.ID(), job, accept)
	} else {
		err = accept()
	}
	q.room.settle()
	switch {
	case err == nil:
		q.unwritten.Store(nil)
	case !record.IsRefusal(err):
		q.unwritten.Store(&failure{err, time.Now()})
	}
	if err == nil && q.Carrier != nil {
		if err := q.Carrier.Deliver(context.WithoutCancel(ctx), job.ID()); err != nil {
			q.Log.Warn("the run is accepted, and will be delivered later", "run", job.ID(), "error", err)
		}
	}
	return err
}

// sweep hands on every unfinished run. It finds those of a process that died, and
// those that were accepted and then not delivered.
func (s *Service) sweep(ctx context.Context) error {
	runs, err := s.Journal.Runs(ctx, record.Filter{Carried: true})
	for _, unfinished := range runs {
		if s.local != nil {
			s.local.takeUp(ctx, unfinished.ID)
		} else if unfinished.Scope != s.Workspace().Origin.Scope {
			continue // the processes of that scope see to it
		} else if err := s.Carrier.Deliver(ctx, unfinished.ID); err != nil {
			return err
		}
	}
	return err
}

// A room keeps the queue within its limit without counting it for every run.
type room struct {
	mu       sync.Mutex
	most     int // how many this process knows may be queued
	counted  time.Time
	reserved int // those that are being accepted
}

func (r *room) reserve(ctx context.Context, journal record.Overview, limit int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.most >= limit || time.Since(r.counted) > time.Second { // other processes accept runs too
		counts, err := journal.Unfinished(ctx)
		if err != nil {
			return err
		}
		r.most, r.counted = counts[record.Queued]+r.reserved, time.Now()
	}
	if r.most >= limit {
		return ErrQueueFull
	}
	r.most++
	r.reserved++
	return nil
}

func (r *room) settle() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reserved--
}
