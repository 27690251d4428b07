//go:build unix

package faulttest

import (
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

// inBothWays runs a test against a lone server and against a worker. Its start gives
// the process that carries runs, and the one that accepts them.
func inBothWays(t *testing.T, test func(l *lab, start func(flags ...string) (carrier, server *process))) {
	t.Parallel()
	t.Run("server", func(t *testing.T) {
		t.Parallel()
		l := newLab(t)
		test(l, func(flags ...string) (_, _ *process) {
			server := l.serve(flags...)
			return server, server
		})
	})
	t.Run("worker", func(t *testing.T) {
		t.Parallel()
		l := newCluster(t)
		server := l.serve()
		// A run that moves on has not waited for a heartbeat.
		test(l, func(flags ...string) (_, _ *process) {
			return l.worker(append(flags, "--heartbeat-timeout=1h")...), server
		})
	})
}

func TestShortRunsEndWithinTheGrace(t *testing.T) {
	inBothWays(t, func(l *lab, start func(...string) (_, _ *process)) {
		carrier, server := start("--grace=1h")
		l.closeGate("Gated")
		id := server.run("Gated")
		l.awaitAtGate()
		if carrier.askToStop(); carrier == server {
			server.wantUnavailable()
		} else if status := carrier.status("/readyz"); status != 503 {
			l.Errorf("/readyz gave %d during a drain", status)
		}
		l.openGate()
		carrier.wantExit(0, "")
		if run := l.history().read(id); run.Status != record.Succeeded {
			l.Fatalf("the run is %s: %s", run.Status, run.Message)
		}
		l.audit().wantNoHarm()
	})
}

func TestLongRunsAreLeftWhole(t *testing.T) {
	inBothWays(t, func(l *lab, start func(...string) (_, _ *process)) {
		carrier, server := start("--grace=0s")
		h := l.history()
		l.closeGate("Gated")
		gated := server.run("Gated")
		l.awaitAtGate()
		patient := server.run("Patient")
		l.await("the Wait to begin", func() bool { return attempt(h.read(patient), "Rest") != nil })
		carrier.askToStop()
		l.openGate()
		carrier.wantExit(0, "")
		left := attempt(h.read(patient), "Rest")
		if left.Result.Status != record.InProgress {
			l.Fatalf("the Wait was not left, but is %s", left.Result.Status)
		}

		// From here, a Wait that began anew would take far longer than one that kept its deadline.
		time.Sleep(time.Until(left.Start.Add(longWait * 4 / 5)))
		start()
		h.awaitSuccess(gated, patient)
		waited, resumed := attempt(h.read(patient), "Rest"), h.takes(patient)[1].At
		if waited.End.Sub(left.Start) < longWait-time.Millisecond || waited.End.Sub(resumed) >= longWait {
			l.Errorf("a Wait of %v began at %v, was taken over at %v and ended at %v", longWait, left.Start, resumed, waited.End)
		}
		l.audit().wantNoHarm()
	})
}

func TestASecondServerIsRefused(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	first := l.serve()
	l.closeGate("Gated")
	id := first.run("Gated")
	l.awaitAtGate()
	l.start("serve").wantExit(2, "another server uses this history")
	l.openGate()
	l.history().awaitSuccess(id)
	l.audit().wantNoHarm()
}
