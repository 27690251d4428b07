//go:build unix

package faulttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
	"github.com/pipelark/pipelark/internal/value"
)

// The folder holds a factory, the two histories that were written for it in format 2, and
// what `runs show --json` printed of them then. Each has a run that its killed server left
// half done, and another that is queued. Later versions must pass with these files as they are.
const format2 = "testdata/format2"

func TestFormat2OpensWholeAndItsRunsGoOn(t *testing.T) {
	t.Parallel()
	for kind, restore := range map[string]func(*lab){"sqlite": restoreFolder, "postgres": restoreDatabase} {
		t.Run(kind, func(t *testing.T) {
			l := newLab(t)
			l.factory, l.env = t.TempDir(), []string{"PIPELARK_TOKEN=fixture"}
			l.must(os.CopyFS(l.factory, os.DirFS(filepath.Join(format2, "factory"))))
			restore(l)

			var unfinished []string
			records := strings.Split(strings.TrimSpace(l.fixture(kind+"-records.jsonl")), "\n")
			for _, line := range records {
				then, err := value.Parse([]byte(line))
				l.must(err)
				id := then.Get("runId").Text()
				shown := l.launch(append([]string{"runs", "show", id, "--json"}, l.flags...)...)
				shown.wantExit(0, "")
				now, err := value.Parse([]byte(shown.log()))
				if l.must(err); !hasAllOf(now, then) {
					t.Errorf("the run reads as\n%s\nwant\n%s", now, then)
				}
				if record.Status(then.Get("status").Text()).Unfinished() {
					unfinished = append(unfinished, id)
				}
			}

			server, history := l.serve(), l.history()
			history.awaitSuccess(unfinished...)
			server.stop()
			if runs := history.list(record.Filter{}); len(unfinished) != 2 || len(runs) != len(records) {
				t.Errorf("%d runs went on and there are now %d, want 2 and still %d", len(unfinished), len(runs), len(records))
			}
		})
	}
}

func (l *lab) fixture(name string) string {
	l.Helper()
	text, err := os.ReadFile(filepath.Join(format2, name))
	l.must(err)
	return string(text)
}

func restoreFolder(l *lab) { l.write(".pipelark/history.db", l.fixture("history.db")) }

func restoreDatabase(l *lab) {
	l.state = sqltest.PostgresDatabase(l.T)
	l.flags = []string{"--state=" + l.state}
	database, err := pgx.Connect(l.Context(), l.state)
	l.must(err)
	defer database.Close(l.Context())
	_, err = database.Exec(l.Context(), l.fixture("history.sql"))
	l.must(err)
}

// hasAllOf lets a record gain fields, and nothing else.
func hasAllOf(now, then value.Value) bool {
	if now.Kind() != then.Kind() || then.Kind() == value.KindArray && now.Len() != then.Len() {
		return false
	}
	for i, item := range then.Items() {
		found := now.At(i)
		if then.Kind() == value.KindObject {
			found = now.Get(then.Keys()[i])
		}
		if !hasAllOf(found, item) {
			return false
		}
	}
	return then.Len() > 0 || now.JSON() == then.JSON()
}
