package output

import (
	"cmp"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/value"
)

// addScripts adds the scripts of one phase, and returns their names.
func (t *translator) addScripts(scripts []config.Script, phase string, after []string) (names []string) {
	for _, script := range scripts {
		if script.Phase != phase {
			continue
		}
		name := nameOf(script, names)
		names = append(names, name)
		t.roles[name] = model.Role{
			NotManual: script.Runs == config.ScheduledRuns, NotScheduled: script.Runs == config.ManualRuns,
			FailsUnreached: phase == config.AfterPublish,
		}
		t.activities = t.activities.Add(t.script(script.Node, name, after))
	}
	return names
}

// nameOf returns the phase and the script's own name, or else that of its file,
// or else its number in the phase.
func nameOf(script config.Script, earlier []string) string {
	prefix, number := script.Phase+"/", strconv.Itoa(len(earlier)+1)
	if given := script.Get("name").Text(); given != "" {
		return prefix + given
	}
	_, file := path.Split(fileOf(script.Node))
	name := prefix + cmp.Or(strings.TrimSuffix(file, path.Ext(file)), number)
	if value.IndexFold(earlier, name) >= 0 {
		name += "-" + number
	}
	return name
}

// fileOf takes either separator, so that one configuration serves every system.
func fileOf(script jsontree.Node) string {
	return strings.ReplaceAll(script.Get("file").Text(), `\`, "/")
}

// ScriptPath returns where the file of a script is, given the configuration's folder.
func ScriptPath(script jsontree.Node, dir string) string {
	name := filepath.FromSlash(fileOf(script))
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// Files lists the SQL files of all outputs.
func Files(settings *config.Config) (paths []string) {
	for _, name := range settings.Outputs.Names() {
		for _, script := range settings.Outputs[name].Scripts {
			if !script.Get("file").IsNull() {
				paths = append(paths, ScriptPath(script.Node, settings.Dir()))
			}
		}
	}
	return paths
}

func (t *translator) script(written jsontree.Node, name string, after []string) jsontree.Node {
	block := object(written).Set("type", text("NonQuery")).Set("text", t.sql(written))
	if parameters := t.parameters(written.Get("parameters")); parameters.Len() > 0 {
		block = block.Set("parameters", parameters)
	}
	settings, policy := block.InArray().InObject("scripts"), object(written)
	if timeout := written.Get("timeout"); t.Timeout(timeout, 0) > 0 {
		settings, policy = settings.Set("scriptBlockExecutionTimeout", timeout), policy.Set("timeout", timeout)
	}
	return activity(written.Get("name").With(value.String(name)), "Script", after, settings).
		Set("policy", policy).Set("linkedServiceName", written.Get("connection"))
}

func (t *translator) sql(script jsontree.Node) jsontree.Node {
	sql, pos := script.Get("sql").Text(), script.Get("sql").Pos()
	if !script.Get("file").IsNull() {
		file, err := jsontree.OpenFile(ScriptPath(script, t.dir))
		if err != nil {
			t.Errorf(script.Get("file"), "unreadable-file", "%v", err).WithHint("the path starts at the folder of " + config.FileName)
			return text("")
		}
		file.Text = sqldb.FileText(file.Text)
		sql, pos = file.Text, diag.Pos{File: file}
	}
	// A string that starts with @ would be read as one whole expression.
	if strings.HasPrefix(sql, "@") && !strings.HasPrefix(sql, "@{") {
		sql = " " + sql
	}
	return jsontree.TextAt(sql, pos)
}

// parameters lists a script's bound values, each written bare or as {type, value}.
func (t *translator) parameters(written jsontree.Node) jsontree.Node {
	list := written.With(value.Array())
	for n := range t.Object(written) {
		parameter := n
		if n.Kind() == value.KindObject {
			t.Only(n, "type", "value")
		} else {
			parameter = n.InObject("value").Set("type", text(cmp.Or(literalTypes[n.Kind()], "String")))
		}
		list = list.Add(parameter.Set("name", n.With(value.String(n.Key()))))
	}
	return list
}

var literalTypes = map[value.Kind]string{value.KindBool: "Boolean", value.KindInt: "Int64", value.KindFloat: "Decimal", value.KindDecimal: "Decimal"}
