package server

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/record/sqlite"
	"github.com/pipelark/pipelark/internal/scheduler"
	"github.com/pipelark/pipelark/internal/service"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/workspace"
)

const (
	fullToken = "full-7d1c"
	readToken = "read-90ab"

	azure  = "/subscriptions/s/resourceGroups/g/providers/Microsoft.DataFactory/factories/f"
	fabric = "/v1/workspaces/w"
)

// A harness is a whole server on a factory of its own. Every reply that
// it gets is checked against the OpenAPI description.
type harness struct {
	t      testing.TB
	dir    string
	server *server
	log    lockedBuffer
	drain  func() // returns once the service has stopped
}

// newHarness serves files, given by path. Each change is a func(*Options) or a func(*service.Options).
func newHarness(t testing.TB, files map[string]string, changes ...any) *harness {
	t.Helper()
	h := &harness{t: t, dir: t.TempDir()}
	for path, text := range files {
		h.write(path, text)
	}
	opened, err := workspace.OpenOrEmpty(record.Origin{Path: h.dir, WorkDir: h.dir})
	must(t, err)
	t.Cleanup(func() { opened.Close() })
	journal, err := sqlite.Open(t.Context(), filepath.Join(h.dir, ".pipelark"))
	must(t, err)
	t.Cleanup(func() { journal.Close() })

	log := slog.New(slog.NewTextHandler(&h.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	running := service.Options{Workspace: opened, Journal: journal, Passphrase: "passphrase", URL: "http://localhost", Log: log}
	options := Options{Token: fullToken, ReadToken: readToken, AllowEdit: true, Log: log, Version: "1.2.3"}
	for _, change := range changes {
		if apply, ok := change.(func(*service.Options)); ok {
			apply(&running)
		} else {
			change.(func(*Options))(&options)
		}
	}
	options.Service, err = service.New(t.Context(), running)
	must(t, err)
	options.Scheduler = scheduler.New(options.Service, log)
	h.server = New(options).(*server)

	ctx, stop := context.WithCancel(t.Context())
	var work sync.WaitGroup
	work.Go(func() { options.Service.Run(ctx) })
	work.Go(func() { options.Scheduler.Run(ctx) })
	h.drain = func() { stop(); work.Wait() }
	t.Cleanup(h.drain)
	return h
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (h *harness) write(path, text string) {
	path = filepath.Join(h.dir, path)
	must(h.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(h.t, os.WriteFile(path, []byte(text), 0o600))
}

// call sends a request with the full token. Headers come as names and values, and may replace that.
func (h *harness) call(method, path, body string, headers ...string) *answer {
	h.t.Helper()
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return h.serve(request)
}

func (h *harness) serve(request *http.Request) *answer {
	h.t.Helper()
	if _, set := request.Header["Authorization"]; !set {
		request.Header.Set("Authorization", "Bearer "+fullToken)
	}
	recorder := httptest.NewRecorder()
	h.server.ServeHTTP(recorder, request)
	a := &answer{t: h.t, request: request, route: h.server.route(request), status: recorder.Code, header: recorder.Header(), text: recorder.Body.String()}
	a.body, _ = value.Parse(recorder.Body.Bytes())
	a.conforms()
	return a
}

// get and post need the status 200.
func (h *harness) get(path string) *answer {
	h.t.Helper()
	return h.call("GET", path, "").is(http.StatusOK)
}

func (h *harness) post(path, body string) *answer {
	h.t.Helper()
	return h.call("POST", path, body).is(http.StatusOK)
}

func (h *harness) start(pipeline, parameters string) string {
	h.t.Helper()
	return h.post("/api/runs", fmt.Sprintf(`{"pipelineName": %q, "parameters": %s}`, pipeline, parameters)).at("runId")
}

// await returns a run once it has a status.
func (h *harness) await(id, status string) *answer {
	h.t.Helper()
	return h.until("/api/runs/"+id, func(run *answer) bool {
		if run.at("status") != status && run.at("runEnd") != "" {
			h.t.Fatalf("the run has ended, but not as %s: %s", status, run)
		}
		return run.at("status") == status
	})
}

// until gets a path until its answer will do.
func (h *harness) until(path string, done func(*answer) bool) *answer {
	h.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if got := h.get(path); done(got) {
			return got
		} else if time.Now().After(deadline) {
			h.t.Fatalf("gave up waiting: %s", got)
		}
	}
}

type answer struct {
	t       testing.TB
	request *http.Request
	route   *route
	status  int
	header  http.Header
	text    string
	body    value.Value
}

func (a *answer) String() string {
	return fmt.Sprintf("%s %s: %d %.2000s", a.request.Method, a.request.URL, a.status, a.text)
}

func (a *answer) is(status int) *answer {
	a.t.Helper()
	if a.status != status {
		a.t.Fatalf("%s, want %d", a, status)
	}
	return a
}

// refused needs a status, and the shape of error that the path's API has.
func (a *answer) refused(status int) *answer {
	a.t.Helper()
	code, message := a.at("error.code"), a.at("error.message")
	if strings.HasPrefix(a.request.URL.Path, "/v1/") {
		code, message = a.at("errorCode"), a.at("message")
	}
	if a.status != status || code == "" || message == "" {
		a.t.Errorf("%s, want an error with the status %d", a, status)
	}
	return a
}

// at returns the text at a path such as "attempts.0.status", or the JSON of anything else but null.
func (a *answer) at(path string) string { return textOf(valueAt(a.body, path)) }

func (a *answer) has(path, want string) *answer {
	a.t.Helper()
	if got := a.at(path); got != want {
		a.t.Errorf("%s is %s, want %s, in %s", path, got, want, a)
	}
	return a
}

// list joins what each item of an array has at a path, with spaces.
func (a *answer) list(array, path string) string {
	var texts []string
	for _, item := range valueAt(a.body, array).Items() {
		texts = append(texts, textOf(valueAt(item, path)))
	}
	return strings.Join(texts, " ")
}

func (a *answer) lists(array, path, want string) *answer {
	a.t.Helper()
	if got := a.list(array, path); got != want {
		a.t.Errorf("%s has the %s [%s], want [%s], in %s", array, path, got, want, a)
	}
	return a
}

func valueAt(v value.Value, path string) value.Value {
	for key := range strings.SplitSeq(path, ".") {
		if i, err := strconv.Atoi(key); err == nil && i < v.Len() {
			v = v.At(i)
		} else {
			v = v.Get(key)
		}
	}
	return v
}

func textOf(v value.Value) string {
	if v.IsNull() || v.Kind() == value.KindString {
		return v.Text()
	}
	return v.JSON()
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
