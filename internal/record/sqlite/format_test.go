package sqlite_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/record/sqlite"
)

// format1 returns a copy of a history that the last version with format 1 wrote.
func format1(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	content, err := os.ReadFile("testdata/format1.db")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, sqlite.FileName), content, 0o600))
	return dir
}

func TestFormat1OpensWhole(t *testing.T) {
	journal := open(t, format1(t))
	runs, err := journal.Runs(t.Context(), record.Filter{})
	must(t, err)
	var got []string
	for _, s := range runs {
		got = append(got, fmt.Sprintf("%.4s %s %s group=%.4s latest=%t by=%s/%s %s", s.ID, s.Pipeline, s.Status, s.GroupID, s.Latest, s.Caller, s.Trigger.Name, s.Parameters))
		run, err := record.Read(t.Context(), journal, s.ID)
		if must(t, err); run.Status != s.Status || run.Message != s.Message || run.Trigger != s.Trigger || run.Parent != s.Parent || len(run.Attempts) != 1 {
			t.Errorf("%+v reads as %+v", s, run)
		}
		if text, err := journal.Definitions(t.Context(), s.ID); !bytes.Contains(text, []byte(run.Attempts[0].Name)) {
			t.Errorf("the definitions of %s are %s, %v", s.Pipeline, text, err)
		}
	}
	want := []string{
		"1109 Slow Interrupted group=1109 latest=true by=/Manual {}",
		"a128 Broken Failed group=0a02 latest=true by=/Manual {}",
		"0a02 Broken Failed group=0a02 latest=false by=/Manual {}",
		"14e3 Child Succeeded group=14e3 latest=true by=Parent/Call {}",
		`7262 Parent Succeeded group=7262 latest=true by=/Manual {"day":"Monday"}`,
		"ab76 Child Succeeded group=ab76 latest=true by=/Hourly {}",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the runs are\n%s", strings.Join(got, "\n"))
	}
	if runs, err := journal.Runs(t.Context(), record.Filter{Pipeline: "CHILD", Trigger: "HOURLY"}); len(runs) != 1 {
		t.Errorf("the trigger's runs are %v, %v", runs, err)
	}
	windows, err := journal.Firings(t.Context(), ":hourly", time.Time{}, noon)
	must(t, err)
	got = nil
	for _, w := range windows {
		got = append(got, fmt.Sprintf("%s %.4s %s %d %s", w.Until.Format(time.TimeOnly), w.Run, w.Status, w.Tries, w.Pipeline))
	}
	if want := []string{"01:00:00 0310 Succeeded 1 ", "02:00:00 ab76 Succeeded 1 Child"}; !slices.Equal(got, want) { // the first was pruned
		t.Errorf("the windows are %q", got)
	}
	write(t, journal, "new", 0, append(opening(), closing("1")...))
}

func TestAnUpgradeKeepsOddNamesAndDamagedRuns(t *testing.T) {
	dir := format1(t)
	tamper(t, dir, `UPDATE runs SET pipeline = 'Übernahme' WHERE pipeline = 'Slow'; UPDATE events SET json = x'7b0a' WHERE first = 0`)
	runs, err := open(t, dir).Runs(t.Context(), record.Filter{Pipeline: "üBERNAHME"})
	if err != nil || len(runs) != 1 {
		t.Errorf("got %v, %v", runs, err)
	}
}

func TestAnUpgradeWaitsForTheRunsOfAnOlderVersion(t *testing.T) {
	dir := format1(t)
	tamper(t, dir, `UPDATE runs SET owner = 'old'`)
	lock := flock.New(filepath.Join(dir, "owner-old.lock"))
	must(t, lock.Lock())
	if _, err := sqlite.Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "older Pipelark has a run in progress") {
		t.Errorf("got %v", err)
	}
	must(t, lock.Unlock())
	open(t, dir)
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

func tamper(t *testing.T, dir, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(dir, sqlite.FileName))
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), statement)
	must(t, err)
}
