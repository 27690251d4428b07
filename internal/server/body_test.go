package server

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestABadBodyChangesNothing(t *testing.T) {
	h := newHarness(t, factoryFiles)
	held := h.await(h.start("Hold", `{}`), "InProgress").at("runId")
	before := h.get("/api/runs").text
	names := strings.NewReplacer("{id}", held, "{name}", "Hold", "{item}", "Hold", "{jobType}", "Pipeline")
	for _, route := range h.server.routes {
		if route.method == http.MethodGet || route.needs == open {
			continue
		}
		path := wildcard.ReplaceAllString(names.Replace(route.path), "x") + "?jobType=Pipeline"
		for _, body := range []string{`{`, `{} {}`, `[]`, `"text"`, "{\"a\": \"\xff\"}", strings.Repeat(`{"a":`, 201) + "1" + strings.Repeat("}", 201)} {
			h.call(route.method, path, body).refused(http.StatusBadRequest)
		}
		request := httptest.NewRequest(route.method, path, strings.NewReader("{}"))
		request.ContentLength = maxBodyBytes + 1
		h.serve(request).refused(http.StatusRequestEntityTooLarge)
	}
	if after := h.get("/api/runs").text; after != before {
		t.Errorf("the runs were %s and are %s", before, after)
	}
	h.get("/api/runs/"+held).has("cancelling", "false")
}

func TestABodyOfUnknownLengthIsLimited(t *testing.T) {
	h := newHarness(t, factoryFiles)
	padded := func(size int) *http.Request {
		const body = `{"pipelineName": "Quick"}`
		return httptest.NewRequest("POST", "/api/runs", io.MultiReader(strings.NewReader(body), strings.NewReader(strings.Repeat(" ", size-len(body)))))
	}
	h.serve(padded(maxBodyBytes + 1)).refused(http.StatusRequestEntityTooLarge)
	h.get("/api/runs").has("runs", "[]")
	h.serve(padded(maxBodyBytes)).is(http.StatusOK)
}

func TestBadRequestsSayWhatIsWrong(t *testing.T) {
	h := newHarness(t, factoryFiles)
	done := h.await(h.start("Quick", `{}`), "Succeeded").at("runId")
	const unknown = "00000000-0000-0000-0000-000000000000"
	for _, tc := range []struct {
		call, body string
		status     int
		says       string
	}{
		{"POST /api/runs", ``, 400, "needs a 'pipelineName'"},
		{"POST /api/runs", `{"pipeline": "Quick"}`, 400, "unknown member 'pipeline'"},
		{"POST /api/runs", `{"pipelineName": 1}`, 400, "'pipelineName' in the body"},
		{"POST /api/runs", `{"pipelineName": "Quik"}`, 400, "did you mean 'Quick'"},
		{"POST /api/runs", `{"pipelineName": "Quick", "parameters": []}`, 400, "must be an object"},
		{"POST /api/runs", `{"pipelineName": "Quick", "parameters": {"n": "many"}}`, 400, "of type Int"},
		{"POST /api/runs", `{"pipelineName": "Quick", "parameters": {"m": 1}}`, 400, "'m'"},
		{"POST /api/runs", `{"pipelineName": "Unmapped"}`, 400, "Elsewhere"},
		{"GET /api/pipelines/Quik", ``, 404, "did you mean 'Quick'"},
		{"GET /api/runs?limit=0", ``, 400, "from 1 to 1000"},
		{"GET /api/runs?status=Done", ``, 400, "'status' cannot be"},
		{"GET /api/runs?after=yesterday", ``, 400, "'after' must be a time"},
		{"GET /api/runs?cursor=x", ``, 400, "continuation token"},
		{"GET /api/runs/" + unknown, ``, 404, "no such run"},
		{"GET /api/runs/" + done[:8], ``, 404, "no such run"},
		{"GET /api/runs/%25", ``, 404, "no such run"},
		{"GET /api/runs/%ff", ``, 400, "UTF-8"},
		{"GET /api/runs?pipeline=%00", ``, 400, "NUL"},
		{"GET /api/runs/" + unknown + "/record", ``, 404, "no such run"},
		{"GET /api/runs/" + unknown + "/definition", ``, 404, "no such run"},
		{"GET /api/runs/" + done + "/activities/x", ``, 404, "no activity run"},
		{"POST /api/runs/" + unknown + "/cancel", ``, 404, "no such run"},
		{"POST /api/runs/" + done + "/cancel", ``, 400, ""},
		{"POST /api/runs/" + unknown + "/rerun", ``, 404, "no such run"},
		{"POST /api/runs/" + done + "/rerun", ``, 400, "no failure to start from; rerun all of it, or from an activity"},
		{"POST /api/runs/" + done + "/rerun", `{"from": "Nothing"}`, 400, "no activity named"},
		{"POST /api/runs/" + done + "/rerun", `{"from": "Keep", "all": true}`, 400, "either"},
		{"POST /api/runs/" + done + "/rerun", `{"all": true, "parameters": {"n": 5}}`, 400, "keeps the earlier run's parameters"},
		{"POST /callbacks/" + done + "/x/y", `{}`, 403, ""},

		{"POST " + azure + "/pipelines/Quik/createRun", ``, 400, "did you mean"},
		{"POST " + azure + "/pipelines/Quick/createRun?isRecovery=true", ``, 400, "needs a referencePipelineRunId"},
		{"POST " + azure + "/pipelines/Quick/createRun?isRecovery=yes", ``, 400, "true or false"},
		{"POST " + azure + "/pipelines/Quick/createRun?startFromFailure=true&referencePipelineRunId=" + done, ``, 400, "need isRecovery"},
		{"POST " + azure + "/pipelines/Quick/createRun?referencePipelineRunId=%zz", ``, 400, "query"},
		{"POST " + azure + "/pipelines/Quick/createRun?referencePipelineRunId=" + unknown, ``, 404, "no such run"},
		{"POST " + azure + "/pipelines/Hold/createRun?referencePipelineRunId=" + done, ``, 400, "not of Hold"},
		{"POST " + azure + "/pipelineruns/" + done + "/cancel?isRecursive=1", ``, 400, "true or false"},
		{"POST " + azure + "/queryPipelineRuns", ``, 400, "'lastUpdatedAfter' is missing"},
		{"POST " + azure + "/queryPipelineRuns", `{"lastUpdatedAfter": "2027-01-01", "lastUpdatedBefore": 5}`, 400, "must be a time"},
		{"POST " + azure + "/queryPipelineRuns", queryWith(`"filters": {}`), 400, "must be an array"},
		{"POST " + azure + "/queryPipelineRuns", queryWith(filters("ActivityName", "Equals", "a")), 400, "'operand' cannot be"},
		{"POST " + azure + "/queryPipelineRuns", queryWith(filters("Status", "Like", "a")), 400, "'operator' cannot be"},
		{"POST " + azure + "/queryPipelineRuns", queryWith(filters("RunStart", "Equals", "noon")), 400, "must be a time"},
		{"POST " + azure + "/queryPipelineRuns", queryWith(filters("PipelineName", "In", "\x00")), 400, "NUL"},
		{"POST " + azure + "/queryPipelineRuns", queryWith(filters("RunStart", "In")), 400, "list of 'values'"},
		{"POST " + azure + "/queryPipelineRuns", queryWith(filters("Status", "In", make([]string, 1001)...)), 400, "at most 1000"},
		{"POST " + azure + "/queryPipelineRuns", queryWith(`"orderBy": [{"orderBy": "RunGroupId"}]`), 400, "'orderBy' cannot be"},
		{"POST " + azure + "/queryPipelineRuns", queryWith(`"orderBy": [{"orderBy": "Status"}, {"orderBy": "RunEnd"}]`), 400, "one key"},
		{"POST " + azure + "/queryPipelineRuns", queryWith(`"continuationToken": "x"`), 400, "continuation token"},
		{"POST " + azure + "/pipelineruns/" + done + "/queryActivityruns", queryWith(`"continuationToken": "99"`), 400, "continuation token"},
		{"POST " + azure + "/pipelineruns/" + unknown + "/queryActivityruns", queryWith(), 404, "no such run"},

		{"POST " + fabric + "/items/Nothing/jobs/Pipeline/instances", ``, 404, "ItemNotFound"},
		{"POST " + fabric + "/items/Quick/jobs/RunNotebook/instances", ``, 400, "InvalidJobType"},
		{"POST " + fabric + "/items/Quick/jobs/instances", ``, 400, "InvalidJobType"},
		{"POST " + fabric + "/items/Quick/jobs/Pipeline/instances", `{"executionData": "n=1"}`, 400, "must be an object"},
		{"POST " + fabric + "/items/Quick/jobs/Pipeline/instances", `{"parameters": {"n": 1}}`, 400, "must be an array"},
		{"GET " + fabric + "/items/Hold/jobs/instances/" + done, ``, 404, "ItemNotFound"},
		{"POST " + fabric + "/items/Quick/jobs/instances/" + done + "/cancel", ``, 400, "JobAlreadyCompleted"},
	} {
		method, path, _ := strings.Cut(tc.call, " ")
		if got := h.call(method, path, tc.body).refused(tc.status); !strings.Contains(got.text, tc.says) {
			t.Errorf("%s %s says %s, want %q", tc.call, tc.body, got.text, tc.says)
		}
	}
	if runs := h.get("/api/runs").list("runs", "runId"); runs != done {
		t.Errorf("the runs are %s, want only %s", runs, done)
	}
}
