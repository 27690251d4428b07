package postgres_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
	"github.com/pipelark/pipelark/internal/table"
)

// A pipe passes a read to a load, raw if it may.
type pipe struct {
	*sqltest.Load
	mayPass, passed bool
}

func (*pipe) Columns([]table.Column) error { return nil }
func (*pipe) Notice(string)                {}

func (p *pipe) AcceptsRaw(format string) bool {
	p.passed = p.mayPass && p.Load.AcceptsRaw(format)
	return p.passed
}

func copyTable(c sqltest.Client, from, to string, mayPass bool) (*pipe, error) {
	p := &pipe{Load: c.BeginLoad(sqldb.Table{Name: to}).MustStart(sqldb.LoadOptions{}), mayPass: mayPass}
	defer p.Close()
	err := c.Read(c.T.Context(), sqldb.Read{Table: sqldb.Table{Name: from}}, p)
	if err == nil {
		_, err = p.Commit(c.T.Context())
	}
	return p, err
}

func TestEveryTypeIsCopiedAndRead(t *testing.T) {
	c := sqltest.Open(t, dialect, sqltest.PostgresDatabase(t))
	c.Run(`CREATE TYPE mood AS ENUM ('sad', 'a,"b'); CREATE TYPE pair AS (a int, b text);
		CREATE DOMAIN code AS varchar(3); CREATE DOMAIN code2 AS code`)
	for _, tc := range []struct {
		kind   string
		raw    bool
		values []string
	}{
		{"numeric", true, []string{"0", "0.00", "-0.0000559", "10000", "1e40", "1e-40", "9999.99990", "NaN", "-Infinity"}},
		{"float4", true, []string{"0.1", "1e-45", "NaN", "-Infinity", "-0"}},
		{"float8", true, []string{"5e-324", "Infinity", "-0"}},
		{"date", true, []string{"infinity", "-infinity", "0044-03-15 BC", "12024-01-02", "1999-12-31", "0001-01-01"}},
		{"timestamp", true, []string{"infinity", "0044-03-15 12:00:00.5 BC", "1999-12-31 23:59:59.999999"}},
		{"timestamptz(3)", true, []string{"-infinity", "12024-01-02 03:04:05+02", "1890-01-01 00:00:00.123 Europe/Paris"}},
		{"time", true, []string{"00:00", "24:00", "12:34:56.789"}},
		{"interval", true, []string{"1 year 2 mons -3 days", "-00:00:00.000001", "3 days 04:05:06"}},
		{"char(3)", true, []string{"", "a", "世界é"}},
		{"json", true, []string{` {"a": 1,  "a": 1e3} `, "null", `"\t\\"`}},
		{"jsonb", true, []string{`{"a": [1.50]}`, "null"}},
		{"bytea", true, []string{"", `\x005c0a`}},
		{"oid", true, []string{"4294967295"}},
		{"inet", true, []string{"10.0.0.1/8", "::1"}},
		{"int[]", true, []string{"{}", "{{1,NULL},{3,4}}"}},
		{"text[]", true, []string{`{"",NULL,"NULL","a\"b\\c{,}	d"}`}},
		{"numeric[]", true, []string{"{1.50,NaN}"}},
		{"bytea[]", true, []string{`{"\\x00ff"}`}},
		{"timestamptz[]", true, []string{`{"2024-01-02 03:04:05+02",infinity}`}},
		{"interval[]", true, []string{`{"1 day 02:00:00","1 mon"}`}},
		{"time[]", true, []string{`{01:02:03.5}`}},
		{"code2", true, []string{"abc"}},
		{"jsonb[]", false, []string{`{"{\"a\": [1]}","\"x\""}`}},
		{"box[]", false, []string{"{(1,1),(0,0);(2,2),(1,1)}"}},
		{"money", false, []string{"-1234.56"}},
		{"mood", true, []string{`a,"b`}},
		{"mood[]", false, []string{`{sad,"a,\"b"}`, "{}"}},
		{"pair", false, []string{`(1,"a	b\\")`}},
		{"xml", false, []string{"<a>\n</a>"}},
		{"bit(3)", false, []string{"101"}},
		{"timetz", false, []string{"01:02:03+05:30"}},
		{"int4range", false, []string{"[1,5)", "empty"}},
	} {
		t.Run(tc.kind, func(t *testing.T) {
			c := sqltest.Client{T: t, Dialect: dialect, Database: c.Database}
			c.Run(fmt.Sprintf("DROP TABLE IF EXISTS a, b; CREATE TABLE a (v %s); INSERT INTO a VALUES (NULL), ($$%s$$); CREATE TABLE b (LIKE a)",
				tc.kind, strings.Join(tc.values, "$$), ($$")))
			if got, want := c.MustRead(sqldb.Read{Table: sqldb.Table{Name: "a"}}).String(), c.Run("TABLE a").String(); got != want {
				t.Errorf("read %s, but a script reads %s", got, want)
			}
			want := c.Run("SELECT v::text FROM a").String()
			for _, way := range []string{"raw", "binary", "text"} {
				if way == "text" {
					c.Run("ALTER TABLE a ADD p point; ALTER TABLE b ADD p point")
				}
				p, err := copyTable(c, "a", "b", way == "raw")
				if err != nil || p.passed != (way == "raw" && tc.raw) {
					t.Fatalf("%s: passed raw: %t; error: %v", way, p.passed, err)
				}
				c.Want(want, "SELECT v::text FROM b; TRUNCATE b")
			}
		})
	}
}

func TestAwkwardValuesInBothFormats(t *testing.T) {
	c := sqltest.Open(t, dialect, sqltest.PostgresDatabase(t))
	columns := sqltest.AwkwardColumns()
	for _, binary := range []bool{false, true} {
		name := c.NewTable("t_")
		if binary {
			columns[table.Timespan+1].Type = table.String // an interval is what makes the format text
		}
		rows, l := sqltest.AwkwardRows(columns, 600), c.BeginLoad(name).MustCreate(columns...).MustStart(sqldb.LoadOptions{})
		var kept [][]table.Cell
		for _, row := range rows {
			if err := l.Row(row); err == nil {
				kept = append(kept, row)
			} else if !strings.Contains(err.Error(), "NUL character") {
				t.Fatal(err)
			}
		}
		l.MustCommit(int64(len(kept)))
		for r, row := range c.Run("SELECT * FROM " + name.Name + " ORDER BY id").Sets[0].Rows {
			for i, got := range row {
				if !sqltest.Same(got, kept[r][i]) {
					t.Fatalf("binary %t, %s: got %q, want %q", binary, columns[i].Name, got.Text(), kept[r][i].Text())
				}
			}
		}
	}
}

func TestRawRowsOnlyWhereNothingChanges(t *testing.T) {
	c := sqltest.Open(t, dialect, sqltest.PostgresDatabase(t))
	c.Run("CREATE TYPE mood AS ENUM ('sad')")
	for _, tc := range []struct {
		from, value, to string
		raw             bool
		failure         string
	}{
		{"varchar(5)", "'ab'", "text", true, ""},
		{"int", "1", "bigint", false, ""},
		{"mood", "'sad'", "text", true, ""},
		{"text", "'glad'", "mood", true, "invalid input value for enum"},
		{"text", "'ab '", "varchar(2)", false, "holds 2"},
		{"timestamp", "'2024-01-02 03:04:05.6'", "timestamp(0)", false, "more precise"},
		{"numeric", "1000", "numeric(3)", true, "overflow"},
		{"int", "NULL", "int NOT NULL", true, "not-null"},
	} {
		c.Run(fmt.Sprintf("DROP TABLE IF EXISTS a, b; CREATE TABLE a AS SELECT %s::%s v; CREATE TABLE b (v %s)", tc.value, tc.from, tc.to))
		p, err := copyTable(c, "a", "b", true)
		if p.passed != tc.raw || (err == nil) != (tc.failure == "") || err != nil && !strings.Contains(err.Error(), tc.failure) {
			t.Errorf("%s to %s: passed raw: %t; error: %v", tc.from, tc.to, p.passed, err)
		}
		if failed, ok := errors.AsType[*sqldb.RowError](err); tc.raw && err != nil && (!ok || failed.Row != 1) {
			t.Errorf("%s to %s: %v does not name row 1", tc.from, tc.to, err)
		}
	}
}

func TestValuesAreCheckedBeforeTheServerSeesThem(t *testing.T) {
	c := sqltest.Open(t, dialect, sqltest.PostgresDatabase(t))
	c.Run(`CREATE TYPE mood AS ENUM ('sad'); CREATE DOMAIN code AS varchar(2) NOT NULL;
		CREATE TABLE t (m mood, j jsonb, c code, t time(0), d date)`)
	l := c.BeginLoad(sqldb.Table{Name: "t"}).MustStart(sqldb.LoadOptions{AllowTruncation: true}).
		Refuse("glad|1|a|NULL|NULL", 0, "labels").
		Refuse("sad|{|a|NULL|NULL", 1, "not JSON").
		Refuse("sad|1|abc|NULL|NULL", 2, "holds 2").
		Refuse("sad|1|NULL|NULL|NULL", 2, "NULL").
		Refuse("sad|1|a|-01:00:00|NULL", 3, "not from").
		Refuse("sad|1|a|NULL|2023-02-30", 4, "not a date").
		Add("sad|1|世界|23:59:59.9|2024-02-29")
	if warnings := l.MustCommit(1).Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "column 't'") {
		t.Errorf("the warnings are %q, want one about t", warnings)
	}
	c.Want("[(sad,1,世界,23:59:59,2024-02-29)]", "SELECT (t.*)::text FROM t")
}

// The benchmarks use the rows of the project's speed targets.
const benchmarkTable = `CREATE TABLE source AS SELECT i::int8 id, i % 1000 n, (i * 1.37)::numeric(12,2) price, i / 7.0::float8 ratio,
	i % 2 = 0 even, 'name ' || md5(i::text) AS name, timestamptz '2024-01-01' + i * interval '1.001 s' AS at, md5(i::text)::uuid AS key
	FROM generate_series(1, 100000) i; CREATE UNLOGGED TABLE sink (LIKE source)`

func BenchmarkRead(b *testing.B) {
	c := sqltest.Open(b, dialect, sqltest.PostgresDatabase(b))
	c.Run(benchmarkTable)
	b.ReportAllocs()
	for b.Loop() {
		if err := c.Read(b.Context(), sqldb.Read{Table: sqldb.Table{Name: "source"}}, sqldb.Discard{}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkLoadTexts(b *testing.B) {
	c := sqltest.Open(b, dialect, sqltest.PostgresDatabase(b))
	c.Run(benchmarkTable)
	rows := c.Run("SELECT id::text, n::text, price::text, ratio::text, even::text, name, at::text, key::text FROM source").Sets[0].Rows
	b.ReportAllocs()
	for b.Loop() {
		l := c.BeginLoad(sqldb.Table{Name: "sink"}, "TRUNCATE sink").MustStart(sqldb.LoadOptions{})
		for _, row := range rows {
			if err := l.Row(row); err != nil {
				b.Fatal(err)
			}
		}
		l.MustCommit(int64(len(rows)))
	}
}
