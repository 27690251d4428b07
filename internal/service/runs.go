package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pipelark/pipelark/internal/check"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/workspace"
)

// Refusals of a call about one run.
var (
	ErrNotRunning = errors.New("the run has ended")
	ErrSignature  = run.ErrSignature
)

// Start accepts a manual run of a pipeline or an output. See [Service.Submit].
func (s *Service) Start(ctx context.Context, pipeline string, arguments jsontree.Node) (string, error) {
	w := s.Workspace()
	if pipeline == "" {
		return "", diag.List{diag.Errorf(diag.Pos{}, "unknown-pipeline", "no pipeline is named")}
	}
	request, err := w.Request(pipeline, arguments)
	if err != nil {
		return "", diag.From(err, diag.Pos{}, "")
	}
	return s.Submit(ctx, w, request)
}

// Submit rehearses a run, and returns its id once it is durably queued. The error
// is a [diag.List] if the run cannot start, [ErrQueueFull], [ErrDraining], a
// refusal or a failure of the journal.
func (s *Service) Submit(ctx context.Context, w *workspace.Workspace, request run.Request) (string, error) {
	if s.draining.Load() {
		return "", ErrDraining
	}
	if problems := check.BeforeRun(w.Engine, request); problems.Err() != nil {
		return "", problems.Errors()
	}
	request.Origin = s.Stored(w.Origin)
	id, err := s.host.Accept(ctx, w.Engine, request)
	if err != nil {
		return "", err
	}
	return id, nil
}

// RerunOptions say where a rerun starts: by default, at the failures.
type RerunOptions struct {
	From      string // an activity
	All       bool
	Arguments jsontree.Node // the secret parameters, given again

	// Apart makes it a run of its own with the same parameters, outside the group.
	Apart bool
}

// Rerun accepts a rerun of a run, or of its latest rerun if it has any. Its errors
// are those of [Service.Submit], [record.ErrNoRun] and [workspace.MissingSecrets].
func (s *Service) Rerun(ctx context.Context, id string, o RerunOptions) (string, error) {
	read := record.ReadLatest
	if o.Apart {
		read = record.Read
	}
	earlier, err := read(ctx, s.Journal, id)
	if err != nil {
		return "", err
	}
	w := s.Workspace()
	if earlier.Origin.Scope != w.Origin.Scope {
		return "", refusal(fmt.Errorf("run %s went to other databases than this server's, under another --env, --db or --connect; use 'pipelark rerun'", earlier.ID))
	}
	if o.Apart {
		earlier.Status, earlier.Firing, o.All = record.Succeeded, nil, true // only its parameters count
	}
	request, err := w.Rerun(earlier, workspace.RerunOptions{From: o.From, All: o.All, Arguments: o.Arguments})
	if _, missing := errors.AsType[workspace.MissingSecrets](err); missing {
		return "", err
	} else if err != nil {
		return "", refusal(err)
	}
	if o.Apart {
		request.Rerun = nil
	}
	return s.Submit(ctx, w, request)
}

func refusal(err error) error { return diag.From(err, diag.Pos{}, "invalid-rerun") }

// Cancel asks a run to stop, with the children that it waits for. If recursive, its
// other children are asked too. It does not wait.
func (s *Service) Cancel(ctx context.Context, id string, recursive bool) error {
	summary, err := record.Summarize(ctx, s.Journal, id)
	if err != nil {
		return err
	}
	left, err := record.CancelFamily(ctx, s.Journal, summary, recursive)
	if err != nil || len(left) == 0 {
		return cmp.Or(err, ErrNotRunning)
	}
	for _, unfinished := range left {
		if !s.host.Cancel(unfinished.ID) {
			_ = s.cancelQueued(ctx, unfinished.ID) // the request is stored, and is seen again
		}
	}
	return nil
}

func (s *Service) cancelQueued(ctx context.Context, id string) error {
	if s.local != nil {
		s.local.noteCancel(id)
	}
	defer s.announceEnd()
	return s.host.CancelQueued(ctx, id)
}

// Signed reports whether [Service.CallBack] takes a signature, so that a stranger's body need not be read.
func (s *Service) Signed(id, attempt, signature string) bool {
	return s.host.Signed(id, attempt, signature)
}

// CallBack stores the answer that a WebHook activity waits for. It fails with
// [ErrSignature], or with [record.ErrNoRun] once the run has ended.
func (s *Service) CallBack(ctx context.Context, id, attempt, signature string, body value.Value) error {
	return s.host.CallBack(ctx, id, attempt, signature, body)
}

// Carry carries a run from where the journal has it, and returns nil once the run
// has ended. After [record.ErrBusy] or any other error it must be called again.
// When ctx ends, it returns as soon as the activities under way have.
func (s *Service) Carry(ctx context.Context, id string) error {
	job, err := s.job(ctx, id)
	if err == nil {
		err = s.host.Carry(ctx, job, true, func() {})
	}
	if errors.Is(err, run.ErrEnded) {
		return nil
	}
	return err
}

func (s *Service) job(ctx context.Context, id string) (*run.Job, error) {
	w := s.Workspace()
	return s.host.Job(ctx, w.Engine, w.Origin.Scope, id)
}
