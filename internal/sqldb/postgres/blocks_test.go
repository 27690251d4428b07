package postgres_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
)

const createT = "CREATE TABLE t (id int); INSERT INTO t VALUES (1), (2), (3)"

func open(t testing.TB) sqltest.Client {
	c := sqltest.Open(t, dialect, sqltest.PostgresDatabase(t))
	c.Run(createT)
	return c
}

func list(parameters ...sqldb.Parameter) []sqldb.Parameter { return parameters }

func TestCompileRefuses(t *testing.T) {
	id, first := list(sqltest.Int("id", 1)), list(sqltest.Int("", 1))
	for _, tc := range []struct {
		text       string
		parameters []sqldb.Parameter
		words      string
		line       int
	}{
		{"DELETE FROM t\nWHERE id = @id", nil, "declare a parameter named 'id' in this block, or write abs(id)", 2},
		{"DELETE FROM t\nWHERE id = @ id", id, "without a space or quotes", 2},
		{`DELETE FROM t WHERE id IN (@"id")`, id, `abs("id")`, 1},
		{"DO $$BEGIN DELETE FROM t WHERE id = @ id; END$$", nil, "inside a DO", 1},
		{"DELETE FROM t WHERE id=@id", nil, "abs(id)", 1},
		{"DELETE FROM t WHERE id = @id AND $1 = 1", first, "abs(id)", 1},
		{"DELETE FROM t WHERE id = @1", first, "absolute value", 1},
		{"SELECT 1;\nDO $$BEGIN\nDELETE FROM t WHERE id = @id; END$$", id, "inside a DO", 3},
		{"DO 'BEGIN DELETE FROM t WHERE ''a'' = ''a'' AND id = @id; END' LANGUAGE plpgsql", nil, "inside a DO", 1},
		{"DO $$BEGIN EXECUTE format('DELETE FROM %I WHERE id = @id', 't'); END$$", id, "inside a DO", 1},
		{"CREATE FUNCTION f(language text) RETURNS void AS $f$DELETE FROM t WHERE id = @id$f$ LANGUAGE SQL", id, "function body", 1},
		{"CREATE FUNCTION f(int) RETURNS int BEGIN ATOMIC SELECT @id; END", id, "inside a definition", 1},
		{"CREATE FUNCTION f(id int) RETURNS int RETURN @id", nil, "abs(id)", 1},
		{"PREPARE p AS SELECT @id", id, "inside a definition", 1},
		{"SELECT $1, @id", id, "no parameter at position 1", 1},
		{"SELECT $2", first, "no parameter at position 2", 1},
		{"SELECT $1;\nSELECT 2", first, "split the block", 2},
		{"SELECT 1;\nSELECT 2", list(sqltest.Out("o")), "split the block", 2},
		{"CALL p(@o)", list(sqltest.Out("o")), "out-only", 1},
		{"CALL p(null)", list(sqltest.Out("")), "positional mode", 0},
		{"SELECT 1;\ncopy t (id) from stdin", nil, "COPY FROM STDIN", 2},
		{"COPY (SELECT * FROM stdin) TO STDOUT", nil, "COPY TO STDOUT", 1},
		{"SET LOCAL client_encoding TO 'LATIN1'", nil, "garble", 1},
		{"SET NAMES 'WIN1252'", nil, "garble", 1},
		{`SET standard_conforming_strings = off; SELECT 'a\', @id, '\'`, id, "standard_conforming_strings", 1},
	} {
		_, err := dialect.Compile(sqldb.Block{Text: tc.text, Parameters: tc.parameters})
		t.Run(tc.text, func(t *testing.T) {
			if got := sqltest.WantError(t, err, tc.words).Line; got != tc.line {
				t.Errorf("line %d, want %d", got, tc.line)
			}
		})
	}
}

func TestCompileRewrites(t *testing.T) {
	c := sqltest.Client{T: t, Dialect: dialect}
	for in, want := range map[string]string{
		"SELECT @b, :A, @b; SELECT @a":                    "SELECT $1, $2, $1;\nSELECT $1",
		"SELECT x<@a, y::a, z[1:n] FROM t LIMIT@b":        "SELECT x<$1, y::a, z[1:n] FROM t LIMIT $2",
		"DO $$ my @a = (1); $$ LANGUAGE plperl":           "",
		"DO $$BEGIN RAISE NOTICE '@a'; -- @b\nEND$$":      "",
		"CREATE FUNCTION f(int) RETURNS int RETURN $1":    "",
		"SELECT @ x, x @ y, x <@ y, (@-@ z), 1 = @ 1":     "",
		"SET client_encoding = 'UTF8'":                    "",
		"SELECT x<@y, x@>y, x@@y, @-@z, x@?y, x^@y, @ -1": "",
	} {
		if want == "" {
			want = in
		}
		if got := c.Compile(in, sqltest.Int("a", 1), sqltest.Int("b", 2)).SQL(); got != want {
			t.Errorf("%s\n got %s\nwant %s", in, got, want)
		}
	}
}

func TestBlocksStayWhole(t *testing.T) {
	c := open(t)
	for _, parameters := range [][]sqldb.Parameter{nil, list(sqltest.Int("p", 1))} {
		c.Want("[a;b,c;d]", `SELECT 'a;b' AS x, $${"k":"c;d"}$$::json->>'k' AS y`, parameters...)
		c.Want("[a@p.com,true]", `SELECT 'a@p.com', '{1,2}'::int[] @> ARRAY[1]`, parameters...)
		c.Want("[7]", `CREATE OR REPLACE FUNCTION f() RETURNS int LANGUAGE sql
			BEGIN ATOMIC SELECT 1; SELECT CASE WHEN true THEN 7 END AS pending; END; SELECT f()`, parameters...)
		c.Want("[1]", "CREATE OR REPLACE PROCEDURE nothing() BEGIN ATOMIC END; SELECT 1", parameters...)
		c.Want("", " -- nothing", parameters...)
		c.Want("", "SELECT FROM t", parameters...)
		c.Run("DO $$DECLARE i int; BEGIN FOR i IN 1..2 LOOP INSERT INTO t VALUES (i); END LOOP; END$$", parameters...)
	}
	c.Want("[7]", "SELECT count(*) FROM t")
	c.Want("[1]", "SELECT $1;", sqltest.Int("", 1))
	if rows := c.Run("SELECT * FROM generate_series(1,5001)").Sets[0].Rows; len(rows) != 5001 {
		t.Errorf("%d rows, want 5001", len(rows))
	}
}

func TestTransactions(t *testing.T) {
	c := open(t)
	c.Run("CREATE PROCEDURE commits(n int) LANGUAGE plpgsql AS $$BEGIN INSERT INTO t VALUES (n); COMMIT; END$$")
	c.Run("CREATE INDEX CONCURRENTLY i ON t(id); -- alone")
	c.Run("VACUUM t", sqltest.Int("unused", 1))
	c.Run("CALL commits(4)")
	c.Run("CALL commits(@n)", sqltest.Int("n", 5))
	c.Fail("22012", "INSERT INTO t VALUES (9); SELECT 1/0")
	c.Fail("22012", "BEGIN; INSERT INTO t VALUES (@n); COMMIT; INSERT INTO t VALUES (9); SELECT 1/0", sqltest.Int("n", 6))
	c.Run("CREATE TABLE late (id int UNIQUE DEFERRABLE INITIALLY DEFERRED)")
	c.Fail("23505", "INSERT INTO t VALUES (9); INSERT INTO late VALUES (@n), (@n)", sqltest.Int("n", 1))
	c.Want("[1; 2; 3; 4; 5; 6]", "SELECT id FROM t ORDER BY id")
}

func TestOutputParameters(t *testing.T) {
	c := open(t)
	c.Run("CREATE PROCEDURE p(a int, OUT b int) LANGUAGE plpgsql AS $$BEGIN b := a * 2; END$$")
	if got := c.Want("[42]", "CALL p(@a, null)", sqltest.Int("a", 21), sqltest.Out("other")).Outputs; got[1].Int() != 42 {
		t.Errorf("outputs = %v, want 42", got)
	}
	if got := c.Want("[]", "SELECT 1 WHERE false", sqltest.Out("o")).Outputs; len(got) != 0 {
		t.Errorf("outputs = %v without a row", got)
	}
}

func TestErrors(t *testing.T) {
	c := open(t)
	for _, parameters := range [][]sqldb.Parameter{nil, list(sqltest.Int("unused", 1))} {
		for text, line := range map[string]int{
			"SELECT 1;\nSELECT 'ééééééééé',\nwrong,\n1":                  3,
			"SELECT 1;\n\nSELECT\n1/0":                                   3,
			"SELECT 1;\nSELECT (\n":                                      2,
			"SELECT 1;\nDO\n$$BEGIN\nNULL;\nRAISE EXCEPTION 'x';\nEND$$": 5,
		} {
			if got := c.Fail("", text, parameters...).Line; got != line {
				t.Errorf("%q: line %d, want %d", text, got, line)
			}
		}
	}
	if got, want := c.Fail("", "SELECT wrong").Message, "42703: column \"wrong\" does not exist\n\nPOSITION: 8"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	result, err := c.Try("DO $$BEGIN RAISE NOTICE 'hi'; RAISE EXCEPTION 'boom' USING DETAIL = 'more'; END$$")
	if sqltest.WantError(t, err, "P0001: boom\n\nDETAIL: more"); !slices.Equal(result.Notices, []string{"hi"}) {
		t.Errorf("notices = %q, want hi", result.Notices)
	}
}

// Both sides write far more than a socket holds before either has read it all.
func TestLargeBlockWithLargeResults(t *testing.T) {
	c := open(t)
	text, value := strings.Repeat("SELECT @p;", 300), sqltest.Text("p", strings.Repeat("x", 100_000))
	if got := len(c.Run(text, value).Sets); got != 300 {
		t.Errorf("%d sets, want 300", got)
	}
	c.Fail("22012", "SELECT 1/0;"+text, value)
}

func BenchmarkCompile(b *testing.B) {
	var text strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&text, "INSERT INTO events (id, amount, note) VALUES (%d, %[1]d.25, 'row %[1]d');\n", i)
	}
	c := sqltest.Client{T: b, Dialect: dialect}
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		c.Compile(text.String())
	}
}

func BenchmarkWarmBlock(b *testing.B) {
	c := open(b)
	for b.Loop() {
		c.Run("INSERT INTO t VALUES (@id)", sqltest.Int("id", 1))
	}
}

func FuzzCompile(f *testing.F) {
	f.Add("DO $$BEGIN EXECUTE '@a'; END$$; COPY t FROM stdin")
	f.Add("CREATE FUNCTION f() BEGIN ATOMIC SELECT @a; END; SET NAMES; SELECT :a")
	f.Fuzz(func(t *testing.T, text string) {
		batch, err := dialect.Compile(sqldb.Block{Text: text, Parameters: list(sqltest.Int("a", 1))})
		if err != nil {
			if line := sqltest.WantError(t, err, "").Line; line < 1 || line > sqldb.LineAt(text, len(text)) {
				t.Errorf("%q is refused at line %d", text, line)
			}
		} else if strings.Contains(batch.SQL(), "\x00") {
			t.Errorf("%q is sent with a NUL", text)
		}
	})
}
