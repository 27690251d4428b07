package check

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/diag"
)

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
		diagnostics = append(diagnostics, diagnostic{d.Severity, d.Code, d.Summary(), filepath.ToSlash(d.Pos.FileName()), line, column})
	}
	return struct {
		Pipelines   []pipeline   `json:"pipelines"`
		Diagnostics []diagnostic `json:"diagnostics"`
	}{pipelines, diagnostics}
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
		fmt.Fprintf(&b, "::%s %stitle=%s::%s\n", d.Severity, place, d.Code, data.Replace(d.Summary()))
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
		result := object{"ruleId": d.Code, "ruleIndex": slices.Index(codes, d.Code), "level": d.Severity, "message": object{"text": plain.Replace(d.Summary())}}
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
