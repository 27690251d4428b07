package check

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/sqldb"
)

// made is what a factory may change in its databases before a statement runs.
// Validation sees a database as it is now, without any of that.
type made struct {
	names    map[string]bool // of what its SQL creates, in lower case
	reshapes map[*plan.Step]bool
	called   map[string]bool // the pipelines that another one calls
}

func madeIn(pipelines []*Pipeline) *made {
	m := &made{names: map[string]bool{}, reshapes: map[*plan.Step]bool{}, called: map[string]bool{}}
	for _, p := range pipelines {
		for _, step := range p.compiled.Steps {
			m.addStep(step)
		}
		for _, s := range p.sql {
			m.addSQL(s)
		}
	}
	return m
}

func (m *made) addStep(step *plan.Step) {
	settings := step.Node.Get("typeProperties")
	m.called[strings.ToLower(plan.Callee(settings).Text())] = true
	switch strings.ToLower(step.Type) {
	case "foreach", "ifcondition", "switch", "until", "filter", "wait", "fail", "setvariable", "appendvariable", "getmetadata", "validation", "delete", "script":
	case "lookup":
		m.reshapes[step] = settings.Get("source", "sqlReaderStoredProcedureName").Exists()
	default:
		m.reshapes[step] = true
	}
}

func (m *made) addSQL(s *statement) {
	reshapes := s.unknown || len(s.openHoles()) > 0
	var before sqldb.Token
	scanner := anySyntax.Scan(s.Text)
	for token := scanner.Next(); token.Kind != sqldb.End; before, token = token, scanner.Next() {
		switch {
		case token.Is("CREATE"):
			for scanner.Accept("OR", "REPLACE", "ALTER", "GLOBAL", "LOCAL", "TEMP", "TEMPORARY", "UNLOGGED", "MATERIALIZED", "FOREIGN", "VIRTUAL") {
				continue
			}
			scanner.Next()
			m.addName(scanner)
			reshapes = true
		case token.Is("INTO") && !before.IsAny("INSERT", "MERGE", "REPLACE", "IGNORE"), token.Is("TO") && before.Is("RENAME"):
			scanner.Accept("TEMP", "TEMPORARY", "UNLOGGED")
			scanner.Accept("TABLE")
			m.addName(scanner)
			reshapes = true
		case token.IsAny("ALTER", "EXEC", "EXECUTE", "CALL", "DO", "USE", "ATTACH", "search_path", "set_config", "ROLE"):
			reshapes = true
		case token.Is("SELECT") && callsOnly(*scanner):
			reshapes = true
		}
	}
	m.reshapes[s.step] = m.reshapes[s.step] || reshapes
}

// callsOnly reports whether a SELECT goes on as in SELECT make_tables().
func callsOnly(rest sqldb.Scanner) bool {
	calls := false
	for token := rest.Next(); token.Kind != sqldb.End && !token.Is(";"); token = rest.Next() {
		if token.Is("FROM") {
			return false
		}
		calls = calls || token.Is("(")
	}
	return calls
}

func (m *made) addName(scanner *sqldb.Scanner) {
	_ = scanner.Accept("IF") && scanner.Accept("NOT") && scanner.Accept("EXISTS")
	name := scanner.Next()
	for scanner.Accept(".") {
		name = scanner.Next()
	}
	m.names[strings.ToLower(name.Unquoted())] = true
}

// judge turns a server's faults into findings. A fault is an error only if
// nothing that runs earlier could have mended it.
func (m *made) judge(p *Pipeline, s *statement, faults []sqldb.Fault) (findings diag.List) {
	for _, fault := range faults {
		aboutHole := slices.ContainsFunc(s.holes, func(h hole) bool { return h.within.Offset == fault.Offset || fault.Length == 0 })
		if (fault.Kind == sqldb.Rejected && aboutHole) || (fault.Kind == sqldb.MissingObject && m.creates(fault.Message)) {
			continue
		}
		d := s.report(fault, "sql-rejected", s.Database.Mapped)
		if fault.Kind != sqldb.BadSyntax && m.mayDiffer(p.compiled, s.step) {
			warning(d).Message += ", unless something that runs earlier changes that"
		}
		findings = append(findings, d)
	}
	return findings
}

// creates reports whether the factory makes what a message says is missing. That
// is the last part of the name after its opening words, as in `42P01: relation
// "s.t" does not exist` or `no such table: t`.
func (m *made) creates(message string) bool {
	message, _, _ = strings.Cut(strings.ToLower(message), " does not exist")
	message, _, _ = strings.Cut(message, "' doesn't exist")
	message, _, _ = strings.Cut(message, "(")
	words := strings.FieldsFunc(message, func(r rune) bool { return r == '.' || r == '"' || unicode.IsSpace(r) })
	return len(words) > 0 && m.names[words[len(words)-1]]
}

func (m *made) mayDiffer(p *plan.Pipeline, step *plan.Step) bool {
	return m.called[strings.ToLower(p.Name)] || (p.ID != "" && m.called[strings.ToLower(p.ID)]) ||
		slices.ContainsFunc(p.Steps, func(other *plan.Step) bool { return m.reshapes[other] && (other == step || step.Follows(other)) })
}
