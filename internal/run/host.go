package run

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"

	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/seal"
)

const (
	// How often the journal is asked for what another process may have written.
	pollInterval = 200 * time.Millisecond

	// How long a served run waits for a failing journal, before it is left to be taken up again.
	servedPatience = 30 * time.Second
)

// ErrSuspended means that a run was left unfinished, for another process to go on with.
var ErrSuspended = errors.New("the run was left for another process")

var errCancelRequested = errors.New("the run was cancelled on request")

// A Host is what the runs of one process share.
type Host struct {
	HostOptions
	journal  record.Journal
	writer   *record.Writer
	patience time.Duration
	sessions *semaphore.Weighted
	cancels  sync.Map // context.CancelCauseFunc by run id
	waiters  waiters
	lanes    sync.Map // *semaphore.Weighted by lane
}

// HostOptions are what a service gives its [Host].
type HostOptions struct {
	Store    record.Store
	Key      *seal.Key
	Name     string // of the process, for history
	URL      string // where callbacks go; if empty, to the service that accepted the run
	Sessions int    // the most database sessions at once
	Slots    int    // the most runs that it is given at once
	Queue    Queue

	// Observe sees every event that the process writes.
	Observe func(Observed, record.Event)
}

// Observed is the run that an event belongs to.
type Observed struct {
	ID, Pipeline string
	Start        time.Time
}

// A Queue hands accepted runs to those who carry them.
type Queue interface {
	// Add calls accept if there is room, and queues the job once that has succeeded.
	Add(ctx context.Context, job *Job, accept func() error) error
}

func newHost(journal record.Journal, sessions int) *Host {
	return &Host{journal: journal, writer: record.NewWriter(journal), sessions: semaphore.NewWeighted(int64(sessions))}
}

// NewHost returns the host of a service.
func NewHost(options HostOptions) *Host {
	h := newHost(options.Store, options.Sessions)
	h.HostOptions, h.patience = options, servedPatience
	return h
}

func (h *Host) observe(job *Job, e record.Event) {
	if h.Observe != nil {
		h.Observe(Observed{ID: job.id, Pipeline: job.start.Pipeline, Start: job.accepted}, e)
	}
}

// Accept queues a run, and returns its id once that is durable. Callers rehearse first.
func (h *Host) Accept(ctx context.Context, e *Engine, request Request) (string, error) {
	job := newJob(uuid.NewString(), e, request, fired(request.trigger()), nil)
	job.start.Served, job.start.Server = true, h.URL
	return job.id, h.queue(ctx, job, h.writer.NewLog(0))
}

// detach queues a child that its parent does not wait for.
func (r *run) detach(job *Job) error {
	job.start.Detached = true
	err := r.host.queue(r.ctx, job, r.log)
	if err != nil {
		_ = r.record() // stops the family if the journal is the cause
	}
	return err
}

func (h *Host) queue(ctx context.Context, job *Job, log *record.Log) error {
	job.start.Queued = true
	return h.Queue.Add(ctx, job, func() error {
		start := h.startEvent(job)
		start.At = job.accepted
		log.Add(job.id, start)
		err := log.Sync()
		if err != nil && !job.start.Detached {
			// A commit may have taken effect although its reply was lost.
			if _, missing := record.Summarize(ctx, h.journal, job.id); missing == nil {
				err = nil
			}
		}
		if err == nil {
			h.observe(job, start)
		}
		return err
	})
}

// Carry takes a job and carries it to its end. Once ctx has ended it starts no
// more work, waits for what is under way, and returns [ErrSuspended]. It returns
// that too if the run gives way to others.
//
// It returns [record.ErrBusy] if the run must wait for a place, and otherwise calls
// taken. With inOrder, the pipeline's earlier queued runs have the first claim.
// After any other error the job is spent, and [Host.Job] gives the next one.
func (h *Host) Carry(ctx context.Context, job *Job, inOrder bool, taken func()) error {
	engine := *job.loaded
	var end func()
	engine.Connections, end = engine.Connections.ForRun(job.hadEffects())
	defer end()
	f := h.newFamily(context.WithoutCancel(ctx), &engine)
	defer f.abort(nil)

	r := f.newRun(job, nil)
	if err := r.take(ctx, inOrder); err != nil {
		return err
	}
	taken()
	defer context.AfterFunc(ctx, f.suspend)()
	r.execute(f.ctx)
	if err := f.log.Close(); err != nil || !f.letGo.Load() {
		return err
	}
	<-f.ctx.Done()
	return context.Cause(f.ctx)
}

// WatchCancelRequests cancels the runs that are asked to, until ctx ends. It tells
// of those that this process does not carry.
func (h *Host) WatchCancelRequests(ctx context.Context, other func(id string)) {
	for clock.Sleep(ctx, pollInterval) == nil {
		ids, _ := h.journal.CancelRequests(ctx) // a journal that fails stops a run at its next write
		for _, id := range ids {
			if !h.Cancel(id) {
				other(id)
			}
		}
	}
}

// Cancel stops a run, and reports whether this process carries it.
func (h *Host) Cancel(id string) bool {
	cancel, carried := h.cancels.Load(id)
	if carried {
		cancel.(context.CancelCauseFunc)(errCancelRequested)
	}
	return carried
}
