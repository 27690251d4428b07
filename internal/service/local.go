package service

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/run"
)

const (
	// How often a run asks for a place that a child run or another process may have left.
	busyPause = 250 * time.Millisecond

	// The pause before a run is taken up again after the journal has failed.
	failurePause = time.Second
)

// local carries a service's runs in its own process, each on a goroutine.
type local struct {
	*Service
	slots *semaphore.Weighted

	starting, carrying context.Context // end at the start of a drain, and when its grace is over
	stopStarting, stop context.CancelFunc
	runs               sync.WaitGroup

	mu    sync.Mutex
	known map[string]bool          // by run id: whether it is to be cancelled
	last  map[string]chan struct{} // by pipeline: closed once its newest limited run has left the queue
}

func newLocal(s *Service) *local {
	l := &local{Service: s, slots: semaphore.NewWeighted(int64(s.MaxRuns)), known: map[string]bool{}, last: map[string]chan struct{}{}}
	l.starting, l.stopStarting = context.WithCancel(context.Background())
	l.carrying, l.stop = context.WithCancel(context.Background())
	return l
}

// add queues a job once accept has succeeded. It knows the run from before that, or
// a sweep might take it up as well.
func (l *local) add(id string, job *run.Job, accept func() error) error {
	l.mu.Lock()
	l.known[id] = false
	l.mu.Unlock()
	if err := accept(); err != nil {
		l.forget(id)
		return err
	}
	l.start(id, job)
	return nil
}

func (l *local) takeUp(ctx context.Context, id string) {
	l.mu.Lock()
	cancelled, known := l.known[id]
	l.known[id] = cancelled
	l.mu.Unlock()
	if !known {
		job, _ := l.job(ctx, id) // without one, the run's goroutine asks again
		l.start(id, job)
	}
}

func (l *local) forget(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.known, id)
}

// noteCancel keeps a run that waits here from being carried as it was before the request.
func (l *local) noteCancel(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, known := l.known[id]; known {
		l.known[id] = true
	}
}

func (l *local) cancelled(id string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.known[id]
}

func (l *local) start(id string, job *run.Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.starting.Err() != nil {
		return // the next process finds it
	}
	var ahead chan struct{}
	leave := func() {}
	if job != nil && job.Limited() {
		pipeline, left := strings.ToLower(job.Pipeline.Name), make(chan struct{})
		ahead, l.last[pipeline], leave = l.last[pipeline], left, sync.OnceFunc(func() { close(left) })
	}
	l.runs.Go(func() {
		defer l.forget(id)
		defer leave()
		if ahead != nil {
			<-ahead
		}
		l.carry(id, job, leave)
	})
}

// carry returns when the run has ended, or the process drains.
func (l *local) carry(id string, job *run.Job, taken func()) {
	for l.starting.Err() == nil && l.slots.Acquire(l.starting, 1) == nil {
		ended := l.Ended()
		var err error
		if job == nil || l.cancelled(id) {
			job, err = l.job(l.starting, id)
		}
		if err == nil {
			err = l.host.Carry(l.carrying, job, false, taken)
		}
		l.slots.Release(1)

		switch {
		case err == nil || errors.Is(err, run.ErrEnded):
			l.announceEnd()
			return
		case errors.Is(err, record.ErrBusy):
			select {
			case <-ended:
			case <-time.After(busyPause):
			}
		case errors.Is(err, record.ErrFenced), errors.Is(err, run.ErrSuspended): // it was cancelled in the queue, or has given way
			job = nil
		case l.starting.Err() == nil:
			l.Log.Error("the run was stopped, and will be taken up again", "run", id, "error", err)
			job = nil
			_ = clock.Sleep(l.starting, failurePause)
		}
	}
}

// drain gives the runs their grace, and then waits only for the activities under way.
func (l *local) drain() {
	l.mu.Lock()
	l.stopStarting()
	l.mu.Unlock()
	defer time.AfterFunc(l.Grace, l.stop).Stop()
	l.runs.Wait()
}
