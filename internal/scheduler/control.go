package scheduler

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/service"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/workspace"
)

// NotFound is the error that names a trigger or a firing which there is not.
type NotFound string

func (e NotFound) Error() string { return string(e) }

// Refused is the error of a request that the state of a trigger or a firing does not allow.
type Refused string

func (e Refused) Error() string { return string(e) }

// Find returns today's trigger with a name, in any case.
func (s *Scheduler) Find(name string) (*trigger.Trigger, error) {
	return find(s.service.Workspace(), name)
}

func find(w *workspace.Workspace, name string) (*trigger.Trigger, error) {
	if t := w.Triggers().Find(name); t != nil {
		return t, nil
	}
	var names []string
	for _, t := range w.Triggers() {
		names = append(names, t.Name)
	}
	return nil, NotFound(diag.Errorf(diag.Pos{}, "", "no trigger is named '%s'", name).WithHint(diag.Suggest(name, names)).Error())
}

// Switches returns the state of each trigger that has been started or stopped, by its key.
func (s *Scheduler) Switches(ctx context.Context) (map[string]record.Switch, error) {
	return s.switches.read(ctx)
}

// Start lets a trigger fire from now on, in every process that shares the journal.
func (s *Scheduler) Start(ctx context.Context, name string) error {
	t, err := s.Find(name)
	if err != nil {
		return err
	}
	if obstacles := t.Obstacles(); len(obstacles) > 0 {
		return Refused(fmt.Sprintf("the trigger '%s' cannot be started: %v", t.Name, obstacles))
	}
	if _, err := s.switches.read(ctx); err != nil {
		return err
	}
	if err := s.start(ctx, t); err != nil {
		return err
	}
	return s.follow(ctx)
}

func (s *Scheduler) start(ctx context.Context, t *trigger.Trigger) error {
	if _, err := s.switches.mark(ctx, t); err != nil {
		return err
	}
	if err := s.switches.set(ctx, t.Key, true); err != nil {
		return err
	}
	s.log.Info("trigger started", "trigger", t.Name)
	return nil
}

// Stop keeps a trigger from firing. The runs that it has started go on.
func (s *Scheduler) Stop(ctx context.Context, name string) error {
	t, err := s.Find(name)
	if err != nil {
		return err
	}
	if err := s.switches.set(ctx, t.Key, false); err != nil {
		return err
	}
	s.log.Info("trigger stopped", "trigger", t.Name)
	return s.follow(context.WithoutCancel(ctx))
}

// StartAll starts every trigger that can fire, and from now on each that an edit
// adds or mends. One that has been stopped stays so: a restart must not undo that.
func (s *Scheduler) StartAll(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.startsAll = true
	s.notice(s.service.Workspace())
	if err := s.startNew(ctx); err != nil {
		return err
	}
	for _, t := range s.seen.Triggers() {
		if state, switched := s.switches.known()[t.Key]; switched && !state.Started {
			s.log.Warn("trigger stays stopped", "trigger", t.Name, "since", state.Since)
		} else if obstacles := t.Obstacles(); len(obstacles) > 0 {
			s.log.Warn("trigger cannot be started", "trigger", t.Name, "reason", obstacles.Error())
		}
	}
	return nil
}

// startNew starts the triggers that can fire and have never been started or stopped.
func (s *Scheduler) startNew(ctx context.Context) (err error) {
	switches, fresh := s.switches.known(), false
	for key, t := range s.able {
		if _, switched := switches[key]; !switched && !fresh {
			if switches, err = s.switches.read(ctx); err != nil {
				return err
			}
			fresh = true
		}
		if _, switched := switches[key]; !switched {
			if err := s.start(ctx, t); err != nil {
				return err
			}
		}
	}
	return nil
}

// Rerun runs a firing again from its first activity, with today's definitions,
// and returns the new run. That may be its first: it may have been missed, or be
// a window that is due. The trigger need not be started.
func (s *Scheduler) Rerun(ctx context.Context, name, id string) (string, error) {
	w := s.service.Workspace()
	t, err := find(w, name)
	if err != nil {
		return "", err
	}
	if problems := t.Problems.Errors(); len(problems) > 0 {
		return "", Refused(fmt.Sprintf("the trigger '%s' has a mistake: %v", t.Name, problems))
	}
	found, err := s.firing(ctx, t, id)
	if err != nil {
		return "", err
	}
	if found.Status.Unfinished() {
		return "", Refused(fmt.Sprintf("its run %s has not ended; wait for it, or cancel it", found.Run))
	}
	f := record.Firing{Key: found.Key, Time: found.Time}
	if t.Series != nil {
		cell := t.Series.Cell(found.Time)
		why, err := s.whyWaiting(ctx, t, []int64{cell})
		if err != nil {
			return "", err
		}
		if why[cell] != "" {
			return "", Refused("the window " + why[cell])
		}
		f = t.Firing(cell)
	}
	f.Replaces = found.Run
	run, err := s.submit(ctx, w, t, found.Target, f, true)
	switch _, refused := errors.AsType[refusal](err); {
	case refused, errors.Is(err, record.ErrFired):
		return "", Refused(err.Error())
	case errors.Is(err, record.ErrBusy):
		return "", Refused(fmt.Sprintf("%s is running as many windows as its concurrency of %d allows; try again when one has ended", t.Name, f.Most))
	}
	return run, err
}

// reopen has a window that a user runs again looked at again, so that its retry policy applies.
func (s *Scheduler) reopen(_ service.Observed, e record.Event) {
	if e.Started == nil || e.Started.Firing == nil || e.Started.Firing.Unasked {
		return
	}
	go func(f record.Firing) { // whoever has the lock may be waiting for the caller
		s.mu.Lock()
		defer s.mu.Unlock()
		if c := s.crews[f.Key]; c != nil && c.windows != nil {
			c.windows.reopen(c.trigger.Series.Cell(f.Time))
		}
	}(*e.Started.Firing)
}

// Cancel cancels the run of a firing and those that it has started, or a window that has had none.
func (s *Scheduler) Cancel(ctx context.Context, name, id string) error {
	t, err := s.Find(name)
	if err != nil {
		return err
	}
	found, err := s.firing(ctx, t, id)
	if err == nil && (found.Status == trigger.Due || found.Status == trigger.Waiting) {
		window := record.Firing{Key: found.Key, Time: found.Time, Until: found.Until}
		if err := s.journal.Miss(ctx, []record.Firing{window}, record.Cancelled, "the window was cancelled before it ran"); err != nil {
			return err
		}
		if found, err = s.firing(ctx, t, id); found.Run == "" { // or else a run got there first
			return err
		}
	}
	if err != nil {
		return err
	}
	if !found.Status.Unfinished() {
		return Refused(fmt.Sprintf("the firing of %s has no run to cancel: its status is %s", found.Time.Format(time.RFC3339), found.Status))
	}
	return s.service.Cancel(ctx, found.Run, true)
}
