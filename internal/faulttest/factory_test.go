//go:build unix

package faulttest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// No log or history may hold these, yet statements must get them.
const (
	secretParameter = "planted-parameter-7Qx2"
	secretOutput    = "planted-output-9Zk4"
)

// The table has no unique constraint, so a statement that runs twice leaves two rows.
const targetTables = `
CREATE TABLE executed (run text, path text, proof text, at timestamptz DEFAULT clock_timestamp());
CREATE TABLE vault AS SELECT '` + secretOutput + `'::text AS secret`

// variety is what a load is made of.
var variety = []string{"Chain", "Fan", "Loop", "Branch", "Secrets", "Parent", "Single", "Caller"}

// statementsOf says how many statements a run executes if nothing fails.
var statementsOf = map[string]int{
	"Chain": 5, "Fan": 9, "Loop": 4, "Branch": 2, "Secrets": 3, "Parent": 1, "Single": 2, "Caller": 1, "Gated": 2, "Patient": 2, "Window": 1,
}

// proofs are what some statements must be given, by pipeline and path.
var proofs = map[string]string{"Secrets/UseParameter": secretParameter, "Secrets/UseOutput": secretOutput, "Parent/After": "Fan"}

// How long Patient waits.
const longWait = 20 * time.Second

func (l *lab) writeFactory() {
	l.write("pipelark.yaml", "connections: { Target: '${TARGET}' }\nenvironments: { other: {} }")
	l.pipeline("Chain", "", chain(mark("A"), mark("B"), mark("C"), mark("D"), mark("E")))
	l.pipeline("Fan", "", chain(
		activity("Each", "ForEach", `"items": %s, "batchCount": 3, "activities": %s`, expression("@range(0, 4)"),
			chain(mark("Each[@{item()}]/First"), mark("Each[@{item()}]/Second"))),
		mark("After")))
	l.pipeline("Loop", `"variables": {"i": {"type": "Integer", "defaultValue": 0}, "next": {"type": "Integer"}},`, chain(
		activity("Again", "Until", `"expression": %s, "activities": %s`, expression("@equals(variables('i'), 4)"),
			chainOn("Completed", mark("Again[@{variables('i')}]/Mark"), set("Add", "next", "@add(variables('i'), 1)"), set("Count", "i", "@variables('next')")))))
	l.pipeline("Branch", "", chain(
		activity("Toss", "IfCondition", `"expression": %s, "ifTrueActivities": %s, "ifFalseActivities": %s`, expression("@equals(rand(0, 2), 0)"),
			chain(mark("Toss/Heads"), wait("Rest", time.Second), mark("Toss/HeadsAgain")), chain(mark("Toss/Tails"), mark("Toss/TailsAgain")))))
	l.pipeline("Secrets", `"variables": {"held": {"type": "String"}},`, chain(
		with(`"policy": {"secureOutput": true}`, script("Fetch", "''", "WITH noted AS ("+insert+") SELECT secret FROM vault")),
		set("Hold", "held", "@activity('Fetch').output.resultSets[0].rows[0].secret"), wait("Rest", time.Second),
		script("UseParameter", "pipeline().parameters.password", insert), script("UseOutput", "variables('held')", insert)))
	l.pipeline("Parent", "", chain(
		call("Detached", "Secrets", false), call("Awaited", "Fan", true), script("After", "activity('Awaited').output.pipelineName", insert)))
	l.pipeline("Single", `"concurrency": 1,`, chain(mark("In"), gate("Single")))
	l.pipeline("Caller", "", chain(call("Awaited", "Single", true), mark("After")))
	l.pipeline("Gated", "", chain(gate("Gated"), mark("After")))
	l.pipeline("Patient", "", chain(mark("Before"), wait("Rest", longWait), mark("After")))
	l.pipeline("Window", "", chain(wait("Rest", time.Second), mark("Mark")))
}

// writeTrigger adds a trigger with so many windows, all of them due.
func (l *lab) writeTrigger(windows int) {
	start := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	l.write("trigger/Hourly.json", fmt.Sprintf(`{"name": "Hourly", "properties": {"type": "TumblingWindowTrigger",
		"pipeline": {"pipelineReference": {"referenceName": "Window", "type": "PipelineReference"}},
		"typeProperties": {"frequency": "Hour", "interval": 1, "maxConcurrency": 2, "startTime": %q, "endTime": %q}}}`,
		start.Format(time.RFC3339), start.Add(time.Duration(windows)*time.Hour).Format(time.RFC3339)))
}

func (l *lab) write(name, text string) {
	path := filepath.Join(l.factory, name)
	l.must(os.MkdirAll(filepath.Dir(path), 0o700))
	l.must(os.WriteFile(path, []byte(text), 0o600))
}

func (l *lab) pipeline(name, settings, activities string) {
	l.write("pipeline/"+name+".json", fmt.Sprintf(`{"name": %q, "properties": {%s
		"parameters": {"password": {"type": "SecureString", "defaultValue": ""}}, "activities": %s}}`, name, settings, activities))
}

// A step is an activity's name, and the other members of its JSON.
type step struct{ name, members string }

func activity(name, kind, settings string, args ...any) step {
	return step{name, fmt.Sprintf(`"type": %q, "typeProperties": {%s}`, kind, fmt.Sprintf(settings, args...))}
}

func with(member string, s step) step { return step{s.name, member + ", " + s.members} }

func chain(steps ...step) string { return chainOn("Succeeded", steps...) }

func chainOn(condition string, steps ...step) string {
	var list []string
	for i, s := range steps {
		if i > 0 {
			s = with(fmt.Sprintf(`"dependsOn": [{"activity": %q, "dependencyConditions": [%q]}]`, steps[i-1].name, condition), s)
		}
		list = append(list, fmt.Sprintf(`{"name": %q, %s}`, s.name, s.members))
	}
	return "[" + strings.Join(list, ",\n") + "]"
}

func expression(text string) string { return fmt.Sprintf(`{"type": "Expression", "value": %q}`, text) }

// A statement takes a moment, so that faults find some under way.
const insert = "INSERT INTO executed SELECT @run, @path, @proof FROM pg_sleep(0.01)"

// gate is a mark that cannot end while the pipeline's gate is closed.
func gate(pipeline string) step {
	return script("Gate", "''", insert+", pg_advisory_xact_lock_shared(hashtext('"+pipeline+"'))")
}

// mark is a Script that notes its run and its path, whose last part is its name.
func mark(path string) step { return script(path, "''", insert) }

func script(path, proof, sql string) step {
	return with(`"linkedServiceName": {"referenceName": "Target", "type": "LinkedServiceReference"}`,
		activity(path[strings.LastIndex(path, "/")+1:], "Script", `"scripts": [{"type": "Query", "text": %q, "parameters": [
			{"name": "run", "value": %s}, {"name": "path", "value": %s}, {"name": "proof", "value": %s}]}]`,
			sql, expression("@pipeline().RunId"), expression(path), expression("@"+proof)))
}

func set(name, variable, to string) step {
	return activity(name, "SetVariable", `"variableName": %q, "value": %s`, variable, expression(to))
}

func wait(name string, d time.Duration) step { //nolint:unparam // like the other steps, it takes its name
	return activity(name, "Wait", `"waitTimeInSeconds": %d`, int(d.Seconds()))
}

func call(name, pipeline string, waits bool) step {
	return activity(name, "ExecutePipeline", `"pipeline": {"referenceName": %q, "type": "PipelineReference"}, "waitOnCompletion": %t, "parameters": {"password": %s}`,
		pipeline, waits, expression("@pipeline().parameters.password"))
}
