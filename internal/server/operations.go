package server

import (
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/VictoriaMetrics/metrics"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/service"
)

// Operations returns the handler of only /healthz, /readyz and /metrics.
func Operations(options Options) http.Handler { return newServer(options) }

func (s *server) routeOperations() {
	metrics.ExposeMetadata(true)
	s.metrics = metrics.NewSet()
	s.Service.Observe(s.countEvent)
	s.handle("GET /healthz", open, func(w http.ResponseWriter, _ *http.Request) error { return replyText(w, http.StatusOK, "ok") })
	s.handle("GET /readyz", open, s.getReadiness)
	s.handle("GET /metrics", toRead, s.getMetrics)
}

func replyText(w http.ResponseWriter, status int, line string) error {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, err := io.WriteString(w, line+"\n")
	return err
}

// getReadiness tells the cause to the log alone, as it needs no token.
func (s *server) getReadiness(w http.ResponseWriter, r *http.Request) error {
	if err := s.Service.Ready(r.Context()); err != nil {
		_ = replyText(w, http.StatusServiceUnavailable, "not ready")
		return err
	}
	return replyText(w, http.StatusOK, "ok")
}

func (s *server) getMetrics(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	s.metrics.WritePrometheus(w)
	unfinished, err := s.Service.Journal.Unfinished(r.Context())
	if err == nil { // the rest is wanted most when the journal is down
		metrics.WriteGaugeUint64(w, "pipelark_runs_queued", uint64(unfinished[record.Queued]))
		metrics.WriteGaugeUint64(w, "pipelark_runs_in_progress", uint64(unfinished[record.InProgress]))
	}
	writeFlag(w, "pipelark_journal_up", err == nil)
	writeFlag(w, "pipelark_definitions_stale", len(s.Service.Stale()) > 0)
	metrics.WriteProcessMetrics(w)
	return nil
}

func writeFlag(w io.Writer, name string, set bool) {
	var number uint64
	if set {
		number = 1
	}
	metrics.WriteGaugeUint64(w, name, number)
}

// durationBuckets are in seconds, up to a day.
var durationBuckets = []float64{0.01, 0.1, 1, 5, 15, 60, 300, 900, 3600, 4 * 3600, 24 * 3600}

func (s *server) countEvent(run service.Observed, e record.Event) {
	switch {
	case e.Started != nil:
		s.count("pipelark_runs_accepted_total", "pipeline", run.Pipeline)
	case e.Finished != nil:
		s.count("pipelark_activity_attempts_total", "pipeline", run.Pipeline, "status", string(e.Finished.Status))
	case e.Ended != nil:
		s.count("pipelark_runs_ended_total", "pipeline", run.Pipeline, "status", string(e.Ended.Status))
		s.metrics.GetOrCreatePrometheusHistogramExt(series("pipelark_run_duration_seconds", "pipeline", run.Pipeline), durationBuckets).
			Update(e.At.Sub(run.Start).Seconds())
	}
}

// countRequest labels by the route and not the request, so that no caller can add series without end.
func (s *server) countRequest(route *route, status int) {
	s.count("pipelark_http_requests_total", "method", route.method, "route", route.path, "code", strconv.Itoa(status))
}

func (s *server) count(name string, labels ...string) {
	s.metrics.GetOrCreateCounter(series(name, labels...)).Inc()
}

// series takes each label as a name and a value.
func series(name string, labels ...string) string {
	var text strings.Builder
	text.WriteString(name)
	separator := "{"
	for pair := range slices.Chunk(labels, 2) {
		text.WriteString(separator + pair[0] + `="` + labelEscaper().Replace(strings.ToValidUTF8(pair[1], "?")) + `"`)
		separator = ","
	}
	return text.String() + "}"
}

var labelEscaper = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`) })
