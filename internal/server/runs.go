package server

import (
	"context"
	"net/http"
	"strings"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/service"
	"github.com/pipelark/pipelark/internal/value"
)

const largestPage = 1000

func (s *server) routeRuns() {
	s.handle("GET /api/runs", toRead, s.listRuns)
	s.handle("POST /api/runs", toWrite, s.startRun)
	s.handle("GET /api/runs/{id}", toRead, s.getRun)
	s.handle("GET /api/runs/{id}/activities/{activityRunId}", toRead, s.getAttempt)
	s.handle("GET /api/runs/{id}/definition", toRead, s.getRunDefinition)
	s.handle("GET /api/runs/{id}/record", toRead, s.getRunRecord)
	s.handle("POST /api/runs/{id}/cancel", toWrite, s.cancelRun)
	s.handle("POST /api/runs/{id}/rerun", toWrite, s.rerun)
	s.handle("POST /callbacks/{run}/{attempt}/{signature}", open, s.callBack)
}

type acceptedJSON struct {
	RunID string `json:"runId"`
}

type runSummaryJSON struct {
	record.Summary
	InvokedBy invokerJSON `json:"invokedBy"`
}

type invokerJSON struct {
	Type string `json:"invokedByType"`
	Name string `json:"name"`
}

func runSummary(run record.Summary) runSummaryJSON {
	return runSummaryJSON{run, invokerJSON{run.Trigger.Type, run.Trigger.Name}}
}

func runSummaries(runs []record.Summary) []runSummaryJSON {
	all := make([]runSummaryJSON, len(runs))
	for i, run := range runs {
		all[i] = runSummary(run)
	}
	return all
}

// findRun returns the run that a request's path names.
func (s *server) findRun(r *http.Request) (record.Summary, error) {
	return record.Summarize(r.Context(), s.Service.Journal, runID(r))
}

func (s *server) listRuns(w http.ResponseWriter, r *http.Request) error {
	filter, err := readRunFilter(r)
	if err != nil {
		return err
	}
	runs, next, err := s.pageOfRuns(r.Context(), filter, nil)
	if err != nil {
		return err
	}
	return reply(w, struct {
		Runs []runSummaryJSON `json:"runs"`
		Next string           `json:"next,omitzero"`
	}{runSummaries(runs), next})
}

// pageOfRuns returns up to filter.Limit runs that keep lets pass, unless it is
// nil, and the cursor of the next page if there is one.
func (s *server) pageOfRuns(ctx context.Context, filter record.Filter, keep func(record.Summary) bool) (page []record.Summary, next string, err error) {
	size := filter.Limit
	filter.Limit++
	for {
		runs, err := s.Service.Journal.Runs(ctx, filter)
		if err != nil {
			return nil, "", err
		}
		for _, run := range runs {
			if filter.After = run.Cursor; keep != nil && !keep(run) {
				continue
			}
			if len(page) == size {
				return page, page[size-1].Cursor, nil
			}
			page = append(page, run)
		}
		if len(runs) < filter.Limit {
			return page, "", nil
		}
	}
}

func readRunFilter(r *http.Request) (record.Filter, error) {
	var in jsontree.Reader
	given := queryOf(r)
	filter := record.Filter{
		Pipeline: given.Get("pipeline").Text(), Trigger: given.Get("trigger").Text(), Parent: given.Get("parent").Text(),
		Started: record.Span{From: readTime(&in, given.Get("after")), To: readTime(&in, given.Get("before"))},
		After:   given.Get("cursor").Text(), Limit: in.Int(given.Get("limit"), pageSize, 1, largestPage),
	}
	if filter.Parent == "none" {
		filter.Parent, filter.TopLevel = "", true
	}
	var names []string
	for _, status := range append(record.Unsuccessful(), record.Succeeded, record.Skipped, record.Inactive) {
		names = append(names, string(status))
	}
	for _, status := range r.URL.Query()["status"] {
		if status != "" {
			named := jsontree.Of(value.String(status)).InObject("status").Get("status")
			filter.Statuses.In = append(filter.Statuses.In, record.Status(in.Choice(named, "", names...)))
		}
	}
	return filter, in.Problems.Err()
}

// queryOf returns the parameters in a request's address that are not empty, to be read in any case.
func queryOf(r *http.Request) jsontree.Node {
	var given value.Builder
	for name, values := range r.URL.Query() {
		if values[0] != "" {
			given.Set(name, value.String(values[0]))
		}
	}
	return jsontree.Of(given.Value())
}

func (s *server) startRun(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Pipeline   string      `json:"pipelineName"`
		Parameters value.Value `json:"parameters"`
	}
	if err := decode(r, &body); err != nil {
		return err
	}
	if body.Pipeline == "" {
		return badRequest("the body needs a 'pipelineName'")
	}
	arguments, err := asArguments(body.Parameters)
	if err != nil {
		return err
	}
	id, err := s.Service.Start(r.Context(), body.Pipeline, arguments)
	if err != nil {
		return err
	}
	return reply(w, acceptedJSON{id})
}

func asArguments(parameters value.Value) (jsontree.Node, error) {
	if !parameters.IsNull() && parameters.Kind() != value.KindObject {
		return jsontree.Node{}, badRequest("'parameters' must be an object")
	}
	return jsontree.Of(parameters), nil
}

func (s *server) rerun(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		From       string      `json:"from"`
		All        bool        `json:"all"`
		Parameters value.Value `json:"parameters"`
	}
	if err := decode(r, &body); err != nil {
		return err
	}
	if body.All && body.From != "" {
		return badRequest("give either 'from' or 'all'")
	}
	arguments, err := asArguments(body.Parameters)
	if err != nil {
		return err
	}
	id, err := s.Service.Rerun(r.Context(), runID(r), service.RerunOptions{From: body.From, All: body.All, Arguments: arguments})
	if err != nil {
		return err
	}
	return reply(w, acceptedJSON{id})
}

// runID returns the {id} in a request's path. Some clients write a GUID in capitals.
func runID(r *http.Request) string { return strings.ToLower(r.PathValue("id")) }

func (s *server) cancelRun(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Recursive bool `json:"recursive"`
	}
	if err := decode(r, &body); err != nil {
		return err
	}
	if err := s.Service.Cancel(r.Context(), runID(r), body.Recursive); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (s *server) callBack(_ http.ResponseWriter, r *http.Request) error {
	run, attempt, signature := r.PathValue("run"), r.PathValue("attempt"), r.PathValue("signature")
	if !s.Service.Signed(run, attempt, signature) {
		return service.ErrSignature
	}
	body, err := readJSON(r)
	if err != nil {
		return err
	}
	return s.Service.CallBack(r.Context(), run, attempt, signature, body)
}
