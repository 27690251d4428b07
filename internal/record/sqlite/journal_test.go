package sqlite_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/record/sqlite"
)

var noon = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func open(t *testing.T, dir string) *sqlite.Journal {
	t.Helper()
	journal, err := sqlite.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { journal.Close() })
	return journal
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func opening() []record.Event {
	return []record.Event{
		{At: noon, Started: &record.RunStart{Pipeline: "Load", Parameters: []byte(`{"n":9007199254740993}`)}},
		{At: noon, Began: &record.AttemptStart{Path: "Get", Name: "Get", Effects: true}},
	}
}

func closing(output string) []record.Event {
	return []record.Event{
		{At: noon, Finished: &record.AttemptEnd{Path: "Get", Status: record.Succeeded, Output: []byte(output)}},
		{At: noon, Ended: &record.RunEnd{Status: record.Succeeded}},
	}
}

func write(t *testing.T, journal record.Journal, id string, next int64, events []record.Event) {
	t.Helper()
	must(t, journal.Append(t.Context(), []record.Batch{{Run: id, Next: next, Events: events}}))
}

func TestEventsComeBackWhole(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#% name")
	want := append(opening(), closing(`"`+strings.Repeat("x", 2<<20)+`"`)...)
	write(t, open(t, dir), "a", 0, want)

	var got []record.Event
	for event, err := range open(t, dir).Events(t.Context(), "a") {
		must(t, err)
		got = append(got, event)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %d events that differ from the %d written", len(got), len(want))
	}
	if _, err := record.Read(t.Context(), open(t, dir), "b"); !errors.Is(err, record.ErrNoRun) {
		t.Errorf("reading an unknown run gave %v", err)
	}
}

func TestFilesAreForTheirOwnerAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	dir := filepath.Join(t.TempDir(), "state")
	write(t, open(t, dir), "a", 0, opening())
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	must(t, err)
	for _, path := range append(paths, dir) {
		info, err := os.Stat(path)
		if must(t, err); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	for name, statement := range map[string]string{
		"a changed byte": `UPDATE events SET json = CAST(replace(CAST(json AS TEXT), '42', '43') AS BLOB)`,
		"a lost start":   `DELETE FROM events WHERE first = 0`,
		"a lost end":     `DELETE FROM events WHERE first = 2`,
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			journal := open(t, dir)
			write(t, journal, "a", 0, opening())
			write(t, journal, "a", 2, closing("42"))
			tamper(t, dir, statement)
			if _, err := record.Read(t.Context(), journal, "a"); err == nil || !strings.Contains(err.Error(), "is damaged") {
				t.Errorf("got %v", err)
			}
		})
	}
}
