package check

import (
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/sqldb"
)

// An entry is one line of a section.
type entry struct {
	diag.Fix
	note string
	off  bool // written as a comment
}

// The sections, in order, with what a user must know to fill them in.
var sections = []struct{ key, guide string }{
	{"connections", `Where each linked service leads. As written, none leaves this machine.
  postgres://  sqlserver://  mysql://  oracle://  snowflake://   a database; ${VAR} reads the environment
  sqlite:FILE   an embedded database      file:FOLDER   a folder in place of a store; also azblob://
  none          an activity that uses it fails
  as-defined    the server in the linked service itself, which may be production`},
	{"secrets", "Values in place of Key Vault's. A variable must be set only when a run uses its secret."},
	{plan.GlobalParameters, "These come before the factory's own."},
	{config.AllowHostsKey, "Where Web activities may call. These are the real hosts, so each is off until you allow it."},
	{config.IdentityKey, "Who signs in where an HTTP call asks for the factory's own identity."},
	{config.PipelinesKey, "The names of the pipelines that Fabric calls by an id which is not in the files."},
	{"stubs", `Stand-ins for what Pipelark cannot run. As written, each does nothing and succeeds.
Give it the output that later activities read, or error: TEXT, or command: [PROGRAM, ARGUMENT].`},
}

// Configuration returns a commented pipelark.yaml with all that a factory needs.
// The engine must have an empty configuration. Nothing in the result leads off
// this machine, and no value of the factory's files is repeated.
func Configuration(engine *run.Engine) string {
	entries := entriesFor(engine)
	var b strings.Builder
	b.WriteString("# What is particular to Pipelark, so that the JSON stays deployable to Azure.\n")
	b.WriteString("# Edit it, and then: pipelark check\n")
	for _, section := range sections {
		header := "\n# " + strings.ReplaceAll(section.guide, "\n", "\n# ") + "\n" + section.key + ":\n"
		for _, e := range entries {
			if e.Section == section.key {
				b.WriteString(header + e.line())
				header = ""
			}
		}
	}
	b.WriteString(`
# --env ci lays these over the above.
# environments:
#   ci:
#     connections:
#       NAME: ${DATABASE_URL}
`)
	return b.String()
}

func (e entry) line() string {
	line := config.FixLine(e.Fix)
	if e.note != "" {
		line += "  # " + strings.Join(strings.Fields(diag.Printable(e.note)), " ")
	}
	if e.off {
		line = "# " + line
	}
	return "  " + line + "\n"
}

func entriesFor(engine *run.Engine) (entries []entry) {
	seen := map[diag.Fix]bool{}
	add := func(e entry) {
		key := diag.Fix{Section: e.Section, Name: strings.ToLower(e.Name)}
		if e.Name != "" && !seen[key] {
			seen[key], entries = true, append(entries, e)
		}
	}
	factory := engine.Plan.Factory
	offline := offlineEngine(engine)
	for _, resource := range factory.Pipelines {
		// A survey sees every branch, offline also what lies behind a connection, and
		// a rehearsal the names that come from defaults.
		p := engine.Plan.Compiled(resource)
		for _, d := range slices.Concat(engine.Rehearse(run.Request{Pipeline: p}, false).Problems, engine.Survey(p, nil), offline.Survey(p, nil)) {
			add(entryFor(d, engine.Connections))
		}
	}
	for _, service := range factory.LinkedServices {
		add(entry{diag.Fix{Section: "connections", Name: service.Name, Value: "none"}, service.Properties.Get("type").Text() + "; no run needs it yet", true})
		for n := range service.Properties.Walk() {
			if name := n.Get("secretName").Text(); n.Get("store").Exists() && !strings.ContainsAny(name, "@{«") {
				add(entry{diag.Fix{Section: "secrets", Name: name, Value: fromEnvironment(name)}, "only if " + service.Name + " is as-defined", true})
			}
		}
	}
	for _, name := range factory.GlobalParameters.Keys() {
		add(entry{diag.Fix{Section: plan.GlobalParameters, Name: name, Value: fromEnvironment(name)}, "the factory has a value", true})
	}
	return entries
}

func entryFor(d *diag.Diagnostic, connections *connect.Map) entry {
	e := entry{Fix: d.Fix}
	switch e.Section {
	case "connections":
		e.note = "used in " + d.In
		if service := connections.Factory.LinkedServices.Find(e.Name); service != nil {
			e.note = service.Properties.Get("type").Text()
		}
		if needsMore(e.Value, connections.Dialects) {
			e.Value = "sqlite:scratch.db"
		}
	case plan.GlobalParameters:
		e.Value = fromEnvironment(e.Name) // an empty default would be used unnoticed
	case config.AllowHostsKey, config.IdentityKey:
		e.off, e.note = true, "for "+d.In
	case config.PipelinesKey:
		e.off, e.note = true, "a guess, for "+d.In
	case "stubs":
		if needsServer(d) { // the stub would also answer under serve, in place of whoever must approve
			e.off, e.note = true, "a WebHook, which needs none under 'pipelark serve'"
		} else if !strings.HasPrefix(e.Name, config.TypePrefix) {
			e.note = unsupportedName(d)
		}
	}
	return e
}

// needsMore reports whether a database refuses an example URL, as it does if it
// takes no sign-in without a credential.
func needsMore(url string, dialects []sqldb.Dialect) bool {
	for _, dialect := range dialects {
		if strings.HasPrefix(url, dialect.Info().Schemes[0]+"://") {
			db, err := dialect.Open(url, "")
			return err != nil || db.Close() != nil
		}
	}
	return false
}

func fromEnvironment(name string) string { return `"${` + connect.VariableFor(name) + `}"` }
