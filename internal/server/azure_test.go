package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

func TestSynapseAnswersAtTheRoot(t *testing.T) {
	h := newHarness(t, factoryFiles)
	id := h.call("POST", "/pipelines/Quick/createRun?api-version=2020-12-01", "").is(http.StatusAccepted).at("runId")
	h.await(id, "Succeeded")
	h.get("/PipelineRuns/"+id).has("status", "Succeeded")
	h.post("/pipelines/Quick/pipelineruns/"+id+"/queryActivityRuns", queryWith()).lists("value", "activityName", "Keep")
	h.get("/pipelines/quick").has("name", "Quick").has("type", "Microsoft.Synapse/workspaces/pipelines")
}

func TestALongInterruptedRunFitsAzuresTypes(t *testing.T) {
	h := newHarness(t, factoryFiles)
	const id = "3f2a9c1e-0000-0000-0000-000000000000"
	must(t, h.server.Service.Journal.Append(t.Context(), []record.Batch{{Run: id, Events: []record.Event{
		{At: time.Now().AddDate(0, -1, 0), Started: &record.RunStart{Pipeline: "Quick", GroupID: id, Parameters: []byte("{}"), Definitions: []byte("{}")}},
		{At: time.Now(), Ended: &record.RunEnd{Status: record.Interrupted}},
	}}}))
	h.get("/api/runs/"+id).has("status", "Interrupted")
	h.get(fabric+"/items/Quick/jobs/instances/"+id).has("status", "Failed")
	h.post(azure+"/queryPipelineRuns", queryWith(filters("Status", "Equals", "Failed"))).has("value.0.status", "Failed").has("value.0.durationInMs", "2147483647")
}

func TestPipelineRunsAreFilteredAndSorted(t *testing.T) {
	h := newHarness(t, factoryFiles)
	quick := h.await(h.start("Quick", `{}`), "Succeeded")
	flaky := h.await(h.start("Flaky", `{}`), "Failed")
	h.await(h.start("Hold", `{}`), "InProgress")
	h.await(h.start("Mend", `{}`), "Succeeded")
	h.await(h.post("/api/runs/"+flaky.at("runId")+"/rerun", "").at("runId"), "Succeeded")
	for _, tc := range []struct{ name, query, want string }{
		{"the newest comes first", queryWith(), "Flaky Mend Hold Flaky Quick"},
		{"names match in any case", queryWith(filters("pipelinename", "equals", "QUICK")), "Quick"},
		{"not in", queryWith(filters("PipelineName", "NotIn", "Quick", "Flaky")), "Mend Hold"},
		{"status in", queryWith(filters("Status", "In", "Failed", "InProgress")), "Hold Flaky"},
		{"status not equal", queryWith(filters("Status", "NotEquals", "Succeeded")), "Hold Flaky"},
		{"a run in progress is not canceling", queryWith(filters("Status", "Equals", "Canceling")), ""},
		{"an unknown status", queryWith(filters("Status", "Equals", "Paused")), ""},
		{"a group", queryWith(filters("RunGroupId", "Equals", strings.ToUpper(flaky.at("runId")))), "Flaky Flaky"},
		{"other groups", queryWith(filters("RunGroupId", "NotEquals", flaky.at("runId"))), "Mend Hold Quick"},
		{"latest only", queryWith(filters("LatestOnly", "Equals", "true")), "Flaky Mend Hold Quick"},
		{"not latest only", queryWith(filters("LatestOnly", "Equals", "false")), "Flaky Mend Hold Flaky Quick"},
		{"starts", queryWith(filters("RunStart", "In", quick.at("runStart"), flaky.at("runStart"))), "Flaky Quick"},
		{"other ends", queryWith(filters("RunEnd", "NotEquals", quick.at("runEnd"))), "Flaky Mend Hold Flaky"},
		{"all filters hold", queryWith(`"filters": [{"operand": "PipelineName", "operator": "In", "values": ["Quick", "Mend"]},
			{"operand": "PipelineName", "operator": "In", "values": ["Hold", "Mend"]}]`), "Mend"},
		{"both bounds are included", fmt.Sprintf(`{"lastUpdatedAfter": %q, "lastUpdatedBefore": %[1]q}`, quick.at("runEnd")), "Quick"},
		{"by start", queryWith(`"orderBy": [{"orderBy": "RunStart", "order": "ASC"}]`), "Quick Flaky Hold Mend Flaky"},
		{"by end", queryWith(`"orderBy": [{"orderBy": "RunEnd", "order": "DESC"}]`), "Hold Flaky Mend Flaky Quick"},
		{"by name", queryWith(`"orderBy": [{"orderBy": "PipelineName", "order": "ASC"}]`), "Flaky Flaky Hold Mend Quick"},
		{"by status and start", queryWith(`"orderBy": [{"orderBy": "Status"}, {"orderBy": "RunStart"}]`), "Flaky Hold Quick Mend Flaky"},
	} {
		if got := h.post(azure+"/queryPipelineRuns", tc.query).list("value", "pipelineName"); got != tc.want {
			t.Errorf("%s: %s gives [%s], want [%s]", tc.name, tc.query, got, tc.want)
		}
	}
}

func TestActivityRunsAreFilteredAndSorted(t *testing.T) {
	h := newHarness(t, factoryFiles)
	run := h.await(h.start("Loop", `{}`), "Succeeded")
	for _, tc := range []struct{ name, query, want string }{
		{"what was skipped is left out", queryWith(), "Each Each[0]/Sift Each[1]/Sift"},
		{"a name", queryWith(filters("ActivityName", "Equals", "each")), "Each"},
		{"other types", queryWith(filters("ActivityType", "NotEquals", "ForEach")), "Each[0]/Sift Each[1]/Sift"},
		{"a status", queryWith(filters("Status", "In", "Failed")), ""},
		{"a start", queryWith(filters("ActivityRunStart", "Equals", run.at("attempts.2.activityRunStart"))), "Each[1]/Sift"},
		{"other ends", queryWith(filters("ActivityRunEnd", "NotIn", run.at("attempts.1.activityRunEnd"))), "Each Each[1]/Sift"},
		{"updates", fmt.Sprintf(`{"lastUpdatedAfter": "2000-01-01", "lastUpdatedBefore": %q}`, run.at("attempts.1.activityRunEnd")), "Each[0]/Sift"},
		{"by end", queryWith(`"orderBy": [{"orderBy": "ActivityRunEnd", "order": "ASC"}]`), "Each[0]/Sift Each[1]/Sift Each"},
		{"by several keys", queryWith(`"orderBy": [{"orderBy": "Status"}, {"orderBy": "ActivityName"}, {"orderBy": "ActivityRunStart", "order": "DESC"}]`), "Each Each[1]/Sift Each[0]/Sift"},
	} {
		if got := h.post(azure+"/pipelineruns/"+run.at("runId")+"/queryActivityruns", tc.query).list("value", "path"); got != tc.want {
			t.Errorf("%s: %s gives [%s], want [%s]", tc.name, tc.query, got, tc.want)
		}
	}
}
