package service

import (
	"context"
	"log/slog"
	"slices"

	"github.com/pipelark/pipelark/internal/record"
)

// Observe adds a function that sees every event that this process writes. It must be quick.
func (s *Service) Observe(see func(Observed, record.Event)) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	s.observers.Store(new(append(slices.Clone(*s.observers.Load()), see)))
}

func (s *Service) observe(run Observed, e record.Event) {
	for _, see := range *s.observers.Load() {
		see(run, e)
	}
}

func (s *Service) logEvent(run Observed, e record.Event) {
	log := func(level slog.Level, message string, more ...any) {
		s.Log.Log(context.Background(), level, message, append([]any{"run", run.ID, "pipeline", run.Pipeline}, more...)...)
	}
	switch {
	case e.Started != nil:
		log(slog.LevelDebug, "run accepted", "trigger", e.Started.Trigger.Name)
	case e.Warning != nil:
		log(slog.LevelDebug, "run warns", "warning", *e.Warning)
	case e.Ended != nil && e.Ended.Status == record.Succeeded:
		log(slog.LevelInfo, "run ended", "status", e.Ended.Status, "seconds", e.At.Sub(run.Start).Seconds())
	case e.Ended != nil:
		log(slog.LevelWarn, "run ended", "status", e.Ended.Status, "seconds", e.At.Sub(run.Start).Seconds(), "error", e.Ended.Message)
	}
}

// Ended returns a channel that is closed when this process has next recorded a run's end.
func (s *Service) Ended() <-chan struct{} { return *s.ended.Load() }

func (s *Service) announceEnd() { close(*s.ended.Swap(new(make(chan struct{})))) }
