package edit

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

const loadFile = "pipeline/Load.json"

const loadText = `{
	"name": "Load",
	"properties": {
		"activities": [
			{
				"name": "First", "type": "Script", "unknown": 1E3,
				"linkedServiceName": { "referenceName": "Db", "type": "LinkedServiceReference" },
				"typeProperties": { "scripts": [ { "type": "Query", "text": "SELECT 1" } ] }
			},
			{
				"name": "Second", "type": "Script", "policy": { "secureInput": true },
				"dependsOn": [ { "activity": "first", "dependencyConditions": [ "Succeeded" ] } ],
				"linkedServiceName": { "referenceName": "Db", "type": "LinkedServiceReference" },
				"typeProperties": { "scripts": [ { "type": "NonQuery", "text": "SELECT 'hush1', @p -- @{activity('First').output}",
					"parameters": [ { "name": "p", "type": "String", "value": "hush2" } ] } ] }
			},
			{
				"name": "Call", "type": "WebActivity",
				"typeProperties": { "method": "GET", "url": "http://localhost/?sig=hush3", "headers": { "Authorization": "hush4" } }
			}
		],
		"parameters": { "key": { "type": "SecureString", "defaultValue": "hush5" } }
	}
}
`

func newLoad(t *testing.T) (factory, *Pipeline) {
	f := newFactory(t, loadFile, loadText, "pipelark.yaml", "connections: { Db: 'sqlite:db' }")
	return f, must(f.Pipeline("load"))
}

func TestASaveKeepsTheEncoding(t *testing.T) {
	for _, e := range []encoding.Encoding{encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)} {
		encode := func(text string) string { return must(e.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))) }
		f := newFactory(t, loadFile, encode(loadText))
		p := must(f.Pipeline("Load"))
		saved := must(f.SavePipeline("Load", p.Version, edited(p, "SELECT 1", "SELECT 'é😀'")))
		f.wantFile(loadFile, encode(strings.Replace(loadText, "SELECT 1", "SELECT 'é😀'", 1)))
		if again := must(f.Pipeline("Load")); saved.Version != again.Version || saved.Version == p.Version || !saved.Loaded {
			t.Errorf("saved %+v, and the file is at %s", saved, again.Version)
		}
	}
}

func TestASaveFollowsLinksAndKeepsTheMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege, and there are no modes")
	}
	f, p := newLoad(t)
	target := filepath.Join(t.TempDir(), "real.json")
	must(0, os.Rename(f.path(loadFile), target))
	must(0, os.Symlink(target, f.path(loadFile)))
	must(0, os.Chmod(target, 0o660))
	p = must(f.SavePipeline("Load", p.Version, edited(p, "SELECT 1", "SELECT 2")))
	if must(os.Readlink(f.path(loadFile))) != target || must(os.Stat(target)).Mode() != 0o660 || len(must(os.ReadDir(filepath.Dir(target)))) != 1 {
		t.Error("the link or the mode is gone, or a file is left over")
	}
	must(0, os.Chmod(target, 0o444))
	_, err := f.SavePipeline("Load", p.Version, edited(p, "SELECT 2", "SELECT 3"))
	wantRefusal(t, err, NotEditable, "read-only")
	f.wantFile(loadFile, strings.Replace(loadText, "SELECT 1", "SELECT 2", 1))
}

func TestAChangedFileIsNotOverwritten(t *testing.T) {
	f, p := newLoad(t)
	f.write(loadFile, loadText+"\n")
	_, err := f.SavePipeline("Load", p.Version, edited(p, "SELECT 1", "SELECT 2"))
	wantRefusal(t, err, Changed, loadFile)

	late := must(readFile(f.path(loadFile)))
	f.write(loadFile, loadText)
	wantRefusal(t, late.write("{}"), Changed, "Load.json")
	f.wantFile(loadFile, loadText)
}

func TestSecretsStayBehindTheirMasks(t *testing.T) {
	f, p := newLoad(t)
	if text := p.Properties.JSON(); strings.Contains(text, "hush") || !strings.Contains(text, `"type":"NonQuery"`) || !strings.Contains(text, `"name":"p"`) {
		t.Fatalf("the draft is %s", text)
	}
	draft := must(must(Draft{Properties: p.Properties}.Rename(Rename{"Second", "Hidden"})).Rename(Rename{"First", "Get it"}))
	list := draft.Properties.Get("activities")
	draft.Properties = with(draft.Properties, path{"activities"}, value.Array(list.At(2), list.At(1), list.At(0)))
	saved := must(f.SavePipeline("Load", p.Version, draft))

	want := parse(strings.NewReplacer("Second", "Hidden", "First", "Get it", "first", "Get it").Replace(loadText)).Get("properties")
	got := parse(f.read(loadFile)).Get("properties")
	for i := range 3 {
		if a, b := got.Get("activities").At(i), want.Get("activities").At(2-i); !equal(a, b) {
			t.Errorf("activity %d is %s, want %s", i, a, b)
		}
	}
	if !equal(got.Get("parameters"), want.Get("parameters")) || strings.Contains(saved.Properties.JSON(), "hush") {
		t.Errorf("the file has %s, and the reply %s", got.Get("parameters"), saved.Properties)
	}
}

func TestAMaskIsNeverSavedNorUncovered(t *testing.T) {
	f, p := newLoad(t)
	mask := p.Properties.Get("parameters").Get("key").Get("defaultValue").Text()
	for _, tc := range [][3]string{
		{`"secureInput":true`, `"secureInput":false`, "into sight"},
		{"SecureString", "String", "into sight"},
		{"SELECT 1", mask, "into sight"},
		{mask, mask + "x", "type it again"},
		{mask, value.Mask, "type it again"},
		{mask, value.Mask + ":0123456789abcdef", "type it again"},
	} {
		_, err := f.SavePipeline("Load", p.Version, edited(p, tc[0], tc[1]))
		wantRefusal(t, err, Invalid, tc[2])
	}
	f.wantFile(loadFile, loadText)
	must(f.SavePipeline("Load", p.Version, edited(p, mask, "typed")))
	f.wantFile(loadFile, strings.Replace(loadText, "hush5", "typed", 1))
}

func TestRename(t *testing.T) {
	const text = `{"activities":[{"name":"%","typeProperties":{"body":{"activity":"A","dependsOn":[{"activity":"A"}]}}},
		{"name":"S","dependsOn":[{"activity":"%"}],"typeProperties":{"cases":[{"activities":[{"name":"Inner","typeProperties":{
		"a":"é activity('A') @{activity( '%' ).output} @{concat('activity(''A'')', activity('%').x, activity('AB'), variables('A'))}",
		"b":{"type":"Expression","value":"@activity('%')"},"c":"@@activity('A')"}}]}]}}]}`
	draft := Draft{Properties: parse(strings.ReplaceAll(text, "%", "A"))}
	if got := must(draft.Rename(Rename{"a", "New one"})).Properties; !equal(got, parse(strings.ReplaceAll(text, "%", "New one"))) {
		t.Errorf("got %s", got)
	}
	_, err := draft.Rename(Rename{"A", "inner"})
	wantRefusal(t, err, NameTaken, "Inner")
	_, err = draft.Rename(Rename{"A", strings.Repeat("x", 56)})
	wantRefusal(t, err, Invalid, "55")
}

func TestANewPipelineGoesWhereTheLayoutHasThem(t *testing.T) {
	const empty = "{\r\n \"properties\": {\"activities\": []}}"
	for want, files := range map[string][]string{
		"pipeline/New one.json":                      nil,
		"adf/Pipelines/New one.json":                 {"adf/Pipelines/Old.json", empty, "pipelark.yaml", ""},
		"New one.json":                               {"Old.json", empty},
		"New one.DataPipeline/pipeline-content.json": {"Old.DataPipeline/pipeline-content.json", empty},
	} {
		f := newFactory(t, files...)
		p := must(f.CreatePipeline("New one"))
		if p.File != want || p.Fabric != strings.Contains(want, "content") || len(f.workspace().Factory.Pipelines) != min(len(files), 1)+1 {
			t.Errorf("got %+v among %v, want it in %s", p, f.workspace().Factory.Pipelines.Names(), want)
		}
		if files != nil && !p.Fabric && !strings.HasPrefix(f.read(want), "{\r\n \"name\"") {
			t.Errorf("%s is not laid out like its neighbour: %q", want, f.read(want))
		}
	}
}

func TestBadNamesAreRefused(t *testing.T) {
	f, _ := newLoad(t)
	for _, name := range []string{"", "..", "../Up", `a\b`, "a/b", "a.b", "a:b", " a", "a ", "a\n", "NUL", strings.Repeat("x", 141), strings.Repeat("語", 100)} {
		_, err := f.CreatePipeline(name)
		wantRefusal(t, err, Invalid, "")
	}
	f.write("pipeline/Data.json", "[]")
	for _, name := range []string{"LOAD", "Data"} {
		_, err := f.CreatePipeline(name)
		wantRefusal(t, err, NameTaken, "already")
	}
}

func TestWhatCannotBeEditedIsRefusedByName(t *testing.T) {
	for words, text := range map[string]string{
		"ARM export":    `{"contentVersion":"1","resources":[{"type":"Microsoft.DataFactory/factories/pipelines","name":"f/P","properties":{"activities":[]}}]}`,
		"version 1":     `{"name":"P","properties":{"start":"2020-01-01","end":"2020-01-02","activities":[{"name":"A","type":"Copy","scheduler":{"frequency":"Day","interval":1},"outputs":[{"name":"D"}]}]}}`,
		"lone activity": `{"name":"P","type":"Wait","typeProperties":{}}`,
	} {
		f := newFactory(t, "P.json", text)
		_, err := f.Pipeline("P")
		wantRefusal(t, err, NotEditable, words)
	}
	f, _ := newLoad(t)
	f.write("alone/P.json", `{"properties":{"activities":[]}}`)
	_, err := f.serve(record.Origin{Path: f.path("alone/P.json")}).CreatePipeline("Q")
	wantRefusal(t, err, NotEditable, "serve its folder")
}

func TestASavedMistakeCanBeMended(t *testing.T) {
	f, p := newLoad(t)
	p = must(f.SavePipeline("Load", p.Version, edited(p, `"first"`, `"Gone"`)))
	if again := must(f.Pipeline("Load")); p.Loaded || !strings.Contains(again.Properties.JSON(), "Gone") {
		t.Errorf("got %+v, want the file as it is, not loaded", again)
	}
	if p = must(f.SavePipeline("Load", p.Version, edited(p, `"Gone"`, `"first"`))); !p.Loaded {
		t.Error("the mended file is not loaded")
	}
}

// wantFinding checks the one finding with a code, and what it marks in the SQL.
func wantFinding(t *testing.T, v *Verdict, code, at, sql, marked string) {
	t.Helper()
	i := slices.IndexFunc(v.Findings, func(f Finding) bool { return f.Code == code })
	if i < 0 || strings.Join(v.Findings[i].Path, "/") != at {
		t.Fatalf("got %+v, want %s at %s", v.Findings, code, at)
	}
	if span := v.Findings[i].Span; marked != "" && (span == nil || string(utf16.Decode(utf16.Encode([]rune(sql))[span.From:span.To])) != marked) {
		t.Errorf("%s marks %v, want %q", code, span, marked)
	}
}

func TestFindingsArePlacedInTheDraft(t *testing.T) {
	f, p := newLoad(t)
	const sql = "SELECT 'é😀\"',\r\n\t@{activity('Nobody').output}"
	v := must(f.CheckPipeline(t.Context(), "Load", edited(p, `"SELECT 1"`, value.String(sql).JSON(), `"first"`, `"Gone"`), false))
	v.Findings = slices.DeleteFunc(v.Findings, func(f Finding) bool { return f.Code == "plain-secret" })
	wantFinding(t, v, "unknown-activity", "activities/0/typeProperties/scripts/0/text", sql, "'Nobody'")
	v.Findings = v.Findings[1:]
	wantFinding(t, v, "unknown-activity", "activities/1/dependsOn/0/activity", "", "")

	v = must(f.CheckPipeline(t.Context(), "Load", edited(p, "SELECT 1", "SELECT * FROM missing"), true))
	wantFinding(t, v, "sql-rejected", "activities/0/typeProperties/scripts/0/text", "", "")
	f.wantFile(loadFile, loadText)
}
