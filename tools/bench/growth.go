package main

import "fmt"

// growthWorkloads time the interpreter alone. Each floor is ten runs of a tenth of the
// size, so a ratio above 1 is growth that is faster than the job's.
func growthWorkloads(size scale) []workload {
	const upToN = "@range(0, pipeline().parameters.n)"
	step := func(name, kind string, settings object) object {
		return object{"name": name, "type": kind, "typeProperties": settings}
	}
	each := func(items string, inner object) object {
		return step("Each", "ForEach", object{"items": items, "activities": []object{inner}})
	}
	down := func(n any) object {
		return step("Down", "ExecutePipeline", object{"pipeline": reference("Down", "Pipeline"), "waitOnCompletion": true, "parameters": object{"n": n}})
	}
	appending := func(v string) object {
		return step("Add", "AppendVariable", object{"variableName": "list", "value": v})
	}
	rows := script("Rows", "SELECT g AS id, md5(g::text) FROM generate_series(1, @{pipeline().parameters.n}) g")
	fed := each("@activity('Rows').output.resultSets[0].rows", appending("@item().id"))
	fed["dependsOn"] = []object{{"activity": "Rows"}}

	grown := func(name, title string, n int, activities ...object) workload {
		times := func(l *lab, n int) sample {
			return l.expectOutput(l.pipeline("-p", fmt.Sprint("n=", n)), fmt.Sprint(n, " succeeded"))
		}
		return workload{
			name: "growth/" + name, title: fmt.Sprintf(title+", against ten runs of a tenth", n),
			setUp: func(l *lab) {
				parameters := object{"n": object{"type": "Int"}}
				l.define("pipeline", "P", object{"parameters": parameters, "variables": object{"list": object{"type": "Array"}}, "activities": activities})
				l.define("pipeline", "Down", object{"parameters": parameters, "activities": []object{step("More", "IfCondition",
					object{"expression": "@greater(pipeline().parameters.n, 0)", "ifTrueActivities": []object{down("@sub(pipeline().parameters.n, 1)")}})}})
			},
			pipelark: func(l *lab) sample { return times(l, n) },
			floor:    func(l *lab) sample { return sample{took: 10 * times(l, n/10).took} },
		}
	}
	return []workload{
		grown("append", "%d AppendVariables", size.of(100_000), each(upToN, appending("@item()"))),
		grown("children", "%d chains of child pipelines, 60 deep", size.of(200), each(upToN, down(59))),
		grown("loop", "A result of %d rows feeding a loop", size.of(1_000_000), rows, fed),
	}
}
