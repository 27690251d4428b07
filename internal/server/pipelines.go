package server

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pipelark/pipelark/internal/check"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/workspace"
)

func (s *server) routePipelines() {
	s.handle("GET /api/session", toRead, s.getSession)
	s.handle("GET /api/pipelines", toRead, s.listPipelines)
	s.handle("GET /api/pipelines/{name}", toRead, s.getPipeline)
}

func (s *server) getSession(w http.ResponseWriter, r *http.Request) error {
	has := s.accessOf(r)
	return reply(w, map[string]any{
		"factory": s.Service.Workspace().Factory.Name, "version": s.Version,
		"canRun": has >= toWrite, "canEdit": has >= toEdit, "problems": diagnosticsJSON(s.Service.Stale()),
	})
}

type pipelineSummaryJSON struct {
	Name        string          `json:"name"`
	Folder      string          `json:"folder"`
	Kind        string          `json:"kind"`
	Description string          `json:"description,omitzero"`
	Ready       bool            `json:"ready"`
	Needs       []needJSON      `json:"needs"`
	LastRun     *runSummaryJSON `json:"lastRun,omitzero"`
}

type needJSON struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

type pipelineJSON struct {
	pipelineSummaryJSON
	File        string           `json:"file"`
	Parameters  []parameterJSON  `json:"parameters"`
	Activities  []activityJSON   `json:"activities"`
	Diagnostics []diagnosticJSON `json:"diagnostics"`
}

type parameterJSON struct {
	Name       string         `json:"name"`
	Type       model.Type     `json:"type"`
	Secret     bool           `json:"secret"`
	HasDefault bool           `json:"hasDefault"`
	Default    jsontext.Value `json:"default,omitzero"`
}

func (s *server) listPipelines(w http.ResponseWriter, r *http.Request) error {
	current := s.Service.Workspace()
	checked, err := s.checks.of(current)
	if err != nil {
		return err
	}
	runs, err := s.Service.Journal.Latest(r.Context())
	if err != nil {
		return err
	}
	latest := map[string]*runSummaryJSON{}
	for _, run := range runs {
		latest[strings.ToLower(run.Pipeline)] = new(runSummary(run))
	}
	var pipelines []pipelineSummaryJSON
	for _, resource := range byName(current.Factory.Pipelines) {
		pipelines = append(pipelines, pipelineSummary(resource, checked[resource], latest[strings.ToLower(resource.Name)]))
	}
	return reply(w, map[string]any{"pipelines": pipelines})
}

func (s *server) getPipeline(w http.ResponseWriter, r *http.Request) error {
	current := s.Service.Workspace()
	p, err := findPipeline(current, r.PathValue("name"))
	if err != nil {
		return err
	}
	checked, err := s.checks.of(current)
	if err != nil {
		return err
	}
	runs, err := s.Service.Journal.Runs(r.Context(), record.Filter{Pipeline: p.Name, Limit: 1})
	if err != nil {
		return err
	}
	var last *runSummaryJSON
	if len(runs) > 0 {
		last = new(runSummary(runs[0]))
	}
	found := checked[p.Resource]
	out := pipelineJSON{
		pipelineSummaryJSON: pipelineSummary(p.Resource, found, last), File: filepath.ToSlash(found.File),
		Activities: activityTree(p.Definitions()), Diagnostics: diagnosticsJSON(found.Findings()),
	}
	for _, declared := range p.Parameters {
		out.Parameters = append(out.Parameters, parameter(declared))
	}
	return reply(w, out)
}

func pipelineSummary(resource *model.Resource, checked *check.Pipeline, last *runSummaryJSON) pipelineSummaryJSON {
	summary := pipelineSummaryJSON{
		Name: resource.Name, Folder: resource.Properties.Get("folder", "name").Text(), Kind: "pipeline",
		Description: resource.Properties.Get("description").Text(), Ready: len(checked.Needs) == 0, LastRun: last,
	}
	if resource.Output != nil {
		summary.Kind = "output"
	}
	for _, need := range checked.Needs {
		summary.Needs = append(summary.Needs, needJSON(need))
	}
	return summary
}

func parameter(declared model.Declaration) parameterJSON {
	namedAsSecret := model.MarkCredentials(new(value.Builder).Set(declared.Name, value.String("")).Value()).HasSecret()
	out := parameterJSON{
		Name: declared.Name, Type: cmp.Or(declared.Type, model.String), HasDefault: declared.HasDefault,
		Secret: declared.Type == model.SecureString || declared.Default.HasSecret() || namedAsSecret && declared.Type == model.String,
	}
	if out.HasDefault && !out.Secret {
		out.Default = declared.Default.AppendJSON(nil)
	}
	return out
}

func byName(resources model.Resources) model.Resources {
	return slices.SortedStableFunc(slices.Values(resources), func(a, b *model.Resource) int { return compareFold(a.Name, b.Name) })
}

func compareFold(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }

func findPipeline(in *workspace.Workspace, name string) (*plan.Pipeline, error) {
	p, err := in.Pipeline(name)
	if err != nil {
		return nil, refuse(http.StatusNotFound, "PipelineNotFound", "%v", err)
	}
	return p, nil
}

// checks remembers the check of the latest workspace, which every list of pipelines needs.
type checks struct {
	mu        sync.Mutex
	workspace *workspace.Workspace
	pipelines map[*model.Resource]*check.Pipeline
}

func (c *checks) of(current *workspace.Workspace) (map[*model.Resource]*check.Pipeline, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.workspace == current {
		return c.pipelines, nil
	}
	report, err := check.Factory(context.Background(), current.Engine, check.Options{}) // others wait for it too
	if err != nil {
		return nil, err
	}
	c.workspace, c.pipelines = current, map[*model.Resource]*check.Pipeline{}
	for i, resource := range current.Factory.Pipelines {
		c.pipelines[resource] = report.Pipelines[i]
	}
	return c.pipelines, nil
}
