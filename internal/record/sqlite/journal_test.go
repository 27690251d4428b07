package sqlite_test

import (
	"bytes"
	"database/sql"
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

func opening(parent string) []record.Event {
	return []record.Event{
		{At: noon, Started: &record.RunStart{Pipeline: "Load", Parent: parent, Parameters: []byte(`{"n":9007199254740993}`)}},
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

func tamper(t *testing.T, dir, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(dir, sqlite.FileName))
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), statement)
	must(t, err)
}

func TestOnlyOneRunTakesAFiring(t *testing.T) {
	dir, from := t.TempDir(), time.Date(1, 1, 1, 0, 0, 0, 100, time.UTC)
	first, second := open(t, dir), open(t, dir)
	start := func(j *sqlite.Journal, id, replaces string) error {
		firing := &record.Firing{Key: "t", Time: from, Until: from.Add(time.Hour), Replaces: replaces}
		return j.Append(t.Context(), []record.Batch{{Run: id, Events: []record.Event{{At: time.Now(), Started: &record.RunStart{Firing: firing}}}}})
	}
	must(t, start(first, "a", ""))
	must(t, start(second, "b", "a"))
	for _, stale := range []string{"", "a"} {
		if err := start(first, "c", stale); !errors.Is(err, record.ErrFired) {
			t.Errorf("a run that replaces %q gave %v, want ErrFired", stale, err)
		}
	}
	if _, err := record.Read(t.Context(), first, "c"); !errors.Is(err, record.ErrNoRun) {
		t.Errorf("reading the refused run gave %v, want ErrNoRun", err)
	}
	got, err := first.Firings(t.Context(), "t", from, from)
	if want := []record.Fired{{Time: from, Until: from.Add(time.Hour), Run: "b", Status: record.InProgress}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the firings are %v, %v; want %v", got, err, want)
	}
}

func TestEventsComeBackWhole(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#% name")
	want := append(opening(""), closing(`"`+strings.Repeat("x", 2<<20)+`"`)...)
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
	write(t, open(t, dir), "a", 0, opening(""))
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	must(t, err)
	for _, path := range append(paths, dir) {
		info, err := os.Stat(path)
		if must(t, err); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestAStaleWriterIsFencedOff(t *testing.T) {
	journal := open(t, t.TempDir())
	write(t, journal, "a", 0, opening(""))
	write(t, journal, "a", 2, closing("1"))
	err := journal.Append(t.Context(), []record.Batch{{Run: "b", Events: opening("")}, {Run: "a", Next: 2, Events: closing("2")}})
	if runs, _ := journal.Runs(t.Context(), record.Filter{}); err == nil || len(runs) != 1 {
		t.Errorf("the append gave %v and left %d runs, want an error and 1", err, len(runs))
	}
}

func TestARunIsInterruptedOnceItsProcessIsGone(t *testing.T) {
	dir := t.TempDir()
	owner, reader := open(t, dir), open(t, dir)
	write(t, owner, "a", 0, opening(""))
	run, err := record.Read(t.Context(), reader, "a")
	if must(t, err); run.Status != record.InProgress {
		t.Errorf("a live run is %s", run.Status)
	}
	must(t, owner.Close())
	run, err = record.Read(t.Context(), reader, "a")
	if must(t, err); run.Status != record.Interrupted || run.Attempts[0].Result.Error.Code != record.OutcomeUnknown {
		t.Errorf("an abandoned run is %s, with %+v", run.Status, run.Attempts[0].Result)
	}
}

func TestPruneSparesAFamilyThatIsStillRunning(t *testing.T) {
	journal := open(t, t.TempDir())
	write(t, journal, "parent", 0, append(opening(""), closing("1")...))
	write(t, journal, "child", 0, opening("parent"))
	for _, want := range []int{0, 2} {
		removed, err := journal.Prune(t.Context(), noon.Add(time.Hour), 0)
		if must(t, err); removed != want {
			t.Fatalf("removed %d runs, want %d", removed, want)
		}
		if want == 0 {
			write(t, journal, "child", 2, closing("1"))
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
			write(t, journal, "a", 0, opening(""))
			write(t, journal, "a", 2, closing("42"))
			tamper(t, dir, statement)
			if _, err := record.Read(t.Context(), journal, "a"); err == nil || !strings.Contains(err.Error(), "is damaged") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	must(t, open(t, dir).Close())
	tamper(t, dir, `PRAGMA user_version = 99`)
	before, err := os.ReadFile(filepath.Join(dir, sqlite.FileName))
	must(t, err)
	if _, err := sqlite.Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "newer Pipelark") {
		t.Errorf("got %v", err)
	}
	if after, _ := os.ReadFile(filepath.Join(dir, sqlite.FileName)); !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
}

func TestOnlyOneRerunGoesOnFromARun(t *testing.T) {
	journal := open(t, t.TempDir())
	write(t, journal, "failed", 0, opening(""))
	rerun := opening("")
	rerun[0].Started.RerunOf, rerun[0].Started.Resumes = "failed", true
	write(t, journal, "first", 0, rerun)
	err := journal.Append(t.Context(), []record.Batch{{Run: "second", Events: rerun}})
	if err == nil || !strings.Contains(err.Error(), "meanwhile rerun") {
		t.Errorf("a second rerun gave %v", err)
	}
}
