package check

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the table of rules in docs/checking.md")

func TestRuleReferenceIsCurrent(t *testing.T) {
	const path, marker = "../../docs/checking.md", "<!-- Generated from the rule table: go test ./internal/check -update -->\n"
	current, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	written := strings.ReplaceAll(string(current), "\r\n", "\n")
	guide, _, _ := strings.Cut(written, marker)
	var page strings.Builder
	page.WriteString(guide + marker + "\n| Code | At most | Means |\n|---|---|---|\n")
	for _, r := range rules() {
		fmt.Fprintf(&page, "| `%s` | %s | %s |\n", r.code, r.severity, r.summary)
	}
	if *update {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if written != page.String() {
		t.Errorf("%s is out of date; run go test ./internal/check -update", path)
	}
}

// The codes that are not rules: needs, which show in the readiness table, and
// what stops a command before anything is checked.
var otherCodes = strings.Fields(`
	arm-parameter-unset encrypted-credential host-not-allowed invalid-identity masked-secret missing-credential missing-identity
	missing-parameter missing-secret undefined-connection unknown-global-parameter unmapped-connection unset-variable
	unsupported-authentication unsupported-setting
	ambiguous-pipeline empty-test invalid-parameters invalid-yaml misnamed-config not-a-pipeline unknown-environment unknown-key unreadable-test
	invalid-rerun sliced-pipeline trigger-disabled unknown-connection unreadable-factory`)

func TestRulesAreTheCodesInUse(t *testing.T) {
	// A code comes just before a message, or is the last argument of From.
	reported := regexp.MustCompile(`(?:Errorf|Warningf)\([^"\n]*, "([a-z]+(?:-[a-z]+)+)",|diag\.From\([^"\n]*"([a-z-]+)"\)|Code\w*(?: =|:) "([a-z]+(?:-[a-z]+)+)"`)
	var all strings.Builder
	sources := os.DirFS("..")
	err := fs.WalkDir(sources, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || path == "check/rules.go" {
			return err
		}
		text, err := fs.ReadFile(sources, path)
		all.Write(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	listed := slices.Clone(otherCodes)
	for _, r := range rules() {
		listed = append(listed, r.code)
	}
	for _, code := range listed {
		if !strings.Contains(all.String(), `"`+code+`"`) {
			t.Errorf("nothing reports %s", code)
		}
	}
	for line := range strings.Lines(all.String()) {
		if match := reported.FindStringSubmatch(line); match != nil && !slices.Contains(listed, strings.Join(match[1:], "")) {
			t.Errorf("add this code to the rules, or to otherCodes: %s", line)
		}
	}
}
