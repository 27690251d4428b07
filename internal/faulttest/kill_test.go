//go:build unix

package faulttest

import (
	"slices"
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

func TestAServerIsKilledAHundredTimes(t *testing.T) {
	const windows = 60
	l := newLab(t)
	l.writeTrigger(windows)
	moments, requests := l.random(1), l.random(2)
	linger := func(most int) { time.Sleep(time.Duration(moments.IntN(most*1000)) * time.Microsecond) }
	for range 100 {
		server := l.start("serve", "--start-triggers")
		if moments.IntN(10) == 0 { // while it starts, or recovers
			linger(150)
			server.crash()
			continue
		}
		// Counting statements gives a slow machine as much work between kills as a fast one.
		stopLoad := server.ready().load(requests, 40)
		l.awaitStatements(1 + moments.IntN(60))
		linger(100)
		server.crash()
		stopLoad()
	}
	l.serve()
	l.awaitWindows(windows)
	a := l.audit()
	a.wantEachWindowOnce(windows)
	if a.unknown < 20 {
		t.Errorf("only %d statements were hit under way", a.unknown)
	}
	for _, pipeline := range variety {
		if a.resumed[pipeline] == 0 {
			t.Errorf("no run of %s was hit under way", pipeline)
		}
	}
	if a.survived["Secrets"] == 0 {
		t.Error("no run with secrets went on to succeed after a kill")
	}
}

func TestWorkersAreKilledAndPaused(t *testing.T) {
	const windows, rounds = 20, 3
	l := newCluster(t)
	l.writeTrigger(windows)
	moments := l.random(1)
	newWorker := func() *process { return l.worker("--heartbeat-timeout=4s") }
	servers := []*process{l.serve("--start-triggers"), l.serve("--start-triggers")}
	workers := []*process{newWorker(), newWorker(), newWorker()}
	h := l.history()

	for round := range uint64(rounds) {
		stopFirst, stopSecond := servers[0].load(l.random(10+round), 30), servers[1].load(l.random(20+round), 30)
		moments.Shuffle(len(workers), func(i, j int) { workers[i], workers[j] = workers[j], workers[i] })
		killed, paused := workers[0], workers[1]
		l.awaitStatements(50 + moments.IntN(150))

		// Whatever else they do at that moment, each is in the middle of a statement.
		l.closeGate()
		held := []string{holdAtGate(h, servers[0], killed), holdAtGate(h, servers[1], paused)}
		time.Sleep(time.Duration(moments.IntN(200)) * time.Millisecond)
		paused.pause()
		killed.crash()
		l.openGate()
		for _, id := range held {
			if run := h.awaitEnd(id); !isUnknown(attempt(run, "Gate")) {
				t.Errorf("the run %s is %s, although no worker learnt how its statement ended", id, run.Status)
			}
		}
		paused.resume()
		workers[0] = newWorker()
		l.awaitStatements(50 + moments.IntN(150))

		servers[0].crash()
		stopFirst()
		stopSecond()
		servers[0], servers[1] = servers[1], l.serve()
	}
	// The worker that was paused last is still of use.
	workers[0].stop()
	workers[2].stop()
	h.awaitEnd(servers[0].run("Chain"))
	l.awaitWindows(windows)
	a := l.audit()
	a.wantEachWindowOnce(windows)
	if len(a.resumed) < 2 {
		t.Errorf("the faults hit too little of the load: %v", a.resumed)
	}
	temporal := l.temporal()
	for _, id := range l.accepted {
		temporal.wantNothingButTheID(id)
	}
}

// holdAtGate starts runs until a worker has one whose statement cannot end.
func holdAtGate(h history, server, worker *process) (id string) {
	for {
		id = server.run("Gated")
		var takes []record.Event
		h.lab.await("a worker to take "+id, func() bool {
			takes = h.takes(id)
			return len(takes) > 0
		})
		if slices.ContainsFunc(takes, func(e record.Event) bool { return worker.is(e.Taken.Host) }) {
			h.lab.await("the statement of "+id, func() bool { return attempt(h.read(id), "Gate") != nil })
			return id
		}
	}
}
