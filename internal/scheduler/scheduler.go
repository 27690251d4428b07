// Package scheduler fires the triggers of a service that have been started.
//
// All that must last is in the journal, which lets only one run take a firing
// and keeps the windows of a trigger to its concurrency. So any number of
// schedulers may share a journal with no leader, and each may die at any moment.
// What a scheduler holds in memory only saves it from reading again.
package scheduler

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/service"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/workspace"
)

// How often a scheduler looks for edits, and for what other processes have done.
const pollInterval = time.Second

// A Scheduler fires triggers while [Scheduler.Run] runs. It is safe for concurrent use.
type Scheduler struct {
	service  *service.Service
	journal  record.Store
	log      *slog.Logger
	switches switchboard
	lost     lostWork

	mu        sync.Mutex
	running   context.Context // that of Run, while it runs
	startsAll bool
	seen      *workspace.Workspace
	able      map[string]*trigger.Trigger // those of seen that can fire, by key
	watched   map[string]time.Time        // since when each of them could have been fired here
	told      map[*trigger.Trigger]bool   // those of seen that are logged as unable
	crews     map[string]*crew            // of those that are started
}

// New returns the scheduler of a service.
func New(svc *service.Service, log *slog.Logger) *Scheduler {
	s := &Scheduler{
		service: svc, journal: svc.Journal, log: log, crews: map[string]*crew{},
		switches: switchboard{journal: svc.Journal}, lost: lostWork{journal: svc.Journal},
	}
	svc.Observe(s.reopen)
	return s
}

// Run fires triggers until ctx ends.
func (s *Scheduler) Run(ctx context.Context) {
	s.mu.Lock()
	s.running = ctx
	s.mu.Unlock()
	trouble := complaint{log: s.log}
	for ctx.Err() == nil {
		if err := s.follow(ctx); ctx.Err() == nil {
			trouble.about(err, "cannot read or write the state of triggers")
		}
		_ = clock.Sleep(ctx, pollInterval)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.crews {
		c.halt()
	}
	clear(s.crews)
	s.running, s.seen, s.watched = nil, nil, nil
}

// follow makes what runs here agree with today's definitions and switches.
func (s *Scheduler) follow(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notice(s.service.Workspace())
	if s.startsAll {
		if err := s.startNew(ctx); err != nil {
			return err
		}
	}
	switches, err := s.switches.read(ctx)
	if err != nil || s.running == nil || s.running.Err() != nil {
		return err
	}
	for key, c := range s.crews {
		if t := s.able[key]; t != c.trigger || !same(switches[key], c.started) {
			delete(s.crews, key)
			if err := s.dismiss(ctx, c, t, switches[key]); err != nil {
				return err
			}
		}
	}
	for _, t := range s.seen.Triggers() {
		if err := s.attend(ctx, t, switches[t.Key]); err != nil {
			return err
		}
	}
	return nil
}

// attend gives a started trigger a crew, or says once why it has none.
func (s *Scheduler) attend(ctx context.Context, t *trigger.Trigger, state record.Switch) error {
	switch {
	case t.Disabled:
		return s.switches.unmark(ctx, t)
	case !state.Started || s.crews[t.Key] != nil:
	case s.able[t.Key] == t:
		return s.engage(ctx, t, state)
	case !s.told[t]:
		s.told[t] = true
		s.log.Error("trigger is started, but cannot fire", "trigger", t.Name, "reason", t.Obstacles().Error())
	}
	return nil
}

// notice takes in the triggers of a workspace, if it is new.
func (s *Scheduler) notice(w *workspace.Workspace) {
	if w == s.seen {
		return
	}
	able, watched := map[string]*trigger.Trigger{}, map[string]time.Time{}
	for _, t := range w.Triggers() {
		if len(t.Obstacles()) > 0 || able[t.Key] != nil {
			continue
		}
		since, known := s.watched[t.Key]
		if !known {
			since = now()
		}
		able[t.Key], watched[t.Key] = t, since
	}
	s.seen, s.able, s.watched, s.told = w, able, watched, map[*trigger.Trigger]bool{}
}

// now reads the wall clock alone, since the monotonic one stops while a machine sleeps.
func now() time.Time { return time.Now().UTC().Round(0) }

// A complaint logs an error once, however often in a row it comes.
type complaint struct {
	log  *slog.Logger
	last string
}

func (c *complaint) about(err error, message string) {
	if err == nil {
		c.last = ""
	} else if err.Error() != c.last {
		c.last = err.Error()
		c.log.Error(message, "error", c.last)
	}
}
