// Package service keeps a factory running: it accepts runs into the journal,
// hands them to a [Carrier], takes up those that a dead process has left, and
// follows edits to the factory's files.
//
// The journal is the only truth. A run is accepted once its start is durable, and
// all that the service holds in memory can be rebuilt from there.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/seal"
	"github.com/pipelark/pipelark/internal/workspace"
)

// The defaults of [Options].
const (
	DefaultMaxRuns  = 100
	DefaultMaxQueue = 10_000
)

const (
	reloadInterval = time.Second
	settleTime     = 200 * time.Millisecond
	sweepInterval  = 10 * time.Second
	pruneInterval  = time.Hour
)

// ErrDraining refuses a run while the process is shutting down.
var ErrDraining = errors.New("the server is shutting down")

// Options are what a [Service] is made from. Only the first two are required.
type Options struct {
	Workspace *workspace.Workspace
	Journal   record.Store

	// Stored returns what history may keep of how the factory was opened.
	Stored func(record.Origin) record.Origin

	Passphrase string // seals the secrets of unfinished runs
	URL        string // where callbacks reach this server
	Log        *slog.Logger

	MaxRuns     int // carried by this process at once
	MaxQueue    int
	MaxSessions int
	Keep        time.Duration // older runs are pruned, unless it is 0
	Grace       time.Duration // how long runs get to end when the process drains

	// Carrier, if set, takes the runs in place of this process.
	Carrier Carrier
}

// A Carrier sees to it that some process calls [Service.Carry] for a run, again and
// again until that succeeds.
type Carrier interface {
	// Deliver may be called any number of times for one run. It must not wait long.
	Deliver(ctx context.Context, id string) error
}

// A Drainer is a [Carrier] that may have this very process carry runs.
type Drainer interface {
	// Drain returns once the process carries none.
	Drain()
}

// A Service is safe for concurrent use.
type Service struct {
	Options
	host  *run.Host
	local *local // nil if there is a Carrier
	room  room

	loaded    atomic.Pointer[loaded]
	reloading sync.Mutex
	observers atomic.Pointer[[]func(Observed, record.Event)]
	ended     atomic.Pointer[chan struct{}]
	draining  atomic.Bool
	unwritten atomic.Pointer[failure]
}

// Observed is the run that an event belongs to.
type Observed = run.Observed

// New claims the journal. The service accepts and carries runs from then on, and
// does all else during [Service.Run].
func New(ctx context.Context, o Options) (*Service, error) {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.MaxRuns, o.MaxQueue = cmp.Or(o.MaxRuns, DefaultMaxRuns), cmp.Or(o.MaxQueue, DefaultMaxQueue)
	if o.Stored == nil {
		o.Stored = func(origin record.Origin) record.Origin { return record.Origin{Scope: origin.Scope} }
	}
	if err := o.Journal.Claim(ctx, o.Carrier != nil); err != nil {
		return nil, err
	}
	s := &Service{Options: o}
	s.ended.Store(new(make(chan struct{})))
	s.observers.Store(new([]func(Observed, record.Event){s.logEvent}))
	s.publish(o.Workspace, nil, o.Workspace.Fingerprint())
	machine, _ := os.Hostname() // history does without it
	s.host = run.NewHost(run.HostOptions{
		Store: o.Journal, Key: seal.NewKey(o.Passphrase), Name: fmt.Sprint(machine, "/", os.Getpid()), URL: o.URL,
		Sessions: cmp.Or(o.MaxSessions, run.MostSessions), Slots: o.MaxRuns, Queue: queue{s}, Observe: s.observe,
	})
	if o.Carrier == nil {
		s.local = newLocal(s)
		return s, s.sweep(ctx) // before any new run, so that the queue keeps its order
	}
	return s, nil
}

// Run looks after the service until ctx ends, and then drains it.
func (s *Service) Run(ctx context.Context) {
	// Runs can be cancelled to the last.
	watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	var chores sync.WaitGroup
	chores.Go(func() { s.host.WatchCancelRequests(watching, func(id string) { _ = s.cancelQueued(watching, id) }) })
	chores.Go(func() { s.every(ctx, reloadInterval, "reload", s.reloadIfChanged) })
	chores.Go(func() { s.every(ctx, sweepInterval, "look for unfinished runs", s.sweep) })
	if s.Keep > 0 {
		chores.Go(func() { s.every(ctx, min(pruneInterval, s.Keep), "prune", s.prune) })
	}
	<-ctx.Done()
	s.draining.Store(true)
	s.Log.Info("draining")
	if s.local != nil {
		s.local.drain()
	} else if carrier, drains := s.Carrier.(Drainer); drains {
		carrier.Drain()
	}
	stopWatching()
	chores.Wait()
}

func (s *Service) every(ctx context.Context, interval time.Duration, what string, chore func(context.Context) error) {
	for ctx.Err() == nil {
		if err := chore(ctx); err != nil && ctx.Err() == nil {
			s.Log.Error("could not "+what, "error", err)
		}
		_ = clock.Sleep(ctx, interval)
	}
}

func (s *Service) prune(ctx context.Context) error {
	removed, err := s.Journal.Prune(ctx, time.Now().Add(-s.Keep), 0)
	if removed > 0 {
		s.Log.Info("pruned history", "runs", removed)
	}
	return err
}

// A failure is a write that the journal did not take.
type failure struct {
	error
	at time.Time
}

// Ready says why a new run would be refused now, if it would.
func (s *Service) Ready(ctx context.Context) error {
	if s.draining.Load() {
		return ErrDraining
	}
	// A server that is taken out of service gets no run to show that it has recovered.
	if last := s.unwritten.Load(); last != nil && time.Since(last.at) < sweepInterval {
		return last.error
	}
	return s.Journal.Ping(ctx)
}
