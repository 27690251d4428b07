package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/service"
	"github.com/pipelark/pipelark/internal/workspace"
)

// retrySeconds is how long a client is asked to wait before it tries or polls again.
const retrySeconds = "2"

// statusClientLeft is only ever logged, as nobody is there to read it.
const statusClientLeft = 499

// mostDetails keeps the reply to a body full of mistakes small.
const mostDetails = 100

// A refusal is an error as its caller is told it.
type refusal struct {
	status  int
	Code    string           `json:"code"`
	Message string           `json:"message"`
	Details []diagnosticJSON `json:"details,omitempty"`
}

func (e *refusal) Error() string { return e.Message }

func refuse(status int, code, format string, args ...any) *refusal {
	return &refusal{status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) *refusal {
	return refuse(http.StatusBadRequest, "BadRequest", format, args...)
}

// refusalFor says what an error means to the caller. Diagnostics are a bad
// request, and an error that is not known here is only for the log.
func refusalFor(err error) *refusal {
	if known, ok := errors.AsType[*refusal](err); ok {
		return known
	}
	if _, missing := errors.AsType[workspace.MissingSecrets](err); missing {
		return refuse(http.StatusBadRequest, "SecretsRequired", "%v", err)
	}
	switch {
	case errors.Is(err, service.ErrQueueFull):
		return refuse(http.StatusTooManyRequests, "TooManyRequests", "%v", err)
	case errors.Is(err, service.ErrDraining):
		return refuse(http.StatusServiceUnavailable, "ServiceUnavailable", "%v", err)
	case errors.Is(err, service.ErrNotRunning):
		return refuse(http.StatusBadRequest, "PipelineRunNotRunning", "%v", err)
	case errors.Is(err, service.ErrSignature):
		return refuse(http.StatusForbidden, "AuthorizationFailed", "%v", err)
	case record.IsRefusal(err):
		return refuse(http.StatusConflict, "Conflict", "%v", err)
	case errors.Is(err, record.ErrNoRun):
		return refuse(http.StatusNotFound, "PipelineRunNotFound", "%v", err)
	case errors.Is(err, record.ErrCursor):
		return badRequest("%v", err)
	case errors.Is(err, context.Canceled):
		return refuse(statusClientLeft, "RequestCancelled", "the request was cancelled")
	}
	if problems := diag.From(err, diag.Pos{}, "").Errors(); len(problems) > 0 && problems[0].Code != "" {
		problems = problems[:min(len(problems), mostDetails)]
		refused := badRequest("%v", problems)
		refused.Details = diagnosticsJSON(problems)
		return refused
	}
	return refuse(http.StatusInternalServerError, "InternalServerError", "the call failed; the server's log says why")
}

// explain is refusalFor, and blames an unknown error on the journal if that is failing.
func (s *server) explain(ctx context.Context, err error) *refusal {
	refused := refusalFor(err)
	if refused.status == http.StatusInternalServerError && s.Service.Ready(ctx) != nil {
		return refuse(http.StatusServiceUnavailable, "ServiceUnavailable", "the server cannot use its history now; its log says why")
	}
	return refused
}

// passes reports whether the same call may succeed later.
func (e *refusal) passes() bool {
	return e.status == http.StatusTooManyRequests || e.status == http.StatusServiceUnavailable
}

func (e *refusal) write(w http.ResponseWriter, r *http.Request) {
	if e.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if e.passes() {
		w.Header().Set("Retry-After", retrySeconds)
	}
	var body any = map[string]*refusal{"error": e}
	if isFabric(r) {
		body = e.forFabric()
	}
	_ = replyWith(w, e.status, body) // nobody is left to tell
}

type diagnosticJSON struct {
	Severity diag.Severity `json:"severity"`
	Code     string        `json:"code"`
	Message  string        `json:"message"`
	Hint     string        `json:"hint,omitzero"`
	In       string        `json:"in,omitzero"`
	File     string        `json:"file,omitzero"`
	Line     int           `json:"line,omitzero"`
	Column   int           `json:"column,omitzero"`
	Fix      string        `json:"fix,omitzero"`
}

func diagnosticsJSON(findings diag.List) []diagnosticJSON {
	all := make([]diagnosticJSON, len(findings))
	for i, d := range findings {
		all[i] = diagnosticJSON{
			Severity: d.Severity, Code: d.Code, Message: d.Message, Hint: d.Hint, In: d.In,
			File: filepath.ToSlash(d.Pos.FileName()), Fix: strings.TrimSpace(config.Fixes(diag.List{d})),
		}
		all[i].Line, all[i].Column = d.Pos.LineColumn()
	}
	return all
}
