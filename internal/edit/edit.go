// Package edit changes a factory's files for the console, as little as it can.
//
// A caller says what a pipeline or a script should be. Only the bytes that
// differ are rewritten, in the file's own style, and a file is replaced whole or
// not at all. Each save names the version that it started from, and is refused if
// that is no longer the one on disk. No secret is handed out: see [Draft].
package edit

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"regexp"
	"sync"
	"unicode/utf8"

	"github.com/pipelark/pipelark/internal/load"
	"github.com/pipelark/pipelark/internal/workspace"
)

// An Editor edits one factory. It is safe for concurrent use.
type Editor struct {
	workspace func() *workspace.Workspace
	reload    func()
	maskKey   []byte
	writing   sync.Mutex // held from reading a file until the factory has been reloaded
}

// New returns an editor of the factory that current gives. It calls reload after each save.
func New(current func() *workspace.Workspace, reload func()) *Editor {
	return &Editor{workspace: current, reload: reload, maskKey: []byte(rand.Text())}
}

// change does work on the factory as it is now, while no other change is made.
func (e *Editor) change(work func(*workspace.Workspace) error) error {
	e.writing.Lock()
	defer e.writing.Unlock()
	defer e.reload()
	return work(e.workspace())
}

// A Reason is why an edit is refused.
type Reason string

// The reasons.
const (
	NotFound    Reason = "NotFound"
	NotEditable Reason = "NotEditable"
	Changed     Reason = "FileChanged"
	NameTaken   Reason = "NameTaken"
	Invalid     Reason = "BadRequest"
)

// A Refusal is an error that is meant for the user.
type Refusal struct {
	Reason  Reason
	Message string
}

func (r *Refusal) Error() string { return r.Message }

func refuse(reason Reason, format string, args ...any) error {
	return &Refusal{reason, fmt.Sprintf(format, args...)}
}

func errChanged(path string) error {
	return refuse(Changed, "%s has changed since it was opened, so it was not overwritten", path)
}

// checkName is a little stricter than Azure, so that a name serves for a file on every system.
func checkName(name string, longest int) error {
	const mostBytes = 240 // leaves room for a file's extension
	switch {
	case !regexp.MustCompile(`^[\pL\pN_]([\pL\pM\pN_ -]*[\pL\pM\pN_-])?$`).MatchString(name):
		return refuse(Invalid, "a name must start with a letter, a digit or an underscore, and may go on with those, dashes and inner spaces")
	case utf8.RuneCountInString(name) > longest || len(name) > mostBytes:
		return refuse(Invalid, "this name is too long; Azure allows %d characters", longest)
	case regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)$`).MatchString(name):
		return refuse(Invalid, "Windows allows no file named '%s'", name)
	}
	return nil
}

func placeOf(w *workspace.Workspace) (load.Place, error) {
	found, err := load.FindOrEmpty(w.Origin.Path)
	if err != nil {
		return load.Place{}, refuse(NotEditable, "%v", err)
	}
	return found.Place(), nil
}

// shown returns a path from the factory's folder.
func shown(w *workspace.Workspace, path string) string {
	if relative, err := filepath.Rel(w.Dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
