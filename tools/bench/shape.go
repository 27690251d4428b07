package main

import (
	"fmt"
	"strings"
)

// A shape is a table to copy, made from the numbers n. Copies go to the table copied, which is like it.
type shape struct {
	name, title string
	rows        int
	columns     string

	// ownSpelling means that Data Factory writes some value otherwise than
	// PostgreSQL does, so that each side can read only its own files.
	ownSpelling bool
}

// A scale multiplies the usual size of an input.
type scale float64

// of returns an even number, so that it can be halved.
func (s scale) of(usual int) int { return 2 * max(int(float64(s)*float64(usual)/2), 1) }

func orders(rows int) shape {
	return shape{name: "orders", title: count(rows) + " rows", rows: rows, columns: `
		n::bigint AS id, (n::bigint * 7919 % 100000)::int AS customer, (n % 1000003 / 7.0)::numeric(12,2) AS amount, sqrt(n)::float8 AS score,
		n % 3 = 0 AS paid, 'order ' || n || ', ' || left(md5(n::text), 16) AS note,
		timestamptz '2024-01-01 00:00:00Z' + n * interval '1.000001 second' AS placed, md5(n::text)::uuid AS token`}
}

func otherShapes(size scale) []shape {
	shapes := []shape{
		{"wide", "300 columns", 20_000, repeated(300, "n + %d", "'v' || n + %d", "(n / 7.0 + %d)::numeric(12,2)", "date '2020-01-01' + n %% 999 + %d"), false},
		{"sparse", "60 columns, nearly all NULL", 300_000, repeated(60, "CASE n %% 20 WHEN %d %% 20 THEN n END", "CASE n %% 20 WHEN %d %% 20 THEN 'v' || n END"), false},
		{"long", "9 KB of text with quotes", 10_000, `n AS id, repeat(md5(n::text) || ' some words, "quoted" here. ', 150) AS body`, false},
		{"texts", "non-ASCII text and line breaks", 500_000, `n AS id, 'Größe ' || n || ' 東京都 Привет' AS name, E'say "hi",\n\tthen C:\\temp ' || n AS note`, false},
		{"numbers", "decimals of many scales", 500_000, `(n / 7.0)::numeric(38,18) AS a, (-n / 1e7)::numeric(20,10) AS b, n::numeric * n AS c, n / 3.0 AS d, (n / 3.0)::real AS e`, false},
		{"documents", "JSON documents", 300_000, `n AS id, jsonb_build_object('id', n, 'name', 'user ' || n, 'tags', ARRAY['a', 'b']) AS b, json_build_object('k', md5(n::text)) AS j`, true},
		{"times", "dates, times and intervals", 500_000, `date '2020-01-01' + n % 3000 AS day, timestamp '2020-01-01' + n * interval '1.5 s' AS stamp,
			time '00:00' + n * interval '1 s' AS clock, n % 80000 * interval '1 s' AS span`, true},
		{"arrays", "arrays", 300_000, `n AS id, ARRAY[n, n + 1, n + 2, 7, 8] AS numbers, ARRAY['x' || n, 'two words', 'c'] AS words`, true},
		{"labels", "enums, addresses and bytes", 500_000, `(ARRAY['sad', 'fine', 'happy'])[n % 3 + 1]::mood AS mood, ('v' || n)::varchar(20) AS code,
			('10.0.' || n % 250 || '.1')::inet AS address, decode(md5(n::text), 'hex') AS hash`, true},
	}
	for i := range shapes {
		shapes[i].rows = size.of(shapes[i].rows)
		shapes[i].title = count(shapes[i].rows) + " rows of " + shapes[i].title
	}
	return shapes
}

// repeated makes columns from formats of their number, in turn.
func repeated(columns int, formats ...string) string {
	list := make([]string, columns)
	for i := range list {
		list[i] = fmt.Sprintf(formats[i%len(formats)]+" AS c%[1]d", i)
	}
	return strings.Join(list, ", ")
}

func count(n int) string {
	switch {
	case n%1e6 == 0:
		return fmt.Sprint(n/1e6, "M")
	case n >= 1000:
		return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
	default:
		return fmt.Sprint(n)
	}
}

// table is the source's name, which tells its size.
func (s shape) table() string { return fmt.Sprint(s.name, "_", s.rows) }

// digest sums up every value of a table.
const digest = "(SELECT sum(hashtextextended(t::text, 0)) FROM %s t)"

// fill makes the source table and its digest, unless they are there, and an empty table like it.
func (s shape) fill(l *lab) {
	l.psql("-c", "DO $$BEGIN CREATE TYPE mood AS ENUM ('sad', 'fine', 'happy'); EXCEPTION WHEN duplicate_object THEN END$$",
		"-c", fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s AS SELECT %s FROM generate_series(1, %d) n", s.table(), s.columns, s.rows),
		"-c", fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s_digest AS SELECT "+digest, s.table(), s.table()),
		"-c", "VACUUM (FREEZE, ANALYZE) "+s.table(),
		"-c", fmt.Sprintf("DROP TABLE IF EXISTS copied; CREATE TABLE copied (LIKE %s)", s.table()))
}

func (s shape) expectCopied(l *lab) {
	l.expect(fmt.Sprintf("SELECT "+digest+" = (TABLE %s_digest)", "copied", s.table()), "t")
}

func emptyCopied(l *lab) { l.psql("-c", "TRUNCATE copied", "-c", "CHECKPOINT") }
