package main

import (
	"fmt"
	"slices"
	"strings"
)

// wideWorkloads have no targets. They show whether an unusual table or path falls far behind its floor.
func wideWorkloads(size scale) []workload {
	var all []workload
	for _, s := range otherShapes(size) {
		all = append(all, s.toCSV().as(s.name+"/to-csv", 0), s.toJSON().as(s.name+"/to-json", 0),
			s.toTable().as(s.name+"/to-table", 0), s.fromCSV().as(s.name+"/from-csv", 0))
	}
	s := orders(size.of(300_000))
	all = slices.Concat(all, []workload{
		s.toFile("Parquet, against CSV", "Parquet").as("parquet/write", 0), s.fromFile("Parquet", "Parquet").as("parquet/read", 0),
		s.fromFile("JSON lines", "Json").as("json/read", 0), s.upsert(), s.throughSQLite(),
		s.printed("csv"), s.printed("jsonl"), lookup(size.of(100_000)), smallFiles(size.of(10_000)),
	}, distantWorkloads(), growthWorkloads(size), []workload{onWorkers()})
	for i := range all {
		all[i].runs, all[i].rival = 3, rival{}
	}
	return all
}

// upsert finds half of its rows in the table, with other values.
func (s shape) upsert() workload {
	sink := tableEnd("Sink", "copied")
	sink["writeMethod"] = "Upsert"
	w := s.copying("upsert", tableEnd("Source", s.table()), sink).as("upsert", 0)
	w.setUp = func(l *lab) {
		s.fill(l)
		s.writeCSV(l)
		l.psql("-c", "ALTER TABLE copied ADD PRIMARY KEY (id)")
	}
	w.reset = func(l *lab) {
		l.psql("-c", "TRUNCATE copied", "-c", "INSERT INTO copied (id) SELECT id FROM "+s.table()+" WHERE id % 2 = 0", "-c", "ANALYZE copied", "-c", "CHECKPOINT")
	}
	w.floor = func(l *lab) sample {
		return l.psql("-1", "-c", "CREATE TEMP TABLE given (LIKE copied)", "-c", `\copy given FROM 'floor.csv' (FORMAT csv, HEADER)`,
			"-c", `INSERT INTO copied TABLE given ON CONFLICT (id) DO UPDATE SET (customer, amount, score, paid, note, placed, token) =
				(excluded.customer, excluded.amount, excluded.score, excluded.paid, excluded.note, excluded.placed, excluded.token)`)
	}
	return w
}

func (s shape) throughSQLite() workload {
	sink := tableIn("Lite", "Sink", "copied")
	sink["tableOption"], sink["preCopyScript"] = "autoCreate", "DROP TABLE IF EXISTS copied"
	w := s.copying("to SQLite and back, against CSV", tableEnd("Source", s.table()), sink).as("sqlite", 0)
	there := w.pipelark
	w.pipelark = func(l *lab) sample {
		return there(l).then(copyRows(l, s.rows, tableIn("Lite", "Source", "copied"), tableEnd("Sink", "copied")))
	}
	w.floor = func(l *lab) sample {
		return s.writeCSV(l).then(l.psql("-c", `\copy copied FROM 'floor.csv' (FORMAT csv, HEADER)`))
	}
	return w
}

func (s shape) printed(format string) workload {
	query := "SELECT * FROM " + s.table()
	return workload{
		name: "sql/" + format, title: "`sql --format " + format + "`, " + s.title + ", against `psql --csv`", mostMemory: copyMemory, setUp: s.fill,
		floor: func(l *lab) sample { return l.psql("--csv", "-o", "floor.csv", "-c", query) },
		pipelark: func(l *lab) sample {
			return l.run("sh", "-c", `exec "$@" > rows`, "sh", l.binary, "sql", "--db", l.server.URL, "--format", format, "-c", query)
		},
		reset: emptyCopied, check: map[string]workload{"csv": s.toCSV(), "jsonl": s.toJSON()}[format].check,
	}
}

func lookup(rows int) workload {
	query := fmt.Sprintf("SELECT n AS id, 'table ' || n AS name, n %% 2 = 0 AS enabled FROM generate_series(1, %d) n", rows)
	return workload{
		name: "lookup", title: "Lookup of " + count(rows) + " rows, kept in history and printed, against `json_agg`",
		setUp: func(l *lab) {
			source := tableEnd("Source", "none")
			source["query"] = query
			defineOne(l, "P", "Lookup", object{"source": source, "datasetSettings": source["datasetSettings"], "firstRowOnly": false})
		},
		pipelark: func(l *lab) sample {
			return l.expectOutput(l.pipeline("--json"), fmt.Sprintf(`{"id":%d,"name":"table %[1]d","enabled":true}]`, rows))
		},
		floor: func(l *lab) sample { return l.psql("-c", "SELECT json_agg(q) FROM ("+query+") q") },
	}
}

func smallFiles(files int) workload {
	folder := func(name string) object { return fileDataset("Binary", object{"folderPath": name}) }
	return workload{
		name: "files", title: "Copy, " + count(files) + " small files, against `cp` and `sync`",
		setUp: func(l *lab) {
			for i := range files {
				l.write(fmt.Sprintf("in/%d/%d.txt", i%100, i), strings.Repeat(fmt.Sprintln(i), 200))
			}
			defineOne(l, "P", "Copy", object{
				"source": object{"type": "BinarySource", "storeSettings": object{"recursive": true}, "datasetSettings": folder("in")},
				"sink":   object{"type": "BinarySink", "datasetSettings": folder("out")},
			})
		},
		reset:    func(l *lab) { l.run("sh", "-c", "rm -rf out && sync") },
		pipelark: func(l *lab) sample { return l.pipeline() },
		floor:    func(l *lab) sample { return l.run("sh", "-c", "cp -R in out && sync") },
		check:    func(l *lab) { l.run("diff", "-rq", "in", "out") },
	}
}
