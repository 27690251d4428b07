package main

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/pipelark/pipelark/tools/internal/servers"
)

// consoleWorkload leaves the browser to the console's own script, which gives a median.
func consoleWorkload() workload {
	folder, _ := filepath.Abs("console") // npm reports a wrong one
	return workload{
		name: "console", title: "Console, opening a run of 10,000 activity runs with an empty cache, against 1 s", runs: 1, target: 1,
		setUp: func(l *lab) {
			l.err = cmp.Or(l.err, servers.Chromium(l.ctx, l.tools), os.Setenv("PIPELARK_BINARY", l.binary))
			l.run("npm", "ci", "--prefix", folder)
		},
		floor: allowed(time.Second),
		pipelark: func(l *lab) sample {
			var measured struct {
				ActivityRuns int `json:"activityRuns"`
				Median       int `json:"medianMs"`
			}
			printed := l.run("node", filepath.Join(folder, "scripts", "bench.ts")).output
			if err := json.Unmarshal([]byte(printed), &measured); l.err == nil && (err != nil || measured.ActivityRuns < 10_000) {
				l.err = fmt.Errorf("the script printed %q", printed)
			}
			return sample{took: time.Duration(measured.Median) * time.Millisecond}
		},
	}
}
