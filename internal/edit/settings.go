package edit

import (
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/workspace"
)

// settings is the configuration as it is on disk, with no variable expanded.
type settings struct {
	jsontree.Node
	file        *file
	environment string
}

func openSettings(w *workspace.Workspace) (*settings, error) {
	f, err := readFile(w.Engine.Config.File)
	if err != nil {
		return nil, err
	}
	root, err := config.Parse(f.File)
	if err != nil {
		return nil, refuse(NotEditable, "%v", err)
	}
	return &settings{root, f, w.Origin.Environment}, nil
}

// pathOf returns where the setting that holds is written, or else where a new one goes.
func (s *settings) pathOf(section, name string) path {
	if layered := (path{"environments", s.environment, section, name}); s.Get(layered...).Exists() {
		return layered
	}
	return path{section, name}
}

// A change puts a value at a path. Null removes what is there.
type change struct {
	at path
	to value.Value
}

// changed returns the file's text with the changes made.
func (s *settings) changed(changes ...change) (text string, err error) {
	text = s.file.Text
	for _, c := range changes {
		if text, err = setYAML(&diag.File{Name: s.file.Name, Text: text}, c.at, c.to); err != nil {
			break
		}
	}
	return text, err
}

func (s *settings) save(changes ...change) error {
	text, err := s.changed(changes...)
	if err != nil {
		return err
	}
	return s.file.write(text)
}
