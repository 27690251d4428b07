package edit

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/workspace"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func parse(text string) value.Value { return must(value.Parse([]byte(text))) }

type factory struct {
	*Editor
	t   *testing.T
	dir string
}

// newFactory takes the names and texts of files in turn.
func newFactory(t *testing.T, files ...string) factory {
	f := factory{t: t, dir: t.TempDir()}
	for i := 0; i < len(files); i += 2 {
		f.write(files[i], files[i+1])
	}
	return f.serve(record.Origin{Path: f.dir})
}

func (f factory) serve(origin record.Origin) factory {
	w := must(workspace.OpenOrEmpty(origin))
	f.t.Cleanup(func() { _ = w.Close() })
	f.Editor = New(func() *workspace.Workspace { return w }, func() { w, _ = w.Reopen() })
	return f
}

func (f factory) path(name string) string { return filepath.Join(f.dir, name) }

func (f factory) read(name string) string { return string(must(os.ReadFile(f.path(name)))) }

func (f factory) write(name, text string) {
	must(0, os.MkdirAll(filepath.Dir(f.path(name)), 0o777))
	must(0, os.WriteFile(f.path(name), []byte(text), 0o666))
}

func (f factory) wantFile(name, want string) {
	f.t.Helper()
	if got := f.read(name); got != want {
		f.t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
	}
}

// edited replaces text in the compact JSON of a pipeline's properties.
func edited(p *Pipeline, oldAndNew ...string) Draft {
	return Draft{Properties: parse(strings.NewReplacer(oldAndNew...).Replace(p.Properties.JSON()))}
}

func wantRefusal(t *testing.T, err error, reason Reason, words string) {
	t.Helper()
	if r, ok := errors.AsType[*Refusal](err); !ok || r.Reason != reason || !strings.Contains(r.Message, words) {
		t.Errorf("got %v, want %s with %q", err, reason, words)
	}
}

// changedLines returns the lines of each text that lie between those with which both start and end.
func changedLines(before, after string) (removed, added []string) {
	removed, added = slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	for len(removed) > 0 && len(added) > 0 && removed[0] == added[0] {
		removed, added = removed[1:], added[1:]
	}
	for len(removed) > 0 && len(added) > 0 && removed[len(removed)-1] == added[len(added)-1] {
		removed, added = removed[:len(removed)-1], added[:len(added)-1]
	}
	return removed, added
}
