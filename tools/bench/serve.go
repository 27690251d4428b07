package main

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"time"
	"uuid"

	"golang.org/x/sync/errgroup"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/record/sqlite"
	"github.com/pipelark/pipelark/tools/internal/servers"
)

const clients = 16

// These have no peer, so each floor is the time allowed.
func serveWorkloads() []workload { return []workload{manyRuns(), longHistory()} }

func allowed(d time.Duration) func(*lab) sample { return func(*lab) sample { return sample{took: d} } }

func threeSteps(l *lab) {
	var steps []object
	for i := range 3 {
		step := script(fmt.Sprint("Step", i), "INSERT INTO events VALUES (@id, 'served')", object{"name": "id", "type": "Int32", "value": "@pipeline().parameters.id"})
		if i > 0 {
			step["dependsOn"] = []object{{"activity": fmt.Sprint("Step", i-1), "dependencyConditions": []string{"Succeeded"}}}
		}
		steps = append(steps, step)
	}
	l.define("pipeline", "P", object{"activities": steps, "parameters": object{"id": object{"type": "Int"}}})
}

// startRuns asks for runs from several clients, and returns how long it takes until all have ended.
func startRuns(s service, count int) (time.Duration, error) {
	started := time.Now()
	var calls errgroup.Group
	calls.SetLimit(clients)
	for i := range count {
		calls.Go(func() error {
			_, err := s.createRun("P", fmt.Sprintf(`{"id": %d}`, i))
			return err
		})
	}
	err := cmp.Or(calls.Wait(), s.awaitRuns())
	return time.Since(started), err
}

func manyRuns() workload {
	const count = 5000
	return workload{
		name: "serve", title: "`serve`, 5,000 runs of three INSERT Scripts through createRun, against 500 a second", runs: 3, target: 1,
		setUp: threeSteps, reset: emptyEvents, floor: allowed(count * time.Second / 500),
		pipelark: func(l *lab) sample {
			s := l.serving(func(s service) (time.Duration, error) { return startRuns(s, count) })
			expectEvents(3 * count)(l)
			return s
		},
	}
}

func longHistory() workload {
	return workload{
		name: "list", title: "`serve`, the slowest of five run lists with 1M activity runs stored, against 50 ms", runs: 5, target: 1,
		setUp: func(l *lab) {
			threeSteps(l)
			l.err = cmp.Or(l.err, storeRuns(l, 333_334))
		},
		floor:    allowed(50 * time.Millisecond),
		pipelark: func(l *lab) sample { return l.serving(slowestList) },
	}
}

func slowestList(s service) (slowest time.Duration, _ error) {
	console := func(query string) (int, error) {
		var reply struct {
			Runs []struct{} `json:"runs"`
		}
		err := s.call("/api/runs?limit=100"+query, "", &reply)
		return len(reply.Runs), err
	}
	for i, list := range []func() (int, error){
		func() (int, error) { return s.countRuns("", "") },
		func() (int, error) { return s.countRuns("PipelineName", "Equals", "Load7") },
		func() (int, error) { return s.countRuns("Status", "Equals", "Failed") },
		func() (int, error) { return console("") },
		func() (int, error) { return console("&pipeline=Load0&status=Failed") },
	} {
		started := time.Now()
		if count, err := list(); err != nil || count != 100 {
			return 0, cmp.Or(err, fmt.Errorf("list %d has %d runs, want a page of 100", i+1, count))
		}
		slowest = max(slowest, time.Since(started))
	}
	return slowest, nil
}

// storeRuns writes a history of three-step runs of 50 pipelines, of which one in a thousand failed.
func storeRuns(l *lab, count int) error {
	journal, err := sqlite.Open(l.ctx, filepath.Join(l.dir, ".pipelark"))
	if err != nil {
		return err
	}
	defer journal.Close()
	var batches []record.Batch
	for i := range count {
		id, at, end := uuid.New().String(), time.Now().Add(time.Duration(i-count)*time.Second), &record.RunEnd{Status: record.Succeeded}
		if i%1000 == 0 {
			end.Status = record.Failed
		}
		events := []record.Event{{At: at, Started: &record.RunStart{Pipeline: fmt.Sprint("Load", i%50), GroupID: id, Served: true, Parameters: []byte(`{"id":1}`)}}}
		for _, name := range []string{"Extract", "Load", "Publish"} {
			events = append(events,
				record.Event{At: at, Began: &record.AttemptStart{Path: name, Name: name, Type: "Script", Input: []byte(`{"scripts":[{"text":"INSERT INTO events VALUES (1)"}]}`)}},
				record.Event{At: at, Finished: &record.AttemptEnd{Path: name, Status: record.Succeeded, Output: []byte(`{"recordsAffected":1}`)}})
		}
		if batches = append(batches, record.Batch{Run: id, Events: append(events, record.Event{At: at, Ended: end})}); len(batches) == 5000 || i == count-1 {
			if err := journal.Append(l.ctx, batches); err != nil {
				return err
			}
			batches = nil
		}
	}
	return nil
}

// onWorkers is the job of manyRuns on several processes, which here share one machine with Temporal.
func onWorkers() workload {
	const count = 1000
	return workload{
		name: "workers", title: "1,000 three-Script runs on Temporal and two workers, against `serve` alone",
		setUp: threeSteps, reset: emptyEvents, check: expectEvents(3 * count),
		floor: func(l *lab) sample {
			return l.serving(func(s service) (time.Duration, error) { return startRuns(s, count) })
		},
		pipelark: func(l *lab) sample {
			temporal, err := servers.Temporal(l.ctx, l.tools)
			if l.err = cmp.Or(l.err, err); err != nil {
				return sample{}
			}
			defer func() { l.err = cmp.Or(l.err, temporal.Stop()) }()
			shared := []string{"--state", l.server.URL, "--temporal", temporal.URL, "--max-sessions", "16"}
			ctx, stop := context.WithCancel(l.ctx)
			var workers sync.WaitGroup
			defer workers.Wait()
			defer stop()
			for range 2 {
				worker := exec.CommandContext(ctx, l.binary, append([]string{"worker", "--db", l.server.URL}, shared...)...)
				worker.Dir = l.dir
				workers.Go(func() {
					_ = worker.Run() // it is killed in the end
					stop()           // one that ends sooner must not leave the runs waiting
				})
			}
			inner := *l
			inner.ctx = ctx
			s := inner.serving(func(s service) (time.Duration, error) { return startRuns(s, count) }, shared...)
			l.err = inner.err
			return s
		},
	}
}
