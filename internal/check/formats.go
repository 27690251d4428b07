package check

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/pipelark/pipelark/internal/diag"
)

const (
	widestName = 48 // a longer name pushes its own row along, and no other
	mostNamed  = 4  // of one kind of need
)

// Text renders the report for a person: the findings, and then the readiness table.
func (r *Report) Text() string {
	var b strings.Builder
	if len(r.Diagnostics) > 0 {
		b.WriteString(r.Diagnostics.Text() + "\n")
	}
	width := len("Pipeline")
	for _, p := range r.Pipelines {
		width = max(width, min(runewidth.StringWidth(p.Name), widestName))
	}
	row := func(name, ready, needs string) {
		line := fmt.Sprintf("%s  %-5s  %s", runewidth.FillRight(name, width), ready, needs)
		b.WriteString(diag.Printable(strings.ReplaceAll(strings.TrimRight(line, " "), "\n", " ")) + "\n")
	}
	row("Pipeline", "Ready", "Needs")
	for _, p := range r.Pipelines {
		switch {
		case len(p.Needs) > 0:
			row(p.Name, "no", describe(p.Needs))
		case p.OnlyServed:
			row(p.Name, "yes", "'pipelark serve', for a WebHook")
		default:
			row(p.Name, "yes", "")
		}
	}
	return b.String() + "\n" + r.summary()
}

func describe(needs []Need) string {
	var kinds, phrases []string
	names := map[string][]string{}
	for _, need := range needs {
		if names[need.Kind] == nil {
			kinds = append(kinds, need.Kind)
		}
		names[need.Kind] = append(names[need.Kind], need.Name)
	}
	for _, kind := range kinds {
		most := mostNamed
		if strings.HasSuffix(kind, "since") { // each is a whole sentence
			most = 1
		}
		phrase := kind + " " + strings.Join(names[kind][:min(len(names[kind]), most)], ", ")
		if more := len(names[kind]) - most; more > 0 {
			phrase += fmt.Sprintf(" and %d more", more)
		}
		phrases = append(phrases, phrase)
	}
	return strings.Join(phrases, "; ")
}

func (r *Report) summary() string {
	ready := 0
	for _, p := range r.Pipelines {
		if len(p.Needs) == 0 {
			ready++
		}
	}
	errors := len(r.Diagnostics.Errors())
	text := fmt.Sprintf("%s, %s. Ready to run: %d of %s.\n", diag.Count(errors, "error"), diag.Count(len(r.Diagnostics)-errors, "warning"), ready, diag.Count(len(r.Pipelines), "pipeline"))
	if o := r.Online; o != nil {
		text += fmt.Sprintf("Online: %s tried, %s of SQL validated and %d not.\n", diag.Count(o.Connections, "connection"), diag.Count(o.Validated, "block"), o.Skipped)
	}
	return text
}
