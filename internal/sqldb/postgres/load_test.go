package postgres_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
	"github.com/pipelark/pipelark/internal/table"
)

func TestLoadSuite(t *testing.T) {
	sqltest.LoadSuite{
		Dialect:      dialect,
		URL:          sqltest.PostgresDatabase(t),
		Identity:     "int GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
		Generated:    "int GENERATED ALWAYS AS (n * 2) STORED",
		Lengths:      true,
		RowNumbers:   true,
		RollsBackDDL: true,
		Schemas:      "DROP SCHEMA %s",
		Lacks:        func(c table.Cell) bool { return c.Type() == table.String && strings.Contains(c.Raw(), "\x00") },
	}.Run(t)
}

func TestTablesAreFoundAsUsersMeanThem(t *testing.T) {
	c := sqltest.Open(t, dialect, sqltest.PostgresDatabase(t))
	c.Run(`CREATE TABLE orders AS SELECT 1; CREATE TABLE "Orders" AS SELECT 2; CREATE TABLE "ÉTÉ" AS SELECT 3;
		CREATE SCHEMA "Sales"; CREATE TABLE "Sales".orders AS SELECT 4; CREATE TABLE "Ab" (); CREATE TABLE "aB" ()`)
	for name, want := range map[sqldb.Table]string{
		{Name: "ORDERS"}: "[1]", {Schema: "dbo", Name: "Orders"}: "[2]", {Name: "ÉtÉ"}: "[3]", {Schema: "sales", Name: "Orders"}: "[4]",
	} {
		if got := c.MustRead(sqldb.Read{Table: name}).String(); got != want {
			t.Errorf("%s holds %s, want %s", name, got, want)
		}
	}
	c.Run("CREATE SCHEMA dbo")
	for name, words := range map[sqldb.Table]string{
		{Name: "ab"}: "'Ab' or 'aB'", {Schema: "other", Name: "orders"}: "does not exist", {Schema: "dbo", Name: "orders"}: "does not exist",
	} {
		sqltest.WantError(t, c.Read(t.Context(), sqldb.Read{Table: name}, &sqltest.Result{}), words)
	}
}

func TestLoadThroughAView(t *testing.T) {
	c := sqltest.Open(t, dialect, sqltest.PostgresDatabase(t))
	c.Run("CREATE TABLE t (id serial, name text); CREATE VIEW v AS SELECT name FROM t")
	c.BeginLoad(sqldb.Table{Name: "v"}).MustStart(sqldb.LoadOptions{}).Add("b", "a").MustCommit(2)
	c.Want("[1,b; 2,a]", "TABLE t")
}

func TestLoadOutlastsAFloodOfNotices(t *testing.T) {
	c := sqltest.Open(t, dialect, sqltest.PostgresDatabase(t))
	c.Run(`CREATE TABLE t (v text);
		CREATE FUNCTION echo() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE NOTICE '%', NEW.v; RETURN NEW; END$$;
		CREATE TRIGGER echo BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION echo()`)
	l := c.BeginLoad(sqldb.Table{Name: "t"}, "SET LOCAL log_min_messages = fatal").MustStart(sqldb.LoadOptions{})
	for range 300 {
		l.Add(strings.Repeat("x", 100_000))
	}
	l.MustCommit(300)
}

func TestCancelOfALoadThatWaitsForALock(t *testing.T) {
	c := sqltest.Open(t, dialect, sqltest.PostgresDatabase(t))
	c.Run("CREATE TABLE t (id int PRIMARY KEY)")
	other := c.Connect()
	c.On(other, "BEGIN; INSERT INTO t VALUES (1)")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	l := c.BeginLoad(sqldb.Table{Name: "t"})
	err := l.Start(ctx, sqldb.LoadOptions{Columns: l.Columns})
	if err == nil {
		_, err = l.Add("1").Commit(ctx)
	}
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the timeout", err)
	}
	l.Close()
	c.Want("[0]", "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
}

func TestOnlyALostCommitHasAnUnknownOutcome(t *testing.T) {
	for cutAt, unknown := range map[string]bool{"FROM STDIN": false, "COMMIT": true} {
		c, direct := through(t, &proxy{cutAt: cutAt})
		_, err := c.BeginLoad(sqldb.Table{Name: "t"}).MustStart(sqldb.LoadOptions{}).Add("9").Commit(t.Context())
		if failure := sqltest.WantError(t, err, "connection was lost"); failure.OutcomeUnknown != unknown {
			t.Errorf("cut at %s: OutcomeUnknown is %t", cutAt, failure.OutcomeUnknown)
		}
		if !unknown {
			direct.Want("[]", "SELECT * FROM t WHERE id = 9")
		}
	}
}

func TestReadsOfQueries(t *testing.T) {
	c := sqltest.Open(t, dialect, sqltest.PostgresDatabase(t))
	for _, tc := range []struct {
		query sqldb.Batch
		level sqldb.Isolation
		want  string
	}{
		{c.Compile("-- first\nSELECT @a + 1, 1.50; -- last", sqltest.Int("a", 1)), sqldb.DefaultIsolation, "[2,1.50]"},
		{c.Compile("CREATE TEMP TABLE x AS SELECT 7; TABLE x"), sqldb.DefaultIsolation, "[7]"},
		{c.Compile("SELECT 1 WHERE false"), sqldb.DefaultIsolation, "[]"},
		{c.Compile("SELECT current_setting('transaction_isolation')"), sqldb.Serializable, "[serializable]"},
		{c.Compile("SHOW transaction_isolation"), sqldb.Snapshot, "[repeatable read]"},
	} {
		if got := c.MustRead(sqldb.Read{Query: tc.query, Isolation: tc.level}).String(); got != tc.want {
			t.Errorf("%s gave %s, want %s", tc.query.SQL(), got, tc.want)
		}
	}
	err := c.Read(t.Context(), sqldb.Read{Query: c.Compile("SELECT 1,\n nothing")}, &sqltest.Result{})
	if failure := sqltest.WantError(t, err, "42703"); failure.Line != 2 {
		t.Errorf("the error is at line %d, want 2", failure.Line)
	}
}

func TestLoadMovesSequencesPastItsValues(t *testing.T) {
	c := sqltest.Open(t, dialect, sqltest.PostgresDatabase(t))
	for _, tc := range []struct{ column, before, rows, next string }{
		{"serial", "", "7 3", "8"},
		{"bigint GENERATED ALWAYS AS IDENTITY", "", "1", "2"},
		{"int GENERATED BY DEFAULT AS IDENTITY (START 100)", "", "7", "100"},
		{"int GENERATED BY DEFAULT AS IDENTITY (INCREMENT -2)", "", "-9 -3", "-11"},
		{"int GENERATED BY DEFAULT AS IDENTITY (MAXVALUE 50)", "", "7 900", "8"},
		{"serial", `SELECT setval('"a b_Id_seq"', 40)`, "7", "41"},
	} {
		c.Run(`DROP TABLE IF EXISTS "a b"; CREATE TABLE "a b" ("Id" ` + tc.column + ");" + tc.before)
		rows := strings.Fields(tc.rows)
		c.BeginLoad(sqldb.Table{Name: "a b"}).MustStart(sqldb.LoadOptions{}).Add(rows...).MustCommit(int64(len(rows)))
		c.Want("["+tc.next+"]", `INSERT INTO "a b" DEFAULT VALUES RETURNING "Id"`)
	}
	l := c.BeginLoad(sqldb.Table{Name: "a b"}, `GRANT INSERT ON "a b" TO pg_monitor; SET ROLE pg_monitor`)
	if loaded := l.MustStart(sqldb.LoadOptions{}).Add("90").MustCommit(1); len(loaded.Warnings) != 1 {
		t.Errorf("without the right to move the sequence, got the warnings %q", loaded.Warnings)
	}
}

func TestRoundTripsOfCallsReadsAndLoads(t *testing.T) {
	p := &proxy{}
	c, _ := through(t, p)
	c.Run("CREATE PROCEDURE p() LANGUAGE sql AS 'SELECT 1'")
	call, _ := dialect.Call("p", nil)
	name := sqldb.Table{Name: "t"}
	for _, tc := range []struct {
		name string
		most int64
		work func()
	}{
		{"a call", 2, func() { _, _ = c.RunBatch(t.Context(), call) }},
		{"a small read", 2, func() { c.MustRead(sqldb.Read{Table: name, Small: true}) }},
		{"a read", 4, func() { c.MustRead(sqldb.Read{Table: name}) }},
		{"a load", 6, func() { c.BeginLoad(name).MustStart(sqldb.LoadOptions{}).Add("9").MustCommit(1) }}, // its end is two writes
	} {
		before := p.writes.Load()
		if tc.work(); p.writes.Load()-before > tc.most {
			t.Errorf("%s took %d writes, want %d", tc.name, p.writes.Load()-before, tc.most)
		}
	}
}
