package service

import (
	"context"
	"crypto/sha256"

	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/workspace"
)

type loaded struct {
	workspace   *workspace.Workspace
	stale       diag.List
	fingerprint [sha256.Size]byte // taken before the files were read, so that no edit is missed
}

// Workspace returns the current definitions. A reload replaces them, and never changes them.
func (s *Service) Workspace() *workspace.Workspace { return s.loaded.Load().workspace }

// Stale says what is wrong with the edits that the last reload left out.
func (s *Service) Stale() diag.List { return s.loaded.Load().stale }

// Reload reads the factory's files again. Runs that have been accepted keep their definitions.
func (s *Service) Reload() {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	fingerprint := s.Workspace().Fingerprint()
	next, stale := s.Workspace().Reopen()
	s.publish(next, stale, fingerprint)
	s.Log.Info("reloaded the factory", "pipelines", len(next.Factory.Pipelines))
	for _, problem := range stale {
		s.Log.Error("kept the last good definition", "error", problem.Message, "at", problem.Pos.String())
	}
}

func (s *Service) publish(w *workspace.Workspace, stale diag.List, fingerprint [sha256.Size]byte) {
	if !w.Engine.Served { // else it is published already, and runs read it
		w.Engine.Served = true
	}
	s.loaded.Store(&loaded{w, stale, fingerprint})
}

// reloadIfChanged lets the files settle first, since one that is half written may look like a good edit.
func (s *Service) reloadIfChanged(ctx context.Context) error {
	last := s.loaded.Load()
	if seen := last.workspace.Fingerprint(); seen != last.fingerprint && clock.Sleep(ctx, settleTime) == nil && last.workspace.Fingerprint() == seen && s.loaded.Load() == last {
		s.Reload()
	}
	return nil
}
