//go:build unix

package faulttest

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/pipelark/pipelark/internal/record"
)

func TestCtrlCStopsTheStatement(t *testing.T) {
	l := newCommandLab(t)
	p := l.launchBraked(asItIs, "")
	p.signal(syscall.SIGINT)
	p.wantExit(130, "pipelark rerun")
	l.wantCount(0, brakedSessions)
	l.wantLastRun(record.Cancelled)

	l.unbrake()
	l.wantEachOnce(1)
	l.launch("rerun", "last").wantExit(0, "")
	l.wantEachOnce(3)
}

func TestCtrlCLeavesNoPartOfAFile(t *testing.T) {
	l := newCommandLab(t)
	lake := l.mapLake()
	const query = "SELECT repeat('x', 100) AS x FROM generate_series(1, 50000) UNION ALL SELECT 'y' FROM pg_sleep(0)" + braked
	l.pipeline("Export", "", chain(activity("Copy", "Copy", `"source": {"type": "AzurePostgreSqlSource", "query": %q, "datasetSettings": %s},
		"sink": {"type": "DelimitedTextSink", "datasetSettings": %s}`, query, tableDataset, fileDataset)))
	l.brake()
	p := l.launch("run", "Export")
	l.awaitBraked()
	p.signal(syscall.SIGINT)
	p.wantExit(130, "Cancelled")
	l.wantCount(0, brakedSessions)
	l.wantFiles(lake)
}

func TestASecondCtrlCDoesNotWait(t *testing.T) {
	l := newCommandLab(t)
	p := l.launchBraked(asItIs, "")

	// The run cannot end while its history is locked.
	db, err := sql.Open("sqlite", filepath.Join(l.factory, ".pipelark", "history.db")+"?_txlock=immediate&_pragma=busy_timeout(60000)")
	l.must(err)
	defer db.Close()
	lock, err := db.BeginTx(t.Context(), nil)
	l.must(err)
	p.signal(syscall.SIGINT)
	l.await("the statement to be cancelled", func() bool { return l.count(brakedSessions) == 0 })
	l.await("a second Ctrl-C to count", func() bool { return p.cmd.Process.Signal(syscall.SIGINT) != nil })
	p.wantExit(130, "Stopped without waiting")
	l.must(lock.Rollback())
	l.wantLastRun(record.Interrupted)

	l.unbrake()
	l.launch("rerun", "last").wantExit(0, "Held runs again")
	l.wantEachOnce(3)
}

// closedPipe returns the end of a pipe that nobody reads.
func (l *lab) closedPipe() *os.File {
	r, w, err := os.Pipe()
	l.must(err)
	l.must(r.Close())
	l.Cleanup(func() { w.Close() })
	return w
}

func TestARunOutlivesItsReader(t *testing.T) {
	l := newCommandLab(t)
	l.launchWith(func(cmd *exec.Cmd) { cmd.Stdout = l.closedPipe() }, "run", "Chain", "--json").wantExit(0, "the run ended as Succeeded")
	l.wantLastRun(record.Succeeded)
	l.wantEachOnce(statementsOf["Chain"])

	// The rerun's warning is written between two statements.
	l.sql(`TRUNCATE executed`)
	l.launchBraked(asItIs, "").crash()
	l.sql(`SELECT pg_terminate_backend(pid) ` + otherSessions)
	l.awaitNoSession()
	l.unbrake()
	l.launchWith(func(cmd *exec.Cmd) { cmd.Stdout, cmd.Stderr = l.closedPipe(), l.closedPipe() }, "rerun", "last").wantExit(0, "")
	l.wantEachOnce(3)
}

func TestAnEndlessQueryStopsWithItsReader(t *testing.T) {
	l := newCommandLab(t)
	l.launchWith(func(cmd *exec.Cmd) { cmd.Stdout = l.closedPipe() },
		"sql", "--db", l.target.Config().ConnString(), "--format=csv", "-c", "SELECT generate_series(1, 1e15)").wantExit(1, "broken pipe")
	l.awaitNoSession()
}

func TestProcessesShareOneHistory(t *testing.T) {
	l := newCommandLab(t)
	var all []*process
	for range 4 { // each finds no history, and starts one
		all = append(all, l.launch("run", "Chain"))
	}
	for _, p := range all {
		p.wantExit(0, "")
	}
	if runs := l.history().list(record.Filter{}); len(runs) != len(all) {
		t.Errorf("history has %d runs, want %d", len(runs), len(all))
	}
	l.audit().wantNoHarm()
}

func TestOnlyOneOfSeveralRerunsGoesOn(t *testing.T) {
	l := newCommandLab(t)
	p := l.launchBraked(asItIs, "")
	p.signal(syscall.SIGINT)
	p.wantExit(130, "")
	id := l.wantLastRun(record.Cancelled).ID

	all := []*process{l.launch("rerun", id), l.launch("rerun", id), l.launch("rerun", id)}
	l.awaitBraked()
	var refused []*process
	l.await("two reruns to be refused", func() bool {
		refused = refused[:0]
		for _, p := range all {
			if p.gone() {
				refused = append(refused, p)
			}
		}
		return len(refused) == 2
	})
	for _, p := range refused {
		if p.wantExit(2, ""); !strings.Contains(p.log(), "still in progress") && !strings.Contains(p.log(), record.ErrRerun.Error()) {
			t.Errorf("a rerun was refused with %q", p.log())
		}
	}
	l.unbrake()
	l.await("the rerun to end", func() bool { return all[0].gone() && all[1].gone() && all[2].gone() })
	l.wantEachOnce(3)
}
