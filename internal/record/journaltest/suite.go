// Package journaltest is the suite that every [record.Store] passes.
package journaltest

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

// A Place returns an empty history, as a function that opens it. Each call of
// that stands for another process.
type Place func(testing.TB) (open func() (record.Store, error))

// Run runs the suite.
func Run(t *testing.T, place Place) {
	for name, test := range map[string]func(*history){
		"events come back whole":                       eventsComeBackWhole,
		"odd text cannot fail a write":                 oddTextIsStored,
		"a stale writer is fenced off":                 staleWritersAreFenced,
		"one of many takers wins":                      oneTakerWins,
		"crossing appends do not deadlock":             crossingAppends,
		"only a served run outlives its process":       servedRunsOutliveTheirProcess,
		"a limit holds queued runs back":               limitHoldsRunsBack,
		"limits hold across processes":                 limitsHoldAcrossProcesses,
		"one rerun goes on from a run":                 oneRerunGoesOn,
		"cancel requests reach any process":            cancelRequests,
		"boxes last as long as their run":              boxes,
		"a claim is shared or exclusive":               claims,
		"a history has one identity":                   oneIdentity,
		"a switch keeps its time":                      switches,
		"one run takes a firing":                       oneRunTakesAFiring,
		"a missed firing may be taken later":           missedFirings,
		"a trigger has so many runs at once":           mostRunsOfATrigger,
		"lists of firings agree with a model":          firingLists,
		"a summary tells of the run":                   summaries,
		"lists of runs agree with a model":             runLists,
		"a malformed cursor is refused":                malformedCursors,
		"firings are listed by when they were active":  activeFirings,
		"prune spares what is going or needed":         pruneSpares,
		"prune spares what a rerun goes on from":       pruneSparesWhatARerunGoesOnFrom,
		"prune goes through a long history":            pruneALongHistory,
		"pruned definitions are stored again":          prunedDefinitionsReturn,
		"a reader does not keep a writer waiting":      readersDoNotBlock,
		"processes that start at once share a history": simultaneousStarts,
	} {
		t.Run(name, func(t *testing.T) { test(&history{t, place(t)}) })
	}
}

// A history is the place of one test.
type history struct {
	testing.TB
	connect func() (record.Store, error)
}

// A process has the history open.
type process struct {
	testing.TB
	record.Store
}

func (h *history) open() process {
	h.Helper()
	store, err := h.connect()
	must(h, err)
	h.Cleanup(func() { store.Close() })
	return process{h.TB, store}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// refused wants a refusal in its own words, without the name of the history before them.
func refused(t testing.TB, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) || !strings.HasPrefix(got.Error(), want.Error()) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func noon() time.Time { return time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC) }

func minute(n int) time.Time { return noon().Add(time.Duration(n) * time.Minute) }

func started(at int, start record.RunStart) record.Event {
	return record.Event{At: minute(at), Started: &start}
}

func queued(at int, pipeline string) record.Event {
	return started(at, record.RunStart{Pipeline: pipeline, Queued: true, Served: true})
}

func taken(limit int, inOrder bool) record.Event {
	return record.Event{At: noon(), Taken: &record.Take{Limit: limit, InOrder: inOrder}}
}

func warned(text string) record.Event { return record.Event{At: noon(), Warning: &text} }

func ended(at int, status record.Status) record.Event {
	return record.Event{At: minute(at), Ended: &record.RunEnd{Status: status}}
}

func batch(run string, next int64, events ...record.Event) record.Batch {
	return record.Batch{Run: run, Next: next, Events: events}
}

func (p process) try(run string, next int64, events ...record.Event) error {
	return p.Append(p.Context(), []record.Batch{batch(run, next, events...)})
}

func (p process) write(run string, next int64, events ...record.Event) {
	p.Helper()
	must(p, p.try(run, next, events...))
}

func (p process) list(filter record.Filter) []record.Summary {
	p.Helper()
	runs, err := p.Runs(p.Context(), filter)
	must(p, err)
	return runs
}

func ids(runs []record.Summary) string {
	var all []string
	for _, run := range runs {
		all = append(all, run.ID)
	}
	return strings.Join(all, " ")
}

// status returns a run's status, on which its summary and its events must agree.
func (p process) status(id string) record.Status {
	p.Helper()
	run, err := record.Read(p.Context(), p, id)
	must(p, err)
	want(p, "the listed status of "+id, p.list(record.Filter{IDPrefix: id})[0].Status, run.Status)
	return run.Status
}

// race lets several processes try something at once, and returns how many
// were let through. The others must get the refusal.
func race(processes []process, refusal error, try func(i int, p process) error) int {
	errs := make(chan error)
	for i, p := range processes {
		go func() { errs <- try(i, p) }()
	}
	passed := 0
	for range processes {
		if err := <-errs; err == nil {
			passed++
		} else if !errors.Is(err, refusal) {
			processes[0].Errorf("got %v, want %v", err, refusal)
		}
	}
	return passed
}

// crowd returns six writers in three processes.
func (h *history) crowd() []process {
	return slices.Repeat([]process{h.open(), h.open(), h.open()}, 2)
}
