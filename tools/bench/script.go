package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

func scriptWorkloads() []workload {
	return []workload{oneScript(), chain(), parallelLoop(), longLoop(), largeBlock()}
}

func script(name, text string, parameters ...object) object {
	return object{
		"name": name, "type": "Script", "linkedServiceName": object{"referenceName": "Db", "type": "LinkedServiceReference"},
		"typeProperties": object{"scripts": []object{{"type": "Query", "text": text, "parameters": parameters}}},
	}
}

func insert(i int) string {
	return fmt.Sprintf("INSERT INTO events VALUES (%d, 'event number %d');\n", i, i)
}

func emptyEvents(l *lab) {
	l.psql("-c", "DROP TABLE IF EXISTS events; CREATE TABLE events (id int, note text)")
}

func expectEvents(count int) func(*lab) {
	return func(l *lab) { l.expect("SELECT count(*) FROM events", fmt.Sprint(count)) }
}

func oneScript() workload {
	return workload{
		name: "W1", title: "Start, one Script, `SELECT 1`", runs: 51, target: 2.5,
		setUp:    func(l *lab) { l.define("pipeline", "P", object{"activities": []object{script("One", "SELECT 1")}}) },
		pipelark: func(l *lab) sample { return l.expectOutput(l.pipeline("--json"), `"rows":[{"?column?":1}]`) },
		floor:    func(l *lab) sample { return l.expectOutput(l.psql("-c", "SELECT 1"), "1") },
		rival:    airflowRival(`script("SELECT 1")`, "rows: [(1,)]", false),
	}
}

func chain() workload {
	const length = 100
	return workload{
		name: "W2", title: "Chain of 100 one-INSERT Scripts", runs: 21, target: 3.5, reset: emptyEvents, check: expectEvents(length),
		setUp: func(l *lab) {
			var activities []object
			var all strings.Builder
			for i := range length {
				step := script(fmt.Sprint("Step", i), insert(i))
				if i > 0 {
					step["dependsOn"] = []object{{"activity": fmt.Sprint("Step", i-1), "dependencyConditions": []string{"Succeeded"}}}
				}
				activities = append(activities, step)
				all.WriteString(insert(i))
			}
			l.define("pipeline", "P", object{"activities": activities})
			l.write("all.sql", all.String())
		},
		pipelark: func(l *lab) sample { return l.pipeline() },
		floor:    func(l *lab) sample { return l.psql("-f", "all.sql") },
		rival:    airflowRival(fmt.Sprintf(`chain(*[script("INSERT INTO events VALUES (%%s, 'an event')", i) for i in range(%d)])`, length), "", true),
	}
}

func defineLoop(l *lab) {
	body := script("Insert", "INSERT INTO events VALUES (@id, 'an event')", object{"name": "id", "type": "Int32", "value": "@item()"})
	l.define("pipeline", "P", object{
		"parameters": object{"items": object{"type": "int"}},
		"activities": []object{{"name": "Each", "type": "ForEach", "typeProperties": object{
			"items": "@range(0, pipeline().parameters.items)", "batchCount": 20, "activities": []object{body},
		}}},
	})
}

func parallelLoop() workload {
	return workload{
		name: "W3", title: "ForEach, 1,000 bound INSERTs, 20 at once", runs: 21, target: 2.5, reset: emptyEvents, check: expectEvents(1000),
		setUp: func(l *lab) {
			defineLoop(l)
			l.write("one.sql", "INSERT INTO events VALUES (:client_id, 'an event');\n")
		},
		pipelark: func(l *lab) sample { return l.pipeline("-p", "items=1000") },
		floor: func(l *lab) sample {
			return l.run(filepath.Join(l.server.Bin, "pgbench"), "-n", "-M", "prepared", "-c", "20", "-j", "2", "-t", "50", "-f", "one.sql", l.server.URL)
		},
		rival: airflowRival(`script.expand(sql=[f"INSERT INTO events VALUES ({i}, 'an event')" for i in range(1000)])`, "", true),
	}
}

// longLoop's floor is Pipelark itself: the time for each item should not grow with their number.
func longLoop() workload {
	loop := func(l *lab, items int) sample {
		s := l.pipeline("-p", fmt.Sprint("items=", items))
		expectEvents(items)(l)
		return s
	}
	return workload{
		name: "Loop", title: "ForEach of 100,000 INSERTs, against ten times that of 10,000", runs: 1, target: 1.3, mostMemory: 512 << 20,
		setUp: defineLoop, reset: emptyEvents,
		pipelark: func(l *lab) sample { return loop(l, 100_000) },
		floor:    func(l *lab) sample { return sample{took: 10 * loop(l, 10_000).took} },
	}
}

func largeBlock() workload {
	const statements = 20_000
	return workload{
		name: "W7", title: "One block of 20,000 INSERTs", runs: 7, target: 0.25, reset: emptyEvents, check: expectEvents(statements),
		setUp: func(l *lab) {
			var all strings.Builder
			for i := range statements {
				all.WriteString(insert(i))
			}
			l.define("pipeline", "P", object{"activities": []object{script("All", all.String())}})
			l.write("all.sql", all.String())
		},
		pipelark: func(l *lab) sample { return l.pipeline() },
		floor:    func(l *lab) sample { return l.psql("-1", "-f", "all.sql") },
	}
}
