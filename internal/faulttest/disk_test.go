//go:build unix

package faulttest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/record"
)

// smallDisk gives a folder 2 MiB: as a file system of its own where the test may mount
// one, and otherwise as a limit on each file of the commands that run under limits.
func (l *lab) smallDisk(dir string) (limits string, enlarge func()) {
	l.must(os.MkdirAll(dir, 0o700))
	if exec.Command("mount", "-t", "tmpfs", "-o", "size=2m", "pipelark-test", dir).Run() != nil {
		return "ulimit -f 4096", func() {}
	}
	l.Cleanup(func() { l.must(exec.Command("umount", dir).Run()) })
	return "true", func() { l.must(exec.Command("mount", "-o", "remount,size=64m", dir).Run()) }
}

func TestTheDiskUnderHistoryFills(t *testing.T) {
	const items = 40
	l := newCommandLab(t)
	limits, enlarge := l.smallDisk(filepath.Join(l.factory, ".pipelark"))
	l.pipeline("Wordy", "", chain(activity("Each", "ForEach", `"isSequential": true, "items": %s, "activities": %s`, expression("@range(0, 40)"),
		chain(script("Each[@{item()}]/Mark", "''", insert+" RETURNING repeat('x', 200000)")))))
	p := l.launchUnder(limits, "run", "Wordy")
	p.wantExit(1, "cannot be written")
	p.wantExit(1, "Wordy Interrupted")
	enlarge()
	l.awaitNoSession()

	// All that was sent is in history, and at most the last has lost its result.
	var begun, unknown int
	for _, a := range l.wantLastRun(record.Interrupted).Attempts[1:] {
		if begun++; a.Result.Status != record.Succeeded {
			unknown++
		}
	}
	if begun == 0 || begun == items || unknown > 1 {
		t.Fatalf("%d statements began, and %d have no result", begun, unknown)
	}
	l.wantEachOnce(begun)
	l.launch("rerun", "last").wantExit(0, strings.Repeat("may have taken effect", unknown))
	l.wantCount(items, `SELECT count(DISTINCT path) FROM executed`)
	l.wantCount(items+unknown, `SELECT count(*) FROM executed`)
}

func TestHistoryThatFailsAtTheFirstWriteStartsNothing(t *testing.T) {
	l := newCommandLab(t)
	l.launch("run", "Chain").wantExit(0, "")
	path := filepath.Join(l.factory, ".pipelark", "history.db")
	content, err := os.ReadFile(path)
	l.must(err)
	const page = 4096
	copy(content[2*page:], bytes.Repeat([]byte{0xff}, len(content)))
	l.must(os.WriteFile(path, content, 0o600))

	l.launch("run", "Chain").wantExit(2, "is damaged")
	l.wantEachOnce(statementsOf["Chain"])
}

func TestTheDiskUnderASinkFills(t *testing.T) {
	l := newCommandLab(t)
	lake := l.mapLake()
	limits, enlarge := l.smallDisk(lake)
	l.write("lake/c/f.csv", "earlier")
	l.sql(`CREATE VIEW sink AS SELECT id, repeat('x', 1000) AS text FROM generate_series(1, 5000) AS id`)
	l.pipeline("Export", "", chain(activity("Copy", "Copy",
		`"source": {"type": "AzurePostgreSqlSource", "datasetSettings": %s}, "sink": {"type": "DelimitedTextSink", "datasetSettings": %s}`, tableDataset, fileDataset)))
	read := func() string {
		l.wantFiles(lake, "f.csv")
		text, err := os.ReadFile(filepath.Join(lake, "c", "f.csv"))
		l.must(err)
		return string(text)
	}

	l.launchUnder(limits, "run", "Export").wantExit(1, "f.csv")
	message := l.wantLastRun(record.Failed).Message
	if !strings.Contains(message, "no space") && !strings.Contains(message, "too large") {
		t.Errorf("the run's message is %q", message)
	}
	if text := read(); text != "earlier" {
		t.Errorf("the file has changed, to %d bytes", len(text))
	}
	l.awaitNoSession()

	enlarge()
	l.launch("rerun", "last").wantExit(0, "")
	if lines := strings.Count(read(), "\n"); lines != 5001 {
		t.Errorf("the file has %d lines, want 5001", lines)
	}
}
