package edit

import (
	"os"
	"path/filepath"

	"github.com/google/uuid"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/workspace"
)

// A Draft is what a pipeline should be. Its properties have a mask in place of
// each secret, which stands for that secret wherever it is moved.
type Draft struct {
	Properties value.Value `json:"properties"`

	// Renames are those that [Draft.Rename] has made, and has yet to make behind the masks.
	Renames []Rename `json:"renames"`
}

// A Pipeline is a pipeline's file, opened for editing.
type Pipeline struct {
	Name       string      `json:"name"`
	File       string      `json:"file"`
	Version    string      `json:"version"`
	Fabric     bool        `json:"fabric"` // its activities name their connections in externalReferences
	Loaded     bool        `json:"loaded"` // false while runs use an earlier version
	Properties value.Value `json:"properties"`
}

// An opened is a pipeline as it is on disk, which may be newer than the one that is loaded.
type opened struct {
	*file
	loaded     *model.Resource
	properties jsontree.Node
}

func open(w *workspace.Workspace, name string) (*opened, error) {
	r := w.Factory.Pipelines.Find(name)
	switch {
	case r == nil:
		return nil, refuse(NotFound, "no pipeline is named '%s'", name)
	case r.Output != nil:
		return nil, refuse(NotEditable, "%s is an output; edit its SQL scripts, or its pipeline", r.Name)
	case r.Slicing != nil:
		return nil, refuse(NotEditable, "%s is a version 1 pipeline, which cannot be edited here; edit its file", r.Name)
	case r.Bare:
		return nil, refuse(NotEditable, "%s is a lone activity, which cannot be edited here; put it in a pipeline", r.Name)
	case r.Properties.Pos().File == nil:
		return nil, refuse(NotEditable, "%s cannot be read: %v", r.Name, r.Problems)
	}
	f, err := readFile(r.Properties.Pos().File.Name)
	if err != nil {
		return nil, err
	}
	if !f.exists {
		return nil, refuse(NotFound, "%s is no longer there", f.Name)
	}
	properties, err := propertiesIn(f.File)
	return &opened{f, r, properties}, err
}

func propertiesIn(f *diag.File) (jsontree.Node, error) {
	root, err := jsontree.Parse(f)
	switch properties := root.Get("properties"); {
	case err != nil:
		return root, refuse(NotEditable, "%v", err)
	case properties.Kind() == value.KindObject:
		return properties, nil
	case root.Get("resources").Exists():
		return root, errExport()
	case !root.Get("activities").Exists():
		return root, refuse(NotEditable, "%s holds no pipeline", f.Name)
	}
	return root, nil
}

func errExport() error {
	return refuse(NotEditable, "this factory is an ARM export, which the next publishing would overwrite; serve its git folder to edit it")
}

// Pipeline opens a pipeline.
func (e *Editor) Pipeline(name string) (*Pipeline, error) {
	w := e.workspace()
	o, err := open(w, name)
	if err != nil {
		return nil, err
	}
	return e.pipeline(w, o), nil
}

func (e *Editor) pipeline(w *workspace.Workspace, o *opened) *Pipeline {
	return &Pipeline{
		Name: o.loaded.Name, File: shown(w, o.Name), Version: digest(o.data), Fabric: o.loaded.Fabric,
		Loaded: equal(o.loaded.Properties.Value, o.properties.Value), Properties: e.masker().hide(o.properties.Value),
	}
}

// SavePipeline writes a draft that started from this version. It may have mistakes.
func (e *Editor) SavePipeline(name, version string, draft Draft) (*Pipeline, error) {
	var saved *opened
	err := e.change(func(w *workspace.Workspace) error {
		o, err := open(w, name)
		if err != nil {
			return err
		}
		if digest(o.data) != version {
			return errChanged(shown(w, o.Name))
		}
		if saved, err = e.apply(o, draft); err != nil {
			return err
		}
		return o.write(saved.Text)
	})
	if err != nil {
		return nil, err
	}
	// The reply is what was written, as the file may have changed again by now.
	w := e.workspace()
	if loaded := w.Factory.Pipelines.Find(name); loaded != nil {
		saved.loaded = loaded
	}
	return e.pipeline(w, saved), nil
}

// apply returns the file as it would be with the draft in it.
func (e *Editor) apply(o *opened, draft Draft) (*opened, error) {
	if activities := draft.Properties.Get("activities"); activities.Kind() != value.KindArray && !equal(draft.Properties, o.properties.Value) &&
		(draft.Properties.Kind() != value.KindObject || o.properties.Get("activities").Exists()) {
		return nil, refuse(Invalid, "'properties' must be an object with a list of activities")
	}
	want, err := e.masker().restore(draft, o.properties.Value)
	if err != nil {
		return nil, err
	}
	text := &diag.File{Name: o.Name, Text: rewriteJSON(o.properties, want)}
	properties, err := propertiesIn(text)
	if err != nil || !equal(properties.Value, want) {
		return nil, refuse(NotEditable, "%s cannot take this change, as when it repeats a key; edit the file itself", o.Name)
	}
	return &opened{&file{File: text, data: o.encode(text.Text)}, o.loaded, properties}, nil
}

// CreatePipeline writes an empty pipeline where the factory's layout has them.
func (e *Editor) CreatePipeline(name string) (*Pipeline, error) {
	err := e.change(func(w *workspace.Workspace) error {
		if err := checkNewPipelineName(w, name); err != nil {
			return err
		}
		place, err := placeOf(w)
		content, platform := place.Pipeline(name)
		properties := object("activities", value.Array())
		switch {
		case err != nil:
			return err
		case place.Export:
			return errExport()
		case place.Single:
			return refuse(NotEditable, "one pipeline's file is being served; serve its folder to add another")
		case place.Fabric:
			return createItem(content, platform, name, properties)
		}
		return createFile(content, newFileText(w, object("name", name, "properties", properties)))
	})
	if err != nil {
		return nil, err
	}
	return e.Pipeline(name)
}

// checkNewPipelineName is for outputs too, which share the pipelines' names.
func checkNewPipelineName(w *workspace.Workspace, name string) error {
	if value.IndexFold(w.Factory.Pipelines.Names(), name) >= 0 {
		return refuse(NameTaken, "a pipeline or an output is named '%s' already", name)
	}
	return checkName(name, plan.AzurePipelineName)
}

func createItem(content, platform, name string, properties value.Value) error {
	item := object(
		"$schema", "https://developer.microsoft.com/json-schemas/fabric/gitIntegration/platformProperties/2.0.0/schema.json",
		"metadata", object("type", "DataPipeline", "displayName", name),
		"config", object("version", "2.0", "logicalId", uuid.NewString()))
	if err := createFile(platform, fabricStyle.format(item, "")); err != nil {
		return err
	}
	err := createFile(content, fabricStyle.format(object("properties", properties), ""))
	if err != nil {
		_, _ = os.Remove(platform), os.Remove(filepath.Dir(platform))
	}
	return err
}

// newFileText lays a definition out like the factory's first pipeline.
func newFileText(w *workspace.Workspace, definition value.Value) string {
	s := azureStyle
	for _, r := range w.Factory.Pipelines {
		if r.Output == nil && r.Slicing == nil && !r.Bare && r.Properties.Pos().File != nil {
			if theirs := styleOf(r.Properties); theirs.newline != "" {
				s = theirs
			}
			break
		}
	}
	return s.format(definition, "") + s.newline
}

// object takes keys and values in turn. A value may be a string.
func object(members ...any) value.Value {
	var b value.Builder
	for i := 0; i < len(members); i += 2 {
		member, isValue := members[i+1].(value.Value)
		if !isValue {
			member = value.String(members[i+1].(string))
		}
		b.Set(members[i].(string), member)
	}
	return b.Value()
}
