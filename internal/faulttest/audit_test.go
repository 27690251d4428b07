//go:build unix

package faulttest

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pipelark/pipelark/internal/record"
)

// A statement is a row of the table executed.
type statement struct {
	Run, Path, Proof string
	At               time.Time
}

// An audit compares history with what the target database has seen.
type audit struct {
	*lab
	runs     map[string]*record.Run
	executed map[string]map[string]statement // by run and path

	// These show that the faults hit something.
	statements int
	unknown    int            // attempts that were under way
	resumed    map[string]int // by pipeline: runs that more than one process carried
	survived   map[string]int // those of them that succeeded
}

// audit waits until every run has ended, and checks what must hold after any fault.
func (l *lab) audit() *audit {
	l.Helper()
	h := l.history()
	l.await("every run to end", func() bool {
		return len(h.list(record.Filter{Statuses: record.Choice[record.Status]{In: []record.Status{record.Queued, record.InProgress}}, Limit: 1})) == 0
	})
	a := &audit{lab: l, runs: map[string]*record.Run{}, executed: map[string]map[string]statement{}, resumed: map[string]int{}, survived: map[string]int{}}
	for _, summary := range h.list(record.Filter{}) {
		a.runs[summary.ID], a.executed[summary.ID] = h.read(summary.ID), map[string]statement{}
		if len(h.takes(summary.ID)) > 1 {
			if a.resumed[summary.Pipeline]++; summary.Status == record.Succeeded {
				a.survived[summary.Pipeline]++
			}
		}
	}
	for _, id := range l.accepted {
		if a.runs[id] == nil {
			l.Errorf("the accepted run %s is lost", id)
		}
	}
	a.checkStatements()
	for _, run := range a.runs {
		a.checkRun(run)
	}
	a.checkConcurrency()
	a.checkSecrets()
	l.Logf("%d runs, %d statements, %d of unknown outcome; taken over: %v, with success: %v", len(a.runs), a.statements, a.unknown, a.resumed, a.survived)
	return a
}

func (a *audit) checkStatements() {
	rows, _ := a.target.Query(a.Context(), `SELECT * FROM executed`) // the rows have the error too
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[statement])
	a.must(err)
	for _, s := range all {
		run := a.runs[s.Run]
		if run == nil {
			a.Errorf("history lacks the run of %+v", s)
			continue
		}
		if _, twice := a.executed[s.Run][s.Path]; twice {
			a.Errorf("%s %s: %s was executed twice", run.Pipeline, s.Run, s.Path)
		}
		if was := attempt(run, s.Path); was == nil || was.Result.Status != record.Succeeded && !isUnknown(was) {
			a.Errorf("%s %s: %s was executed, and history does not allow for that", run.Pipeline, s.Run, s.Path)
		}
		if want := proofs[run.Pipeline+"/"+s.Path]; s.Proof != want {
			a.Errorf("%s %s: %s was given %q, want %q", run.Pipeline, s.Run, s.Path, s.Proof, want)
		}
		a.executed[s.Run][s.Path] = s
	}
	a.statements = len(all)
}

func isUnknown(a *record.Attempt) bool {
	return a.Type == "Script" && a.Result.Error != nil && a.Result.Error.Code == record.OutcomeUnknown
}

func (a *audit) checkRun(run *record.Run) {
	harmed := false
	for _, was := range run.Attempts {
		_, executed := a.executed[run.ID][was.Path]
		switch status := was.Result.Status; {
		case status == record.Succeeded && was.Type == "Script" && !executed:
			a.Errorf("%s %s: %s succeeded, and was never executed", run.Pipeline, run.ID, was.Path)
		case status == record.Succeeded && was.Child != "" && a.runs[was.Child] == nil:
			a.Errorf("%s %s: the child of %s is lost", run.Pipeline, run.ID, was.Path)
		case status == record.Succeeded || status == record.Skipped:
		case isUnknown(was):
			harmed = true
			a.unknown++
		case status == record.Failed && a.failedInside(run, was):
			harmed = true
		default:
			a.Errorf("%s %s: %s is %s: %+v", run.Pipeline, run.ID, was.Path, status, was.Result.Error)
		}
	}
	if parent := a.runs[run.Parent]; run.Parent != "" && !slices.ContainsFunc(parent.Attempts, func(call *record.Attempt) bool { return call.Child == run.ID }) {
		a.Errorf("%s %s is a child that its parent does not know", run.Pipeline, run.ID)
	}
	if got, want := len(a.executed[run.ID]), statementsOf[run.Pipeline]; got > want || !harmed && got < want {
		a.Errorf("%s %s executed %d statements, want %d", run.Pipeline, run.ID, got, want)
	}
	if run.Status != record.Succeeded && (!harmed || run.Status != record.Failed) {
		a.Errorf("%s %s is %s: %s", run.Pipeline, run.ID, run.Status, run.Message)
	}
}

// failedInside reports whether a container or a call only passes a failure on.
func (a *audit) failedInside(run *record.Run, outer *record.Attempt) bool {
	if child := a.runs[outer.Child]; child != nil {
		return child.Status == record.Failed
	}
	return slices.ContainsFunc(run.Attempts, func(inner *record.Attempt) bool {
		return isUnknown(inner) && (strings.HasPrefix(inner.Path, outer.Path+"/") || strings.HasPrefix(inner.Path, outer.Path+"["))
	})
}

// checkConcurrency goes by the database's clock. A statement of unknown outcome may outlive its run.
func (a *audit) checkConcurrency() {
	var all []statement
	for id, statements := range a.executed {
		for _, s := range statements {
			if was := attempt(a.runs[id], s.Path); a.runs[id].Pipeline == "Single" && was != nil && !isUnknown(was) {
				all = append(all, s)
			}
		}
	}
	slices.SortFunc(all, func(x, y statement) int { return x.At.Compare(y.At) })
	for i, s := range all {
		if s.Path != "In" && (i == 0 || all[i-1].Run != s.Run) {
			a.Errorf("Single %s had company, although its concurrency is 1", s.Run)
		}
	}
}

func (a *audit) checkSecrets() {
	for _, p := range a.processes {
		a.wantNoSecret("the log of "+p.cmd.Args[1], p.log())
	}
	if a.state != "" {
		a.wantNoSecret("the history", a.dumpHistory())
		return
	}
	files, _ := filepath.Glob(filepath.Join(a.factory, ".pipelark", "*.db*"))
	var all []byte
	for _, file := range files {
		text, _ := os.ReadFile(file) // SQLite's side files come and go
		all = append(all, text...)
	}
	if a.wantNoSecret("the history", string(all)); !strings.Contains(string(all), "attemptEnded") {
		a.Errorf("no event can be read in %v, so no secret would be found either", files)
	}
}

func (l *lab) dumpHistory() string {
	conn, err := pgx.Connect(l.Context(), l.state)
	l.must(err)
	defer conn.Close(l.Context())
	var dump string
	_, err = conn.Exec(l.Context(), `SET xmlbinary = hex`)
	l.must(err)
	l.must(conn.QueryRow(l.Context(), `SELECT schema_to_xml('pipelark', false, false, '')::text`).Scan(&dump))
	if !strings.Contains(dump, inHex("attemptEnded")) {
		l.Error("no event can be read in the history's tables, so no secret would be found either")
	}
	return dump
}

func inHex(text string) string { return strings.ToUpper(hex.EncodeToString([]byte(text))) }

func (l *lab) wantNoSecret(where, text string) {
	l.Helper()
	for _, secret := range []string{secretParameter, secretOutput, l.token} {
		if strings.Contains(text, secret) || strings.Contains(text, inHex(secret)) {
			l.Errorf("%s holds the secret %s", where, secret)
		}
	}
}

// awaitWindows waits until each of the trigger's windows has a run.
func (l *lab) awaitWindows(windows int) {
	l.Helper()
	h := l.history()
	l.await("every window to fire", func() bool { return len(h.list(record.Filter{Pipeline: "Window"})) >= windows })
}

func (a *audit) wantEachWindowOnce(windows int) {
	runs, distinct := 0, map[int64]bool{}
	for _, run := range a.runs {
		if run.Firing != nil {
			runs++
			distinct[run.Firing.Time.Unix()] = true
		}
	}
	if runs != windows || len(distinct) != windows {
		a.Errorf("%d runs for %d windows, want one for each of %d", runs, len(distinct), windows)
	}
}

func (a *audit) wantNoHarm() {
	if a.unknown > 0 {
		a.Errorf("%d attempts have an unknown outcome", a.unknown)
	}
}
