package main

import (
	"fmt"
	"time"
)

// checkWorkload has no peer, so its floor is the time allowed.
func checkWorkload() workload {
	const pipelines = 1000
	return workload{
		name: "check", title: "`check`, 1,000 pipelines of 8 activities, against 1 s", runs: 7, target: 1,
		setUp: func(l *lab) {
			for name, kind := range map[string]string{"Db": "AzurePostgreSql", "Sql": "AzureSqlDatabase"} {
				l.define("linkedService", name, object{"type": kind})
			}
			l.define("dataset", "Orders", object{"type": "AzureSqlTable", "linkedServiceName": reference("Sql", "LinkedService"), "typeProperties": object{"table": "orders"}})
			for i := range pipelines {
				l.define("pipeline", fmt.Sprint("Load", i), checkedPipeline(i))
			}
		},
		pipelark: func(l *lab) sample {
			return l.expectOutput(l.run(l.binary, "check"), "0 errors, 1000 warnings. Ready to run: 0 of 1000 pipelines.")
		},
		floor: allowed(time.Second),
	}
}

func reference(name, kind string) object {
	return object{"referenceName": name, "type": kind + "Reference"}
}

// checkedPipeline has SQL of two dialects, a call of the first pipeline and one pasted value.
func checkedPipeline(i int) object {
	step := func(name, kind string, settings object) object {
		return object{"name": name, "type": kind, "typeProperties": settings}
	}
	last := step("Log", "ExecutePipeline", object{"pipeline": reference("Load0", "Pipeline"), "parameters": object{"day": "@variables('day')"}})
	if i == 0 {
		last = step("Rest", "Wait", object{"waitTimeInSeconds": 1})
	}
	steps := []object{
		step("Day", "SetVariable", object{"variableName": "day", "value": "@formatDateTime(addDays(pipeline().parameters.day, -1), 'yyyy-MM-dd')"}),
		step("Find", "Lookup", object{"dataset": reference("Orders", "Dataset"), "firstRowOnly": false, "source": object{
			"type": "AzureSqlSource", "sqlReaderQuery": fmt.Sprintf("SELECT id, name FROM dbo.orders%d WHERE day = '@{variables('day')}' ORDER BY id", i),
		}}),
		step("Each", "ForEach", object{"items": "@activity('Find').output.value", "activities": []object{
			script("Store", fmt.Sprintf("INSERT INTO orders%d (id) VALUES (@id) ON CONFLICT DO NOTHING", i), object{"name": "id", "type": "Int32", "value": "@item().id"}),
		}}),
		script("Mark", "UPDATE loads SET done = true, ended = now() WHERE day = '@{variables('day')}'"),
		step("Any", "IfCondition", object{"expression": "@equals(activity('Find').output.count, 0)", "ifTrueActivities": []object{
			step("Stop", "Fail", object{"message": "no rows", "errorCode": "Empty"}),
		}}),
		last,
	}
	for n := 1; n < len(steps); n++ {
		steps[n]["dependsOn"] = []object{{"activity": steps[n-1]["name"], "dependencyConditions": []string{"Succeeded"}}}
	}
	return object{"activities": steps, "parameters": object{"day": object{"type": "String"}}, "variables": object{"day": object{"type": "String"}}}
}
