//go:build unix

package faulttest

import (
	"slices"
	"testing"
	"time"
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
	newWorker := func() *process { return l.worker("--heartbeat-timeout=10s", "--max-sessions=24") }
	servers := []*process{l.serve("--start-triggers"), l.serve("--start-triggers")}
	workers := []*process{newWorker(), newWorker(), newWorker()}
	h := l.history()

	for round := range uint64(rounds) {
		moments.Shuffle(len(workers), func(i, j int) { workers[i], workers[j] = workers[j], workers[i] })
		killed, paused := workers[0], workers[1]
		// Whatever else they do at the moment of the fault, each is in the middle of a statement.
		l.closeGate("Gated")
		held := holdAtGate(h, servers[0], killed, paused)
		stopFirst, stopSecond := servers[0].load(l.random(10+round), 50), servers[1].load(l.random(20+round), 50)
		l.awaitStatements(20 + moments.IntN(100))
		time.Sleep(time.Duration(moments.IntN(100)) * time.Millisecond)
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
		l.awaitStatements(20 + moments.IntN(100))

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
	if len(a.resumed) < 3 {
		t.Errorf("the faults hit too little of the load: %v", a.resumed)
	}
	temporal := l.temporal()
	for _, id := range l.accepted {
		temporal.wantNothingButTheID(id)
	}
}

// holdAtGate starts runs until each worker has one whose statement cannot end.
func holdAtGate(h history, server *process, workers ...*process) (held []string) {
	for len(workers) > 0 {
		id := server.run("Gated")
		h.lab.await("the statement of "+id, func() bool { return attempt(h.read(id), "Gate") != nil })
		host := h.takes(id)[0].Taken.Host
		if i := slices.IndexFunc(workers, func(p *process) bool { return p.is(host) }); i >= 0 {
			held, workers = append(held, id), slices.Delete(workers, i, i+1)
		}
	}
	return held
}
