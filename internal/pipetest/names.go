package pipetest

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/value"
)

// A misspelt name would have no effect, and its test might pass for the wrong reason.

func (r *reader) checkStubs(c *Case, layers ...jsontree.Node) {
	for _, layer := range layers {
		for stub := range layer.Get("stubs").Children() {
			if config.IsForType(stub.Key()) {
				r.checkType(stub)
			} else {
				r.checkActivity(c, stub)
			}
		}
	}
}

// checkActivity notes a key that is neither the name nor the path of an
// activity which the case's pipeline has or can call.
func (r *reader) checkActivity(c *Case, n jsontree.Node) {
	var names, paths []string
	for _, p := range r.reachable(c.pipeline) {
		for _, step := range p.Steps {
			names, paths = append(names, step.Name), append(paths, firstPath(step))
		}
	}
	if value.IndexFold(names, n.Key()) >= 0 || value.IndexFold(paths, iteration().ReplaceAllString(n.Key(), "[0]/")) >= 0 {
		return
	}
	name := n.Key()[strings.LastIndexByte(n.Key(), '/')+1:]
	if i := value.IndexFold(names, name); i >= 0 {
		r.Problems.Errorf(n.KeyPos(), "unknown-activity", "no activity has the path '%s'", n.Key()).
			WithHint("write its name alone, or a path such as '" + paths[i] + "'")
		return
	}
	r.Problems.Errorf(n.KeyPos(), "unknown-activity", "%s and the pipelines it calls have no activity named '%s'", c.pipeline.Name, name).
		WithHint(diag.Suggest(name, names))
}

var iteration = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[(0|[1-9]\d*)\]/`) })

// firstPath is a step's path in the first iteration of every loop around it.
func firstPath(step *plan.Step) string {
	switch container := step.Container; {
	case container == nil:
		return step.Name
	case container.Type == plan.ForEach || container.Type == plan.Until:
		return firstPath(container) + "[0]/" + step.Name
	default:
		return firstPath(container) + "/" + step.Name
	}
}

func (r *reader) checkType(stub jsontree.Node) {
	types, written := r.Plan.Activities("type"), stub.Key()[len(config.TypePrefix):]
	if value.IndexFold(types, written) < 0 {
		r.Problems.Errorf(stub.KeyPos(), "unknown-activity", "no activity has the type '%s'", written).WithHint(diag.Suggest(written, types))
	}
}

// checkConnection notes a name that would lead to the case's main database unnoticed.
func (r *reader) checkConnection(name string, pos diag.Pos) {
	if r.connections == nil {
		r.connections = r.connectionNames()
	}
	computed := slices.ContainsFunc(r.connections, func(known string) bool { return strings.Contains(known, "@") })
	if name != "" && !computed && value.IndexFold(r.connections, name) < 0 {
		r.Problems.Errorf(pos, "unknown-connection", "the factory has no connection named '%s'", name).WithHint(diag.Suggest(name, r.connections))
	}
}

func (r *reader) connectionNames() (names []string) {
	factory := r.Plan.Factory
	for _, service := range factory.LinkedServices {
		names = append(names, service.Name)
	}
	for _, resource := range slices.Concat(factory.Pipelines, factory.Datasets) {
		for n := range resource.Properties.Walk() {
			names = append(names, connect.NamesIn(n)...)
		}
	}
	return names
}
