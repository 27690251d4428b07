package edit

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strconv"
	"unicode/utf16"

	"github.com/pipelark/pipelark/internal/check"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/output"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/workspace"
)

// A Verdict is what a check makes of something that is not saved yet.
type Verdict struct {
	Findings []Finding `json:"findings"`

	// The blocks of SQL that a database has validated, and those that none could.
	Validated int `json:"validated"`
	Skipped   int `json:"skipped"`
}

// A Finding is a diagnostic, placed in a draft.
type Finding struct {
	Severity diag.Severity `json:"severity"`
	Code     string        `json:"code"`
	Message  string        `json:"message"`
	Hint     string        `json:"hint,omitzero"`
	Path     []string      `json:"path"`          // to the value that it is about
	Span     *Span         `json:"span,omitzero"` // nil unless it is about a part of a string
}

// A Span is a part of a string, in UTF-16 code units as browsers count them.
type Span struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// CheckPipeline checks a draft. Online, it also asks the databases, and executes nothing.
func (e *Editor) CheckPipeline(ctx context.Context, name string, draft Draft, online bool) (*Verdict, error) {
	w := e.workspace()
	o, err := open(w, name)
	if err == nil {
		o, err = e.apply(o, draft)
	}
	if err != nil {
		return nil, err
	}
	drafted := *o.loaded
	drafted.Properties = o.properties
	return judge(ctx, w, &drafted, o.File, online, func(d *diag.Diagnostic) (Finding, bool) {
		return locate(o.properties, d), d.Pos.File == o.File
	})
}

// CheckScript checks a script as if it were saved. Online, it also asks the
// script's database, and executes nothing.
func (e *Editor) CheckScript(ctx context.Context, name string, index int, script Script, online bool) (*Verdict, error) {
	w := e.workspace()
	o, err := openOutput(w, name)
	if err = cmp.Or(err, script.check()); err != nil {
		return nil, err
	}
	if err := o.has(index); err != nil {
		return nil, err
	}
	// Each part has a place in a file of its own, by which its findings are told from others'.
	sql, connection := &diag.File{Text: script.SQL}, diag.Pos{File: &diag.File{}}
	text, node := jsontree.TextAt(script.SQL, diag.Pos{File: sql}), jsontree.Of(object())
	if index != NewScript {
		node = o.node.Get("scripts").At(index)
	}
	expanded := config.Expand(text.InObject("sql"))
	if node.Get("file").IsNull() { // variables are not read in a file
		text = expanded.Get("sql")
	} else {
		expanded.Problems = nil
	}
	node = config.Expand(node).Set("file", jsontree.Node{}).Set("sql", text).Set("connection", config.Expand(jsontree.TextAt(script.Connection, connection)).Node)

	settings := w.Engine.Config
	written, _ := settings.Outputs.Find(name)
	written.Setting = config.Setting{Node: config.Expand(o.node).Node, Problems: expanded.Problems}
	if written.Scripts = slices.Clone(written.Scripts); index >= 0 && index < len(written.Scripts) {
		written.Scripts = slices.Delete(written.Scripts, index, index+1)
	}
	written.Scripts = append(written.Scripts, config.Script{Node: node, Phase: script.When, Runs: script.Runs})
	return judge(ctx, w, output.Translate(written, w.Factory, settings.Dir()), sql, online, func(d *diag.Diagnostic) (Finding, bool) {
		if d.Pos.File != sql {
			return findingOf(d, "connection"), d.Pos.File == connection.File
		}
		f := findingOf(d, "sql")
		f.Span = &Span{unitsBefore(script.SQL, d.Pos.Offset), unitsBefore(script.SQL, d.Pos.Offset+d.Pos.Length)}
		return f, true
	})
}

// judge checks the factory with a pipeline in place of its namesake. It keeps
// the findings that place accepts.
func judge(ctx context.Context, w *workspace.Workspace, drafted *model.Resource, sql *diag.File, online bool, place func(*diag.Diagnostic) (Finding, bool)) (*Verdict, error) {
	factory, engine := *w.Factory, *w.Engine
	factory.Pipelines = append(slices.DeleteFunc(slices.Clone(factory.Pipelines), func(r *model.Resource) bool { return r.Name == drafted.Name }), drafted)
	engine.Plan = plan.Build(&factory)
	options := check.Options{Pipeline: drafted.Name}
	if online { // any other pipeline may create the tables that this one uses
		options = check.Options{Online: true, OnlineIn: sql}
	}
	report, err := check.Factory(ctx, &engine, options)
	if err != nil {
		return nil, err
	}
	verdict := &Verdict{Findings: []Finding{}}
	if online {
		verdict.Validated, verdict.Skipped = report.Online.Validated, report.Online.Skipped
	}
	for _, d := range report.Diagnostics {
		if finding, ours := place(d); ours {
			verdict.Findings = append(verdict.Findings, finding)
		}
	}
	return verdict, nil
}

func findingOf(d *diag.Diagnostic, at ...string) Finding {
	return Finding{Severity: d.Severity, Code: d.Code, Message: d.Message, Hint: d.Hint, Path: append([]string{}, at...)}
}

// locate finds the innermost value of n that a diagnostic points at.
func locate(n jsontree.Node, d *diag.Diagnostic) Finding {
	f, offset := findingOf(d), d.Pos.Offset
	for i := 0; i < n.Len(); i++ {
		if child := n.At(i); child.KeyPos().Offset <= offset && offset < endOf(child) {
			step := strconv.Itoa(i)
			if n.Kind() == value.KindObject {
				step = child.Key()
			}
			n, i, f.Path = child, -1, append(f.Path, step)
		}
	}
	if n.Kind() == value.KindString && offset > n.Pos().Offset {
		f.Span = spanIn(n, d.Pos)
	}
	return f
}

// spanIn undoes [jsontree.Node.PosIn].
func spanIn(n jsontree.Node, pos diag.Pos) *Span {
	text, written := n.Text(), n.Locator()
	var starts []int // of each code unit
	for i, r := range text {
		starts = append(starts, slices.Repeat([]int{i}, utf16.RuneLen(r))...)
	}
	unitAt := func(offset int) int {
		return sort.Search(len(starts), func(i int) bool { return written(starts[i], 0).Offset >= offset })
	}
	return &Span{unitAt(pos.Offset), unitAt(pos.Offset + pos.Length)}
}

func unitsBefore(text string, offset int) int {
	return len(utf16.Encode([]rune(text[:min(offset, len(text))])))
}
