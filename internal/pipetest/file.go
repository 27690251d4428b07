// Package pipetest runs users' *.test.yaml files.
//
// Each case runs on the ordinary interpreter with a frozen clock, in databases
// and a folder of its own. None of the connections in pipelark.yaml is used, so
// cases run in parallel and cannot touch the data that a run is mapped to.
package pipetest

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/table"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/value"
)

// Suffix ends the name of every test file.
const Suffix = ".test.yaml"

const defaultTimeout = 5 * time.Minute

var defaultNow = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)

// sharedKeys may stand at the top of a file, for all its cases, or in one case.
var sharedKeys = slices.Concat([]string{"pipeline", "parameters", "scheduled", "now", "timeout", "database", "connections", "setup"}, config.SandboxKeys)

// A Case is one checked test.
type Case struct {
	File, Name string
	Pos        diag.Pos

	pipeline  *plan.Pipeline
	arguments jsontree.Node
	trigger   record.Trigger
	config    *config.Config
	now       time.Time
	timeout   time.Duration
	servers   config.Named[config.Setting] // by connection; "" for all others
	setUpSQL  []statement
	setUpDocs []document
	expect    expectation
}

// IsFile reports whether a path names a test file.
func IsFile(path string) bool {
	name := strings.ToLower(path)
	return strings.HasSuffix(name, Suffix) || strings.HasSuffix(name, ".test.yml")
}

// Find lists the test files at any depth in a folder.
func Find(dir string) (paths []string, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != dir && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return filepath.SkipDir
		case !entry.IsDir() && IsFile(path):
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}

type reader struct {
	jsontree.Reader
	*Suite
	path        string
	connections []string // the factory's, once they are needed
}

// Read returns a file's cases, or all that is wrong with them.
func (s *Suite) Read(path string) ([]*Case, diag.List) {
	file, err := jsontree.OpenFile(path)
	if err != nil {
		return nil, diag.From(err, diag.Pos{}, "unreadable-test")
	}
	root, err := jsontree.ParseYAML(file)
	if err != nil {
		return nil, diag.From(err, diag.Pos{}, "invalid-yaml")
	}
	r := &reader{Suite: s, path: path}
	var cases []*Case
	if listed := root.Get("cases"); !listed.Exists() {
		r.Only(root, slices.Concat(sharedKeys, []string{"name", "expect", "cases"})...)
		cases = append(cases, r.readCase(jsontree.Node{}, root))
	} else {
		r.Only(root, slices.Concat(sharedKeys, []string{"cases"})...)
		for n := range r.Array(listed) {
			r.Only(n, slices.Concat(sharedKeys, []string{"name", "expect"})...)
			r.Require(n.Get("name"))
			cases = append(cases, r.readCase(root, n))
		}
		if len(cases) == 0 {
			r.Errorf(listed, "empty-test", "the file has no cases").WithHint("add one, with a name and what to expect")
		}
	}
	return cases, r.Problems.Unique()
}

func (r *reader) readCase(shared, own jsontree.Node) *Case {
	setting := func(key string) jsontree.Node { return own.Get(key).Or(shared.Get(key)) }
	c := &Case{
		File: r.path, Pos: own.Pos(), Name: r.String(own.Get("name")),
		now: r.readTime(setting("now")), timeout: r.Timeout(setting("timeout"), defaultTimeout),
		servers: config.Named[config.Setting]{},
	}
	var problems diag.List
	c.config, problems = r.Config.Sandbox(filepath.Dir(r.path), shared, own)
	c.config.Rules, r.Problems = r.Config.Rules, append(r.Problems, problems...)

	var arguments value.Builder
	for _, layer := range []jsontree.Node{shared, own} {
		for n := range r.Object(layer.Get("parameters")) {
			arguments.Set(n.Key(), n.Value)
		}
		for n := range r.Object(layer.Get("connections")) {
			r.checkConnection(n.Key(), n.KeyPos())
			c.servers.Set(n.Key(), config.Expand(n))
		}
		r.readSetUp(c, layer.Get("setup"))
	}
	c.arguments = setting("parameters").With(arguments.Value())
	if c.servers[""] = config.Expand(setting("database")); r.Server != "" {
		c.servers[""] = config.Setting{Node: jsontree.Of(value.String(r.Server))}
	}

	name := r.Require(setting("pipeline"))
	if name.IsNull() {
		return c
	}
	var err error
	if c.pipeline, err = r.Plan.Pipeline(name); err != nil || c.pipeline.Problems.Err() != nil {
		if err == nil {
			err = c.pipeline.Problems
		}
		r.Problems = append(r.Problems, diag.From(err, name.Pos(), "unknown-pipeline")...)
		return c
	}
	c.Name = cmp.Or(c.Name, c.pipeline.Name)
	if r.Bool(setting("scheduled"), false) {
		c.trigger = record.Trigger{Type: trigger.Schedule, Name: c.pipeline.Name}
	}
	r.checkStubs(c, shared, own)
	c.expect = r.readExpectation(c, own.Get("expect"))
	return c
}

func (r *reader) readTime(n jsontree.Node) time.Time {
	if n.IsNull() {
		return defaultNow
	}
	parsed, err := table.Parse(n.Text(), table.DateTimeOffset)
	if err != nil {
		r.Mismatch(n, "a time such as 2027-01-31T06:00:00Z")
	}
	return parsed.Time().UTC()
}
