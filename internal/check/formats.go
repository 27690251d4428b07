package check

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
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
	text := fmt.Sprintf("%s, %s. Ready to run: %d of %s.\n", count(errors, "error"), count(len(r.Diagnostics)-errors, "warning"), ready, count(len(r.Pipelines), "pipeline"))
	if o := r.Online; o != nil {
		text += fmt.Sprintf("Online: %s tried, %s of SQL validated and %d not.\n", count(o.Connections, "connection"), count(o.Validated, "block"), o.Skipped)
	}
	return text
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// JSON returns the report in the shape that scripts read.
func (r *Report) JSON() any {
	type pipeline struct {
		Name        string   `json:"name"`
		File        string   `json:"file"`
		Unsupported []string `json:"unsupported"`
	}
	type diagnostic struct {
		Severity diag.Severity `json:"severity"`
		Code     string        `json:"code"`
		Message  string        `json:"message"`
		File     string        `json:"file"`
		Line     int           `json:"line"`
		Column   int           `json:"column"`
	}
	pipelines, diagnostics := []pipeline{}, []diagnostic{}
	for _, p := range r.Pipelines {
		pipelines = append(pipelines, pipeline{p.Name, filepath.ToSlash(p.File), p.Unsupported})
	}
	for _, d := range r.Diagnostics {
		line, column := d.Pos.LineColumn()
		diagnostics = append(diagnostics, diagnostic{d.Severity, d.Code, withHint(d), filepath.ToSlash(fileName(d.Pos)), line, column})
	}
	return struct {
		Pipelines   []pipeline   `json:"pipelines"`
		Diagnostics []diagnostic `json:"diagnostics"`
	}{pipelines, diagnostics}
}

func withHint(d *diag.Diagnostic) string {
	if d.Hint == "" {
		return d.Message
	}
	return d.Message + "; " + d.Hint
}

// GitHub renders the findings as the commands by which GitHub Actions annotates
// files. Users' text is escaped, and so cannot start a command of its own.
func (r *Report) GitHub() string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var b strings.Builder
	for _, d := range r.Diagnostics {
		place := ""
		if line, column := d.Pos.LineColumn(); line > 0 {
			place = fmt.Sprintf("file=%s,line=%d,col=%d,", property.Replace(filepath.ToSlash(d.Pos.File.Name)), line, column)
		}
		fmt.Fprintf(&b, "::%s %stitle=%s::%s\n", d.Severity, place, d.Code, data.Replace(withHint(d)))
	}
	return diag.Printable(b.String()) + r.summary()
}

// SARIF returns the findings as a SARIF 2.1.0 log.
func (r *Report) SARIF() any {
	type object = map[string]any
	// A viewer reads brackets as links, and braces as placeholders.
	plain := strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	var codes []string
	described, results := []object{}, []object{}
	for _, d := range r.Diagnostics {
		if !slices.Contains(codes, d.Code) {
			codes = append(codes, d.Code)
			described = append(described, object{"id": d.Code, "shortDescription": object{"text": cmp.Or(ruleFor(d.Code).summary, d.Code)}})
		}
		result := object{"ruleId": d.Code, "ruleIndex": slices.Index(codes, d.Code), "level": d.Severity, "message": object{"text": plain.Replace(withHint(d))}}
		if line, column := d.Pos.LineColumn(); line > 0 {
			result["locations"] = []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": uriOf(d.Pos.File.Name)},
				"region":           object{"startLine": line, "startColumn": column},
			}}}
		}
		results = append(results, result)
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{"tool": object{"driver": object{"name": "Pipelark", "rules": described}}, "columnKind": "unicodeCodePoints", "results": results}},
	}
}

func uriOf(path string) string {
	u := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		u.Scheme, u.Path = "file", "/"+strings.TrimPrefix(u.Path, "/")
	}
	return u.String()
}
