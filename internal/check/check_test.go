package check

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/catalog"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/load"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/value"
)

// engineFor loads a factory of one pipeline with these activities.
func engineFor(t *testing.T, settings string, activities ...string) *run.Engine {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		config.FileName:         settings,
		"linkedService/Pg.json": `{"name": "Pg", "properties": {"type": "AzurePostgreSql"}}`,
		"linkedService/Ms.json": `{"name": "Ms", "properties": {"type": "AzureSqlDatabase"}}`,
		"dataset/T.json":        `{"name": "T", "properties": {"type": "AzureSqlTable", "linkedServiceName": {"referenceName": "Ms"}, "typeProperties": {"table": "t"}}}`,
		"pipeline/P.json": `{"name": "P", "properties": {"parameters": {"s": {"type": "String", "defaultValue": "a"}, "n": {"type": "Int", "defaultValue": 1}},
			"variables": {"v": {"type": "String"}}, "activities": [` + strings.Join(activities, ",\n") + `]}}`,
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	loaded, err := config.Load(dir, "", "")
	if err != nil {
		t.Fatal(err)
	}
	found, err := load.Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	source, err := found.Load(load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	connections := connect.New(connect.Options{Factory: source.Factory, Config: loaded, Dialects: catalog.Dialects(), Stores: catalog.Stores()})
	t.Cleanup(func() { _ = connections.Close() })
	return &run.Engine{Plan: plan.Build(source.Factory), Config: loaded, Connections: connections, Kinds: catalog.Activities()}
}

// expect compares each finding as "severity code text", where the file has that text at its place.
func expect(t *testing.T, engine *run.Engine, options Options, want ...string) *Report {
	t.Helper()
	report, err := Factory(t.Context(), engine, options)
	if err != nil {
		t.Fatal(err)
	}
	want = slices.DeleteFunc(want, func(s string) bool { return s == "" })
	matches := func(d *diag.Diagnostic, want string) bool {
		return ruleFor(d.Code).code != "" && strings.HasPrefix(fmt.Sprint(d.Severity, " ", d.Code, " ", d.Pos.File.Text[d.Pos.Offset:]), want)
	}
	if !slices.EqualFunc(report.Diagnostics, want, matches) {
		t.Errorf("got:\n%swant: %q", report.Diagnostics.Text(), want)
	}
	return report
}

// step takes dependencies as "A:Failed".
func step(name, kind, settings string, after ...string) string {
	for i, edge := range after {
		from, conditions, _ := strings.Cut(edge, ":")
		after[i] = fmt.Sprintf(`{"activity": %q, "dependencyConditions": ["%s"]}`, from, strings.ReplaceAll(conditions, ",", `","`))
	}
	return fmt.Sprintf(`{"name": %q, "type": %q, "dependsOn": [%s], "typeProperties": {%s}}`, name, kind, strings.Join(after, ","), settings)
}

func wait(name string, after ...string) string {
	return step(name, "Wait", `"waitTimeInSeconds": 0`, after...)
}

func set(expression string, after ...string) string {
	return step("Set", "SetVariable", `"variableName": "v", "value": "`+expression+`"`, after...)
}

func script(name, connection, sql, parameters string, after ...string) string {
	settings := `"scripts": [{"text": {"type": "Expression", "value": ` + value.String(sql).JSON() + `}, "parameters": [` + parameters + `]}]`
	return `{"linkedServiceName": {"referenceName": "` + connection + `", "type": "LinkedServiceReference"}, ` + step(name, "Script", settings, after...)[1:]
}

const idParameter = `{"name": "id", "type": "Int32", "value": 1}`

func TestRules(t *testing.T) {
	lookup := func(more string) string {
		return step("L", "Lookup", `"dataset": {"referenceName": "T"}, "source": {"type": "AzureSqlSource"}`+more)
	}
	loop := func(more, body string) string {
		return step("Each", "ForEach", `"items": "@range(0, 3)", "activities": [`+body+`]`+more)
	}
	web := func(more string) string {
		return step("W", "WebActivity", `"method": "GET", "url": "https://example.com"`+more)
	}
	for _, tc := range []struct {
		name       string
		activities []string
		want       string
	}{
		{"a wrong argument", []string{set("@toUpper(length(utcNow()))")}, "error argument-type length("},
		{"a wrong argument that may not be evaluated", []string{set("@if(true, 'a', toUpper(1))")}, "warning argument-type 1)"},
		{"a wrong argument by declaration", []string{set("@toUpper(pipeline().parameters.n)")}, "warning argument-type pipeline()"},
		{"a wrong argument with a handler", []string{set("@toUpper(1)"), wait("H", "Set:Failed")}, "warning argument-type 1)"},
		{"failing on purpose", []string{set("@string(div(1, 0))")}, ""},
		{"a number for a String variable", []string{set("@length(utcNow())")}, `warning type-mismatch "@length`},
		{"a misspelt system variable", []string{set("@pipeline().RunNumber")}, "warning unknown-system-variable pipeline()"},

		{"rows of a first-row Lookup", []string{lookup(""), set("@{activity('L').output.value}", "L:Succeeded")}, "error unknown-output 'L'"},
		{"the first row of all rows", []string{lookup(`, "firstRowOnly": "false"`), set("@activity('L').output.firstRow.a", "L:Succeeded")}, "error unknown-output 'L'"},
		{"an optional read", []string{lookup(""), set("@{activity('L').output?.value}", "L:Succeeded")}, "warning unknown-output"},
		{"a Lookup whose shape is not known", []string{lookup(`, "firstRowOnly": "@equals(1, pipeline().parameters.n)"`), set("@{activity('L').output.value}", "L:Succeeded")}, ""},
		{"a field without output", []string{lookup(""), set("@activity('L').firstRow.a", "L:Succeeded")}, "warning unknown-output"},
		{"a misspelt output", []string{lookup(""), set("@activity('L').outputs.firstRow.a", "L:Succeeded")}, "warning unknown-output"},
		{"another member of an activity", []string{lookup(""), set("@activity('L').Status", "L:Succeeded")}, ""},
		{"rows of what gives none", []string{wait("A"), set("@activity('A').output.firstRow.a", "A:Succeeded")}, "error unknown-output"},
		{"another field of an open output", []string{wait("A"), set("@activity('A').output.other", "A:Succeeded")}, ""},
		{"a field in another case", []string{lookup(""), set("@activity('L').output.FIRSTROW.a", "L:Succeeded")}, ""},

		{"one handler for two in a row", []string{wait("A"), wait("B", "A:Succeeded"), wait("H", "A:Failed", "B:Failed"), wait("I", "H:Succeeded", "A:Failed")}, `warning never-runs "dependsOn": [{"activity": "A", "dependencyConditions": ["Failed"]},`},
		{"a handler that allows for skipping", []string{wait("A"), wait("B", "A:Succeeded"), wait("H", "A:Failed", "B:Failed,Skipped")}, ""},
		{"one handler for two side by side", []string{wait("A"), wait("B"), wait("H", "A:Failed", "B:Failed")}, ""},
		{"success of a Fail", []string{step("F", "Fail", `"message": "m", "errorCode": "c"`), wait("B", "F:Succeeded")}, "warning never-runs"},
		{"a variable in a parallel loop", []string{loop("", set("@{item()}"))}, `warning parallel-variable "v"`},
		{"a variable in a sequential loop", []string{loop(`, "isSequential": true`, set("@{item()}"))}, ""},
		{"a flag in a parallel loop", []string{loop("", set("seen"))}, ""},

		{"too many at once", []string{loop(`, "batchCount": 51`, wait("A"))}, "error azure-limit 51"},
		{"a loop in a loop", []string{loop("", step("In", "ForEach", `"items": [1]`))}, "error azure-nesting"},
		{"a sign in a name", []string{wait("a/b")}, "warning azure-name"},
		{"a long expression", []string{set("@concat('" + strings.Repeat("a", 8192) + "')")}, "warning azure-range"},

		{"a missing linked service", []string{script("S", "Pgg", "SELECT 1", "")}, `error unknown-linked-service "Pgg"`},
		{"a missing dataset of what cannot run", []string{step("D", "ExecuteDataFlow", `"x": {"referenceName": "U", "type": "DatasetReference"}`)}, `error unknown-dataset "U"`},
		{"a password", []string{web(`, "authentication": {"type": "Basic", "username": "u", "password": {"type": "SecureString", "value": "hunter2"}}`)}, `warning plain-secret "hunter2"`},
		{"a header from a parameter", []string{web(`, "headers": {"Authorization": "Bearer @{pipeline().parameters.s}"}`)}, ""},
	} {
		t.Run(tc.name, func(t *testing.T) { expect(t, engineFor(t, "", tc.activities...), Options{}, tc.want) })
	}
}

func TestSQL(t *testing.T) {
	const hole = "@{pipeline().parameters.n}"
	for _, tc := range []struct{ name, connection, sql, parameters, want string }{
		{"a place after escapes", "Pg", "SELECT '\"é\"';\nSELECT @id FORM t u", idParameter, "error sql-syntax t u"},
		{"a place inside concat", "Pg", "@concat('SELECT ''a'', ''', pipeline().RunId, ''' FROM WHERE')", "", "error sql-syntax WHERE"},
		{"a fault before a hole", "Pg", "SELEC * FROM t " + hole, "", "error sql-syntax SELEC"},
		{"a fault after a hole for a value", "Pg", "SELECT 1 WHERE a = " + hole + " ORDER a", "", `warning sql-syntax a"`},
		{"a hole for a clause", "Pg", "SELECT * FROM t u " + hole + " ORDER BY 1", "", ""},
		{"a hole that closes a parenthesis", "Ms", "SELECT (1 " + hole, "", ""},
		{"a body", "Pg", "DO $$BEGIN IF true THEN NULL; END$$", "", "warning sql-syntax DO"},
		{"an undeclared name", "Pg", "DELETE FROM t\nWHERE id = @id", "", "error invalid-sql @id"},
		{"mixed parameters", "Pg", "SELECT @id", idParameter + `, {"value": "a"}`, "error invalid-sql"},
		{"an unused parameter", "Pg", "SELECT '@id'", idParameter, `warning unused-parameter "id"`},
		{"an unused output", "Pg", "SELECT 1", `{"name": "o", "direction": "Output"}`, ""},
		{"pasted text", "Pg", "SELECT 'a @{pipeline().parameters.s}'", "", "warning pasted-value pipeline()"},
		{"pasted text without quotes around it", "Pg", "DELETE FROM t WHERE id >= @{pipeline().parameters.s}", "", "warning pasted-value pipeline()"},
		{"a pasted name", "Pg", "DELETE FROM @{pipeline().parameters.s} WHERE a = col_@{variables('v')}", "", ""},
		{"pasted values without quotes in them", "Pg", "SELECT '" + hole + " @{pipeline().RunId} @{replace(variables('v'), '''', '''''')}'", "", ""},

		{"no columns", "Ms", "SELECT FROM t", "", "error sql-syntax FROM"},
		{"no comma", "Ms", "CREATE TABLE t (Name VARCHAR(200)\n Salary DECIMAL)", "", "error sql-syntax Salary"},
		{"an open parenthesis", "Ms", "SELECT 1\nGO\nSELECT MAX(a", "", "error sql-syntax (a"},
		{"the parser's word alone", "Ms", "SELECT 1; SELECT CAST(a, int) FROM t", "", "warning sql-syntax , int"},
		{"an undeclared variable", "Ms", "DECLARE @a int\nGO\nSELECT @id, @a + 1", idParameter, "error unbound-parameter @a + 1"},
		{"declared variables", "Ms", "DECLARE @a int = 1, @b int; EXEC p @x = @a, @y = @b OUTPUT; SELECT @@ROWCOUNT", "", ""},
		{"a routine's parameters", "Ms", "CREATE PROCEDURE p @a int AS SELECT @a", "", ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			expect(t, engineFor(t, "", script("S", tc.connection, tc.sql, tc.parameters)), Options{}, tc.want)
		})
	}
}

func TestSQLMaySuitTheMappedDatabaseInstead(t *testing.T) {
	const mapped = "connections: {Pg: 'sqlite::memory:'}"
	expect(t, engineFor(t, mapped, script("S", "Pg", "INSERT OR IGNORE INTO t VALUES (1)", "")), Options{})
	expect(t, engineFor(t, mapped, script("S", "Pg", "INSERT OR INTO t VALUES (1)", "")), Options{}, "error sql-syntax OR")
}

func TestARunHeedsErrorsButNoParser(t *testing.T) {
	const mapped = "connections: {Pg: 'sqlite::memory:'}\n"
	for _, tc := range []struct{ name, settings, activity, want string }{
		{"an error stops it", "", set("@toUpper(1)"), "argument-type"},
		{"a rule that is off does not", "rules: {argument-type: off}", set("@toUpper(1)"), ""},
		{"an unknown rule does", "rules: {argument-typo: off}", wait("A"), "unknown-key"},
		{"warnings stay out", "", script("S", "Pg", "SELECT 1", idParameter), ""},
		{"SQL is left to its database", "", script("S", "Pg", "SELEC 1", ""), ""},
	} {
		engine := engineFor(t, mapped+tc.settings, tc.activity)
		got := ""
		for _, d := range BeforeRun(engine, run.Request{Pipeline: engine.Plan.Compiled(engine.Plan.Factory.Pipelines[0])}) {
			got += d.Code
		}
		if got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestNoFormatRepeatsASecret(t *testing.T) {
	report := expect(t, engineFor(t, "", step("W", "WebActivity", `"method": "GOT", "url": "https://example.com", "headers": {"x-api-key": "hunter2"}`)),
		Options{}, "error invalid-setting", "warning plain-secret")
	inSQL := expect(t, engineFor(t, "", script("S", "Pg", "ALTER ROLE r PASSWORD 'hunter2' 'hunter2'", "")), Options{}, "warning plain-secret", "error sql-syntax")
	for _, r := range []*Report{report, inSQL} {
		if all := fmt.Sprint(r.Text(), r.JSON(), r.SARIF(), r.GitHub()); strings.Contains(all, "hunter2") {
			t.Error(all)
		}
	}
}
