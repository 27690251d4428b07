package internal_test

import (
	"go/build"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const ours = "github.com/pipelark/pipelark/internal/"

// layers lists the packages from the bottom up. Each may import only those of
// an earlier line. A name with /* stands for the packages directly below it.
var layers = [][]string{
	{"diag", "value", "dotnet", "clock", "loopback", "heap", "seal", "console", "sqldb/snowflake/nocache"},
	{"table", "jsontree", "conceal", "entra", "expr/xmltree"},
	{"expr", "sqldb", "filestore", "record", "config", "trigger/calendar"},
	{"model", "format", "sqldb/*", "filestore/*", "record/sqljournal"},
	{"timeslice", "output", "plan", "connect", "record/*"},
	{"load", "activity"},
	{"activity/fileset", "activity/httpcall", "run"},
	{"activity/source", "trigger"},
	{"activity/*", "check"},
	{"catalog", "pipetest", "trigger/backfill"},
	{"workspace"},
	{"service", "edit", "view"},
	{"scheduler", "worker"},
	{"server"},
	{"cli"},
}

// importers names all that may import a package which lies behind a seam. The
// rest know no database, store, activity or journal by name, and no layout of files.
var importers = map[string][]string{
	"sqldb/*":                 {"catalog"},
	"sqldb/postgres":          {"catalog", "record/postgres"},
	"sqldb/sqlite":            {"catalog", "pipetest"},
	"sqldb/snowflake/nocache": {"sqldb/snowflake"},
	"filestore/*":             {"catalog"},
	"filestore/blob":          {"catalog", "connect"},
	"activity/*":              {"catalog"},
	"activity/script":         {"catalog", "pipetest", "cli"},
	"activity/fileset":        {"activity/*"},
	"activity/httpcall":       {"activity/*"},
	"activity/source":         {"activity/*"},
	"record/*":                {"cli"},
	"record/sqljournal":       {"record/*"},
	"expr/xmltree":            {"expr"},
	"timeslice":               {"load"},
	"load":                    {"workspace", "edit", "cli"},
	"catalog":                 {"workspace", "cli"},
	"console":                 {"server"},
	"view":                    {"server", "cli"},
	"worker":                  {"cli"},
}

// libraries names the one package that may import each of some libraries.
var libraries = map[string]string{
	"go.temporal.io/":   "worker",
	"github.com/spf13/": "cli",
}

// patternsOf lists what may stand for a package in those tables, the most particular first.
func patternsOf(name string) []string { return []string{name, path.Dir(name) + "/*"} }

func layerOf(name string) int {
	for _, pattern := range patternsOf(name) {
		if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, pattern) }); i >= 0 {
			return i
		}
	}
	return -1
}

func isHiddenFrom(name, imported string) bool {
	for _, pattern := range patternsOf(imported) {
		if allowed, hidden := importers[pattern]; hidden {
			return !slices.ContainsFunc(patternsOf(name), func(own string) bool { return slices.Contains(allowed, own) })
		}
	}
	return false
}

// servesTests reports whether a package is a shared suite or a test server.
func servesTests(name string) bool { return strings.HasSuffix(name, "test") && name != "pipetest" }

// packages returns what each package of the product imports, on any system.
func packages(t *testing.T) map[string][]string {
	everySystem := build.Default
	everySystem.UseAllFiles = true
	imports := map[string][]string{}
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		name := filepath.ToSlash(dir)
		switch {
		case err != nil || !entry.IsDir():
			return err
		case entry.Name() == "testdata" || servesTests(name):
			return filepath.SkipDir
		}
		if found, _ := everySystem.ImportDir(dir, 0); len(found.GoFiles) > 0 { // a folder without code is an error to it
			imports[name] = found.Imports
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}

func TestDataFlowsOneWay(t *testing.T) {
	for name, imports := range packages(t) {
		if layerOf(name) < 0 {
			t.Errorf("%s is in no layer", name)
		}
		for _, imported := range imports {
			if fault := faultOf(name, imported); fault != "" {
				t.Errorf("%s imports %s, which %s", name, imported, fault)
			}
		}
	}
}

func faultOf(name, imported string) string {
	for library, owner := range libraries {
		if strings.HasPrefix(imported, library) && name != owner {
			return "is only for " + owner
		}
	}
	switch imported, isOurs := strings.CutPrefix(imported, ours); {
	case !isOurs:
	case servesTests(imported):
		return "is only for tests"
	case layerOf(imported) >= layerOf(name):
		return "is not below it"
	case isHiddenFrom(name, imported):
		return "lies behind a seam"
	}
	return ""
}

func TestLayersNameOnlyWhatExists(t *testing.T) {
	var known []string
	for name := range packages(t) {
		known = append(known, patternsOf(name)...)
	}
	for _, pattern := range slices.AppendSeq(slices.Concat(layers...), maps.Keys(importers)) {
		if !slices.Contains(known, pattern) {
			t.Errorf("there is no package %s", pattern)
		}
	}
}

func TestArchitectureNamesEveryPackage(t *testing.T) {
	page, err := os.ReadFile("../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range packages(t) {
		if !strings.Contains(name, "/") && !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("docs/architecture.md does not name %s", name)
		}
	}
}
