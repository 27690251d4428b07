package server

import (
	"strings"
	"testing"
)

func TestPipelinesAreListedWithReadinessAndLastRun(t *testing.T) {
	h := newHarness(t, factoryFiles)
	h.await(h.start("Quick", `{}`), "Succeeded")
	last := h.await(h.start("quick", `{}`), "Succeeded").at("runId")
	h.get("/api/session").has("version", "1.2.3").has("problems", "[]")
	h.get("/api/pipelines").
		lists("pipelines", "name", "Flaky Hold Loop Mend Parent Quick Secretive Unmapped").
		has("pipelines.5.folder", "Small/Ones").has("pipelines.5.ready", "true").has("pipelines.5.lastRun.runId", last).
		has("pipelines.7.ready", "false").has("pipelines.7.needs", `[{"kind":"connection","name":"Elsewhere"}]`).has("pipelines.7.lastRun", "")
	h.get("/api/pipelines/QUICK").has("lastRun.status", "Succeeded").lists("parameters", "type", "Int Object").
		lists("parameters", "default", `9007199254740993 {"a":[1]}`)
}

func TestAPipelineIsATree(t *testing.T) {
	h := newHarness(t, factoryFiles)
	h.get("/api/pipelines/Loop").lists("activities", "name", "Each Handle").
		has("activities.1.dependsOn", `[{"activity":"Each","conditions":["Failed"]}]`).
		has("activities.0.bodies.0.key", "activities").lists("activities.0.bodies.0.activities", "name", "Sift").
		has("activities.0.definition.typeProperties", `{"isSequential":true,"items":{"value":"@range(0, pipeline().parameters.n)","type":"Expression"}}`)
	h.get("/api/pipelines/Parent").has("activities.0.calls", "Hold")
}

func TestEditsShowAfterAReload(t *testing.T) {
	h := newHarness(t, factoryFiles)
	run := h.await(h.start("Quick", `{}`), "Succeeded").at("runId")
	h.get("/api/pipelines")
	h.write("pipeline/Quick.json", strings.ReplaceAll(factoryFiles["pipeline/Quick.json"], `"Keep"`, `"Renamed"`))
	h.write("pipeline/Hold.json", "{")
	h.write("pipeline/a.json", `{"name": "a/b c", "properties": {"activities": [{"name": "A", "type": "Wait", "dependsOn": [{"activity": "A"}]}, 5]}}`)
	h.write("pipeline/Unreadable.json", "[")
	h.server.Service.Reload()

	h.get("/api/pipelines/Quick").has("activities.0.name", "Renamed")
	h.get("/api/runs/"+run+"/definition").has("activities.0.name", "Keep")
	h.get("/api/pipelines/Hold").has("ready", "true")
	h.get("/api/session").has("problems.0.code", "invalid-json").has("problems.0.line", "1")
	h.get("/api/pipelines/Unreadable").has("ready", "false").has("diagnostics.0.code", "invalid-json")
	h.get(azure+"/pipelines/Unreadable").has("name", "Unreadable")
	if got := h.get("/api/pipelines/a%2Fb%20c").has("ready", "false"); !strings.Contains(got.list("diagnostics", "code"), "dependency-cycle") {
		t.Errorf("no cycle in %s", got)
	}
	h.hasMetrics("pipelark_definitions_stale 1")
}

func TestNoReplyHoldsASecret(t *testing.T) {
	h := newHarness(t, factoryFiles)
	run := h.await(h.start("Secretive", `{"key": "hush-5"}`), "Failed").has("maskedParameters", `["key"]`)
	h.get("/api/pipelines/Secretive").lists("parameters", "secret", "true true false").has("parameters.2.default", "open")
	names := strings.NewReplacer("{id}", run.at("runId"), "{name}", "Secretive", "{item}", "Secretive", "{activityRunId}", run.at("attempts.0.activityRunId"))
	for _, route := range h.server.routes {
		if route.needs > toRead {
			continue
		}
		got := h.call(route.method, wildcard.ReplaceAllString(names.Replace(route.path), "x"), queryWith())
		if strings.Contains(got.text, "hush") {
			t.Errorf("a secret is in %s", got)
		}
	}
	if log := h.log.String(); strings.Contains(log, "hush") || strings.Contains(log, fullToken) {
		t.Errorf("a secret is in the log:\n%s", log)
	}
}
