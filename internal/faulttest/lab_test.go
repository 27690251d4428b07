//go:build unix

package faulttest

import (
	"cmp"
	"context"
	cryptorand "crypto/rand"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/record/postgres"
	"github.com/pipelark/pipelark/internal/record/sqlite"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
)

// How long a condition may take, on a machine that is very busy.
const patience = 5 * time.Minute

// A lab is a factory, the database that its pipelines write to, and its processes.
type lab struct {
	*testing.T
	dir, factory string
	token        string
	env, flags   []string // of the processes that start from now on
	state        string   // the URL of the history, unless that is embedded
	target       *pgx.Conn
	seed         uint64
	processes    []*process

	mu       sync.Mutex
	accepted []string
}

// newLab returns a lab with an embedded history.
func newLab(t *testing.T) *lab {
	url := sqltest.PostgresDatabase(t)
	l := &lab{T: t, dir: t.TempDir(), factory: t.TempDir(), token: cryptorand.Text()}
	l.env = []string{"PIPELARK_TOKEN=" + l.token, "TARGET=" + url}
	var err error
	l.seed, err = strconv.ParseUint(cmp.Or(os.Getenv("PIPELARK_TEST_SEED"), "1"), 10, 64)
	l.must(err)
	l.target, err = pgx.Connect(t.Context(), url)
	l.must(err)
	t.Cleanup(func() {
		l.target.Close(context.WithoutCancel(t.Context()))
		if t.Failed() {
			l.showComplaints()
		}
	})
	l.sql(targetTables)
	l.writeFactory()
	return l
}

// newCluster returns a lab whose processes share PostgreSQL and Temporal.
func newCluster(t *testing.T) *lab {
	temporal := sqltest.URL(t, "TEMPORAL")
	l := newLab(t)
	l.state = sqltest.PostgresDatabase(t)
	l.flags = []string{"--state=" + l.state, "--temporal=" + temporal}
	return l
}

func (l *lab) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

// random returns one of the seed's streams, since each goroutine needs its own.
func (l *lab) random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(l.seed, stream)) }

func (l *lab) await(what string, holds func() bool) {
	l.Helper()
	for began := time.Now(); !holds(); time.Sleep(min(5*time.Millisecond+time.Since(began)/10, 250*time.Millisecond)) {
		if time.Since(began) > patience {
			l.Fatalf("waited in vain for %s", what)
		}
	}
}

func (l *lab) showComplaints() {
	var all []string
	for _, p := range l.processes {
		for line := range strings.Lines(p.log()) {
			if !strings.Contains(line, "level=DEBUG") && !strings.Contains(line, "level=INFO") && !strings.Contains(line, `msg="run ended"`) && !strings.HasPrefix(line, "http") {
				all = append(all, strconv.Itoa(p.cmd.Process.Pid)+" "+line)
			}
		}
	}
	l.Logf("seed %d; the last complaints of the processes:\n%s", l.seed, strings.Join(all[max(0, len(all)-40):], ""))
}

func (l *lab) sql(text string) {
	l.Helper()
	_, err := l.target.Exec(l.Context(), text)
	l.must(err)
}

func (l *lab) count(query string) (n int) {
	l.Helper()
	l.must(l.target.QueryRow(l.Context(), query).Scan(&n))
	return n
}

// awaitStatements waits until so many more have been executed.
func (l *lab) awaitStatements(more int) {
	l.Helper()
	const executed = `SELECT count(*) FROM executed`
	goal := l.count(executed) + more
	l.await("statements to be executed", func() bool { return l.count(executed) >= goal })
}

// closeGate keeps the runs of Gated or of Single in the middle of a statement.
func (l *lab) closeGate(pipeline string) {
	l.sql(`SELECT pg_advisory_lock(hashtext('` + pipeline + `'))`)
}
func (l *lab) openGate() { l.sql(`SELECT pg_advisory_unlock_all()`) }

func (l *lab) awaitAtGate() {
	l.Helper()
	l.await("a statement at the gate", func() bool {
		return l.count(`SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`) > 0
	})
}

// A history is the journal, as the test reads it beside the processes.
type history struct {
	record.Store
	lab *lab
}

func (l *lab) history() history {
	l.Helper()
	h := history{lab: l}
	var err error
	if l.state == "" {
		h.Store, err = sqlite.Open(l.Context(), filepath.Join(l.factory, ".pipelark"))
	} else {
		h.Store, err = postgres.Open(l.Context(), l.state)
	}
	l.must(err)
	l.Cleanup(func() { h.Close() })
	return h
}

func (h history) list(filter record.Filter) []record.Summary {
	h.lab.Helper()
	runs, err := h.Runs(h.lab.Context(), filter)
	h.lab.must(err)
	return runs
}

func (h history) read(id string) *record.Run {
	h.lab.Helper()
	run, err := record.Read(h.lab.Context(), h, id)
	h.lab.must(err)
	return run
}

// takes returns the events by which processes took a run.
func (h history) takes(id string) (all []record.Event) {
	h.lab.Helper()
	for e, err := range h.Events(h.lab.Context(), id) {
		if h.lab.must(err); e.Taken != nil {
			all = append(all, e)
		}
	}
	return all
}

func (h history) awaitEnd(id string) (run *record.Run) {
	h.lab.Helper()
	h.lab.await("the end of "+id, func() bool {
		run = h.read(id)
		return !run.Status.Unfinished()
	})
	return run
}

func (h history) awaitSuccess(ids ...string) {
	h.lab.Helper()
	for _, id := range ids {
		if run := h.awaitEnd(id); run.Status != record.Succeeded {
			h.lab.Fatalf("%s %s is %s: %s", run.Pipeline, id, run.Status, run.Message)
		}
	}
}

// attempt returns nil if the activity has not begun.
func attempt(run *record.Run, path string) *record.Attempt {
	if i := slices.IndexFunc(run.Attempts, func(a *record.Attempt) bool { return a.Path == path }); i >= 0 {
		return run.Attempts[i]
	}
	return nil
}
