package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/plan"
)

// A Need is something that a pipeline lacks before it can run with its defaults.
type Need struct {
	Kind string // completed by a list of names, as in "connection A, B"
	Name string
}

const (
	needFix       = "a fix at"
	needStub      = "a stub for"
	needSupported = "support for"
)

var needsBySection = map[string]string{
	"connections": "connection", "secrets": "secret", plan.GlobalParameters: "global parameter", config.AllowHostsKey: "host",
	config.PipelinesKey: "the pipeline with id", config.IdentityKey: "identity",
}

// NeedsConfiguration reports whether a pipeline lacks something that [Configuration] writes.
func (r *Report) NeedsConfiguration() bool {
	written := append(slices.Collect(maps.Values(needsBySection)), needStub)
	return slices.ContainsFunc(r.Pipelines, func(p *Pipeline) bool {
		return slices.ContainsFunc(p.Needs, func(need Need) bool { return slices.Contains(written, need.Kind) })
	})
}

// needOf returns the zero Need for a mistake.
func needOf(d *diag.Diagnostic) Need {
	switch d.Code {
	case activity.CodeUnsupported:
		if d.Fix == (diag.Fix{}) {
			return Need{needSupported, unsupportedName(d)}
		}
		return Need{needStub, unsupportedName(d)}
	case "missing-parameter":
		return Need{"parameter", quoted(d.Message)}
	case "arm-parameter-unset":
		return Need{"ARM parameter", quoted(d.Message)}
	case "unset-variable", "invalid-identity", "undefined-connection", "missing-credential", "encrypted-credential", "masked-secret",
		"unsupported-setting", "unsupported-authentication", "host-not-allowed":
		if d.Fix == (diag.Fix{}) {
			return Need{"a setting, since", d.Message}
		}
	}
	return Need{needsBySection[d.Fix.Section], d.Fix.Name}
}

// needsServer reports whether a service could run what was refused.
func needsServer(d *diag.Diagnostic) bool {
	return d.Code == activity.CodeUnsupported && strings.Contains(d.Message, "outside 'pipelark serve'")
}

func quoted(message string) string {
	_, rest, _ := strings.Cut(message, "'")
	name, _, _ := strings.Cut(rest, "'")
	return name
}

// unsupportedName gives the type of an activity or connector, or else a phrase.
func unsupportedName(d *diag.Diagnostic) string {
	if strings.Contains(d.Message, "version 1") {
		return "Data Factory version 1"
	}
	if strings.Contains(d.Message, "ARM function") {
		return "the ARM function " + quoted(d.Message)
	}
	if _, name, ok := strings.Cut(d.Message, " of type "); ok && !strings.Contains(name, " ") {
		return name
	}
	phrase, _, _ := strings.Cut(strings.TrimPrefix(d.Message, "Pipelark cannot run "), ";")
	return phrase
}

func unsupportedIn(findings diag.List) []string {
	names := []string{}
	for _, d := range findings {
		if d.Code == activity.CodeUnsupported {
			names = append(names, unsupportedName(d))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// addNeeds takes what would stop a run. What only the defaults or the mappings
// cause is no mistake in the files, and shows in the table alone.
func (p *Pipeline) addNeeds(obstacles diag.List) {
	for _, d := range obstacles.Errors() {
		need := needOf(d)
		switch {
		case need != Need{}:
		case d.Code == "missing-connection" && p.compiled.Bare:
			need = Need{"a database, as with", "--db URL"}
		case d.Code == "endless-recursion" || d.Code == "invalid-connection":
			p.findings = append(p.findings, d)
			continue
		case d.Pos.File != nil && slices.ContainsFunc(p.findings, func(found *diag.Diagnostic) bool { return found.Pos == d.Pos }):
			need = Need{needFix, d.Pos.String()}
		default:
			need = Need{"a change, since", strings.TrimPrefix(d.Pos.String()+": ", ": ") + d.Message}
		}
		p.need(need)
	}
}

// needFixes adds the errors that a run would meet later. Azure's limits do not bind it.
func (p *Pipeline) needFixes() {
	for _, d := range p.findings.Errors() {
		if !strings.HasPrefix(d.Code, "azure-") && d.Code != "unknown-linked-service" {
			p.need(Need{needFix, d.Pos.String()})
		}
	}
}

func (p *Pipeline) need(need Need) {
	if !slices.Contains(p.Needs, need) {
		p.Needs = append(p.Needs, need)
	}
}
