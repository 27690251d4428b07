package server

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/service"
)

// hasMetrics waits for some lines, as a run's end may be read before it is counted.
func (h *harness) hasMetrics(lines ...string) {
	h.t.Helper()
	h.until("/metrics", func(a *answer) bool {
		return !slices.ContainsFunc(lines, func(line string) bool { return !strings.Contains(a.text, "\n"+line+"\n") })
	})
}

func TestMetricsCountRunsAndRequests(t *testing.T) {
	h := newHarness(t, factoryFiles)
	h.write("pipeline/Odd.json", `{"name": "a\"}, b=\\\n{\\", "properties": {"activities": []}}`)
	h.server.Service.Reload()
	h.await(h.start("a\"}, b=\\\n{\\", `{}`), "Succeeded")
	h.await(h.start("Flaky", `{}`), "Failed")
	h.await(h.start("Hold", `{}`), "InProgress")
	h.start("Hold", `{}`)
	h.call("BREW", "/made/up", "")
	h.hasMetrics(
		`pipelark_runs_accepted_total{pipeline="Hold"} 2`,
		`pipelark_runs_ended_total{pipeline="Flaky",status="Failed"} 1`,
		`pipelark_runs_ended_total{pipeline="a\"}, b=\\\n{\\",status="Succeeded"} 1`,
		`pipelark_activity_attempts_total{pipeline="Flaky",status="Succeeded"} 1`,
		`pipelark_run_duration_seconds_bucket{pipeline="Flaky",le="3600"} 1`,
		`pipelark_http_requests_total{method="POST",route="/api/runs",code="200"} 4`,
		`pipelark_http_requests_total{method="",route="unknown",code="404"} 1`,
		`# TYPE pipelark_runs_accepted_total counter`,
		`pipelark_runs_queued 1`, `pipelark_runs_in_progress 1`, `pipelark_journal_up 1`, `pipelark_definitions_stale 0`,
	)
}

func TestEachRequestIsOneLineOfLog(t *testing.T) {
	h := newHarness(t, factoryFiles)
	h.start("Quick", `{}`)
	h.get("/api/session?private")
	h.call("POST", "/api/runs", `{"private": 1}`)
	h.call("GET", "/api/runs", "", "Authorization", "Bearer private")
	log := h.log.String()
	for _, line := range []string{
		"level=INFO msg=request method=POST path=/api/runs status=200", "level=DEBUG msg=request method=GET path=/api/session status=200",
		"level=INFO msg=request method=POST path=/api/runs status=400", "level=WARN msg=request method=GET path=/api/runs status=401",
	} {
		if strings.Count(log, line) != 1 || strings.Contains(log, "private") {
			t.Errorf("want %q once, and nothing private, in\n%s", line, log)
		}
	}
}

func TestOperationsOffersNothingElse(t *testing.T) {
	h := newHarness(t, factoryFiles)
	h.server = Operations(Options{Service: h.server.Service, Token: fullToken}).(*server)
	for _, path := range []string{"/healthz", "/readyz"} {
		h.call("GET", path, "", "Authorization", "").is(http.StatusOK)
	}
	h.get("/metrics")
	h.call("GET", "/metrics", "", "Authorization", "").refused(http.StatusUnauthorized)
	for _, path := range []string{"/", "/api/runs", "/pipelines"} {
		h.call("GET", path, "").refused(http.StatusNotFound)
	}
}

// refusesRuns tries every API's way to start a run.
func (h *harness) refusesRuns(status int) {
	h.t.Helper()
	before := h.get("/api/runs").list("runs", "runId")
	for path, body := range map[string]string{
		"/api/runs": `{"pipelineName": "Hold"}`, azure + "/pipelines/Hold/createRun": "", fabric + "/items/Hold/jobs/Pipeline/instances": "",
	} {
		if got := h.call("POST", path, body).refused(status); got.header.Get("Retry-After") == "" || strings.Contains(got.text, errDiskFull.Error()) {
			h.t.Errorf("%s has the headers %v", got, got.header)
		}
	}
	h.get("/api/runs").lists("runs", "runId", before)
}

func TestAFullQueueRefusesRuns(t *testing.T) {
	h := newHarness(t, factoryFiles, func(o *service.Options) { o.MaxQueue = 1 })
	h.await(h.start("Hold", `{}`), "InProgress")
	h.start("Hold", `{}`)
	h.refusesRuns(http.StatusTooManyRequests)
}

func TestADrainingServerIsHealthyButNotReady(t *testing.T) {
	h := newHarness(t, factoryFiles)
	h.drain()
	h.refusesRuns(http.StatusServiceUnavailable)
	h.get("/healthz")
	h.call("GET", "/readyz", "").is(http.StatusServiceUnavailable)
}

var errDiskFull = errors.New("the disk is full")

type fullDisk struct {
	record.Store
	full atomic.Bool
}

func (d *fullDisk) Append(ctx context.Context, batches []record.Batch) error {
	if d.full.Load() {
		return errDiskFull
	}
	return d.Store.Append(ctx, batches)
}

func TestAnUnwritableJournalRefusesRuns(t *testing.T) {
	var disk fullDisk
	h := newHarness(t, factoryFiles, func(o *service.Options) { disk.Store, o.Journal = o.Journal, &disk })
	disk.full.Store(true)
	h.refusesRuns(http.StatusServiceUnavailable)
	if got := h.call("GET", "/readyz", "").is(http.StatusServiceUnavailable); got.text != "not ready\n" || !strings.Contains(h.log.String(), errDiskFull.Error()) {
		t.Errorf("%s, with the log\n%s", got, h.log.String())
	}
	disk.full.Store(false)
	h.await(h.start("Quick", `{}`), "Succeeded")
	h.get("/readyz")
}
