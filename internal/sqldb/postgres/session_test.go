package postgres_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
)

func TestWarmBlockIsOneRoundTrip(t *testing.T) {
	p := &proxy{}
	c, _ := through(t, p)
	backend := c.Run("SELECT pg_backend_pid()").String()
	before := p.writes.Load()
	c.Run("SET search_path = nowhere; SELECT pg_advisory_lock(1); PREPARE q AS SELECT 1")
	c.Run("INSERT INTO t VALUES (@id); PREPARE q AS SELECT 1", sqltest.Int("id", 4))
	c.Fail("22012", "SELECT 1/0")
	c.Want(backend+"[0]", "SELECT pg_backend_pid(); SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()")
	if writes, attempts := p.writes.Load()-before, p.tlsRequests.Load(); writes != 4 || attempts != 0 {
		t.Errorf("four blocks took %d writes and %d attempts at TLS, want 4 and 0", writes, attempts)
	}
}

func TestLostConnectionIsNotRetried(t *testing.T) {
	c, direct := through(t, &proxy{cutAt: "INSERT"})
	if failure := c.Fail("connection was lost", "INSERT INTO t VALUES (9)"); !failure.OutcomeUnknown {
		t.Error("the outcome is said to be known")
	}
	direct.Want("[1]", "SELECT count(*) FROM t WHERE id = 9")
	if failure := c.Fail("57P01", "SELECT pg_terminate_backend(pg_backend_pid())"); !failure.OutcomeUnknown {
		t.Error("the outcome is said to be known")
	}
}

func TestClosedIdleConnectionIsNoticed(t *testing.T) {
	p := &proxy{}
	c, direct := through(t, p)
	backend := c.Run("SELECT pg_backend_pid()").Sets[0].Rows[0][0]
	direct.Run("SELECT pg_terminate_backend(@pid)", sqltest.In("pid", backend))
	<-p.hungUp
	c.Run("INSERT INTO t VALUES (9)")
}

func TestSilentlyLostIdleConnectionIsReplaced(t *testing.T) {
	c, _ := through(t, &proxy{forgetsIdle: true})
	backend := c.Run("SELECT pg_backend_pid()").String()
	time.Sleep(1100 * time.Millisecond) // at least as long as a connection is trusted
	if c.Run("SELECT pg_backend_pid()").String() == backend {
		t.Error("the connection was used without a ping")
	}
}

// cancelOnNotice ends a context once the server is known to be at work.
type cancelOnNotice struct {
	sqltest.Result
	cancel context.CancelFunc
}

func (r *cancelOnNotice) Notice(string) { r.cancel() }

// runAndCancel runs the PL/pgSQL in before, and cancels as text starts.
func runAndCancel(c sqltest.Client, before, text string) (sqldb.Outcome, error) {
	ctx, cancel := context.WithCancel(c.T.Context())
	defer cancel()
	batch, err := c.Dialect.Compile(sqldb.Block{Text: "DO $$BEGIN " + before + " RAISE NOTICE 'started'; END$$;" + text, Last: true})
	if err != nil {
		return sqldb.Outcome{}, err
	}
	session := c.Connect()
	outcome, err := session.Run(ctx, batch, &cancelOnNotice{cancel: cancel})
	return outcome, errors.Join(err, session.Close())
}

func TestCancelStopsTheServer(t *testing.T) {
	c := open(t)
	for _, text := range []string{
		"INSERT INTO t SELECT 7 FROM pg_sleep(600)",
		"DO $$BEGIN PERFORM pg_sleep(600); EXCEPTION WHEN query_canceled THEN PERFORM pg_sleep(600); END$$",
	} {
		if _, err := runAndCancel(c, "", text); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v, want a cancel", text, err)
		}
		c.Want("[0][3]", "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'; SELECT count(*) FROM t")
	}
	c.Run("CREATE SEQUENCE s")
	if _, err := runAndCancel(c, "PERFORM nextval('s');", "SELECT pg_sleep(600)"); err == nil {
		t.Error("a canceled block succeeded")
	}
	c.Want("[2]", "SELECT nextval('s')") // the block was not sent again
	c.Fail("57014", "SET statement_timeout = 10; SELECT pg_sleep(600)")
}

func TestBlockThatOutrunsItsCancelSucceeds(t *testing.T) {
	p := &proxy{dropCancels: true}
	c, direct := through(t, p)
	gate := direct.Connect()
	direct.On(gate, "SELECT pg_advisory_lock(1)")
	go func() {
		<-p.cancels
		_ = gate.Close()
	}()
	if outcome, err := runAndCancel(c, "", "INSERT INTO t SELECT 7 FROM pg_advisory_lock(1)"); err != nil || outcome.RowsAffected != 1 {
		t.Errorf("got %+v, %v; want one row written", outcome, err)
	}
	direct.Want("[4]", "SELECT count(*) FROM t")
}
