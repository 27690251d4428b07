// Package server is the service's face on HTTP: Pipelark's own API, which
// openapi/openapi.yaml describes, the run-control APIs of Data Factory, Synapse
// and Fabric, the console's files, and what operators probe and scrape.
//
// It decides who may call what, and translates requests and replies. What a
// call does is left to the packages below it.
package server

import (
	"cmp"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/pipelark/pipelark/internal/console"
	"github.com/pipelark/pipelark/internal/scheduler"
	"github.com/pipelark/pipelark/internal/service"
)

// Options say what a handler serves, and to whom.
type Options struct {
	Service   *service.Service
	Scheduler *scheduler.Scheduler
	Token     string // allows every call
	ReadToken string // if set, allows the calls that change nothing
	AllowEdit bool   // whether Token may change the factory's files
	Log       *slog.Logger
	Version   string
}

type server struct {
	Options
	routes  []*route
	console http.Handler // nil if there is none
	origins http.CrossOriginProtection
	metrics *metrics.Set
	checks  checks
}

// New returns the handler of everything that a server offers.
func New(options Options) http.Handler {
	s := newServer(options)
	s.console = console.Handler()
	s.routePipelines()
	s.routeRuns()
	s.routeTriggers()
	s.routeEditing()
	s.routeAzure()
	s.routeFabric()
	return s
}

func newServer(options Options) *server {
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	s := &server{Options: options}
	s.routeOperations()
	return s
}

// HTTP returns a server that a slow or silent client cannot tie up.
func HTTP(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       2 * time.Minute,
		WriteTimeout:      10 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.console != nil && (r.URL.Path == "/" || strings.HasPrefix(r.URL.Path+"/", "/console/")) {
		s.console.ServeHTTP(w, r)
		return
	}
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)

	began, out := time.Now(), &statusWriter{ResponseWriter: w}
	route := s.route(r)
	err := s.follow(route, out, r)
	if err != nil && out.status == 0 {
		s.explain(r.Context(), err).write(out, r)
	}
	status := cmp.Or(out.status, http.StatusOK)
	s.countRequest(route, status)
	s.logRequest(r, route, status, time.Since(began), err)
}

func (s *server) follow(route *route, w http.ResponseWriter, r *http.Request) (err error) {
	if err := cmp.Or(s.admit(r, route.needs), checkAddress(r.URL)); err != nil {
		return err
	}
	if route.needs != open && route.words != nil && route.method != http.MethodGet {
		if r, err = withBody(r); err != nil {
			return err
		}
	}
	return route.handler(w, r)
}

// logRequest gives the path only if it is known to hold no signature, and the
// error only if it is ours, since that of a bad request may quote its body.
func (s *server) logRequest(r *http.Request, route *route, status int, took time.Duration, err error) {
	level := slog.LevelInfo
	switch {
	case status >= http.StatusInternalServerError && err != nil:
		level = slog.LevelError
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		level = slog.LevelWarn
	case route.needs == toRead || r.Method == http.MethodGet:
		level = slog.LevelDebug
	}
	if !s.Log.Enabled(r.Context(), level) {
		return
	}
	attrs := []slog.Attr{slog.String("method", r.Method), slog.String("path", route.path), slog.Int("status", status), slog.Duration("took", took), slog.String("from", r.RemoteAddr)}
	if route.words != nil && route.needs != open {
		attrs[1] = slog.String("path", r.URL.Path)
	}
	if level == slog.LevelError {
		attrs = append(attrs, slog.Any("error", err))
	}
	s.Log.LogAttrs(r.Context(), level, "request", attrs...)
}

type statusWriter struct {
	http.ResponseWriter
	status int // 0 until the reply has begun
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) Write(data []byte) (int, error) {
	w.status = cmp.Or(w.status, http.StatusOK)
	return w.ResponseWriter.Write(data)
}
