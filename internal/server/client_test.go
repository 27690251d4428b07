package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	adf "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/datafactory/armdatafactory/v10"
)

type staticToken string

func (t staticToken) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: string(t), ExpiresOn: time.Now().Add(time.Hour)}, nil
}

// A client is Microsoft's own, pointed at a harness over TLS.
type client struct {
	*adf.ClientFactory
	*harness
}

func (h *harness) client() client {
	listener := httptest.NewUnstartedServer(nil)
	listener.Config = HTTP(h.server)
	listener.StartTLS()
	h.t.Cleanup(listener.Close)
	options := &arm.ClientOptions{DisableRPRegistration: true, Transport: listener.Client()}
	options.Cloud.Services = map[cloud.ServiceName]cloud.ServiceConfiguration{cloud.ResourceManager: {Endpoint: listener.URL, Audience: "pipelark"}}
	options.Retry.MaxRetries = -1
	clients, err := adf.NewClientFactory("s", staticToken(fullToken), options)
	must(h.t, err)
	return client{clients, h}
}

func (c client) create(pipeline string, options adf.PipelinesClientCreateRunOptions) string {
	c.t.Helper()
	created, err := c.NewPipelinesClient().CreateRun(c.t.Context(), "g", "f", pipeline, &options)
	must(c.t, err)
	return *created.RunID
}

func (c client) poll(id, status string) adf.PipelineRun {
	c.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(10 * time.Millisecond) {
		run, err := c.NewPipelineRunsClient().Get(c.t.Context(), "g", "f", id, nil)
		if must(c.t, err); *run.Status == status {
			return run.PipelineRun
		}
		if run.RunEnd != nil || time.Now().After(deadline) {
			c.t.Fatalf("the run is %s, want %s: %s", *run.Status, status, *run.Message)
		}
	}
}

func recently() adf.RunFilterParameters {
	return adf.RunFilterParameters{LastUpdatedAfter: new(time.Now().Add(-time.Hour)), LastUpdatedBefore: new(time.Now().Add(time.Hour))}
}

// statuses pages through a run's activities.
func (c client) statuses(id string) (all []string) {
	c.t.Helper()
	for filter := recently(); ; {
		page, err := c.NewActivityRunsClient().QueryByPipelineRun(c.t.Context(), "g", "f", id, filter, nil)
		must(c.t, err)
		for _, a := range page.Value {
			all = append(all, fmt.Sprint(a.AdditionalProperties["path"], " ", *a.Status))
		}
		if filter.ContinuationToken = page.ContinuationToken; page.ContinuationToken == nil {
			return all
		}
	}
}

func TestMicrosoftsClientStartsAndReruns(t *testing.T) {
	c := newHarness(t, factoryFiles).client()
	first := c.create("Flaky", adf.PipelinesClientCreateRunOptions{Parameters: map[string]any{"day": "Friday", "key": "hush"}})
	if run := c.poll(first, "Failed"); *run.Parameters["day"] != "Friday" || *run.Parameters["key"] != "**********" || *run.RunGroupID != first ||
		!*run.IsLatest || *run.InvokedBy.InvokedByType != "Manual" || run.DurationInMs == nil || *run.Message == "" {
		t.Errorf("the run is %s", c.get(azure+"/pipelineruns/"+first))
	}
	c.poll(c.create("Mend", adf.PipelinesClientCreateRunOptions{}), "Succeeded")

	for _, tc := range []struct {
		name    string
		options adf.PipelinesClientCreateRunOptions
		first   string
	}{
		{"a run with the same parameters", adf.PipelinesClientCreateRunOptions{}, "Succeeded"},
		{"from the failure", adf.PipelinesClientCreateRunOptions{IsRecovery: new(true), StartFromFailure: new(true)}, "Skipped"},
		{"from an activity", adf.PipelinesClientCreateRunOptions{IsRecovery: new(true), StartFromFailure: new(true), StartActivityName: new("Read")}, "Skipped"},
		{"all of it", adf.PipelinesClientCreateRunOptions{IsRecovery: new(true)}, "Succeeded"},
	} {
		tc.options.ReferencePipelineRunID, tc.options.Parameters = &first, map[string]any{"day": "ignored", "key": "again"}
		run := c.poll(c.create("Flaky", tc.options), "Succeeded")
		if got, want := c.statuses(*run.RunID), []string{"First " + tc.first, "Read Succeeded"}; !slices.Equal(got, want) {
			t.Errorf("%s: the activities are %v, want %v", tc.name, got, want)
		}
		recovers := tc.options.IsRecovery != nil
		if *run.Parameters["day"] != "Friday" || (*run.RunGroupID == first) != recovers || *c.poll(first, "Failed").IsLatest == recovers {
			t.Errorf("%s: the run is %s", tc.name, c.get(azure+"/pipelineruns/"+*run.RunID))
		}
	}
}

func TestMicrosoftsClientCancels(t *testing.T) {
	c := newHarness(t, factoryFiles).client()
	runs := c.NewPipelineRunsClient()
	parent := c.create("Parent", adf.PipelinesClientCreateRunOptions{})
	child := c.until("/api/runs?parent="+parent, func(a *answer) bool { return a.at("runs") != "[]" }).at("runs.0.runId")
	if by := c.poll(child, "InProgress").InvokedBy; *by.PipelineRunID != parent || *by.PipelineName != "Parent" || *by.Name != "Call" {
		t.Errorf("the child is %s", c.get(azure+"/pipelineruns/"+child))
	}
	_, err := runs.Cancel(t.Context(), "g", "f", parent, nil)
	must(t, err)
	c.poll(parent, "Cancelled")
	c.get(azure+"/pipelineruns/"+child).has("status", "InProgress")

	_, err = runs.Cancel(t.Context(), "g", "f", parent, &adf.PipelineRunsClientCancelOptions{IsRecursive: new(true)})
	must(t, err)
	c.poll(child, "Cancelled")

	_, err = runs.Cancel(t.Context(), "g", "f", child, nil)
	if refused, ok := errors.AsType[*azcore.ResponseError](err); !ok || refused.StatusCode != http.StatusBadRequest || refused.ErrorCode != "PipelineRunNotRunning" {
		t.Errorf("cancelling again gives %v", err)
	}
}

func TestMicrosoftsClientPagesRuns(t *testing.T) {
	c := newHarness(t, factoryFiles).client()
	var started, listed []string
	for range 2*pageSize + 1 {
		started = append(started, c.create("Quick", adf.PipelinesClientCreateRunOptions{}))
	}
	loop := c.create("Loop", adf.PipelinesClientCreateRunOptions{Parameters: map[string]any{"n": attemptsPerPage}})
	filter, pages := recently(), 0
	filter.Filters = []*adf.RunQueryFilter{{Operand: new(adf.RunQueryFilterOperandPipelineName), Operator: new(adf.RunQueryFilterOperatorEquals), Values: []*string{new("Quick")}}}
	filter.OrderBy = []*adf.RunQueryOrderBy{{OrderBy: new(adf.RunQueryOrderByFieldRunStart), Order: new(adf.RunQueryOrderASC)}}
	for ; pages == 0 || filter.ContinuationToken != nil; pages++ {
		page, err := c.NewPipelineRunsClient().QueryByFactory(t.Context(), "g", "f", filter, nil)
		must(t, err)
		for _, run := range page.Value {
			listed = append(listed, *run.RunID)
		}
		filter.ContinuationToken = page.ContinuationToken
	}
	if pages != 3 || !slices.Equal(listed, started) {
		t.Errorf("%d pages list %v, want %v", pages, listed, started)
	}

	want := []string{"Each Succeeded"}
	for i := range attemptsPerPage {
		want = append(want, fmt.Sprintf("Each[%d]/Sift Succeeded", i))
	}
	if c.poll(loop, "Succeeded"); !slices.Equal(c.statuses(loop), want) {
		t.Errorf("the activities are %v", c.statuses(loop))
	}
}

func TestMicrosoftsClientReadsPipelines(t *testing.T) {
	files := maps.Clone(factoryFiles)
	for i := range 2 * resourcesPerPage {
		files[fmt.Sprintf("pipeline/%d.json", i)] = fmt.Sprintf(`{"name": "P & %d", "properties": {"activities": []}}`, i)
	}
	files["pipeline/Quoted.json"] = `{"name": "Quoted", "properties": {"concurrency": "2", "activities": [{"name": "Each", "type": "ForEach",
		"typeProperties": {"items": "@range(0, 2)", "isSequential": "false", "batchCount": "@add(1, 1)", "activities": [
			{"name": "Get", "type": "Lookup", "policy": {"retryIntervalInSeconds": "30", "secureOutput": "true"}, "typeProperties": {}}]}}]}}`
	files["pipeline/Broken.json"] = `{"name": "Broken", "properties": {"activities": [`
	files["pipelark.yaml"] += "outputs:\n  Sales: {pipeline: Quick, scripts: [{when: after-publish, connection: Local, sql: SELECT 1}]}\n"
	h := newHarness(t, files)
	h.get("/api/pipelines/Sales").has("kind", "output")
	pipelines := h.client().NewPipelinesClient()
	var names []string
	for pager := pipelines.NewListByFactoryPager("g", "f", nil); pager.More(); {
		page, err := pager.NextPage(t.Context())
		if must(t, err); len(page.Value) > resourcesPerPage {
			t.Errorf("a page has %d pipelines", len(page.Value))
		}
		for _, p := range page.Value {
			names = append(names, *p.Name)
		}
	}
	if want := slices.Sorted(slices.Values(h.server.Service.Workspace().Factory.Pipelines.Names())); !slices.Equal(names, want) {
		t.Errorf("the pipelines are %v, want %v", names, want)
	}

	quoted, err := pipelines.Get(t.Context(), "g", "f", "Quoted", nil)
	if must(t, err); *quoted.Properties.Concurrency != 2 {
		t.Errorf("the pipeline is %s", h.get(azure+"/pipelines/Quoted"))
	}
	masked, err := pipelines.Get(t.Context(), "g", "f", "Secretive", nil)
	must(t, err)
	_, typed := masked.Properties.Activities[0].(*adf.SetVariableActivity)
	if parameters := masked.Properties.Parameters; !typed || *masked.ID != azure+"/pipelines/Secretive" ||
		parameters["password"].DefaultValue != "**********" || parameters["plain"].DefaultValue != "open" {
		t.Errorf("the pipeline is %s", h.get(azure+"/pipelines/Secretive"))
	}
}
