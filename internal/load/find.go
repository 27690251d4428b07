package load

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/diag"
)

const configFile = "pipelark.yaml"

var errNoPipelines = errors.New("found no pipelines")

type layout uint8

const (
	gitLayout layout = iota
	looseLayout
	fabricLayout
	armLayout
	singleLayout
)

// A location says where a factory is and how it is laid out.
type location struct {
	layout layout
	root   string // the folder that holds the definitions
	dir    string // the folder for settings and history
	file   string // the template, or the pipeline that the user named
}

func locatedAt(l layout, root, file string) location {
	return location{layout: l, root: root, dir: root, file: file}
}

// find works out which factory the user's path means.
func find(given string) (*files, location, error) {
	f, path, err := newFiles(cmp.Or(given, "."))
	if err != nil {
		return nil, location{}, fmt.Errorf("finding %s: %w", given, err)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, location{}, fmt.Errorf("cannot open %s: %s; give a factory's folder, an ARM template or a pipeline file", given, cause(err))
	}
	findIn := f.findFromFile
	if info.IsDir() {
		findIn = f.findFromFolder
	}
	at, err := findIn(path)
	return f, at, err
}

func (f *files) findFromFile(path string) (location, error) {
	dir := filepath.Dir(path)
	if filepath.Base(path) == pipelineContent {
		return locatedAt(fabricLayout, f.workspaceOf(dir), path), nil
	}
	root, inFactory := f.gitRootAbove(dir)
	inFactory = inFactory && slices.Contains(f.list(dir).json, path)
	folder := unrelated
	if inFactory {
		folder = pipeline
	}
	doc := f.read(path)
	_, problems := doc.parse()
	switch found := doc.kind(folder); {
	case found == pipeline && inFactory:
		return locatedAt(gitLayout, root, path), nil
	case problems != nil:
		return location{}, problems
	case found == template:
		return locatedAt(armLayout, dir, f.wholeExport(path)), nil
	case found == pipeline:
		return locatedAt(singleLayout, dir, path), nil
	}
	return location{}, diag.List{diag.Errorf(diag.Pos{File: doc.file}, "not-a-pipeline", "this is not a pipeline, an activity or an ARM template").
		WithHint(`a pipeline has "properties": {"activities": [...]}, and an activity has "type" and "typeProperties"`)}
}

func (f *files) findFromFolder(dir string) (location, error) {
	if err := f.list(dir).err; err != nil {
		return location{}, fmt.Errorf("cannot read the folder %s: %s", f.shown(dir), cause(err))
	}
	if f.isPipelineItem(dir) {
		return locatedAt(fabricLayout, f.workspaceOf(dir), filepath.Join(dir, pipelineContent)), nil
	}
	if f.isGitRoot(dir) {
		return locatedAt(gitLayout, dir, ""), nil
	}
	if root, ok := f.gitRootAbove(dir); ok && f.isGitRoot(root) {
		return locatedAt(gitLayout, root, ""), nil
	}
	found := f.filesIn(dir)
	if len(found) == 0 && !isShared(dir) {
		found = f.search(dir)
	}
	switch {
	case len(found) == 1:
		if f.list(dir).names[configFile] && !f.list(found[0].dir).names[configFile] {
			found[0].dir = dir
		}
		return found[0], nil
	case len(found) > 1:
		return location{}, f.ambiguous(dir, found)
	case f.list(dir).names[configFile] || len(f.inKindFolders(dir)) > 0:
		return locatedAt(looseLayout, dir, ""), nil
	}
	return locatedAt(looseLayout, dir, ""), fmt.Errorf("%w in %s; give a folder that holds pipeline/, Fabric items or an ARM export, or one pipeline file", errNoPipelines, f.shown(dir))
}

func (f *files) ambiguous(dir string, found []location) error {
	paths := make([]string, len(found))
	for i, at := range found {
		paths[i] = f.shown(cmp.Or(at.file, at.root))
	}
	return fmt.Errorf("%s holds %d factories; give the path of one:\n  %s", f.shown(dir), len(found), strings.Join(paths, "\n  "))
}

// filesIn returns the factories that the files directly in dir make up.
func (f *files) filesIn(dir string) []location {
	var exports []location
	for _, path := range f.list(dir).json {
		switch doc := f.read(path); doc.sniff() {
		case pipeline:
			return []location{locatedAt(looseLayout, dir, "")}
		case template:
			whole := locatedAt(armLayout, dir, f.wholeExport(path))
			if doc.mayDeployPipelines() && !slices.Contains(exports, whole) {
				exports = append(exports, whole)
			}
		default:
			f.forget(path)
		}
	}
	return exports
}

// search looks below dir. Layouts that their folders give away come first, so
// that data files stay unread and an export does not rival its own source.
func (f *files) search(dir string) []location {
	var found []location
	var items []string
	f.walk(dir, func(folder string) bool {
		switch {
		case f.isPipelineItem(folder):
			items = append(items, folder)
		case f.isGitRoot(folder):
			found = append(found, locatedAt(gitLayout, folder, ""))
		default:
			return true
		}
		return false
	})
	holdsItem := slices.ContainsFunc(items, func(item string) bool { return filepath.Dir(item) == dir })
	if holdsItem || (len(items) > 0 && len(found) == 0) {
		return []location{locatedAt(fabricLayout, dir, "")}
	}
	for _, item := range items {
		if workspace := locatedAt(fabricLayout, f.workspaceOf(item), ""); !slices.Contains(found, workspace) {
			found = append(found, workspace)
		}
	}
	if len(found) == 0 {
		f.walk(dir, func(folder string) bool {
			here := f.filesIn(folder)
			found = append(found, here...)
			return len(here) == 0
		})
	}
	return found
}

// endsSearch reports whether no factory reaches above dir: it has settings of
// its own, is the top of a repository, or lies in a shared folder.
func endsSearch(dir string) bool {
	return exists(dir, configFile) || exists(dir, ".git") || isShared(dir) || isShared(filepath.Dir(dir))
}

// exists spares the listing of a folder that may be large.
func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

// isShared reports whether dir holds all manner of things, and so is never searched.
func isShared(dir string) bool {
	home, _ := os.UserHomeDir() // without one, nothing matches
	return dir == filepath.Dir(dir) || dir == "/tmp" || dir == filepath.Clean(os.TempDir()) || dir == home
}
