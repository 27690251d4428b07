package server

import (
	"net/http"
	"testing"
)

func TestAPipelineIsCreatedCheckedAndSaved(t *testing.T) {
	h := newHarness(t, factoryFiles)
	const source = "/api/pipelines/New/source"
	const draft = `{"properties": {"activities": [{"name": "A", "type": "Wait", "typeProperties": {"waitTimeInSeconds": "@nonsense()"}}], "n": 9007199254740993}}`
	h.get("/api/connections").has("connections.0.mapped", "false").has("connections.1.name", "Local").has("connections.1.dialect", "sqlite")
	h.post("/api/connections", `{"name": "Logs", "url": "file:logs"}`).has("connections.2.kind", "store")
	h.call("GET", source, "").refused(http.StatusNotFound)
	save := `{"version": "` + h.post(source, "").at("version") + `", "draft": ` + draft + `}`
	h.call("POST", source, "").refused(http.StatusConflict).has("error.code", "NameTaken")
	h.call("POST", "/api/pipelines/..%2FUp/source", "").refused(http.StatusBadRequest)

	h.post(source+"/check", `{"draft": `+draft+`}`).has("findings.0.code", "unknown-function").has("findings.0.path.3", "waitTimeInSeconds").has("findings.0.span.from", "1")
	h.post(source+"/rename", `{"from": "A", "to": "B", "draft": `+draft+`}`).has("properties.activities.0.name", "B").has("renames.0.from", "A")
	for _, bad := range []string{`{}`, `{"properties": 1}`, `{"properties": {"activities": 1}}`} {
		h.call("POST", source+"/check", `{"draft": `+bad+`}`).refused(http.StatusBadRequest)
	}
	h.call("PUT", source, save).is(http.StatusOK).has("loaded", "false")
	h.call("PUT", source, save).refused(http.StatusConflict).has("error.code", "FileChanged")
	h.get(source).has("properties.n", "9007199254740993")
}

func TestAnOutputsScriptsAreEdited(t *testing.T) {
	h := newHarness(t, factoryFiles)
	const output = "/api/outputs/Sales"
	const script = `{"when": "after-publish", "connection": "Local", "runs": "both", "sql": "SELECT 1"}`
	after := func(a *answer) string { return `{"version": "` + a.at("version") + `", "script": ` + script + `}` }
	added := h.post(output+"/scripts", after(h.post(output, `{"pipeline": "Quick"}`))).has("scripts.0.sql", "SELECT 1")
	h.post(output+"/check", `{"index": 0, "script": `+script+`}`).has("findings.0.code", "missing-semicolon")
	h.call("PUT", output+"/scripts/0", after(added)).is(http.StatusOK)
	h.call("PUT", output+"/scripts/1", after(added)).refused(http.StatusNotFound)
	h.call("PUT", output+"/scripts/-1", after(added)).refused(http.StatusBadRequest)
	h.call("DELETE", output+"/scripts/0", "").refused(http.StatusConflict)
	h.call("DELETE", output+"/scripts/0?version="+added.at("version"), "").is(http.StatusOK)
	h.get(output).has("scripts", "[]")
}
