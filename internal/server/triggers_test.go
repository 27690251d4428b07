package server

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	adf "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/datafactory/armdatafactory/v10"

	"github.com/pipelark/pipelark/internal/record"
)

func triggerFiles() map[string]string {
	windows := func(name, pipeline, more string) string {
		return `{"name": "` + name + `", "properties": {"type": "TumblingWindowTrigger", "runtimeState": "Started",
			"pipeline": {"pipelineReference": {"referenceName": "` + pipeline + `"}, "parameters": {"at": "@trigger().outputs.windowStartTime"}},
			"typeProperties": {"frequency": "Hour", "interval": "1", "startTime": "2025-01-01T00:00:00Z", "endTime": "2025-01-01T03:00:00Z"` + more + `}}}`
	}
	return map[string]string{
		"pipeline/Picky.json": `{"name": "Picky", "properties": {"parameters": {"at": {"type": "String"}, "pin": {"type": "SecureString", "defaultValue": ""}}, "activities": [
			{"name": "If", "type": "IfCondition", "typeProperties": {"expression": {"type": "Expression", "value": "@contains(pipeline().parameters.at, 'T01')"},
				"ifTrueActivities": [{"name": "Stop", "type": "Fail", "typeProperties": {"message": "no rows", "errorCode": "Empty"}}]}}]}}`,
		"pipeline/Slow.json": `{"name": "Slow", "properties": {"parameters": {"at": {"type": "String"}}, "activities": [
			{"name": "Rest", "type": "Wait", "typeProperties": {"waitTimeInSeconds": 600}}]}}`,
		"trigger/Hourly.json": windows("Hourly", "Picky", ""),
		"trigger/After.json":  windows("After", "Slow", `, "dependsOn": [{"type": "TumblingWindowTriggerDependencyReference", "referenceTrigger": {"referenceName": "Hourly"}}]`),
		"trigger/Morning.json": `{"name": "Morning", "properties": {"type": "ScheduleTrigger", "pipelines": [
			{"pipelineReference": {"referenceName": "Picky"}, "parameters": {"at": "dawn", "pin": "hush-1"}},
			{"pipelineReference": {"referenceName": "Gone"}, "parameters": {"unknown": "hush-2"}}],
			"typeProperties": {"recurrence": {"frequency": "Day", "interval": 1, "startTime": "2200-01-01T00:00:00", "schedule": {"hours": 6}}}}}`,
		"trigger/OnFile.json": `{"name": "OnFile", "properties": {"type": "BlobEventsTrigger"}}`,
		"trigger/Spoilt.json": `{"name": "Spoilt", "properties": {"type": "ScheduleTrigger", "typeProperties": {"recurrence": "hush-3"}}}`,
	}
}

func (h *harness) awaitFirings(name, statuses string) *answer {
	h.t.Helper()
	return h.until("/api/triggers/"+name+"/firings", func(a *answer) bool { return a.list("firings", "status") == statuses })
}

func TestTriggersAreListedWithTheirStateAndProblems(t *testing.T) {
	h := newHarness(t, triggerFiles())
	h.call("POST", "/api/triggers/morning/start", "").is(http.StatusNoContent)
	h.get("/api/triggers").lists("triggers", "name", "After Hourly Morning OnFile Spoilt").
		lists("triggers", "state", "Stopped Stopped Started Stopped Stopped").lists("triggers", "canStart", "true true true false false").
		lists("triggers.2.targets", "pipelineName", "Picky Gone").has("triggers.2.nextFirings.1", "2200-01-02T06:00:00Z").
		lists("triggers.2.problems", "severity", "warning").lists("triggers.3.problems", "code", "unsupported")
	h.call("POST", "/api/triggers/Morning/stop", "").is(http.StatusNoContent)
	h.get("/api/triggers").has("triggers.2.state", "Stopped")

	h.call("POST", "/api/triggers/OnFile/start", "").refused(http.StatusBadRequest)
	h.call("POST", "/api/triggers/Nope/stop", "").refused(http.StatusNotFound)
	h.call("POST", "/api/triggers/Hourly/start", "", "Authorization", "Bearer "+readToken).refused(http.StatusForbidden)
	for _, query := range []string{"Hourly/firings?limit=0", "Hourly/firings?cursor=x", "Morning/firings?cursor=x"} {
		h.call("GET", "/api/triggers/"+query, "").refused(http.StatusBadRequest)
	}
}

func TestWindowsAreListedAndRerun(t *testing.T) {
	h := newHarness(t, triggerFiles())
	h.get("/api/triggers/Hourly/firings").lists("firings", "status", "Due Due Due")
	h.call("POST", "/api/triggers/Hourly/start", "").is(http.StatusNoContent)
	failed := h.awaitFirings("Hourly", "Succeeded Failed Succeeded").at("firings.1.id")
	h.get("/api/triggers").has("triggers.1.lastFiring.until", "2025-01-01T03:00:00Z")

	first := h.get("/api/triggers/After/firings?limit=2").lists("firings", "status", "Due Waiting").
		has("firings.1.message", "needs the window of Hourly from 2025-01-01T01:00:00Z, which has not succeeded")
	h.get("/api/triggers/After/firings?limit=2&cursor="+first.at("next")).lists("firings", "time", "2025-01-01T00:00:00Z").has("next", "")
	h.call("POST", "/api/triggers/After/firings/"+first.at("firings.1.id")+"/rerun", "").refused(http.StatusBadRequest)
	for _, id := range []string{failed, "x", strings.Replace(first.at("firings.0.id"), "2025", "2026", 1)} {
		h.call("POST", "/api/triggers/After/firings/"+id+"/rerun", "").refused(http.StatusNotFound)
	}

	again := h.post("/api/triggers/Hourly/firings/"+failed+"/rerun", "").at("runId")
	h.await(again, "Failed")
	h.get("/api/triggers/Hourly/firings").has("firings.1.runId", again).has("firings.1.tries", "2")
}

func TestMicrosoftsClientReadsTriggersWithoutTheirSecrets(t *testing.T) {
	c := newHarness(t, triggerFiles()).client()
	page, err := c.NewTriggersClient().NewListByFactoryPager("g", "f", nil).NextPage(t.Context())
	if must(t, err); len(page.Value) != 5 {
		t.Fatalf("got %d triggers", len(page.Value))
	}
	morning := page.Value[2].Properties.(*adf.ScheduleTrigger)
	if *morning.TypeProperties.Recurrence.Schedule.Hours[0] != 6 || morning.Pipelines[0].Parameters["at"] != "dawn" {
		t.Errorf("got %s", c.get(azure+"/triggers/Morning"))
	}
	if all := c.get(azure + "/triggers"); strings.Contains(all.text, "hush") {
		t.Errorf("a secret is shown: %s", all.text)
	}
}

func (c client) triggerRuns(filter adf.RunFilterParameters) (all []*adf.TriggerRun) {
	c.t.Helper()
	for {
		page, err := c.NewTriggerRunsClient().QueryByFactory(c.t.Context(), "g", "f", filter, nil)
		must(c.t, err)
		if all, filter.ContinuationToken = append(all, page.Value...), page.ContinuationToken; page.ContinuationToken == nil {
			return all
		}
	}
}

func TestMicrosoftsClientControlsTriggers(t *testing.T) {
	c := newHarness(t, triggerFiles()).client()
	ctx, triggers, runs := t.Context(), c.NewTriggersClient(), c.NewTriggerRunsClient()
	expectState := func(name string, want adf.TriggerRuntimeState) {
		t.Helper()
		got, err := triggers.Get(ctx, "g", "f", name, nil)
		if must(t, err); *got.Properties.GetTrigger().RuntimeState != want {
			t.Errorf("%s is %s, want %s", name, *got.Properties.GetTrigger().RuntimeState, want)
		}
	}
	for _, name := range []string{"Hourly", "After"} {
		expectState(name, adf.TriggerRuntimeStateStopped)
		starting, err := triggers.BeginStart(ctx, "g", "f", name, nil)
		must(t, err)
		_, err = starting.PollUntilDone(ctx, nil)
		must(t, err)
		expectState(name, adf.TriggerRuntimeStateStarted)
	}
	c.awaitFirings("Hourly", "Succeeded Failed Succeeded")
	c.awaitFirings("After", "Due Waiting InProgress")
	stopping, err := triggers.BeginStop(ctx, "g", "f", "After", nil)
	must(t, err)
	_, err = stopping.PollUntilDone(ctx, nil)
	must(t, err)
	expectState("After", adf.TriggerRuntimeStateStopped)

	all := c.triggerRuns(recently()) // the windows are old, and their runs are not
	if len(all) != 4 || *all[0].Status != adf.TriggerRunStatusInprogress || *all[0].Properties["windowEndTime"] != "2025-01-01T01:00:00Z" {
		t.Fatalf("got %d trigger runs: %+v", len(all), all)
	}
	_, err = runs.Cancel(ctx, "g", "f", "After", *all[0].TriggerRunID, nil)
	must(t, err)
	c.poll(*all[0].TriggeredPipelines["Slow"], "Cancelled")
	_, err = runs.Cancel(ctx, "g", "f", "After", *all[0].TriggerRunID, nil)
	if refused, ok := errors.AsType[*azcore.ResponseError](err); !ok || refused.StatusCode != http.StatusBadRequest {
		t.Errorf("a second cancel gives %v", err)
	}
	_, err = runs.Rerun(ctx, "g", "f", "After", *all[0].TriggerRunID, nil)
	must(t, err)
	c.awaitFirings("After", "Due Waiting InProgress")
}

func TestMicrosoftsClientQueriesTriggerRuns(t *testing.T) {
	c := newHarness(t, triggerFiles()).client()
	start := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	miss := func(key string, from, count int) {
		var firings []record.Firing
		for minute := range count {
			firings = append(firings, record.Firing{Key: key, Time: start.Add(time.Duration(from+minute) * time.Minute)})
		}
		must(t, c.server.Service.Journal.Miss(t.Context(), firings, record.Missed, "it was missed"))
	}
	miss(":morning", 0, 100)
	miss(":morning:1", 30, 100)
	miss(":onfile", -1, 3)
	c.call("POST", "/api/triggers/Hourly/start", "")
	c.awaitFirings("Hourly", "Succeeded Failed Succeeded")

	where := func(operand adf.RunQueryFilterOperand, operator adf.RunQueryFilterOperator, text string) []*adf.RunQueryFilter {
		return []*adf.RunQueryFilter{{Operand: &operand, Operator: &operator, Values: []*string{&text}}}
	}
	by := func(field adf.RunQueryOrderByField, order adf.RunQueryOrder) *adf.RunQueryOrderBy {
		return &adf.RunQueryOrderBy{OrderBy: &field, Order: &order}
	}
	for _, tc := range []struct {
		name    string
		filters []*adf.RunQueryFilter
		orders  []*adf.RunQueryOrderBy
		want    string
	}{
		{"oldest first", nil, nil, "205 from Hourly Succeeded 00:00 to Morning Failed 02:09"},
		{"newest first", nil, []*adf.RunQueryOrderBy{by("TriggerRunTimestamp", "DESC")}, "205 from Morning Failed 02:09 to Hourly Succeeded 00:00"},
		{"by name", nil, []*adf.RunQueryOrderBy{by("TriggerName", "DESC")}, "205 from OnFile Failed 00:00 to Hourly Succeeded 02:00"},
		{"by status and name", nil, []*adf.RunQueryOrderBy{by("Status", "ASC"), by("TriggerName", "ASC")}, "205 from Hourly Failed 01:00 to Hourly Succeeded 02:00"},
		{"one trigger", where("TriggerName", "Equals", "morning"), nil, "200 from Morning Failed 00:00 to Morning Failed 02:09"},
		{"one status", where("Status", "NotIn", "Failed"), nil, "2 from Hourly Succeeded 00:00 to Hourly Succeeded 02:00"},
		{"not one time", where("TriggerRunTimestamp", "NotEquals", "2025-01-01T00:00:00Z"), nil, "202 from Morning Failed 00:01 to Morning Failed 02:09"},
		{"no trigger", where("TriggerName", "Equals", "Nope"), nil, "0"},
	} {
		filter := recently()
		filter.LastUpdatedAfter, filter.Filters, filter.OrderBy = &start, tc.filters, tc.orders
		var ids, lines []string
		for _, run := range c.triggerRuns(filter) {
			ids, lines = append(ids, *run.TriggerRunID), append(lines, fmt.Sprint(*run.TriggerName, " ", *run.Status, run.TriggerRunTimestamp.Format(" 15:04")))
		}
		slices.Sort(ids)
		ids = slices.Compact(ids)
		got := fmt.Sprint(len(ids))
		if len(lines) > 0 {
			got += " from " + lines[0] + " to " + lines[len(lines)-1]
		}
		if got != tc.want || len(ids) < len(lines) {
			t.Errorf("%s: got %d runs, %s, want %s", tc.name, len(lines), got, tc.want)
		}
	}
	c.call("POST", azure+"/queryTriggerRuns", queryWith(`"continuationToken": "0:x"`)).refused(http.StatusBadRequest)
}
