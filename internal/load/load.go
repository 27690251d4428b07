// Package load reads a factory's files into the model, whatever their layout:
// a Data Factory or Synapse git folder, loose definitions, Fabric items, an ARM
// export, or one file. Nothing above this package knows about layouts.
//
// Definitions are kept as written; package plan interprets them. A file that
// cannot be read becomes a resource with problems, so it spoils only what
// needs it. Nothing is fetched from the network.
package load

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/pipelark/pipelark/internal/model"
)

// Options choose among the values that a factory's files offer.
type Options struct {
	ARMParameters string // a parameters file; by default the one beside the template
	ValueSet      string // a value set of Fabric's variable libraries; by default their own values
}

// A Source is what a path holds.
type Source struct {
	Factory  *model.Factory
	Dir      string // the factory's folder, where pipelark.yaml and .pipelark/ live
	Pipeline string // the pipeline that the path itself names, if it is one file or one Fabric item

	files *files
}

// Read lists the files that were read.
func (s *Source) Read() []string { return slices.Sorted(maps.Keys(s.files.documents)) }

// Listed looks again into the folders that were searched, and lists what may hold definitions now.
func (s *Source) Listed() (paths []string) {
	now := &files{listings: map[string]listing{}}
	for _, dir := range slices.Sorted(maps.Keys(s.files.listings)) {
		paths = append(append(paths, now.list(dir).folders...), now.list(dir).json...)
	}
	return paths
}

// Found is a factory that has been located and not yet loaded.
type Found struct {
	Dir string // see [Source.Dir]

	path  string
	files *files // with those that were read on the way
	at    location
}

// Find locates a factory folder in any layout, an ARM template, one pipeline
// file or one bare activity file.
func Find(path string) (*Found, error) {
	files, at, err := find(path)
	return found(path, files, at, err)
}

// FindOrEmpty is [Find], but takes a folder without definitions for an empty factory.
func FindOrEmpty(path string) (*Found, error) {
	files, at, err := find(path)
	if errors.Is(err, errNoPipelines) {
		err = nil
	}
	return found(path, files, at, err)
}

func found(path string, files *files, at location, err error) (*Found, error) {
	if err != nil {
		return nil, err
	}
	return &Found{Dir: files.shown(at.dir), path: path, files: files, at: at}, nil
}

// Load reads the factory. An error means that nothing could be loaded.
func (f *Found) Load(options Options) (_ *Source, err error) {
	files, at := f.files, f.at
	if options.ARMParameters != "" && at.layout != armLayout {
		return nil, fmt.Errorf("%s is not an ARM template, so the parameters in %s would not apply; give the template's path instead",
			f.path, options.ARMParameters)
	}
	b := &builder{files: files, options: options, factory: &model.Factory{Name: filepath.Base(at.root)}}
	switch at.layout {
	case gitLayout:
		b.addFolder(files.inKindFolders(at.root))
	case looseLayout:
		b.addFolder(files.loose(at.root))
	case fabricLayout:
		b.addWorkspace(at.root)
	case armLayout:
		err = b.addExport(at.file)
	case singleLayout:
		b.addSingle(at.file)
	}
	if err == nil {
		err = b.finish()
	}
	if err != nil {
		return nil, err
	}
	source := &Source{Factory: b.factory, Dir: f.Dir, files: files}
	if named := b.pipelineIn[at.file]; named != nil {
		source.Pipeline = named.Name
	}
	return source, nil
}
