package server

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/view"
)

type runJSON struct {
	runSummaryJSON
	Cancelling  bool             `json:"cancelling"`
	Caller      string           `json:"parentPipelineName,omitzero"`
	Parameters  jsontext.Value   `json:"parameters"`
	Masked      []string         `json:"maskedParameters"`
	Variables   jsontext.Value   `json:"variables"`
	ReturnValue jsontext.Value   `json:"returnValue,omitzero"`
	Warnings    []string         `json:"warnings"`
	Reruns      []runSummaryJSON `json:"reruns"`
	Iterations  []iterationJSON  `json:"iterations"`
	Attempts    []attemptJSON    `json:"attempts"`
}

type iterationJSON struct {
	Path   string        `json:"path"`
	Of     int           `json:"of,omitzero"`
	Status record.Status `json:"status"`
}

// attemptJSON is a [view.AttemptJSON] without what is large, or follows from the rest.
type attemptJSON struct {
	ID      string          `json:"activityRunId"`
	Path    string          `json:"path"`
	Name    string          `json:"activityName"`
	Type    string          `json:"activityType"`
	Retry   int             `json:"retryAttempt"`
	Status  record.Status   `json:"status"`
	Start   time.Time       `json:"activityRunStart"`
	End     *time.Time      `json:"activityRunEnd,omitzero"`
	Error   *record.Failure `json:"error,omitzero"`
	Child   string          `json:"childRunId,omitzero"`
	Stubbed bool            `json:"stubbed,omitzero"`
	Reused  record.Status   `json:"reused,omitzero"`
}

func (s *server) getRun(w http.ResponseWriter, r *http.Request) error {
	summary, err := s.findRun(r)
	if err != nil {
		return err
	}
	reruns, err := s.Service.Journal.Runs(r.Context(), record.Filter{RerunOf: summary.ID})
	if err != nil {
		return err
	}
	// The tag is taken first, so it is never newer than the reply that it marks.
	tag := runTag(summary, reruns)
	w.Header().Set("ETag", tag)
	if strings.Contains(r.Header.Get("If-None-Match"), tag) {
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	run, err := s.readRun(r.Context(), summary.ID, func(*record.Attempt) bool { return false })
	if err != nil {
		return err
	}
	summary.Status, summary.Message, summary.End = run.Status, run.Message, run.End.Truncate(time.Microsecond) // as lists have it
	out := runJSON{
		runSummaryJSON: runSummary(summary), Cancelling: summary.Cancelling && run.Status.Unfinished(), Caller: run.Caller,
		Parameters: view.OrEmpty(run.Parameters), Masked: run.Masked, Variables: view.OrEmpty(run.Variables), ReturnValue: run.ReturnValue,
		Warnings: run.Warnings, Reruns: runSummaries(reruns),
		Iterations: make([]iterationJSON, len(run.Iterations)), Attempts: make([]attemptJSON, len(run.Attempts)),
	}
	for i, it := range run.Iterations {
		out.Iterations[i] = iterationJSON{it.Path, it.Of, it.Status}
	}
	for i, attempt := range run.Attempts {
		a := view.AttemptRecord(run.ID, attempt)
		out.Attempts[i] = attemptJSON{a.RunID, a.Path, a.Name, a.Type, a.Retry, a.Status, a.Start, a.End, a.Error, a.Child, a.Stubbed, a.Reused}
	}
	return reply(w, out)
}

// runTag changes whenever the reply of getRun does.
func runTag(run record.Summary, reruns []record.Summary) string {
	state := fmt.Append(nil, run.Events, run.Status, run.Cancelling)
	for _, rerun := range reruns {
		state = fmt.Append(state, rerun.ID, rerun.Status)
	}
	return `"` + digest(state) + `"`
}

// readRun folds a run's events, and drops the input and output of each attempt that is not wanted whole.
func (s *server) readRun(ctx context.Context, id string, whole func(*record.Attempt) bool) (*record.Run, error) {
	run := record.NewRun(id)
	for event, err := range s.Service.Journal.Events(ctx, id) {
		if err != nil {
			return nil, err
		}
		if attempt := run.Apply(event); attempt != nil && !whole(attempt) {
			if attempt.Input = nil; event.Finished != nil {
				event.Finished.Output = nil
			}
		}
	}
	return run, nil
}

func (s *server) getAttempt(w http.ResponseWriter, r *http.Request) error {
	id, wanted := runID(r), strings.ToLower(r.PathValue("activityRunId"))
	var found *record.Attempt
	_, err := s.readRun(r.Context(), id, func(attempt *record.Attempt) bool {
		if found == nil && attempt.ActivityRunID(id) == wanted {
			found = attempt
		}
		return attempt == found
	})
	if err != nil {
		return err
	}
	if found == nil {
		return refuse(http.StatusNotFound, "ActivityRunNotFound", "run %s has no activity run '%s'", id, wanted)
	}
	return reply(w, view.AttemptRecord(id, found))
}

func (s *server) getRunDefinition(w http.ResponseWriter, r *http.Request) error {
	definitions, err := s.Service.Journal.Definitions(r.Context(), runID(r))
	if err != nil {
		return err
	}
	return reply(w, map[string]any{"activities": activityTree(definitions)})
}

func (s *server) getRunRecord(w http.ResponseWriter, r *http.Request) error {
	run, err := record.Read(r.Context(), s.Service.Journal, runID(r))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", jsonType)
	return view.RunJSON(w, run, false)
}
