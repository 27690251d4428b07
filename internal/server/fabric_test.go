package server

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func (h *harness) awaitJob(accepted *answer, status string) *answer {
	h.t.Helper()
	return h.until(accepted.is(http.StatusAccepted).header.Get("Location"), func(job *answer) bool { return job.at("status") == status })
}

func TestFabricStartsAJobInThreeWays(t *testing.T) {
	h := newHarness(t, factoryFiles)
	item := h.get(fabric+"/items?type=DataPipeline").has("value.5.displayName", "Quick").at("value.5.id")
	h.get(fabric+"/items?type=Notebook").has("value", "[]")
	for path, body := range map[string]string{
		"/items/" + item + "/jobs/Pipeline/instances":         `{"executionData": {"parameters": {"n": "10"}}}`,
		"/items/" + item + "/jobs/instances?jobType=Pipeline": `{"parameters": [{"name": "n", "value": 10, "type": "Integer"}]}`,
		"/datapipelines/Quick/jobs/execute/instances":         `{"executionData": {"pipelineName": "Quick", "parameters": {"n": 10}}}`,
	} {
		accepted := h.call("POST", fabric+path, body)
		job := h.awaitJob(accepted, "Completed").has("itemId", item).has("invokeType", "Manual").has("failureReason", "")
		if accepted.header.Get("Retry-After") == "" || !regexp.MustCompile(`^[-\d]{10}T[:\d]{8}\.\d{7}$`).MatchString(job.at("endTimeUtc")) {
			t.Errorf("%v leads to %s", accepted.header, job)
		}
		h.post(fabric+"/datapipelines/pipelineruns/"+job.at("id")+"/queryactivityruns", queryWith()).has("value.0.output.value", "10")
	}
	h.get(fabric+"/items/"+item+"/jobs/instances").lists("value", "status", "Completed Completed Completed")
}

func TestFabricShowsFailuresAndCancels(t *testing.T) {
	h := newHarness(t, factoryFiles)
	failed := h.awaitJob(h.call("POST", fabric+"/items/Flaky/jobs/Pipeline/instances", ""), "Failed")
	if !strings.Contains(failed.at("failureReason.message"), "mended") {
		t.Errorf("no cause in %s", failed)
	}
	const start = fabric + "/items/Hold/jobs/Pipeline/instances"
	h.awaitJob(h.call("POST", start, ""), "InProgress")
	queued := h.call("POST", start, "", "X-Forwarded-Proto", "https")
	h.awaitJob(queued, "NotStarted").has("endTimeUtc", "")
	address := queued.header.Get("Location")
	if !strings.HasPrefix(address, "https://example.com"+fabric) {
		t.Errorf("the job is at %s", address)
	}
	h.awaitJob(h.call("POST", address+"/cancel", ""), "Cancelled")
	h.call("POST", start, "", "Authorization", "Bearer "+readToken).has("errorCode", "InsufficientPrivileges")
}

func TestFabricPagesJobs(t *testing.T) {
	h := newHarness(t, factoryFiles)
	first := h.start("Quick", `{}`)
	for range pageSize {
		h.unchecked("POST", azure+"/pipelines/Quick/createRun")
	}
	next := h.get(fabric + "/items/Quick/jobs/instances").at("continuationUri")
	h.get(next).lists("value", "id", first).has("continuationToken", "")
}
