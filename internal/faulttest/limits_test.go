//go:build unix

package faulttest

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"
)

const mebibyte = 1 << 20

// capped lets a command have so many MiB, and far more processor time than it needs.
func capped(memory int) string { return fmt.Sprintf("ulimit -d %d && ulimit -t 60", memory<<10) }

// newBareLab returns a lab without a database.
func newBareLab(t *testing.T) *lab { return &lab{T: t, dir: t.TempDir(), factory: t.TempDir()} }

// repeated returns a short expression for some MiB of a text.
func repeated(text string, mebibytes int) string {
	expression := "'" + strings.Repeat(text, 1024/len(text)) + "'"
	for _, times := range []int{1024, mebibytes} {
		expression = fmt.Sprintf("replace('%s', 'y', %s)", strings.Repeat("y", times), expression)
	}
	return expression
}

func TestExpressionsPastALimit(t *testing.T) {
	const tooLarge = "over the limit of 256 MiB"
	hundred := repeated("x", 100)
	for _, tc := range []struct{ name, expression, words string }{
		{"deep JSON", "json(" + repeated("[", 1) + ")", "nested more than 200 deep"},
		{"deep XML", "xml(" + repeated("<ab>", 1) + ")", "nested more than 200 deep"},
		{"range", "range(0, 2000000000)", "from 0 to 100000"},
		{"replace", repeated("x", 5000), tooLarge},
		{"concat", "concat(" + strings.Repeat(hundred+", ", 2) + hundred + ")", tooLarge},
		{"many arguments", "concat(" + strings.Repeat(hundred+", ", 30) + "1)", "over the limit of 512 MiB"},
		{"join", "join(range(0, 100000), " + repeated("x", 1) + ")", tooLarge},
		{"split", "split(" + repeated(",", 20) + ", ',')", tooLarge},
		{"JSON of small numbers", "json(concat('[', " + repeated("1,", 40) + ", '1]'))", tooLarge},
		{"XML of small elements", "xml(concat('<a>', " + repeated("<b/>", 40) + ", '</a>'))", "more than 1000000 nodes"},
		{"escapes", "string(createArray(" + repeated("\x01", 100) + "))", tooLarge},
		{"a date's format", "formatDateTime('2027-01-01T00:00:00+01:00', " + repeated("K", 100) + ")", tooLarge},
		{"base64", "base64(" + repeated("x", 200) + ")", tooLarge},
		{"uriComponent", "uriComponent(" + repeated(" ", 100) + ")", tooLarge},
	} {
		t.Run(tc.name, func(t *testing.T) {
			newBareLab(t).launchUnder(capped(2000), "eval", "@"+tc.expression).wantExit(1, tc.words)
		})
	}
}

// doubling returns an ARM template whose variables double, and whose pipelines each use one.
func doubling(first string, used, pipelines int) string {
	variables, resources := `"v0": `+first, make([]string, pipelines)
	for i := range used {
		variables += fmt.Sprintf(`, "v%d": "[concat(variables('v%d'), variables('v%[2]d'))]"`, i+1, i)
	}
	for i := range resources {
		resources[i] = fmt.Sprintf(`{"type": "Microsoft.DataFactory/factories/pipelines", "name": "f/P%d",
			"properties": {"activities": [], "annotations": ["[concat(variables('v%d'), variables('v0'))]"]}}`, pipelines-1-i, used)
	}
	return fmt.Sprintf(`{"$schema": "deploymentTemplate.json", "variables": {%s}, "resources": [%s]}`, variables, strings.Join(resources, ","))
}

// aliases returns a configuration in which each level has nine of the level before.
func aliases(first string, levels int) string {
	text := "globalParameters:\n  a0: &a0 " + first + "\n"
	for i := range levels {
		text += fmt.Sprintf("  a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	return text
}

func TestFilesPastALimit(t *testing.T) {
	annotated := func(text string) string {
		return `{"name": "P0", "properties": {"activities": [], "annotations": [` + text + `]}}`
	}
	for _, tc := range []struct{ name, file, text, words string }{
		{"size", "p.json", annotated(strings.Repeat(" ", 64*mebibyte)), "limit of 64 MiB"},
		{"values", "p.json", annotated(strings.Repeat("1,", 10*mebibyte)), "limit of 4000000 values"},
		{"nesting", "p.json", annotated(strings.Repeat("[", mebibyte)), "nested more than 200 deep"},
		{"an expression", "p.json", `{"name": "P0", "properties": {"activities": ` + chain(activity("A", "Fail", `"message": "@%s"`, strings.Repeat("not(", mebibyte))) + "}}", "nested more than 200 deep"},
		{"ARM text", "p.json", doubling(`"x"`, 60, 1), "limit of 64 MiB"},
		{"ARM arrays", "p.json", doubling(`[1]`, 60, 1), "limit of 64 MiB"},
		{"ARM resources", "p.json", doubling(`"`+strings.Repeat("x", 1000)+`"`, 14, 300), "limit of 64 MiB"},
		{"ARM copy loop", "p.json", strings.Replace(doubling(`"x"`, 0, 1), `"name"`, `"copy": {"name": "c", "count": 2000000000}, "name"`, 1), "copy loops"},
		{"YAML size", "pipelark.yaml", "allowHosts: [" + strings.Repeat("1,", 10*mebibyte) + "]", "limit of 4 MiB"},
		{"YAML in one line", "pipelark.yaml", "wrong: [" + strings.Repeat("1,", 400_000) + "]", "unknown key"},
		{"YAML nesting", "pipelark.yaml", strings.Repeat("[", 300) + strings.Repeat("]", 300), "more than 200 deep"},
		{"YAML aliases", "pipelark.yaml", aliases("x", 20), "more than 1048576 values"},
		{"YAML aliases of text", "pipelark.yaml", aliases(strings.Repeat("x", 100_000), 5), "limit of 64 MiB"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			l := newBareLab(t)
			l.write("p.json", annotated(""))
			l.write(tc.file, tc.text)
			l.launchUnder(capped(2000), "run", "p.json", "P0").wantExit(2, tc.words)
		})
	}
}

const someVariables = `"variables": {"a": {"type": "String", "defaultValue": "x"}, "b": {"type": "String"}, "list": {"type": "Array"}, "other": {"type": "Array"}},`

// untilItFails repeats some steps until the first has failed.
func untilItFails(steps ...step) string {
	return chain(activity("Again", "Until", `"expression": %s, "activities": %s`,
		expression("@equals(activity('"+steps[0].name+"').status, 'Failed')"), chain(steps...)))
}

func TestRunsPastALimit(t *testing.T) {
	grown := "@concat(" + strings.Repeat("variables('a'), ", 255) + "variables('a'))"
	for _, tc := range []struct {
		name, activities string
		status           int
		words            string
	}{
		{"a variable that multiplies", untilItFails(set("Grow", "b", grown), set("Keep", "a", "@variables('b')")), 1, "over the limit of"},
		{"variables together", chain(set("Fill", "list", "@split("+repeated(",", 1)+", ',')"),
			set("Keep", "other", "@createArray("+strings.Repeat("variables('list'), ", 15)+"1)")), 1, "variables together"},
		{"items", chain(activity("Each", "ForEach", `"items": %s, "activities": %s`,
			expression("@split("+repeated(",", 1)+", ',')"), chain(wait("Rest", 0)))), 2, "at most 1000000 items"},
		{"child pipelines", chain(activity("If", "IfCondition", `"expression": %s, "ifTrueActivities": %s`,
			expression("@not(empty(guid()))"), chain(call("Again", "P", true)))), 1, "more than 64 deep"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			l := newBareLab(t)
			l.pipeline("P", someVariables, tc.activities)
			l.launchUnder(capped(2000), "run").wantExit(tc.status, tc.words)
		})
	}
}

func TestALongRunDoesNotKeepItsRecordInMemory(t *testing.T) {
	l := newBareLab(t)
	l.pipeline("P", someVariables, chain(set("Fill", "a", "@"+repeated("x", 1)),
		activity("Each", "ForEach", `"isSequential": true, "items": %s, "activities": %s`, expression("@range(0, 250)"), chain(set("Keep", "b", "@variables('a')")))))
	l.launchUnder(capped(500), "run").wantExit(0, "250 succeeded")
}

func fill(w io.Writer, head, text string, mebibytes int) {
	_, _ = io.WriteString(w, head)
	block := bytes.Repeat([]byte(text), mebibyte/len(text))
	for range mebibytes {
		_, _ = w.Write(block)
	}
}

// gzipped returns a head and some MiB of a text. Members of the format can be joined.
func gzipped(head, text string, mebibytes int) string {
	member := func(head string, mebibytes int) string {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		fill(w, head, text, mebibytes)
		w.Close()
		return packed.String()
	}
	return member(head, 0) + strings.Repeat(member("", 1), mebibytes)
}

// workbook returns one whose only sheet starts with a head and goes on with some MiB of a text.
func workbook(head, text string, mebibytes int) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range map[string]string{
		"_rels/.rels":         `<Relationships><Relationship Type="officeDocument" Target="book.xml"/></Relationships>`,
		"book.xml":            `<workbook><sheets><sheet name="S" id="s"/></sheets></workbook>`,
		"_rels/book.xml.rels": `<Relationships><Relationship Id="s" Target="sheet.xml"/></Relationships>`,
	} {
		w, _ := archive.Create(name)
		_, _ = io.WriteString(w, content)
	}
	w, _ := archive.Create("sheet.xml")
	fill(w, head, text, mebibytes)
	archive.Close()
	return packed.String()
}

func TestDataPastALimit(t *testing.T) {
	const gz = `"compressionCodec": "gzip", "compression": {"type": "gzip"},`
	for _, tc := range []struct{ name, format, settings, content, words string }{
		{"a row without end", "DelimitedText", gz, gzipped("", "x", 10_000), "limit of 256 MiB"},
		{"columns without end", "DelimitedText", gz, gzipped("", "x,", 10_000), "100000"},
		{"long rows without end", "DelimitedText", gz, gzipped("", strings.Repeat("x", 1023)+"\n", 10_000), "limit of 256 MiB"},
		{"small values without end", "Json", gz, gzipped("", `{"a":[`+strings.Repeat("1,", 1000)+"1]}\n", 150), "limit of 256 MiB"},
		{"deep JSON", "Json", gz, gzipped(`{"a":`, "[", 1), "nested more than 200 deep"},
		{"JSON of small numbers", "Json", gz, gzipped(`{"a":[`, "1,", 33) + gzipped("1]}", " ", 0), "limit of 256 MiB"},
		{"a cell without end", "Excel", "", workbook(`<worksheet><row><c><v>`, "x", 20), "xlsx"},
		{"a deep sheet", "Excel", "", workbook(`<worksheet>`, "<ab>", 1), "nested more than 200 deep"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			l := newBareLab(t)
			l.write("lake/c/f", tc.content)
			l.pipeline("P", "", chain(activity("Read", "Lookup", `"firstRowOnly": false, "source": {}, "datasetSettings": {"type": %q, "externalReferences": {"connection": "Lake"},
				"typeProperties": {%s "location": {"type": "AzureBlobStorageLocation", "container": "c", "fileName": "f"}}}`, tc.format, tc.settings)))
			l.launchUnder(capped(2000), "run", "--connect", "Lake=file:lake").wantExit(1, tc.words)
		})
	}
}

func TestAScriptsOutputPastTheLimit(t *testing.T) {
	l := newLab(t)
	l.pipeline("Endless", "", chain(script("Read", "''", "SELECT generate_series(1, 1e15), repeat('x', 10000)")))
	l.launchUnder(capped(2000), "run", "Endless").wantExit(1, "limit of 256 MiB")
	l.awaitNoSession()
}
