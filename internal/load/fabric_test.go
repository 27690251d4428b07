package load

import (
	"fmt"
	"maps"
	"testing"
)

const contentJSON = `{"properties": {"activities": []}}`

// workspace returns a tree of items, each given as a folder and a display name.
func workspace(foldersAndNames ...string) tree {
	files := tree{}
	for i := 0; i < len(foldersAndNames); i += 2 {
		folder, name := foldersAndNames[i], foldersAndNames[i+1]
		files[folder+"/"+pipelineContent] = contentJSON
		files[folder+"/.platform"] = fmt.Sprintf(`{"metadata": {"displayName": %q}, "config": {"logicalId": "id-%s"}}`, name, name)
	}
	return files
}

func (files tree) with(more tree) tree {
	all := maps.Clone(files)
	maps.Copy(all, more)
	return all
}

func TestFabricWorkspaces(t *testing.T) {
	two := workspace("ws/jobs/x.DataPipeline", "Main", "ws/lib/y", "Child")
	deep := workspace("ws/a/b/x.DataPipeline", "Main", "ws/c/d/y.DataPipeline", "Child")
	for _, tc := range []struct {
		name       string
		files      tree
		path, want string
	}{
		{"items at any depth", two, ".", "dir=. P:Main P:Child"},
		{"an item brings its workspace", two, "ws/jobs/x.DataPipeline", "dir=ws named=Main P:Main P:Child"},
		{"so does its content", two, "ws/lib/y/" + pipelineContent, "dir=ws named=Child P:Main P:Child"},
		{"settings mark the workspace", deep.with(tree{"ws/" + configFile: ""}), "ws/a/b/x.DataPipeline", "dir=ws named=Main P:Main P:Child"},
		{"a copy beside it is another workspace", workspace("dev/x.DataPipeline", "Main", "prod/x.DataPipeline", "Main"), "dev/x.DataPipeline", "dir=dev named=Main P:Main"},
		{"an item in a folder called pipeline", workspace("f/pipeline", "Main"), "f", "dir=f P:Main"},
		{"the folder names an item without .platform", tree{"Load v1.2.DataPipeline/" + pipelineContent: contentJSON}, ".", "dir=. P:Load v1.2"},
		{"a broken item", two.with(tree{"ws/lib/y/" + pipelineContent: "{"}), ".", "dir=. P:Main P:Child!invalid-json"},
		{"a broken .platform", two.with(tree{"ws/lib/y/.platform": "{"}), ".", "dir=. P:Main P:y!invalid-json"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			expect(t, "source", summary(tc.files.load(t, tc.path, Options{})), tc.want)
		})
	}
	child := two.load(t, ".", Options{}).Factory.Pipelines.Find("ID-child")
	expect(t, "found by its id", child != nil && child.Fabric, true)
}

func TestViewJSON(t *testing.T) {
	source := tree{
		"main.json":  `{"name": "Main", "objectId": "1", "properties": {"activities": [{"typeProperties": {"pipelineId": "2"}}]}}`,
		"child.json": `{"name": "Child", "objectId": "2", "properties": {"activities": []}}`,
	}.load(t, "main.json", Options{})
	expect(t, "source", summary(source), "dir=. named=Main P:Main P:Child")
	expect(t, "Fabric", source.Factory.Pipelines.Find("2").Fabric, true)
}

func TestVariableLibraries(t *testing.T) {
	files := workspace("x.DataPipeline", "Main").with(tree{
		"v.VariableLibrary/.platform":             `{"metadata": {"displayName": "Vars"}}`,
		"v.VariableLibrary/variables.json":        `{"variables": [{"name": "db", "value": "dev"}, {"name": "n", "value": 1}]}`,
		"v.VariableLibrary/valueSets/Prod.json":   `{"name": "Prod", "variableOverrides": [{"name": "DB", "value": "live"}]}`,
		"v.VariableLibrary/valueSets/Broken.json": `{`,
		"v.VariableLibrary/valueSets/Stale.json":  `{"variableOverrides": [{"name": "gone", "value": 1}]}`,
		"More.VariableLibrary/variables.json":     `{"variables": []}`,
	})
	for set, want := range map[string]string{
		"":       `{"More":{},"Vars":{"db":"dev","n":1}}`,
		"prod":   `{"More":{},"Vars":{"db":"live","n":1}}!unknown-value-set`,
		"Broken": `{"More":{}}!unknown-value-set!invalid-json`,
		"Stale":  `{"More":{}}!unknown-value-set!unknown-variable`,
	} {
		factory := files.load(t, ".", Options{ValueSet: set}).Factory
		expect(t, "value set "+set, factory.Libraries.JSON()+codes(factory.Problems), want)
	}
	_, err := loadPath(".", Options{ValueSet: "Prd"})
	expectError(t, err, "did you mean 'Prod'?")
}
