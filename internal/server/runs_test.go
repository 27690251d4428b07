package server

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func TestARunIsShownLightlyAndInFull(t *testing.T) {
	h := newHarness(t, factoryFiles)
	run := h.await(h.start("Loop", `{}`), "Succeeded").has("invokedBy.invokedByType", "Manual").has("parameters", `{"n":2}`).
		lists("attempts", "path", "Each Each[0]/Sift Each[1]/Sift Handle").lists("attempts", "status", "Succeeded Succeeded Succeeded Skipped").
		lists("iterations", "path", "Each[0] Each[1]")
	if strings.Contains(run.text, "put\"") {
		t.Errorf("an input or output is in %s", run)
	}
	path := "/api/runs/" + strings.ToUpper(run.at("runId"))
	attempt := h.get(path+"/activities/"+run.at("attempts.2.activityRunId")).has("output.Value", "[1]")
	h.get(path+"/record").has("activities.2", attempt.body.JSON())
	h.get(path+"/definition").has("activities", h.get("/api/pipelines/Loop").at("activities"))
}

func TestNumbersKeepEveryDigit(t *testing.T) {
	h := newHarness(t, factoryFiles)
	const parameters = `{"n":9007199254740995,"o":{"a":123456789012345678901234567890.123456789,"b":1.10}}`
	h.await(h.start("Quick", parameters), "Succeeded").has("parameters", parameters).has("variables.kept", "9007199254740995")
	id := h.post(azure+"/pipelines/Quick/createRun", "\uFEFF"+parameters).at("runId")
	h.get(azure+"/pipelineruns/"+id).has("parameters", `{"n":"9007199254740995","o":"{\"a\":123456789012345678901234567890.123456789,\"b\":1.10}"}`)
}

func TestTheTagChangesOnlyWithTheRun(t *testing.T) {
	h := newHarness(t, factoryFiles)
	id := h.start("Hold", `{}`)
	path := "/api/runs/" + id
	h.until(path, func(run *answer) bool { return run.at("attempts.0.status") == "InProgress" })
	tag := h.get(path).header.Get("ETag")
	changed := func() {
		t.Helper()
		tag = h.call("GET", path, "", "If-None-Match", tag).is(http.StatusOK).header.Get("ETag")
	}
	h.call("GET", path, "", "If-None-Match", tag).is(http.StatusNotModified)

	h.call("POST", path+"/cancel", "").is(http.StatusNoContent)
	h.await(id, "Cancelled")
	changed()
	h.call("GET", path, "", "If-None-Match", "W/"+tag).is(http.StatusNotModified)

	rerun := h.post(path+"/rerun", "").at("runId")
	changed()
	h.get(path).lists("reruns", "runId", rerun)
}

func TestTheTagChangesWithEachEvent(t *testing.T) {
	h, callBackAt := newHookHarness(t)
	path := "/api/runs/" + h.start("Hook", `{}`)
	address := <-callBackAt
	tag := h.get(path).header.Get("ETag")
	h.post(address, "")
	h.until(path, func(run *answer) bool { return run.at("attempts.1.status") == "InProgress" })
	h.call("GET", path, "", "If-None-Match", tag).is(http.StatusOK).has("status", "InProgress")
}

func TestRunsAreFilteredAndPaged(t *testing.T) {
	h := newHarness(t, factoryFiles)
	quick := h.await(h.start("Quick", `{}`), "Succeeded")
	flaky := h.await(h.start("Flaky", `{}`), "Failed")
	parent := h.start("Parent", `{}`)
	child := h.until("/api/runs?status=InProgress&parent="+parent, func(a *answer) bool { return a.at("runs") != "[]" }).at("runs.0.runId")
	h.get("/api/runs/"+child).has("parentRunId", parent).has("parentPipelineName", "Parent")
	for query, want := range map[string]string{
		"":                                "Hold Parent Flaky Quick",
		"pipeline=&status=&limit=":        "Hold Parent Flaky Quick",
		"pipeline=quick":                  "Quick",
		"status=Failed&status=succeeded":  "Flaky Quick",
		"parent=none":                     "Parent Flaky Quick",
		"trigger=Call":                    "Hold",
		"after=" + flaky.at("runStart"):   "Hold Parent Flaky",
		"before=" + quick.at("runStart"):  "Quick",
		"pipeline=Quick&status=Cancelled": "",
	} {
		h.get("/api/runs?"+query).lists("runs", "pipelineName", want)
	}
	next := h.get("/api/runs?limit=2").lists("runs", "pipelineName", "Hold Parent").at("next")
	h.start("Quick", `{}`)
	h.get("/api/runs?limit=2&cursor="+url.QueryEscape(next)).lists("runs", "pipelineName", "Flaky Quick").has("next", "")
}

func TestARerunNeedsItsSecretsAgain(t *testing.T) {
	h := newHarness(t, factoryFiles)
	failed := h.await(h.start("Flaky", `{"key": "hush"}`), "Failed").has("attempts.1.error.target", "Read").at("runId")
	h.await(h.start("Mend", `{}`), "Succeeded")
	h.call("POST", "/api/runs/"+failed+"/rerun", "").refused(http.StatusBadRequest).has("error.code", "SecretsRequired")
	for _, tc := range []struct{ option, want string }{
		{`"all": false`, "Skipped Succeeded"}, {`"all": true`, "Succeeded Succeeded"}, {`"from": "read"`, "Skipped Succeeded"},
	} {
		rerun := h.post("/api/runs/"+failed+"/rerun", `{"parameters": {"key": "longer"}, `+tc.option+`}`).at("runId")
		h.await(rerun, "Succeeded").lists("attempts", "status", tc.want)
		h.get("/api/runs/"+rerun+"/record").has("activities.1.output.resultSets.0.rows.0.n", "6")
	}
}

// newHookHarness serves a pipeline with a WebHook, and gives the path of each callBackUri that it sends.
func newHookHarness(t *testing.T) (*harness, <-chan string) {
	paths := make(chan string, 1)
	partner := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body map[string]string
		if err := json.UnmarshalRead(r.Body, &body); err != nil {
			t.Error(err)
		}
		paths <- strings.TrimPrefix(body["callBackUri"], "http://localhost")
	}))
	t.Cleanup(partner.Close)
	return newHarness(t, map[string]string{
		"pipelark.yaml": "allowHosts: [127.0.0.1]",
		"pipeline/Hook.json": fmt.Sprintf(`{"name": "Hook", "properties": {"activities": [
			{"name": "Ask", "type": "WebHook", "typeProperties": {"url": %q, "method": "POST", "body": {}}},
			{"name": "Pause", "type": "Wait", "typeProperties": {"waitTimeInSeconds": 3600}, "dependsOn": [{"activity": "Ask"}]}]}}`, partner.URL),
	}), paths
}

func TestACallbackIsAdmittedByItsSignature(t *testing.T) {
	h, callBackAt := newHookHarness(t)
	run := "/api/runs/" + h.start("Hook", `{}`)
	address := <-callBackAt
	unsigned, signature, _ := strings.CutLast(address, "/")

	h.call("POST", unsigned+"/x"+signature, `{"n": 1}`).refused(http.StatusForbidden)
	h.call("POST", unsigned+"/x", `{`, "Authorization", "").refused(http.StatusForbidden)
	h.call("POST", address, `{`, "Authorization", "").refused(http.StatusBadRequest)
	h.call("GET", address, ``).refused(http.StatusMethodNotAllowed)
	h.call("POST", address+"/more", ``).refused(http.StatusNotFound)
	h.call("POST", address, `{"n": 9007199254740993}`, "Authorization", "").is(http.StatusOK)

	h.until(run, func(a *answer) bool { return a.at("attempts.0.status") == "Succeeded" })
	seen := h.get(run+"/record").has("activities.0.output", `{"n":9007199254740993}`).text + h.get("/metrics").text + h.log.String()
	if strings.Contains(seen, signature) {
		t.Errorf("the signature is in\n%s", seen)
	}
}

func BenchmarkLargeRun(b *testing.B) {
	h := newHarness(b, factoryFiles)
	id := h.start("Loop", `{"n": 10000}`)
	h.until(azure+"/pipelineruns/"+id, func(a *answer) bool { return a.at("status") == "Succeeded" })
	for b.Loop() {
		h.unchecked("GET", "/api/runs/"+id)
	}
}

func BenchmarkCreateAndGet(b *testing.B) {
	h := newHarness(b, factoryFiles)
	b.SetParallelism(16)
	b.ResetTimer()
	b.RunParallel(func(more *testing.PB) {
		for more.Next() {
			var accepted acceptedJSON
			if err := json.UnmarshalRead(h.unchecked("POST", azure+"/pipelines/Quick/createRun").Body, &accepted); err != nil {
				b.Error(err)
			}
			h.unchecked("GET", azure+"/pipelineruns/"+accepted.RunID)
		}
	})
}

func (h *harness) unchecked(method, path string) *httptest.ResponseRecorder {
	request, recorder := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+fullToken)
	if h.server.ServeHTTP(recorder, request); recorder.Code != http.StatusOK {
		h.t.Errorf("%s %s: %s", method, path, recorder.Body)
	}
	return recorder
}
