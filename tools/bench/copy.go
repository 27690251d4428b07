package main

import (
	"fmt"
	"path/filepath"
)

const copyMemory = 128 << 20

func copyWorkloads(size scale) []workload {
	s := orders(size.of(1_000_000))
	return []workload{
		s.toCSV().as("W4", 0.9), s.toJSON().as("W4j", 0.5), s.toTable().as("W5", 1.15), s.fromCSV().as("W6", 0.7), s.large(),
	}
}

func (w workload) as(name string, target float64) workload {
	w.name, w.target = name, target
	return w
}

func tableEnd(kind, name string) object { return tableIn("Db", kind, name) }

func tableIn(connection, kind, name string) object {
	return object{"type": "AzurePostgreSql" + kind, "datasetSettings": object{
		"type": "AzurePostgreSqlTable", "linkedServiceName": object{"referenceName": connection}, "typeProperties": object{"table": name},
	}}
}

func fileEnd(format, kind, name string) object {
	return object{"type": format + kind, "datasetSettings": fileDataset(format, object{"fileName": name})}
}

func fileDataset(format string, location object) object {
	location["type"] = "FileServerLocation"
	properties := object{"location": location}
	if format == "DelimitedText" {
		properties["firstRowAsHeader"], properties["escapeChar"] = true, `"`
	}
	return object{"type": format, "linkedServiceName": object{"referenceName": "Files"}, "typeProperties": properties}
}

// defineOne defines a pipeline of one activity.
func defineOne(l *lab, name, kind string, settings object) {
	l.write("pipelark.yaml", fmt.Sprintf("connections: {Files: 'file:.', Db: '%s', Lite: 'sqlite:copied.db'}", l.server.URL))
	l.define("pipeline", name, object{"activities": []object{{"name": kind, "type": kind, "typeProperties": settings}}})
}

// copyRows runs a Copy, and checks its count.
func copyRows(l *lab, rows int, source, sink object) sample {
	defineOne(l, "P", "Copy", object{"source": source, "sink": sink})
	return l.expectOutput(l.run(l.binary, "run", "P", "--json"), fmt.Sprintf(`"rowsCopied":%d,`, rows))
}

// copying is a workload that copies all of the shape's rows.
func (s shape) copying(what string, source, sink object) workload {
	return workload{
		title: "Copy, " + s.title + ", " + what, runs: 5, mostMemory: copyMemory, setUp: s.fill, reset: emptyCopied, check: s.expectCopied,
		pipelark: func(l *lab) sample { return copyRows(l, s.rows, source, sink) },
	}
}

// toFile checks the file by loading it: with psql's commands if they can read it.
func (s shape) toFile(what, format string, load ...string) workload {
	w := s.copying("table to "+what, tableEnd("Source", s.table()), fileEnd(format, "Sink", "rows"))
	w.floor = s.writeCSV
	w.check = func(l *lab) {
		if s.ownSpelling || load == nil {
			copyRows(l, s.rows, fileEnd(format, "Source", "rows"), tableEnd("Sink", "copied"))
		} else {
			l.psql(load...)
		}
		s.expectCopied(l)
	}
	return w
}

func (s shape) writeCSV(l *lab) sample {
	return l.psql("-c", `\copy `+s.table()+` TO 'floor.csv' (FORMAT csv, HEADER)`)
}

func (s shape) toCSV() workload {
	return s.toFile("CSV", "DelimitedText", "-c", `\copy copied FROM 'rows' (FORMAT csv, HEADER)`)
}

func (s shape) toJSON() workload {
	w := s.toFile("JSON lines", "Json", "-c", "CREATE TEMP TABLE lines (line json)", "-c", `\copy lines FROM 'rows' (FORMAT csv, DELIMITER E'\1', QUOTE E'\2')`,
		"-c", "INSERT INTO copied SELECT o.* FROM lines, json_populate_record(NULL::copied, line) o")
	w.runs = 3
	w.floor = func(l *lab) sample {
		return l.psql("-c", `\copy (SELECT row_to_json(o) FROM `+s.table()+` o) TO 'floor.json'`)
	}
	return w
}

func (s shape) toTable() workload {
	w := s.copying("table to table", tableEnd("Source", s.table()), tableEnd("Sink", "copied"))
	w.floor = func(l *lab) sample {
		return l.run("sh", "-c", `"$0" -Xq "$1" -c "COPY $2 TO STDOUT (FORMAT binary)" | "$0" -Xq "$1" -c 'COPY copied FROM STDIN (FORMAT binary)'`,
			filepath.Join(l.server.Bin, "psql"), l.server.URL, s.table())
	}
	w.rival = pgloaderRival(fmt.Sprintf(`LOAD DATABASE FROM {url} INTO {url} WITH prefetch rows = 10000, data only, create no indexes, no foreign keys, reset no sequences
		INCLUDING ONLY TABLE NAMES MATCHING '%s' IN SCHEMA 'public' ALTER TABLE NAMES MATCHING '%[1]s' IN SCHEMA 'public' RENAME TO 'copied';`, s.table()))
	return w
}

// fromFile reads a file that Pipelark has written. Its floor reads CSV.
func (s shape) fromFile(what, format string) workload {
	file := "rows"
	if format == "DelimitedText" && !s.ownSpelling {
		file = "floor.csv"
	}
	w := s.copying(what+" to table", fileEnd(format, "Source", file), tableEnd("Sink", "copied"))
	w.setUp = func(l *lab) {
		s.fill(l)
		s.writeCSV(l)
		copyRows(l, s.rows, tableEnd("Source", s.table()), fileEnd(format, "Sink", "rows"))
	}
	w.floor = func(l *lab) sample { return l.psql("-c", `\copy copied FROM 'floor.csv' (FORMAT csv, HEADER)`) }
	return w
}

func (s shape) fromCSV() workload {
	w := s.fromFile("CSV", "DelimitedText")
	w.rival = pgloaderRival(`LOAD CSV FROM 'floor.csv' INTO {url} TARGET TABLE copied
		WITH prefetch rows = 10000, skip header = 1, fields optionally enclosed by '"', fields escaped by double-quote, fields terminated by ',';`)
	return w
}

// large's floor is Pipelark itself: neither its memory nor its time for each row should grow.
func (s shape) large() workload {
	through := func(l *lab, times int) sample {
		source := tableEnd("Source", s.table())
		source["query"] = fmt.Sprintf("SELECT o.* FROM %s o, generate_series(1, %d)", s.table(), times)
		out := copyRows(l, times*s.rows, source, fileEnd("DelimitedText", "Sink", "rows"))
		in := copyRows(l, times*s.rows, fileEnd("DelimitedText", "Source", "rows"), tableEnd("Sink", "copied"))
		l.expect("SELECT count(*) FROM copied", fmt.Sprint(times*s.rows))
		return out.then(in)
	}
	return workload{
		name: "Large", title: fmt.Sprintf("Copy, %s rows to CSV and back, against ten times %s", count(10*s.rows), count(s.rows)), runs: 1, target: 1.3, mostMemory: copyMemory,
		setUp: s.fill, reset: emptyCopied,
		pipelark: func(l *lab) sample { return through(l, 10) },
		floor:    func(l *lab) sample { return sample{took: 10 * through(l, 1).took} },
	}
}
