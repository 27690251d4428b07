package internal_test

import (
	"go/build"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. Each may import only those of
// an earlier line. A name with /* stands for the packages directly below it.
var layers = [][]string{
	{"diag", "value", "dotnet", "heap", "sqldb/snowflake/nocache"},
	{"table", "jsontree", "expr/*"},
	{"trigger/calendar"},
	{"expr", "sqldb", "filestore", "record", "config", "model", "entra"},
	{"timeslice", "format", "record/sqljournal", "seal"},
	{"sqldb/*", "filestore/*", "record/*", "format/*", "load", "output", "plan", "view", "connect/*"},
	{"connect", "record/postgres"},
	{"activity"},
	{"activity/fileset", "activity/httpcall"},
	{"activity/source"},
	{"activity/*", "run"},
	{"trigger"},
	{"check"},
	{"pipetest", "catalog", "trigger/backfill"},
	{"workspace"},
	{"service", "edit", "console"},
	{"scheduler", "worker"},
	{"server"},
	{"cli"},
}

func layerOf(name string) int {
	for _, pattern := range []string{name, path.Dir(name) + "/*"} {
		if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, pattern) }); i >= 0 {
			return i
		}
	}
	return -1
}

func TestDataFlowsOneWay(t *testing.T) {
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		name := filepath.ToSlash(dir)
		switch {
		case err != nil || !entry.IsDir():
			return err
		case entry.Name() == "testdata" || strings.HasSuffix(name, "test") && name != "pipetest": // shared suites and test servers
			return filepath.SkipDir
		}
		if found, _ := build.ImportDir(dir, 0); len(found.GoFiles) > 0 { // a folder without code is an error to it
			checkImports(t, name, found.Imports)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func checkImports(t *testing.T, name string, imports []string) {
	if layerOf(name) < 0 {
		t.Errorf("%s is in no layer", name)
	}
	for _, imported := range imports {
		if imported, ours := strings.CutPrefix(imported, "github.com/pipelark/pipelark/internal/"); ours && layerOf(imported) >= layerOf(name) {
			t.Errorf("%s imports %s, which is not below it", name, imported)
		}
	}
}
