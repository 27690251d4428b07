package load

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
)

func armTemplate(parameters string, resources ...string) string {
	return fmt.Sprintf(`{"contentVersion": "1.0.0.0", "parameters": {%s "factoryName": {"type": "string"}}, "resources": [%s]}`,
		parameters, strings.Join(resources, ","))
}

func armResource(kind, name, properties string) string {
	return fmt.Sprintf(`{"type": "Microsoft.DataFactory/factories/%s", "name": "[concat(parameters('factoryName'), '/%s')]", "properties": {%s}}`,
		kind, name, properties)
}

func armPipeline(name, description string) string {
	return armResource("pipelines", name, fmt.Sprintf(`"activities": [], "description": %q`, description))
}

func scopeOf(t testing.TB, template string) *armScope {
	t.Helper()
	root, err := jsontree.Parse(&diag.File{Name: "t.json", Text: template})
	if err != nil {
		t.Fatal(err)
	}
	return &armScope{template: root}
}

const expressionTemplate = `{
	"parameters": {
		"env": {"type": "string", "defaultValue": "Dev"}, "none": {"type": "string"},
		"key": {"type": "secureString", "defaultValue": "hunter2"},
		"sizes": {"type": "object", "defaultValue": {"list": [1, "[parameters('env')]"]}}},
	"variables": {"loop": "[variables('loop')]", "db": "[concat('db-', toLower(parameters('ENV')))]"},
	"subject": %q}`

func TestARMExpressions(t *testing.T) {
	for _, tc := range []struct{ in, want string }{
		{`[dbo].x`, `"[dbo].x"`},
		{`[[dbo].[x]`, `"[dbo].[x]"`},
		{`[[dbo].x`, `"[[dbo].x"`},
		{`[variables('db')]`, `"db-dev"`},
		{`[ CONCAT( 'it''s ' , -2 ) ]`, `"it's -2"`},
		{`[parameters('sizes').list[1]]`, `"Dev"`},
		{`[concat(parameters('sizes')['list'], json('[3]'))]`, `[1,"Dev",3]`},
		{`[format('{1}/{{{0}}}', 'a', 2)]`, `"2/{a}"`},
		{`[toUpper(replace(trim(' a-b '), '-', '_'))]`, `"A_B"`},
		{`[if(equals(int('2'), 2), string(2), parameters('none'))]`, `"2"`},
		{`[if(not(empty(null())), true(), bool('False'))]`, `false`},
		{`[concat('pwd=', parameters('key'))]`, `"pwd=**********"`},
		{`[toUpper(parameters('key'))]`, `"**********"`},
		{`[toUpper(parameters('none'))]`, `arm-parameter-unset at "none"`},
		{`[concat('a', uniqueString(resourceGroup().id))]`, `unsupported at uniqueString`},
		{`[variables('loop')]`, `invalid-arm-expression at variables`},
		{`[parameters('typo')]`, `invalid-arm-expression at parameters`},
		{`[parameters('sizes').nope]`, `invalid-arm-expression at nope`},
		{`[format('{1}', 'a')]`, `invalid-arm-expression at format`},
		{`[toLower()]`, `invalid-arm-expression at toLower`},
		{`[dbo].[x]`, `invalid-arm-expression at ]`},
		{`[concat('a)]`, `invalid-arm-expression at a`},
		{`[` + strings.Repeat("not(", 1000) + `]`, `invalid-arm-expression at n`},
	} {
		scope := scopeOf(t, fmt.Sprintf(expressionTemplate, tc.in))
		v, gaps := scope.evaluate(scope.template.Get("subject"))
		got := v.String()
		if len(gaps) > 0 {
			got = gaps[0].problem.Code + " at " + written(gaps[0].problem.Pos)
		}
		expect(t, tc.in, got, tc.want)
	}
}

func FuzzARMExpression(f *testing.F) {
	f.Add(`[concat(parameters('sizes').list[0], format('{0}', variables('db')), 'it''s')]`)
	f.Fuzz(func(t *testing.T, text string) {
		root, err := jsontree.Parse(&diag.File{Text: fmt.Sprintf(expressionTemplate, text)})
		if err != nil {
			return // Go's quoting is not always JSON's
		}
		if v, gaps := (&armScope{template: root}).evaluate(root.Get("subject")); v.HasPending() && len(gaps) == 0 {
			t.Errorf("%s gives %s without a problem", text, v)
		}
	})
}

func TestARMExpansionIsLimited(t *testing.T) {
	variables := `"v0": "` + strings.Repeat("x", 1000) + `"`
	for i := range 60 {
		variables += fmt.Sprintf(`, "v%d": ["[variables('v%d')]", "[variables('v%[2]d')]"]`, i+1, i)
	}
	scope := scopeOf(t, `{"variables": {`+variables+`}}`)
	_, gaps := scope.evaluate(scope.template.Get("variables", "v60"))
	expect(t, "refused", len(gaps) > 0 && gaps[0].problem.Code == "file-too-large", true)
}

func TestARMParameterValues(t *testing.T) {
	values := func(stage string) string {
		return fmt.Sprintf(`{"parameters": {"factoryName": {"value": "adf"}, "stage": {"value": %q}}}`, stage)
	}
	template := armTemplate(`"stage": {"type": "string", "defaultValue": "default"},`, armPipeline("A", "[parameters('stage')]"))
	for _, tc := range []struct {
		files        tree
		chosen, want string
	}{
		{tree{"t.json": template, "t.parameters.prod.json": values("prod")}, "", "factoryName default"},
		{tree{"t.json": template, "t.parameters.json": values("[plain]"), "parameters.json": values("other")}, "", "adf [plain]"},
		{tree{"template.json": template, "parameters.json": values("dev")}, "", "adf dev"},
		{tree{"ARMTemplateForFactory.json": template, "ARMTemplateParametersForFactory.json": values("dev")}, "", "adf dev"},
		{tree{"arm_template.json": template, "arm_template_parameters.json": values("dev"), "p.json": values("ci")}, "p.json", "adf ci"},
	} {
		factory := tc.files.load(t, ".", Options{ARMParameters: tc.chosen}).Factory
		description := factory.Pipelines[0].Properties.Get("description")
		expect(t, "value", factory.Name+" "+description.Text(), tc.want)
		expect(t, "position", written(description.Pos()), `"[parameters('stage')]"`)
	}

	tree{"t.json": template, "flat.json": `{"stage": "x"}`, "f/pipeline/A.json": pipelineJSON("A")}.enter(t)
	for _, tc := range []struct{ path, chosen, want string }{
		{"t.json", "gone.json", "gone.json:1:1: cannot read the file"},
		{"t.json", "flat.json", `'stage' has no "value"`},
		{"f", "flat.json", "f is not an ARM template"},
	} {
		_, err := loadPath(tc.path, Options{ARMParameters: tc.chosen})
		expectError(t, err, tc.want)
	}
}

func TestARMParametersWithoutValues(t *testing.T) {
	source := tree{"t.json": armTemplate(`"Source": {"type": "string"}, "password": {"type": "secureString"},`,
		armPipeline("Sound", ""), armPipeline("Needy", "[parameters('Source')]"), armPipeline("Secretive", "[parameters('password')]"),
		armResource("datasets", "Rows", `"linkedServiceName": {"referenceName": "[parameters('Source')]", "type": "LinkedServiceReference"}`),
		armResource("linkedServices", "Db", `"typeProperties": {"password": "[parameters('password')]"}`),
	), "t.parameters.json": `{"parameters": {}}`}.load(t, "t.json", Options{})
	expect(t, "source", summary(source), "dir=. P:Sound P:Needy!arm-parameter-unset P:Secretive!arm-parameter-unset D:Rows L:Db")
	expect(t, "connection", source.Factory.Datasets[0].Properties.Get("linkedServiceName", "referenceName").Text(), "Source")
	expectError(t, source.Factory.Pipelines[1].Problems, `add "Source": {"value": ...} to the "parameters" in t.parameters.json`)
}

func TestARMResources(t *testing.T) {
	const globals = `{"stage": {"type": "string", "value": "[toLower('DEV')]"}, "lost": {"type": "string", "value": "[parameters('none')]"}}`
	const none = `"none": {"type": "string"},`
	link := func(file string) string {
		return `{"type": "Microsoft.Resources/deployments", "properties": {"parameters": {"text": {"value": "[concat('from ', 'master')]"}},
			"templateLink": {"uri": "[concat(parameters('none'), '/` + file + `', parameters('none'))]"}}}`
	}
	linked := tree{
		"ArmTemplate_master.json": armTemplate(none, link("ArmTemplate_0.json"), link("ArmTemplate_1.json"), link("ArmTemplate_2.json")),
		"ArmTemplate_0.json":      armTemplate("", armResource("datasets", "Rows", ""), link("ArmTemplate_master.json")),
		"ArmTemplate_1.json":      armTemplate(`"text": {"type": "string"},`, armPipeline("A", "[parameters('text')]")),
	}
	for _, tc := range []struct {
		name                string
		files               tree
		path, want, globals string
	}{
		{"nested, with short types", tree{"t.json": armTemplate(none, `{"type": "Microsoft.DataFactory/factories", "name": "[uniqueString('x')]",
			"properties": {"globalParameters": `+globals+`}, "resources": [{"type": "pipelines", "name": "A", "properties": {}}]}`)},
			"t.json", "dir=. P:A!global-parameter-unset", `{"stage":"dev"}`},
		{"global parameters as a resource", tree{"t.json": armTemplate(none, armPipeline("A", ""), armResource("globalparameters", "default", globals[1:len(globals)-1]))},
			"t.json", "dir=. P:A!global-parameter-unset", `{"stage":"dev"}`},
		{"Synapse, under an unknown name", tree{"t.json": armTemplate("", `{"type": "Microsoft.Synapse/workspaces/pipelines",
			"name": "[format('{0}/{1}', uniqueString('x'), 'A')]", "properties": {}}`)}, "t.json", "dir=. P:A", "{}"},
		{"conditions, loops and other providers", tree{"t.json": armTemplate("",
			`{"condition": "[false()]", "type": "pipelines", "name": "Off", "properties": {}}`,
			`{"copy": {"count": 2}, "type": "pipelines", "name": "Many", "properties": {}}`,
			`{"type": "Microsoft.DevOps/pipelines", "name": "Build", "properties": {}}`)}, "t.json", "dir=. P:Many!unsupported", "{}"},
		{"a nested deployment", tree{"t.json": armTemplate("", `{"type": "Microsoft.Resources/deployments",
			"properties": {"template": {"resources": [`+armPipeline("A", "")+`]}}}`)}, "t.json", "dir=. P:A", "{}"},
		{"a folder of linked templates", linked, ".", "dir=. P:A D:Rows!linked-template-missing", "{}"},
		{"one linked template brings the rest", linked, "ArmTemplate_1.json", "dir=. P:A D:Rows!linked-template-missing", "{}"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			source := tc.files.load(t, tc.path, Options{})
			expect(t, "source", summary(source), tc.want)
			expect(t, "global parameters", source.Factory.GlobalParameters.JSON(), tc.globals)
		})
	}
	expect(t, "passed value", linked.load(t, ".", Options{}).Factory.Pipelines[0].Properties.Get("description").Text(), "from master")
}
