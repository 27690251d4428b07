package server

import (
	"context"
	"encoding/json/jsontext"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/service"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/view"
)

func (s *server) routeAzure() {
	s.handleAzure("GET /pipelines", toRead, s.azurePipelines)
	s.handleAzure("GET /pipelines/{name}", toRead, s.azurePipeline)
	s.handleAzure("POST /pipelines/{name}/createRun", toWrite, s.createRun)
	s.handleAzure("GET /pipelineruns/{id}", toRead, s.azureRun)
	s.handleAzure("POST /pipelineruns/{id}/cancel", toWrite, s.azureCancel)
	s.handleAzure("POST /queryPipelineRuns", toRead, s.queryRuns)
	s.handleAzure("POST /pipelineruns/{id}/queryActivityruns", toRead, s.queryAttempts)
	s.handle("POST /pipelines/{name}/pipelineruns/{id}/queryActivityruns", toRead, s.queryAttempts) // Synapse's
}

func (s *server) createRun(w http.ResponseWriter, r *http.Request) error {
	var in jsontree.Reader
	options := queryOf(r)
	reference := strings.ToLower(options.Get("referencePipelineRunId").Text())
	recovers, fromFailure := in.Bool(options.Get("isRecovery"), false), in.Bool(options.Get("startFromFailure"), false)
	rerun := service.RerunOptions{From: options.Get("startActivityName").Text(), Apart: !recovers}
	rerun.All = rerun.From == "" && !fromFailure

	var id string
	var err error
	switch {
	case in.Problems != nil:
		err = in.Problems
	case recovers && reference == "":
		err = badRequest("isRecovery needs a referencePipelineRunId")
	case !recovers && !rerun.All: // to ignore them would repeat work that the caller means to keep
		err = badRequest("startActivityName and startFromFailure need isRecovery=true")
	case reference == "":
		id, err = s.Service.Start(r.Context(), r.PathValue("name"), jsontree.Of(bodyOf(r)))
	default:
		id, err = s.runLike(r.Context(), r.PathValue("name"), reference, bodyOf(r), rerun)
	}
	if err != nil {
		return err
	}
	if r.PathValue("factory") == "" { // Synapse's clients take only 202, and Data Factory's only 200
		return replyWith(w, http.StatusAccepted, acceptedJSON{id})
	}
	return reply(w, acceptedJSON{id})
}

// runLike starts a run with the parameters of another.
// Azure ignores the body then. Here it supplies the secrets, which history lacks.
func (s *server) runLike(ctx context.Context, pipeline, reference string, body value.Value, rerun service.RerunOptions) (string, error) {
	earlier, err := s.readRun(ctx, reference, func(*record.Attempt) bool { return false })
	if err != nil {
		return "", err
	}
	p, err := s.Service.Workspace().Pipeline(pipeline)
	if err != nil {
		return "", err
	}
	if !strings.EqualFold(p.Name, earlier.Pipeline) {
		return "", badRequest("run %s is a run of %s, not of %s", earlier.ID, earlier.Pipeline, p.Name)
	}
	var secrets value.Builder
	for _, name := range earlier.Masked {
		if secret, given := body.Lookup(name); given {
			secrets.Set(name, secret)
		}
	}
	rerun.Arguments = jsontree.Of(secrets.Value())
	return s.Service.Rerun(ctx, earlier.ID, rerun)
}

func (s *server) azureCancel(_ http.ResponseWriter, r *http.Request) error {
	var in jsontree.Reader
	recursive := in.Bool(queryOf(r).Get("isRecursive"), false)
	if err := in.Problems.Err(); err != nil {
		return err
	}
	return s.Service.Cancel(r.Context(), runID(r), recursive)
}

func (s *server) azureRun(w http.ResponseWriter, r *http.Request) error {
	run, err := s.findRun(r)
	if err != nil {
		return err
	}
	return reply(w, azureRunOf(run))
}

type azureRunJSON struct {
	RunID      string           `json:"runId"`
	GroupID    string           `json:"runGroupId"`
	Latest     bool             `json:"isLatest"`
	Pipeline   string           `json:"pipelineName"`
	Parameters jsontext.Value   `json:"parameters"`
	InvokedBy  azureInvokerJSON `json:"invokedBy"`
	Start      time.Time        `json:"runStart"`
	End        *time.Time       `json:"runEnd"`
	Updated    time.Time        `json:"lastUpdated"`
	Duration   *int32           `json:"durationInMs"`
	Status     string           `json:"status"`
	Message    string           `json:"message"`
	Dimensions struct{}         `json:"runDimensions"`
}

type azureInvokerJSON struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Type     string `json:"invokedByType"`
	Pipeline string `json:"pipelineName,omitzero"`
	RunID    string `json:"pipelineRunId,omitzero"`
}

func azureRunOf(run record.Summary) azureRunJSON {
	parameters, _ := value.Parse(view.OrEmpty(run.Parameters)) // the journal has checked it
	out := azureRunJSON{
		RunID: run.ID, GroupID: run.GroupID, Latest: run.Latest, Pipeline: run.Pipeline,
		Parameters: parameters.Map(func(v value.Value) value.Value { return value.String(v.Text()) }).AppendJSON(nil),
		InvokedBy:  azureInvokerJSON{run.Trigger.ID, run.Trigger.Name, run.Trigger.Type, run.Caller, run.Parent},
		Start:      run.Start.UTC(), Updated: run.Updated.UTC(), Status: azureRunStatus(run), Message: run.Message,
	}
	if !run.End.IsZero() {
		out.End, out.Duration = new(run.End.UTC()), azureDuration(run.End.Sub(run.Start))
	}
	return out
}

// canceling is spelt as Azure spells it.
const canceling = "Canceling"

func azureRunStatus(run record.Summary) string {
	if run.Cancelling {
		return canceling
	}
	return azureStatus(run.Status)
}

// azureStatus hides the one status that Azure lacks, since a client would poll it for ever.
func azureStatus(status record.Status) string {
	if status == record.Interrupted {
		status = record.Failed
	}
	return string(status)
}

// azureDuration stops at 24 days, as Azure's clients read 32 bits.
func azureDuration(took time.Duration) *int32 {
	return new(int32(min(took.Milliseconds(), math.MaxInt32)))
}
