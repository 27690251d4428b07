package cli_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/catalog"
	"github.com/pipelark/pipelark/internal/format"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/value"
)

// supportRows returns the cells of the table under a heading of the support matrix.
func supportRows(t *testing.T, heading string) (rows [][]string) {
	_, section, _ := strings.Cut(readPage(t, "docs/support.md").text, "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	_, section, found := strings.Cut(section, "---|\n")
	if !found {
		t.Fatalf("the support matrix has no table under %s", heading)
	}
	for line := range strings.Lines(section) {
		if strings.HasPrefix(line, "| ") {
			rows = append(rows, strings.Split(line[2:], " | "))
		}
	}
	return rows
}

func codeIn(cell string) (names []string) {
	for _, span := range codeSpan.FindAllStringSubmatch(cell, -1) {
		names = append(names, span[1])
	}
	return names
}

func sameNames(t *testing.T, what string, listed, built []string) {
	t.Helper()
	set := func(names []string) []string {
		return slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ToLower(strings.Join(names, " ")))))
	}
	if !slices.Equal(set(listed), set(built)) {
		t.Errorf("docs/support.md lists for %s\n%v, and Pipelark has\n%v", what, set(listed), set(built))
	}
}

func TestSupportMatrixHasTheActivitiesThatRun(t *testing.T) {
	built := slices.AppendSeq(slices.Clone(plan.ControlTypes), maps.Keys(catalog.Activities()))
	var listed []string
	for _, row := range supportRows(t, "Activities") {
		for _, name := range codeIn(row[0]) {
			if strings.HasPrefix(row[1], "Runs") {
				listed = append(listed, name)
			} else if slices.Contains(built, name) {
				t.Errorf("%s runs, and is listed as: %s", name, row[1])
			}
		}
	}
	sameNames(t, "the activities that run", listed, built)
}

func TestSupportMatrixHasTheConnectors(t *testing.T) {
	built := map[string][]string{} // linked service types by scheme
	for _, dialect := range catalog.Dialects() {
		built[dialect.Info().Schemes[0]] = dialect.Info().LinkedServices
	}
	for _, store := range catalog.Stores() {
		built[store.Info().Schemes[0]] = store.Info().LinkedServices
	}
	var schemes []string
	for _, row := range supportRows(t, "Databases and stores") {
		scheme := strings.Trim(row[1], "`:/")
		schemes = append(schemes, scheme)
		sameNames(t, scheme, codeIn(row[2]), built[scheme])
	}
	sameNames(t, "the kinds of URL", schemes, slices.Collect(maps.Keys(built)))
}

func TestSupportMatrixIsRightAboutFormats(t *testing.T) {
	for _, row := range supportRows(t, "Formats") {
		for _, name := range codeIn(row[0]) {
			var reading, writing jsontree.Reader
			dataset := format.Dataset{Type: jsontree.Of(value.String(name))}
			format.NewSource(&reading, dataset)
			format.NewSink(&writing, dataset)
			refused := len(reading.Problems) > 0 && reading.Problems[0].Code == "unsupported"
			if refused == (row[1] == "Yes") || (len(writing.Problems) == 0) != (row[2] == "Yes") {
				t.Errorf("%s is listed as read: %s, written: %s; reading finds %v, and writing %v", name, row[1], row[2], reading.Problems, writing.Problems)
			}
		}
	}
}
