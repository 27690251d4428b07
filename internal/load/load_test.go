package load

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/model"
)

// A tree maps slash paths to the text of files.
type tree map[string]string

// enter writes the tree to a folder of its own, and makes that the working directory.
func (files tree) enter(t testing.TB) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func (files tree) load(t testing.TB, path string, options Options) *Source {
	t.Helper()
	files.enter(t)
	source, err := loadPath(path, options)
	if err != nil {
		t.Fatalf("loadPath(%s): %v", path, err)
	}
	return source
}

// summary gives a source's folder, the pipeline it names, and its resources with their problems.
func summary(s *Source) string {
	parts := []string{"dir=" + filepath.ToSlash(s.Dir)}
	if s.Pipeline != "" {
		parts = append(parts, "named="+s.Pipeline)
	}
	f := s.Factory
	for i, resources := range []model.Resources{f.Pipelines, f.Datasets, f.LinkedServices, f.Triggers} {
		for _, r := range resources {
			parts = append(parts, "PDLT"[i:i+1]+":"+r.Name+codes(r.Problems))
		}
	}
	return strings.Join(parts, " ") + codes(f.Problems)
}

func codes(problems diag.List) (text string) {
	for _, problem := range problems {
		text += "!" + problem.Code
	}
	return text
}

func written(pos diag.Pos) string { return pos.File.Text[pos.Offset : pos.Offset+pos.Length] }

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func pipelineJSON(name string, activities ...string) string {
	return fmt.Sprintf(`{"name": %q, "properties": {"activities": [%s]}}`, name, strings.Join(activities, ","))
}

func calling(child string) string {
	return fmt.Sprintf(`{"name": "Call", "type": "ExecutePipeline", "typeProperties": {"pipeline": {"referenceName": %q}}}`, child)
}

const (
	lookupJSON  = `{"name": "Get", "type": "Lookup", "typeProperties": {"dataset": {"referenceName": "Rows", "type": "DatasetReference"}}}`
	datasetJSON = `{"name": "Rows", "properties": {"type": "AzureSqlTable", "linkedServiceName": {"referenceName": "Db"}}}`
	serviceJSON = `{"name": "Db", "properties": {"type": "AzureSqlDatabase", "typeProperties": {}}}`
	triggerJSON = `{"name": "Daily", "properties": {"type": "ScheduleTrigger", "typeProperties": {}}}`
)

func TestLayouts(t *testing.T) {
	a, b := pipelineJSON("A"), pipelineJSON("B")
	for _, tc := range []struct {
		name       string
		files      tree
		path, want string
	}{
		{"a git folder", tree{
			"pipeline/A.json": a, "dataset/Rows.json": datasetJSON, "linkedService/Db.json": serviceJSON, "trigger/Daily.json": triggerJSON,
			"publish_config.json": `{}`, "pipeline/notes.json": `[1]`, "pipeline/node_modules/B.json": b, "pipeline/.old/B.json": b,
		}, ".", "dir=. P:A D:Rows L:Db T:Daily"},
		{"folders in other spellings, and nested", tree{
			"Pipelines/daily/A.JSON": a, "DataSets/x.json": datasetJSON, "linked_services/y.json": serviceJSON,
		}, ".", "dir=. P:A D:Rows L:Db"},
		{"shape wins over folder", tree{"pipeline/A.json": a, "pipeline/s.json": serviceJSON, "pipeline/t.json": triggerJSON}, ".", "dir=. P:A L:Db T:Daily"},
		{"the file names a nameless pipeline", tree{"pipeline/My load.json": `{"properties": {}}`}, ".", "dir=. P:My load"},
		{"the only root below", tree{"src/adf/pipeline/A.json": a, "pipelines/build.json": `{"steps": []}`}, ".", "dir=src/adf P:A"},
		{"settings above the root", tree{"adf/pipeline/A.json": a, configFile: ""}, ".", "dir=. P:A"},
		{"the source wins over its export", tree{"adf/pipeline/A.json": a, "out/t.json": armTemplate("", armPipeline("B", ""))}, ".", "dir=adf P:A"},
		{"the folder of pipelines itself", tree{"f/pipeline/A.json": a, "f/dataset/Rows.json": datasetJSON}, "f/pipeline", "dir=f P:A D:Rows"},
		{"a file brings its factory", tree{"f/pipeline/sub/a.json": a, "f/pipeline/B.json": b}, "f/pipeline/sub/a.json", "dir=f named=A P:B P:A"},
		{"a project under pipelines stands alone", tree{"pipelines/one/A.json": a, "pipelines/two/A.json": a}, "pipelines/one/A.json", "dir=pipelines/one named=A P:A"},
		{"settings end the search upwards", tree{"pipeline/A.json": a, "pipeline/" + configFile: ""}, "pipeline/A.json", "dir=pipeline named=A P:A"},
		{"loose files", tree{
			"1.json": a, "2.json": datasetJSON, "3.json": serviceJSON, "4.json": triggerJSON, "5.json": lookupJSON,
			"flow.json":    `{"name": "F", "properties": {"type": "MappingDataFlow", "typeProperties": {}}}`,
			"package.json": `{"name": "x", "type": "module", "scripts": {"test": "true"}}`, "rows.json": "{\"a\": 1}\n{\"a\": 2}",
			"schema.json": `{"type": "object", "properties": {"type": {"type": "string"}}}`,
		}, ".", "dir=. P:A P:Get D:Rows L:Db T:Daily"},
		{"a lone file takes only what it needs", tree{
			"a.json": pipelineJSON("A", calling("b")), "a copy.json": a, "b.json": pipelineJSON("B", lookupJSON, calling("A")),
			"c.json": pipelineJSON("C"), "d.json": datasetJSON, "s.json": serviceJSON, "t.json": triggerJSON,
		}, "a.json", "dir=. named=A P:A P:B D:Rows L:Db"},
		{"properties without their wrapper", tree{"cli.json": `{"activities": [` + lookupJSON + `]}`}, "cli.json", "dir=. named=cli P:cli"},
		{"a broken file spoils only itself", tree{
			"pipeline/A.json": a, "pipeline/Bad.json": `{"name": `, "dataset/Empty.json": "", "pipeline/Typo.json": `{"name": "T", "props": {"activities": []}}`,
		}, ".", "dir=. P:A P:Bad!invalid-json P:T!missing-setting D:Empty!invalid-json"},
		{"a broken file that is named", tree{"pipeline/Bad.json": `{`}, "pipeline/Bad.json", "dir=. named=Bad P:Bad!invalid-json"},
		{"a broken loose file", tree{"A.json": a, "B.json": b[:len(b)-1]}, ".", "dir=. P:A P:B!invalid-json"},
		{"two of one name", tree{"pipeline/1.json": a, "pipeline/2.json": pipelineJSON("a")}, ".", "dir=. P:A!duplicate-name P:a!duplicate-name"},
		{"version 1", tree{
			"p.json": pipelineJSON("Old", `{"scheduler": {"frequency": "Day", "interval": 1}}`), "d.json": `{"properties": {"type": "AzureBlob", "linkedServiceName": "S", "availability": {}}}`,
		}, ".", "dir=. P:Old D:d"},
		{"connections without pipelines", tree{"linkedService/Db.json": serviceJSON}, ".", "dir=. L:Db"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			expect(t, "source", summary(tc.files.load(t, tc.path, Options{})), tc.want)
		})
	}
}

func TestNothingToLoad(t *testing.T) {
	for _, tc := range []struct {
		name       string
		files      tree
		path, want string
	}{
		{"no such path", tree{}, "gone", "cannot open gone"},
		{"an empty folder", tree{"x.json": `{}`}, ".", "found no pipelines in ."},
		{"two roots", tree{"a/pipeline/A.json": pipelineJSON("A"), "b/pipeline/A.json": pipelineJSON("A")}, ".", "2 factories; give the path of one:\n  a\n  b"},
		{"a dataset", tree{"d.json": datasetJSON}, "d.json", "d.json:1:1: this is not a pipeline"},
		{"broken JSON", tree{"p.json": "{\n  \"name\" 1}"}, "p.json", "p.json:2:10: "},
		{"a broken fragment", tree{"p.json": `"typeProperties": {"a" 1}`}, "p.json", "p.json:1:24: "},
		{"other infrastructure", tree{"t.json": armTemplate("", `{"type": "Microsoft.Web/sites", "name": "x"}`)}, "t.json", "deploys no pipelines"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.files.enter(t)
			_, err := loadPath(tc.path, Options{})
			expectError(t, err, tc.want)
		})
	}
}

func TestBareActivities(t *testing.T) {
	const scripts = `"scripts": [{"type": "Query", "text": "SELECT 1"}]`
	for _, tc := range []struct{ name, text, activity, position string }{
		{"whole", `{"name": "Count", "type": "Script", "typeProperties": {` + scripts + `}}`, "Count", "one.json:1:94"},
		{"only its settings", `{` + scripts + `}`, "one", "one.json:1:40"},
		{"without braces", `"typeProperties": {` + scripts + `}`, "one", "one.json:1:58"},
		{"without braces, with a connection", "  \"typeProperties\": {\n" + scripts + "},\n\"externalReferences\": {}, // end", "one", "one.json:2:39"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			source := tree{"one.json": tc.text}.load(t, "one.json", Options{})
			p := source.Factory.Pipelines.Find(source.Pipeline)
			activity := p.Properties.Get("activities").At(0)
			text := activity.Get("typeProperties", "scripts").At(0).Get("text")
			expect(t, "bare", p.Bare, true)
			expect(t, "name and type", activity.Get("name").Text()+" "+activity.Get("type").Text(), tc.activity+" Script")
			expect(t, "position", text.Pos().String(), tc.position)
			expect(t, "text there", written(text.Pos()), `"SELECT 1"`)
		})
	}
}

func TestGlobalParameters(t *testing.T) {
	settings := func(name, stage string) string {
		return fmt.Sprintf(`{"name": %q, "properties": {"globalParameters": {
			"stage": {"type": "string", "value": %q}, "size": {"type": "int", "value": "7"}}}}`, name, stage)
	}
	files := tree{"pipeline/A.json": pipelineJSON("A"), "factory/dev.json": settings("Dev", "dev"), "factory/export.json": armTemplate("", armPipeline("B", ""))}
	source := files.load(t, ".", Options{})
	expect(t, "factory", source.Factory.Name+" "+source.Factory.GlobalParameters.JSON(), `Dev {"stage":"dev","size":7}`)
	expect(t, "source", summary(source), "dir=. P:A")

	files["factory/prod.json"] = settings("Prod", "prod")
	source = files.load(t, ".", Options{})
	expect(t, "those on which two files agree", source.Factory.GlobalParameters.JSON(), `{"size":7}`)
	expect(t, "source", summary(source), "dir=. P:A!global-parameter-unset")

	files["factory/prod.json"] = "{"
	expect(t, "source", summary(files.load(t, ".", Options{})), "dir=. P:A!invalid-json")
}

func TestNamesAreRelativeToTheWorkingDirectory(t *testing.T) {
	tree{"f/pipeline/A.json": pipelineJSON("A"), "f/dataset/Rows.json": datasetJSON}.enter(t)
	t.Chdir("f/pipeline")
	source, err := loadPath("A.json", Options{})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "folder", source.Dir, "..")
	expect(t, "file", source.Factory.Datasets[0].Properties.Pos().File.Name, filepath.FromSlash("../dataset/Rows.json"))
}

func TestHomeIsNoFactory(t *testing.T) {
	tree{"pipelines/A.json": pipelineJSON("A"), "datasets/Rows.json": datasetJSON}.enter(t)
	home, _ := os.Getwd()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	source, err := loadPath("pipelines/A.json", Options{})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "source", summary(source), "dir=pipelines named=A P:A")
}

func TestLinksDoNotLoop(t *testing.T) {
	tree{"pipeline/A.json": pipelineJSON("A"), "shared/Rows.json": datasetJSON}.enter(t)
	for link, target := range map[string]string{"pipeline/pipeline": ".", "pipeline/up": "..", "dataset": "shared"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	source, err := loadPath(".", Options{})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "source", summary(source), "dir=. P:A D:Rows")
}

func BenchmarkPath(b *testing.B) {
	for _, pipelines := range []int{3, 1000} {
		b.Run(fmt.Sprint(pipelines), func(b *testing.B) {
			files := tree{"dataset/Rows.json": datasetJSON, "linkedService/Db.json": serviceJSON}
			for i := range pipelines {
				files[fmt.Sprintf("pipeline/%d.json", i)] = pipelineJSON(fmt.Sprint(i), strings.Repeat(lookupJSON+",", 29)+lookupJSON)
			}
			files.enter(b)
			for b.Loop() {
				if source, err := loadPath(".", Options{}); err != nil || len(source.Factory.Pipelines) != pipelines {
					b.Fatal(err)
				}
			}
		})
	}
}

func loadPath(path string, options Options) (*Source, error) {
	found, err := Find(path)
	if err != nil {
		return nil, err
	}
	return found.Load(options)
}
