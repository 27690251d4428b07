//go:build unix

package faulttest

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
)

func TestOneSlotSufficesForParents(t *testing.T) {
	t.Parallel()
	l := newCluster(t)
	server := l.serve()
	ids := []string{server.run("Parent"), server.run("Caller"), server.run("Single"), server.run("Parent")}
	h := l.history()
	if taken := h.list(record.Filter{Status: record.Queued}); len(taken) != len(ids) {
		t.Errorf("only %d runs are queued, although there is no worker", len(taken))
	}
	worker := l.worker("--max-runs=1")
	h.awaitSuccess(ids...)
	l.audit().wantNoHarm()
	if _, metrics := worker.call(t.Context(), http.MethodGet, "/metrics", ""); !strings.Contains(metrics, `pipelark_runs_ended_total{pipeline="Parent",status="Succeeded"} 2`) {
		t.Errorf("the worker's metrics lack its runs:\n%s", metrics)
	}
	if status := worker.status("/api/runs"); status != http.StatusNotFound {
		t.Errorf("a worker answers the API with %d", status)
	}
}

// A parent that waits for a place must not keep out the run that has the place.
func TestAParentGivesUpTheLastSlot(t *testing.T) {
	t.Parallel()
	l := newCluster(t)
	server, first, h := l.serve(), l.worker("--max-runs=1", "--heartbeat-timeout=10s"), l.history()
	l.closeGate("Single")
	server.run("Single")
	l.awaitAtGate()
	l.worker("--max-runs=1")
	parent := server.run("Caller")
	l.await("the parent to call", func() bool { return attempt(h.read(parent), "Awaited") != nil })
	first.crash()
	l.openGate()
	h.awaitSuccess(parent)
	l.audit()
}

func TestQueuedRunsHoldNoSlotAndKeepTheirOrder(t *testing.T) {
	t.Parallel()
	l := newCluster(t)
	server, worker, h, temporal := l.serve(), l.worker("--max-runs=2"), l.history(), l.temporal()
	l.closeGate("Single")
	ids := []string{server.run("Single")}
	l.awaitAtGate()
	for range 10 {
		ids = append(ids, server.run("Single"))
	}
	h.awaitSuccess(server.run("Chain"))

	l.await("the first in the queue to ask again", func() bool { return temporal.tries(ids[1]) > 1 })
	before := len(temporal.events(ids[1]))
	l.await("it to ask some more", func() bool { return temporal.tries(ids[1]) > 4 })
	if after := len(temporal.events(ids[1])); after != before {
		t.Errorf("waiting made the workflow's history grow from %d to %d events", before, after)
	}
	l.openGate()
	h.awaitSuccess(ids...)
	if !slices.IsSortedFunc(ids, func(x, y string) int { return h.takes(x)[0].At.Compare(h.takes(y)[0].At) }) {
		t.Error("the runs did not keep their order")
	}
	t.Logf("%v from one run's end to the next one's", h.read(ids[10]).End.Sub(h.read(ids[0]).End)/10)
	if complaint := regexp.MustCompile(`level=(WARN|ERROR).*(Queued|cancel|signal).*`).FindString(worker.log()); complaint != "" {
		t.Errorf("the worker complains of its routine: %s", complaint)
	}
	l.audit().wantNoHarm()
}

func TestATerminatedWorkflowIsStartedAgain(t *testing.T) {
	t.Parallel()
	l := newCluster(t)
	id, temporal := l.serve().run("Chain"), l.temporal()
	l.await("the delivery", func() bool { return len(temporal.events(id)) > 0 })
	l.must(temporal.TerminateWorkflow(t.Context(), workflowOf(id), "", "a slip"))
	l.worker()
	l.history().awaitSuccess(id)
	l.audit().wantNoHarm()
}

func TestHistoriesAndScopesShareANamespace(t *testing.T) {
	t.Parallel()
	l, neighbour := newCluster(t), newCluster(t)
	server := l.serve()
	id, temporal := server.run("Chain"), l.temporal()
	l.await("the delivery", func() bool { return len(temporal.events(id)) > 0 })
	// Whoever sweeps next starts it again, and must not do so for the wrong workers.
	l.must(temporal.TerminateWorkflow(t.Context(), workflowOf(id), "", "a slip"))
	server.crash()

	otherScope, otherHistory := l.worker("--env=other"), neighbour.worker()
	h := l.history()
	h.awaitSuccess(l.serve("--env=other").run("Chain"))
	neighbour.history().awaitSuccess(neighbour.serve().run("Chain"))
	if run := h.read(id); run.Status != record.Queued {
		t.Errorf("a run without a worker of its own is %s: %s", run.Status, run.Message)
	}

	own := l.worker("--state=" + withOption(l.state, "application_name", "elsewhere"))
	h.awaitSuccess(id)
	queue := func(p *process) string { return p.awaitLine(regexp.MustCompile(`taskQueue=(\S+)`))[1] }
	if queue(own) != queue(server) || queue(own) == queue(otherScope) || queue(own) == queue(otherHistory) {
		t.Errorf("task queues: %s of the server, %s of its worker, %s and %s of the others", queue(server), queue(own), queue(otherScope), queue(otherHistory))
	}
}

func TestAWorkerWithoutAKeyWarnsAndOpensNoSecret(t *testing.T) {
	t.Parallel()
	l := newCluster(t)
	id := l.serve().run("Secrets")
	l.env = append(l.env, "PIPELARK_TOKEN=")
	if worker := l.worker(); !strings.Contains(worker.log(), "PIPELARK_SECRETS_KEY") {
		t.Errorf("there is no warning:\n%s", worker.log())
	}
	if run := l.history().awaitEnd(id); run.Status != record.Interrupted || !strings.Contains(run.Message, "another key") || len(run.Attempts) > 0 {
		t.Errorf("the run is %s after %d attempts: %s", run.Status, len(run.Attempts), run.Message)
	}
}

func TestWhatCannotWorkIsRefused(t *testing.T) {
	t.Parallel()
	l := newCluster(t)
	state, temporal := l.flags[0], l.flags[1]
	for _, command := range []string{"serve", "worker"} {
		l.launch(command, "--listen=127.0.0.1:0", temporal).wantExit(2, "add --state postgres://")
		l.start(command, "--temporal=").wantExit(2, "HOST:PORT")
		l.start(command, "--temporal="+sqltest.ClosedPort(t)).wantExit(2, "cannot use Temporal at 127.0.0.1:")
	}
	l.launch("worker", state).wantExit(2, "a worker needs --temporal")
	l.start("worker", "--heartbeat-timeout=1ms").wantExit(2, "at least 2s")

	l.serve()
	l.launch("serve", "--listen=127.0.0.1:0", state).wantExit(2, "another server uses this history")
	l.env = append(l.env, "TEMPORAL_NAMESPACE=absent")
	l.start("worker").wantExit(2, "there is no namespace 'absent'")
}
