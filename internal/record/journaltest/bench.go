package journaltest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pipelark/pipelark/internal/record"
)

const (
	groupSize   = 32
	longHistory = 333_000 // runs of three activities each
)

// threeSteps returns a served run's events, as the commits that a service makes of them.
func threeSteps(start record.Event, status record.Status) [][]record.Event {
	commits := [][]record.Event{{start}, {taken(0, false)}}
	for _, name := range []string{"A", "B", "C"} {
		id, last := record.AttemptID{Path: name}, &commits[len(commits)-1]
		*last = append(*last, record.Event{At: start.At, Began: &record.AttemptStart{AttemptID: id, Name: name, Type: "Script", Input: []byte(`{"text":"SELECT 1"}`)}})
		commits = append(commits, []record.Event{{At: start.At, Finished: &record.AttemptEnd{AttemptID: id, Status: status, Output: []byte(`{"recordsAffected":1}`)}}})
	}
	commits[4] = append(commits[4], record.Event{At: start.At.Add(time.Second), Ended: &record.RunEnd{Status: status}})
	return commits
}

// BenchmarkWrites measures what the writers of runs wait for.
func BenchmarkWrites(b *testing.B, place Place) {
	start := record.RunStart{Pipeline: "Load", Definitions: []byte(strings.Repeat("x", 20_000))}
	b.Run("open and start", func(b *testing.B) {
		h := history{b, place(b)}
		must(b, h.open().Close())
		for b.Loop() {
			p := h.open()
			p.write(uuid.NewString(), 0, started(0, start), warned(""))
			must(b, p.Close())
		}
	})
	b.Run("middle of a run", func(b *testing.B) {
		p := (&history{b, place(b)}).open()
		p.write("a", 0, started(0, start))
		for next := int64(1); b.Loop(); next++ {
			p.write("a", next, warned("a step"))
		}
	})
	b.Run("served runs", func(b *testing.B) {
		p := (&history{b, place(b)}).open()
		must(b, p.Claim(b.Context(), false))
		start.Served, start.Queued = true, true
		for b.Loop() {
			batches := make([]record.Batch, groupSize)
			for i := range batches {
				batches[i].Run = uuid.NewString()
			}
			for _, events := range threeSteps(record.Event{At: time.Now(), Started: &start}, record.Succeeded) {
				for i, last := range batches {
					batches[i] = batch(last.Run, last.Next+int64(len(last.Events)), events...)
				}
				must(b, p.Append(b.Context(), batches))
			}
		}
		b.ReportMetric(float64(b.N*groupSize)/b.Elapsed().Seconds(), "runs/s")
	})
}

// BenchmarkLists measures first pages of a history with a million activity runs and as many firings.
// The database may settle once that is written.
func BenchmarkLists(b *testing.B, place Place, settle func()) {
	p := (&history{b, place(b)}).open()
	must(b, p.Claim(b.Context(), false))
	p.fillLongHistory()
	settle()
	all, lastHour := record.Span{From: noon(), To: time.Now()}, record.Span{From: minute(longHistory - 60), To: time.Now()}
	for name, filter := range map[string]record.Filter{
		"all":                 {},
		"top level":           {TopLevel: true},
		"common pipeline":     {Pipeline: "P1"},
		"rare pipeline":       {Pipeline: "Rare"},
		"pipelines":           {Pipelines: record.Choice[string]{In: []string{"P1", "P2"}}},
		"common status":       {Status: record.Succeeded},
		"rare status":         {Status: record.Failed},
		"pipeline and status": {Pipeline: "P1", Status: record.Failed},
		"latest ever updated": {Updated: all, LatestOnly: true},
		"lately updated":      {Updated: lastHour},
		"group":               {Groups: record.Choice[string]{In: []string{"none"}}},
		"trigger":             {Trigger: "none"},
		"carried":             {Carried: true},
		"by end":              {Order: record.ByEnd},
		"by status":           {Order: record.ByStatus},
		"by pipeline":         {Order: record.ByPipeline},
	} {
		filter.Limit = 100
		measure(b, "runs/"+name, func() (any, error) { return p.Runs(b.Context(), filter) })
	}
	for name, filter := range map[string]record.FiringFilter{
		"all":           {Descending: true, Limit: 100},
		"latest":        {Keys: []string{"t1"}, Descending: true, Limit: 1},
		"unsuccessful":  {Keys: []string{"t1"}, Statuses: record.Unsuccessful()},
		"mostly missed": {Statuses: record.Unsuccessful(), Limit: 100},
	} {
		measure(b, "firings/"+name, func() (any, error) { return p.TriggerRuns(b.Context(), filter) })
	}
	measure(b, "latest", func() (any, error) { return p.Latest(b.Context()) })
	measure(b, "unfinished", func() (any, error) { return p.Unfinished(b.Context()) })
	pruned := 0
	measure(b, "prune 200 runs", func() (any, error) {
		pruned += 200
		return p.Prune(b.Context(), minute(pruned), 0)
	})
}

func measure(b *testing.B, name string, ask func() (any, error)) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			_, err := ask()
			must(b, err)
		}
	})
}

func (p process) fillLongHistory() {
	const atOnce = 3000
	for first := 0; first < longHistory; first += atOnce {
		var batches []record.Batch
		var firings []record.Firing
		for i := first; i < first+atOnce; i++ {
			start, status := record.RunStart{Pipeline: fmt.Sprint("P", i%3), Served: true}, record.Succeeded
			if i%10_000 == 0 {
				status = record.Failed
			} else if i < 10 {
				start.Pipeline = "Rare"
			}
			start.Firing = &record.Firing{Key: "t1", Time: minute(i)}
			batches = append(batches, batch(uuid.NewString(), 0, slices.Concat(threeSteps(started(i, start), status)...)...))
			firings = append(firings, record.Firing{Key: "t2", Time: minute(i)}, record.Firing{Key: "t3", Time: minute(i)})
		}
		must(p, p.Append(p.Context(), batches))
		must(p, p.Miss(p.Context(), firings, record.Missed, ""))
	}
}
