package server

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// fabricRoot is where Fabric's API starts. Any workspace will do.
const fabricRoot = "/v1/workspaces/"

func (s *server) routeFabric() {
	handle := func(pattern string, needs access, h handler) {
		s.handle(strings.Replace(pattern, " ", " "+fabricRoot+"{workspace}", 1), needs, h)
	}
	handle("GET /items", toRead, s.listItems)
	handle("POST /items/{item}/jobs/instances", toWrite, s.startJob)
	handle("POST /dataPipelines/pipelineruns/{id}/queryactivityruns", toRead, s.queryAttempts)
	for _, item := range []string{"/items/{item}", "/dataPipelines/{item}"} {
		handle("POST "+item+"/jobs/{jobType}/instances", toWrite, s.startJob)
	}
	handle("GET /items/{item}/jobs/instances", toRead, s.listJobs)
	handle("GET /items/{item}/jobs/instances/{id}", toRead, s.getJob)
	handle("POST /items/{item}/jobs/instances/{id}/cancel", toWrite, s.cancelJob)
}

func isFabric(r *http.Request) bool {
	return strings.HasPrefix(strings.ToLower(r.URL.Path), fabricRoot)
}

type fabricErrorJSON struct {
	Code      string            `json:"errorCode"`
	Message   string            `json:"message"`
	RequestID string            `json:"requestId,omitzero"`
	Retriable bool              `json:"isRetriable"`
	Details   []fabricErrorJSON `json:"moreDetails,omitempty"`
}

// forFabric gives a refusal Fabric's shape and codes.
func (e *refusal) forFabric() fabricErrorJSON {
	code := map[string]string{
		"AuthenticationFailed": "Unauthorized", "AuthorizationFailed": "InsufficientPrivileges", "TooManyRequests": "TooManyRequestsForJobs",
		"PipelineRunNotFound": "ItemNotFound", "PipelineRunNotRunning": "JobAlreadyCompleted",
	}[e.Code]
	out := fabricErrorJSON{Code: cmp.Or(code, e.Code), Message: e.Message, RequestID: uuid.NewString(), Retriable: e.passes()}
	for _, d := range e.Details {
		out.Details = append(out.Details, fabricErrorJSON{Code: d.Code, Message: d.Message})
	}
	return out
}

// itemID returns the id that Fabric gave a pipeline, or else one that follows from its name.
func itemID(pipeline *model.Resource) string {
	if pipeline.ID != "" {
		return pipeline.ID
	}
	return uuid.NewSHA1(uuid.Nil, []byte(strings.ToLower(pipeline.Name))).String()
}

// findItem returns the pipeline that a request's path names, by id or by name.
func (s *server) findItem(r *http.Request) (*model.Resource, error) {
	item, pipelines := r.PathValue("item"), s.Service.Workspace().Factory.Pipelines
	if found := pipelines.Find(item); found != nil {
		return found, nil
	}
	for _, pipeline := range pipelines {
		if strings.EqualFold(itemID(pipeline), item) {
			return pipeline, nil
		}
	}
	return nil, refuse(http.StatusNotFound, "ItemNotFound", "no pipeline has the id or name '%s'", item)
}

func (s *server) listItems(w http.ResponseWriter, r *http.Request) error {
	const itemType = "DataPipeline"
	var items []map[string]string
	if wanted := queryOf(r).Get("type").Text(); wanted == "" || strings.EqualFold(wanted, itemType) {
		for _, pipeline := range byName(s.Service.Workspace().Factory.Pipelines) {
			items = append(items, map[string]string{
				"id": itemID(pipeline), "type": itemType, "displayName": pipeline.Name,
				"description": pipeline.Properties.Get("description").Text(), "workspaceId": r.PathValue("workspace"),
			})
		}
	}
	return reply(w, map[string]any{"value": items})
}

func (s *server) startJob(w http.ResponseWriter, r *http.Request) error {
	arguments, err := readJobArguments(r)
	if err != nil {
		return err
	}
	pipeline, err := s.findItem(r)
	if err != nil {
		return err
	}
	if jobType := cmp.Or(r.PathValue("jobType"), queryOf(r).Get("jobType").Text()); value.IndexFold([]string{"Pipeline", "Execute"}, jobType) < 0 {
		return refuse(http.StatusBadRequest, "InvalidJobType", "the job type must be Pipeline or Execute, not '%s'", jobType)
	}
	id, err := s.Service.Start(r.Context(), pipeline.Name, arguments)
	if err == nil {
		acceptJob(w, r, pipeline, id)
	}
	return err
}

// readJobArguments takes both of the ways in which Fabric passes parameters.
func readJobArguments(r *http.Request) (jsontree.Node, error) {
	var in jsontree.Reader
	var arguments value.Builder
	body := jsontree.Of(bodyOf(r))
	in.Object(body.Get("executionData")) // if it is anything else, its parameters would be lost
	for parameter := range in.Object(body.Get("executionData", "parameters")) {
		arguments.Set(parameter.Key(), parameter.Value)
	}
	for parameter := range in.Array(body.Get("parameters")) {
		if arguments.Set(in.String(in.Require(parameter.Get("name"))), parameter.Get("value").Value); in.Problems != nil {
			break
		}
	}
	return jsontree.Of(arguments.Value()), in.Problems.Err()
}

func acceptJob(w http.ResponseWriter, r *http.Request, pipeline *model.Resource, id string) {
	path := fabricRoot + url.PathEscape(r.PathValue("workspace")) + "/items/" + url.PathEscape(itemID(pipeline)) + "/jobs/instances/" + id
	w.Header().Set("Location", addressOf(r, path, nil))
	w.Header().Set("Retry-After", retrySeconds)
	w.WriteHeader(http.StatusAccepted)
}

func (s *server) findJob(r *http.Request) (*model.Resource, record.Summary, error) {
	pipeline, err := s.findItem(r)
	if err != nil {
		return nil, record.Summary{}, err
	}
	run, err := s.findRun(r)
	if err == nil && !strings.EqualFold(run.Pipeline, pipeline.Name) {
		err = refuse(http.StatusNotFound, "ItemNotFound", "%s is a job of %s, not of %s", run.ID, run.Pipeline, pipeline.Name)
	}
	return pipeline, run, err
}

func (s *server) getJob(w http.ResponseWriter, r *http.Request) error {
	pipeline, run, err := s.findJob(r)
	if err != nil {
		return err
	}
	return reply(w, jobOf(pipeline, run))
}

func (s *server) cancelJob(w http.ResponseWriter, r *http.Request) error {
	pipeline, run, err := s.findJob(r)
	if err != nil {
		return err
	}
	if err := s.Service.Cancel(r.Context(), run.ID, false); err != nil {
		return err
	}
	acceptJob(w, r, pipeline, run.ID)
	return nil
}

func (s *server) listJobs(w http.ResponseWriter, r *http.Request) error {
	pipeline, err := s.findItem(r)
	if err != nil {
		return err
	}
	runs, next, err := s.pageOfRuns(r.Context(), record.Filter{Pipeline: pipeline.Name, After: queryOf(r).Get("continuationToken").Text(), Limit: pageSize}, nil)
	if err != nil {
		return err
	}
	var page struct {
		queryPage[jobJSON]
		Next string `json:"continuationUri,omitzero"`
	}
	if page.Token = next; next != "" {
		page.Next = addressOf(r, r.URL.EscapedPath(), url.Values{"continuationToken": {next}})
	}
	for _, run := range runs {
		page.Value = append(page.Value, jobOf(pipeline, run))
	}
	return reply(w, page)
}

type jobJSON struct {
	ID         string           `json:"id"`
	Item       string           `json:"itemId"`
	Type       string           `json:"jobType"`
	InvokeType string           `json:"invokeType"`
	Status     string           `json:"status"`
	Root       string           `json:"rootActivityId"`
	Start      *string          `json:"startTimeUtc"`
	End        *string          `json:"endTimeUtc"`
	Failure    *fabricErrorJSON `json:"failureReason"`
}

func jobOf(pipeline *model.Resource, run record.Summary) jobJSON {
	job := jobJSON{
		ID: run.ID, Item: itemID(pipeline), Type: "Pipeline", InvokeType: "Manual", Status: string(run.Status), Root: run.ID,
		Start: fabricTime(run.Start), End: fabricTime(run.End),
	}
	if strings.HasSuffix(run.Trigger.Type, "Trigger") {
		job.InvokeType = "Scheduled"
	}
	switch run.Status {
	case record.Queued:
		job.Status = "NotStarted"
	case record.Succeeded:
		job.Status = "Completed"
	case record.Failed, record.Interrupted:
		job.Status, job.Failure = "Failed", &fabricErrorJSON{Code: "Failed", Message: run.Message, RequestID: run.ID}
	}
	return job
}

func fabricTime(when time.Time) *string {
	if when.IsZero() {
		return nil
	}
	return new(when.UTC().Format("2006-01-02T15:04:05.0000000"))
}
