// Package config reads pipelark.yaml: all that is particular to Pipelark, so
// that a factory's JSON stays deployable to Azure.
//
// The whole file is checked, every environment included. An environment
// variable that is not set is a problem only for the [Setting] that reads it,
// and only once something uses that.
package config

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/value"
)

// FileName is the configuration's name in a factory's folder.
const FileName = "pipelark.yaml"

// PipelinesKey is the section that gives pipelines their ids.
const PipelinesKey = "pipelines"

// The values of the limits setting.
const (
	LimitsNone  = "none"
	LimitsAzure = "azure"
)

// A Config is the file's settings with one environment laid over them.
type Config struct {
	File             string // where it is, or would be
	Connections      Named[Setting]
	Secrets          Named[Setting]
	GlobalParameters Named[Setting]
	AllowHosts       Hosts
	Identity         Named[Setting] // who signs in where an HTTP call asks for the factory's identity
	Stubs            Named[Stub]
	Pipelines        Named[Setting] // names, by the ids that Fabric calls them by
	Outputs          Named[Output]
	Rules            Named[Rule] // by code
	Limits           string
	ValueSet         string // of Fabric's variable libraries
}

// Named holds settings by names that match in any case.
type Named[T any] map[string]T

// Find returns the setting with this name.
func (m Named[T]) Find(name string) (found T, ok bool) {
	for key, setting := range m {
		if strings.EqualFold(key, name) {
			return setting, true
		}
	}
	return found, false
}

// Set replaces the setting of this name.
func (m Named[T]) Set(name string, setting T) {
	maps.DeleteFunc(m, func(key string, _ T) bool { return strings.EqualFold(key, name) })
	m[name] = setting
}

// Names lists the names in order.
func (m Named[T]) Names() []string { return slices.Sorted(maps.Keys(m)) }

// Load reads the configuration in a factory's folder, which need not exist,
// or else the named file, which must.
func Load(dir, file, environment string) (*Config, error) {
	c := empty(file)
	if file == "" {
		c.File = filepath.Join(dir, FileName)
	}
	root, err := parse(c.File)
	if err != nil && (file != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	if misnamed := filepath.Join(dir, "pipelark.yml"); err != nil && exists(misnamed) {
		return nil, diag.Errorf(diag.Pos{}, "misnamed-config", "%s is not read", misnamed).WithHint("rename it to " + FileName)
	}

	r := &reader{dir: c.Dir()}
	r.Only(root, slices.Concat(layerKeys, []string{"environments"})...)
	r.overlay(c, root)
	environments := root.Get("environments")
	chosen := value.IndexFold(environments.Keys(), environment)
	for i, layer := range slices.Collect(r.Object(environments)) {
		r.Only(layer, layerKeys...)
		if i == chosen {
			r.overlay(c, layer)
		} else {
			r.overlay(empty(file), layer)
		}
	}
	if environment != "" && chosen < 0 {
		r.Errorf(environments, "unknown-environment", "%s has no environment named '%s'", c.File, environment).
			WithHint(diag.Suggest(environment, environments.Keys()))
	}
	return c, r.Problems.Unique().Err()
}

func empty(file string) *Config {
	return &Config{
		File: file, Limits: LimitsNone, Connections: Named[Setting]{}, Secrets: Named[Setting]{},
		GlobalParameters: Named[Setting]{}, Stubs: Named[Stub]{}, Pipelines: Named[Setting]{}, Rules: Named[Rule]{},
		Outputs: Named[Output]{},
	}
}

// Dir returns the folder that relative paths start at.
func (c *Config) Dir() string { return filepath.Dir(c.File) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func parse(path string) (jsontree.Node, error) {
	file, err := jsontree.OpenFile(path)
	if err != nil {
		return jsontree.Node{}, err
	}
	return Parse(file)
}

// Parse reads the text of a configuration as it is written, and checks no setting.
func Parse(written *diag.File) (jsontree.Node, error) {
	file := &diag.File{Name: written.Name, Text: written.Text, Private: true}
	// YAML would take the last colon of this URL for the start of a mapping.
	if strings.Contains(file.Text, ":memory:") {
		file.Text = regexp.MustCompile(`(: +)(sqlite::memory:)(\s|$|[,}])`).ReplaceAllString(file.Text, "$1'$2'$3")
	}
	return jsontree.ParseYAML(file)
}

type reader struct {
	jsontree.Reader
	dir string
}

// layerKeys are the settings that an environment can lay over the others.
var layerKeys = []string{"connections", "secrets", "globalParameters", AllowHostsKey, IdentityKey, "stubs", PipelinesKey, "limits", "valueSet", RulesKey, OutputsKey}

func (r *reader) overlay(c *Config, layer jsontree.Node) {
	for n := range r.Object(layer.Get("connections")) {
		if strings.ContainsFunc(strings.TrimSpace(n.Text()), unicode.IsControl) {
			r.Errorf(n, "invalid-setting", "'%s' holds a control character", n.Key()).
				WithHint(`in double quotes, \t and \n are escapes; put a Windows path in single quotes`)
		}
		c.Connections.Set(n.Key(), r.text(n))
	}
	for n := range r.Object(layer.Get("secrets")) {
		c.Secrets.Set(n.Key(), r.text(n))
	}
	for n := range r.Object(layer.Get("globalParameters")) {
		c.GlobalParameters.Set(n.Key(), Expand(n))
	}
	if n := layer.Get(AllowHostsKey); n.Exists() {
		c.AllowHosts = r.hosts(n)
	}
	if n := layer.Get(IdentityKey); n.Exists() {
		c.Identity = r.identity(n)
	}
	for n := range r.Object(layer.Get(PipelinesKey)) {
		c.Pipelines.Set(n.Key(), r.text(n))
	}
	for n := range r.Object(layer.Get("stubs")) {
		c.Stubs.Set(n.Key(), r.stub(n))
	}
	for n := range r.Object(layer.Get(RulesKey)) {
		c.Rules.Set(n.Key(), r.rule(n))
	}
	for n := range r.Object(layer.Get(OutputsKey)) {
		c.Outputs.Set(n.Key(), r.output(n))
	}
	c.Limits = r.Choice(r.now(layer.Get("limits")), c.Limits, LimitsNone, LimitsAzure)
	if n := layer.Get("valueSet"); n.Exists() {
		c.ValueSet = r.String(r.now(n))
	}
}

// text reads a setting that may be a credential, so no message repeats it.
func (r *reader) text(n jsontree.Node) Setting {
	if n.IsNull() || n.Len() > 0 {
		r.Errorf(n, "invalid-setting", "'%s' must be text", n.Key()).WithHint("give it a value, in quotes if it ends with ':' or starts with '{'")
	}
	return Expand(n)
}

// now expands a setting that every run uses.
func (r *reader) now(n jsontree.Node) jsontree.Node {
	setting := Expand(n)
	r.Problems = append(r.Problems, setting.Problems...)
	return setting.Node
}
