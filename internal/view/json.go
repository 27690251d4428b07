package view

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

// runJSON is the record that --json prints, with Azure's names where it has one.
type runJSON struct {
	RunID       string         `json:"runId"`
	Pipeline    string         `json:"pipelineName"`
	Status      record.Status  `json:"status"`
	Message     string         `json:"message"`
	GroupID     string         `json:"runGroupId"`
	RerunOf     string         `json:"rerunOf,omitzero"`
	Parent      string         `json:"parentRunId,omitzero"`
	Start       time.Time      `json:"runStart"`
	End         *time.Time     `json:"runEnd"`
	Duration    *int64         `json:"durationInMs"`
	Parameters  jsontext.Value `json:"parameters"`
	Variables   jsontext.Value `json:"variables"`
	ReturnValue jsontext.Value `json:"returnValue"`
	Warnings    []string       `json:"warnings"`
	Activities  []AttemptJSON  `json:"activities"`
}

// AttemptJSON is one attempt in a run's record.
type AttemptJSON struct {
	Name     string          `json:"activityName"`
	Type     string          `json:"activityType"`
	Path     string          `json:"path"`
	Retry    int             `json:"retryAttempt"`
	Status   record.Status   `json:"status"`
	Input    jsontext.Value  `json:"input"`
	Output   jsontext.Value  `json:"output"`
	Error    *record.Failure `json:"error"`
	Start    time.Time       `json:"activityRunStart"`
	End      *time.Time      `json:"activityRunEnd"`
	Duration *int64          `json:"durationInMs"`
	RunID    string          `json:"activityRunId"`
	Stubbed  bool            `json:"stubbed,omitzero"`
	Reused   record.Status   `json:"reused,omitzero"`
	Child    string          `json:"childRunId,omitzero"`
}

// RunJSON writes a run's record.
func RunJSON(w io.Writer, run *record.Run, indent bool) error {
	out := runJSON{
		RunID: run.ID, Pipeline: run.Pipeline, Status: run.Status, Message: run.Message,
		GroupID: run.GroupID, RerunOf: run.RerunOf, Parent: run.Parent, Start: run.Start,
		Parameters: run.Parameters, Variables: OrEmpty(run.Variables), ReturnValue: run.ReturnValue, Warnings: run.Warnings,
		Activities: make([]AttemptJSON, len(run.Attempts)),
	}
	out.End, out.Duration = ending(run.Start, run.End)
	for i, a := range run.Attempts {
		out.Activities[i] = AttemptRecord(run.ID, a)
	}
	return JSON(w, out, indent)
}

// AttemptRecord returns the entry of an attempt of the run with an id.
func AttemptRecord(run string, a *record.Attempt) AttemptJSON {
	entry := AttemptJSON{
		Name: a.Name, Type: a.Type, Path: a.Path, Retry: a.Retry, Status: a.Result.Status,
		Input: OrEmpty(a.Input), Output: OrEmpty(a.Result.Output), Error: a.Result.Error,
		Start: a.Start, RunID: a.ActivityRunID(run), Stubbed: a.Stubbed, Child: a.Child,
	}
	entry.End, entry.Duration = ending(a.Start, a.End)
	if a.Reused { // Azure shows what a rerun takes over as skipped
		entry.Status, entry.Reused = record.Skipped, a.Result.Status
	}
	return entry
}

var emptyObject = jsontext.Value("{}")

// OrEmpty gives an empty object for one that is missing.
func OrEmpty(object jsontext.Value) jsontext.Value {
	if object == nil {
		return emptyObject
	}
	return object
}

func ending(start, end time.Time) (*time.Time, *int64) {
	if end.IsZero() {
		return nil, nil
	}
	return &end, new(end.Sub(start).Milliseconds())
}

// JSON writes one value and a line break.
func JSON(w io.Writer, v any, indent bool) error {
	options := []json.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}
	if indent {
		options = append(options, jsontext.WithIndent("  "))
	}
	return json.MarshalEncode(jsontext.NewEncoder(w, options...), v)
}
