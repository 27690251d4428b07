package edit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/record"
)

const salesText = `# Where things are.
connections:
  Db: sqlite:db   # embedded

outputs:
  Sales:
    pipeline: Job
    scripts:
      - when: before-ingest   # first
        connection: Db
        sql: DELETE FROM t WHERE id = @id;
        parameters: { id: 1 }
      - { when: after-publish, connection: Db, file: sql/audit.sql }
environments:
  ci:
    outputs:
      Sales: { pipeline: Job }
`

const jobText = `{"properties": {"activities": [{"name": "Make", "type": "Script", "linkedServiceName": {"referenceName": "Db"},
	"typeProperties": {"scripts": [{"text": "CREATE TABLE made (id int)"}]}}]}}`

func newSales(t *testing.T) (factory, *Output) {
	f := newFactory(t, "pipelark.yaml", salesText, "pipeline/Job.json", jobText, "sql/audit.sql", "\ufeffSELECT 1;\r\n")
	return f, must(f.Output("sales"))
}

func TestScriptsAreAddedChangedAndDeleted(t *testing.T) {
	f, o := newSales(t)
	first := o.Version
	o = must(f.SaveScript("Sales", o.Version, NewScript, Script{"after-publish", "Db", "scheduled", "SELECT ${N};\nSELECT 2;"}))
	if got := o.Scripts[2].SQL; got != "SELECT ${N};\nSELECT 2;" {
		t.Errorf("the new script has %q", got)
	}
	_, err := f.DeleteScript("Sales", first, 0)
	wantRefusal(t, err, Changed, "Sales")
	o = must(f.DeleteScript("Sales", o.Version, 2))
	f.wantFile("pipelark.yaml", salesText)

	o = must(f.SaveScript("Sales", o.Version, 0, Script{"after-publish", "Db", "", "DELETE FROM u WHERE id = @id;"}))
	o = must(f.SaveScript("Sales", o.Version, 1, Script{"after-publish", "Db", "manual", "SELECT 2;\r\n"}))
	f.wantFile("pipelark.yaml", strings.NewReplacer("before-ingest", "after-publish", "FROM t", "FROM u", ".sql }", ".sql, runs: manual }").Replace(salesText))
	f.wantFile("sql/audit.sql", "\ufeffSELECT 2;\r\n")

	f.write("sql/audit.sql", "SELECT 3;")
	_, err = f.SaveScript("Sales", o.Version, 1, o.Scripts[1].Script)
	wantRefusal(t, err, Changed, "Sales")
}

func TestTheOutputThatHoldsIsEdited(t *testing.T) {
	f, _ := newSales(t)
	f = f.serve(record.Origin{Path: f.dir, Environment: "ci"})
	must(f.SaveScript("Sales", must(f.Output("Sales")).Version, NewScript, Script{"before-ingest", "Db", "", "SELECT 1;"}))
	f.wantFile("pipelark.yaml", strings.Replace(salesText, "Job }", `Job, scripts: [{ when: before-ingest, connection: Db, sql: "SELECT 1;" }] }`, 1))
}

func TestAFileOutsideTheFactoryIsLeftAlone(t *testing.T) {
	f, _ := newSales(t)
	outside := filepath.Join(t.TempDir(), "outside.sql")
	must(0, os.WriteFile(outside, []byte("SELECT 'private';"), 0o666))
	names := []string{outside, must(filepath.Rel(f.dir, outside))}
	if os.Symlink(outside, f.path("link.sql")) == nil {
		names = append(names, "link.sql")
	}
	for _, name := range names {
		f.write("pipelark.yaml", strings.Replace(salesText, "sql/audit.sql", "'"+name+"'", 1))
		o := must(f.Output("Sales"))
		_, err := f.SaveScript("Sales", o.Version, 1, Script{"after-publish", "Db", "", "SELECT 2;"})
		if wantRefusal(t, err, NotEditable, "inside the factory's folder"); o.Scripts[1].SQL != "" {
			t.Errorf("%s is shown", name)
		}
	}
}

func TestValidationExecutesNothing(t *testing.T) {
	f, _ := newSales(t)
	validate := func(connection, sql string) *Verdict {
		return must(f.CheckScript(t.Context(), "Sales", NewScript, Script{"before-ingest", connection, "", sql}, true))
	}
	for _, sql := range []string{"CREATE TABLE fresh (id int);", "DELETE FROM made;"} {
		if v := validate("Db", sql); len(v.Findings) > 0 || v.Validated != 1 {
			t.Errorf("%s gives %+v", sql, v)
		}
	}
	wantFinding(t, validate("Db", "SELECT * FROM fresh;"), "sql-rejected", "sql", "", "")
	wantFinding(t, validate("Db", "SELECT '😀';\nSELECT 2"), "missing-semicolon", "sql", "SELECT '😀';\nSELECT 2", "2")
	if v := validate("Unmapped", "SELECT 1;"); v.Validated != 0 || v.Skipped != 1 {
		t.Errorf("an unmapped connection gives %+v", v)
	}
	// A script's other settings count.
	if v := must(f.CheckScript(t.Context(), "Sales", 0, Script{"before-ingest", "Db", "", "SELECT @id;"}, true)); len(v.Findings) > 0 {
		t.Errorf("got %+v", v.Findings)
	}
}

func TestAnEmptyFolderBecomesAFactory(t *testing.T) {
	t.Setenv("PASSWORD", "hush")
	f := newFactory(t)
	must(0, f.MapConnection(Mapping{Name: "Db", URL: "sqlite:db"}))
	must(0, f.MapConnection(Mapping{Name: "Logs", URL: "file:logs"}))
	must(0, f.MapConnection(Mapping{Name: "Db", URL: "postgres://etl:${PASSWORD}@localhost:1/db", Replace: true}))
	must(f.CreatePipeline("Job"))
	must(f.CreateOutput("Sales", "job"))
	f.wantFile("pipelark.yaml", "connections:\n  Db: postgres://etl:${PASSWORD}@localhost:1/db\n  Logs: file:logs\noutputs:\n  Sales:\n    pipeline: Job\n")
	want := []Connection{{"Db", "database", "PostgreSQL", "postgres", true}, {"Logs", "store", "local folder", "", true}}
	if got := f.Connections(); !slices.Equal(got, want) || len(f.workspace().Factory.LinkedServices) != 2 {
		t.Errorf("got %+v", got)
	}
	_, err := f.CreateOutput("JOB", "Job")
	wantRefusal(t, err, NameTaken, "JOB")
	wantRefusal(t, f.MapConnection(Mapping{Name: "db", URL: "sqlite:other"}), NameTaken, "db")
	wantRefusal(t, f.MapConnection(Mapping{Name: "../Up", URL: "sqlite:other"}), Invalid, "name")
}

func TestAPasswordIsNeitherWrittenNorLost(t *testing.T) {
	const text = "connections:\n  Old: postgres://u:hush@localhost/db\n"
	f := newFactory(t, "pipelark.yaml", text)
	for _, url := range []string{"postgres://u:hush@h/db", "postgres://u:hush${X}@h/db", "sqlserver://h?user=${U}&password=hush", "sqlserver://h?p%61ssword=hush", "Server=h;Pwd=hush"} {
		err := f.MapConnection(Mapping{Name: "Db", URL: url})
		if wantRefusal(t, err, Invalid, "${VAR}"); err != nil && strings.Contains(err.Error(), "hush") {
			t.Errorf("the message repeats the password: %v", err)
		}
	}
	wantRefusal(t, f.MapConnection(Mapping{Name: "Old", URL: "sqlite:db", Replace: true}), NotEditable, "would be lost")
	f.wantFile("pipelark.yaml", text)
}
