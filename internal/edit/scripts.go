package edit

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/output"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/workspace"
)

// An Output is an output's scripts as they are written.
type Output struct {
	Name     string         `json:"name"`
	Pipeline string         `json:"pipeline"`
	Version  string         `json:"version"` // of this output and its files, so other settings may change meanwhile
	Scripts  []ListedScript `json:"scripts"`
}

// A Script is what can be edited of an output's script. Its other settings are kept.
type Script struct {
	When       string `json:"when"`
	Connection string `json:"connection"`
	Runs       string `json:"runs"`
	SQL        string `json:"sql"`
}

// A ListedScript is a script with where it is.
type ListedScript struct {
	Script
	Name   string `json:"name,omitzero"`
	File   string `json:"file,omitzero"`   // that holds its SQL
	Locked string `json:"locked,omitzero"` // why that file is neither shown nor changed

	file *file
}

// NewScript is the index of a script that is to be added.
const NewScript = -1

type openedOutput struct {
	Output
	settings *settings
	at       path
	node     jsontree.Node
}

func openOutput(w *workspace.Workspace, name string) (*openedOutput, error) {
	settings, err := openSettings(w)
	if err != nil {
		return nil, err
	}
	o := &openedOutput{settings: settings, at: settings.pathOf(config.OutputsKey, name)}
	if o.node = settings.Get(o.at...); !o.node.Exists() {
		return nil, refuse(NotFound, "no output is named '%s'", name)
	}
	o.Output = Output{Name: o.node.Key(), Pipeline: o.node.Get("pipeline").Text(), Scripts: []ListedScript{}}
	state := o.node.AppendJSON(nil)
	for n := range o.node.Get("scripts").Children() {
		script := readScript(w, n)
		o.Scripts, state = append(o.Scripts, script), value.AppendQuoted(state, script.SQL)
	}
	o.Version = digest(state)
	return o, nil
}

func readScript(w *workspace.Workspace, n jsontree.Node) ListedScript {
	s := ListedScript{
		When: strings.ToLower(n.Get("when").Text()), Connection: n.Get("connection").Text(),
		Runs: cmp.Or(strings.ToLower(n.Get("runs").Text()), config.BothRuns), SQL: n.Get("sql").Text(),
		Name: n.Get("name").Text(), File: n.Get("file").Text(),
	}
	if s.File == "" {
		return s
	}
	expanded := config.Expand(n)
	path := output.ScriptPath(expanded.Node, w.Engine.Config.Dir())
	var err error
	if !isInside(w.Dir, path) {
		s.Locked = s.File + " is not a file inside the factory's folder"
	} else if s.file, err = readFile(path); err != nil {
		s.file, s.Locked = nil, s.File+" cannot be read"
	} else {
		s.SQL = s.file.Text
	}
	return s
}

// isInside follows links, and is false for what is not there.
func isInside(dir, path string) bool {
	resolve := func(path string) string {
		absolute, _ := filepath.Abs(path)
		resolved, _ := filepath.EvalSymlinks(absolute)
		return resolved
	}
	relative, err := filepath.Rel(resolve(dir), resolve(path))
	return err == nil && relative != "." && filepath.IsLocal(relative)
}

// Output opens an output.
func (e *Editor) Output(name string) (*Output, error) {
	o, err := openOutput(e.workspace(), name)
	if err != nil {
		return nil, err
	}
	return &o.Output, nil
}

// CreateOutput adds an output without scripts.
func (e *Editor) CreateOutput(name, pipeline string) (*Output, error) {
	err := e.change(func(w *workspace.Workspace) error {
		job := w.Factory.Pipelines.Find(pipeline)
		if job == nil || job.Output != nil || job.Slicing != nil || job.Bare {
			return refuse(Invalid, "an output needs an ordinary pipeline, and '%s' is none", pipeline)
		}
		settings, err := openSettings(w)
		if err = cmp.Or(err, checkNewPipelineName(w, name)); err != nil {
			return err
		}
		at := settings.pathOf(config.OutputsKey, name)
		if settings.Get(at...).Exists() {
			return refuse(NameTaken, "an output is named '%s' already", name)
		}
		return settings.save(change{at, object("pipeline", job.Name)})
	})
	if err != nil {
		return nil, err
	}
	return e.Output(name)
}

// changeOutput does work if the output is still at this version, and has the script.
func (e *Editor) changeOutput(name, version string, index int, work func(*openedOutput) error) (*Output, error) {
	err := e.change(func(w *workspace.Workspace) error {
		o, err := openOutput(w, name)
		switch {
		case err != nil:
			return err
		case o.Version != version:
			return errChanged("the output " + o.Name)
		}
		if err := o.has(index); err != nil {
			return err
		}
		return work(o)
	})
	if err != nil {
		return nil, err
	}
	return e.Output(name)
}

func (o *openedOutput) has(index int) error {
	if index < NewScript || index >= len(o.Scripts) {
		return refuse(NotFound, "%s has no script %d", o.Name, index)
	}
	return nil
}

// DeleteScript leaves the script's file, if it has one.
func (e *Editor) DeleteScript(name, version string, index int) (*Output, error) {
	return e.changeOutput(name, version, index, func(o *openedOutput) error {
		if index == NewScript {
			return refuse(Invalid, "say which script to delete")
		}
		return o.settings.save(change{o.at.and("scripts", strconv.Itoa(index)), value.Null})
	})
}

// SaveScript replaces a script, or adds one.
func (e *Editor) SaveScript(name, version string, index int, script Script) (*Output, error) {
	if err := script.check(); err != nil {
		return nil, err
	}
	return e.changeOutput(name, version, index, func(o *openedOutput) error {
		if index == NewScript {
			return o.add(script)
		}
		return o.replace(index, script)
	})
}

func (s *Script) check() error {
	switch s.Runs = cmp.Or(s.Runs, config.BothRuns); {
	case s.When != config.BeforeIngest && s.When != config.AfterPublish:
		return refuse(Invalid, "'when' must be %s or %s", config.BeforeIngest, config.AfterPublish)
	case !slices.Contains([]string{config.ManualRuns, config.ScheduledRuns, config.BothRuns}, s.Runs):
		return refuse(Invalid, "'runs' must be %s, %s or %s", config.ManualRuns, config.ScheduledRuns, config.BothRuns)
	case s.Connection == "":
		return refuse(Invalid, "the script needs a connection")
	}
	return nil
}

func errNoSQL() error { return refuse(Invalid, "the script has no SQL") }

func (o *openedOutput) add(s Script) error {
	if strings.TrimSpace(s.SQL) == "" {
		return errNoSQL()
	}
	written := object("when", s.When, "connection", s.Connection, "sql", s.SQL)
	if s.Runs != config.BothRuns {
		written = with(written, path{"runs"}, value.String(s.Runs))
	}
	if o.node.Get("scripts").IsNull() {
		return o.settings.save(change{o.at.and("scripts"), value.Array(written)})
	}
	return o.settings.save(change{o.at.and("scripts", strconv.Itoa(len(o.Scripts))), written})
}

func (o *openedOutput) replace(index int, s Script) error {
	old := o.Scripts[index]
	var changes []change
	set := func(key, from, to string) {
		if from != to {
			changes = append(changes, change{o.at.and("scripts", strconv.Itoa(index), key), value.String(to)})
		}
	}
	set("when", old.When, s.When)
	set("connection", old.Connection, s.Connection)
	set("runs", old.Runs, s.Runs)
	switch {
	case s.SQL == old.SQL:
	case old.Locked != "":
		return refuse(NotEditable, "%s", old.Locked)
	case strings.TrimSpace(s.SQL) == "":
		return errNoSQL()
	case old.file != nil:
		return o.saveWithFile(old.file, s.SQL, changes)
	default:
		set("sql", old.SQL, s.SQL)
	}
	return o.settings.save(changes...)
}

// saveWithFile puts the SQL back if the settings cannot be saved.
func (o *openedOutput) saveWithFile(f *file, sql string, changes []change) error {
	if err := f.write(sql); err != nil {
		return err
	}
	err := o.settings.save(changes...)
	if err != nil {
		_ = (&file{&diag.File{Name: f.Name, Text: sql}, f.encode(sql), true}).write(f.Text)
	}
	return err
}
