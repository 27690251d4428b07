package config

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pipelark/pipelark/internal/diag"
)

// Fixes returns the lines of pipelark.yaml that would resolve some findings.
func Fixes(findings diag.List) string {
	var text strings.Builder
	for _, section := range layerKeys {
		header := section + ":\n"
		for _, finding := range findings {
			if fix := finding.Fix; fix.Section == section {
				text.WriteString(header + "  " + FixLine(fix) + "\n")
				header = ""
			}
		}
	}
	return text.String()
}

// FixLine writes an entry of a map or, for a fix without a value, an item of a list.
func FixLine(fix diag.Fix) string {
	if fix.Value == "" {
		return "- " + yamlKey(fix.Name)
	}
	return yamlKey(fix.Name) + ": " + fix.Value
}

func yamlKey(name string) string {
	key := yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: name}
	if strings.ContainsAny(name, "\r\n") {
		key.Style = yaml.DoubleQuotedStyle
	}
	text, _ := yaml.Marshal(&key) // a string always encodes
	return strings.TrimSpace(string(text))
}

// Explain renders the diagnostics in err, and then their [Fixes] under a heading.
// It reports false for an error that holds none.
func Explain(err error, heading string) (text string, ok bool) {
	problems := diag.From(err, diag.Pos{}, "")
	if problems[0].Code == "" {
		return "", false
	}
	text = problems.Text()
	if fixes := Fixes(problems); fixes != "" {
		text += heading + diag.Printable(fixes)
	}
	return text, true
}
