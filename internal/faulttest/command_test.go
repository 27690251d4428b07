//go:build unix

package faulttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pipelark/pipelark/internal/record"
)

// newCommandLab returns a lab for commands such as run. They must leave no temporary file.
func newCommandLab(t *testing.T) *lab {
	t.Parallel()
	l := newLab(t)
	temporary := t.TempDir()
	l.env = append(l.env, "TMPDIR="+temporary)
	t.Cleanup(func() { l.wantFiles(temporary) })
	return l
}

// launchUnder starts a command after a shell has run some ulimit commands.
func (l *lab) launchUnder(limits string, args ...string) *process {
	l.Helper()
	return l.launchWith(func(cmd *exec.Cmd) {
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", limits + ` && exec "$0" "$@"`}, cmd.Args...)
	}, args...)
}

func (l *lab) wantFiles(dir string, want ...string) {
	l.Helper()
	var names []string
	l.must(filepath.WalkDir(dir, func(_ string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, entry.Name())
		}
		return err
	}))
	if !slices.Equal(names, want) {
		l.Errorf("%s holds %q, want %q", dir, names, want)
	}
}

func (l *lab) wantCount(want int, query string) {
	l.Helper()
	if got := l.count(query); got != want {
		l.Fatalf("%s gives %d, want %d", query, got, want)
	}
}

const otherSessions = `FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`

func (l *lab) awaitNoSession() {
	l.Helper()
	l.await("the sessions to end", func() bool { return l.count(`SELECT count(*) `+otherSessions) == 0 })
}

// wantEachOnce is for a run and its reruns, which together execute so many statements.
func (l *lab) wantEachOnce(statements int) {
	l.Helper()
	l.wantCount(statements, `SELECT count(*) FROM executed`)
	l.wantCount(statements, `SELECT count(DISTINCT path) FROM executed`)
	l.awaitNoSession()
}

func (l *lab) wantLastRun(status record.Status) *record.Run {
	l.Helper()
	h := l.history()
	run := h.read(h.list(record.Filter{TopLevel: true, Limit: 1})[0].ID)
	if run.Status != status {
		l.Fatalf("the last run is %s (%s), want %s", run.Status, run.Message, status)
	}
	return run
}

// While the brake is on, a statement that ends in braked waits in the server.
const braked = ", pg_advisory_xact_lock_shared(0, 0)"

func (l *lab) brake()   { l.sql(`SELECT pg_advisory_lock(0, 0)`) }
func (l *lab) unbrake() { l.sql(`SELECT pg_advisory_unlock(0, 0)`) }

const brakedSessions = `SELECT count(*) ` + otherSessions + ` AND wait_event = 'advisory'`

func (l *lab) awaitBraked() {
	l.Helper()
	l.await("a statement to wait for the brake", func() bool { return l.count(brakedSessions) > 0 })
}

// launchBraked starts three statements in a row, and returns when the second waits.
func (l *lab) launchBraked(adjust func(*exec.Cmd), policy string) *process {
	l.Helper()
	l.pipeline("Braked", "", chain(mark("Before"), with(`"policy": {`+policy+`}`, script("Held", "''", insert+braked)), mark("After")))
	l.brake()
	p := l.launchWith(adjust, "run", "Braked")
	l.awaitBraked()
	return p
}

func asItIs(*exec.Cmd) {}

const (
	tableDataset = `{"type": "AzurePostgreSqlTable", "typeProperties": {"table": "sink"}, "externalReferences": {"connection": "Target"}}`
	fileDataset  = `{"type": "DelimitedText", "externalReferences": {"connection": "Lake"},
		"typeProperties": {"firstRowAsHeader": true, "location": {"type": "AzureBlobStorageLocation", "container": "c", "fileName": "f.csv"}}}`
)

func (l *lab) mapLake() string {
	l.write("pipelark.yaml", "connections: { Target: '${TARGET}', Lake: 'file:lake' }")
	dir := filepath.Join(l.factory, "lake")
	l.must(os.MkdirAll(dir, 0o700))
	return dir
}
