package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A peer is another product, which is timed if its program is on PATH.
type peer struct{ name, program string }

var (
	pgloader = peer{"pgloader", "pgloader"}
	airflow  = peer{"Airflow", "airflow"}
)

func installedPeers() []peer {
	return slices.DeleteFunc([]peer{pgloader, airflow}, func(p peer) bool {
		_, err := exec.LookPath(p.program)
		return err != nil
	})
}

// A rival is a workload's job as a peer does it.
type rival struct {
	peer
	slow bool // it takes minutes
	job  func(*lab) sample
}

// timeRival returns the median of three runs, or of fewer if they are long.
func (w workload) timeRival(l *lab) time.Duration {
	const enough = 15 * time.Second
	var times []time.Duration
	for started := time.Now(); len(times) < min(3, w.runs) && time.Since(started) < enough; {
		times = append(times, w.once(l, w.rival.job, w.check).took)
	}
	return median(times)
}

// pgloaderRival runs a command in which {url} is the server's.
// It should bound the prefetch, with whose default pgloader runs out of heap on a million rows.
func pgloaderRival(command string) rival {
	return rival{peer: pgloader, job: func(l *lab) sample {
		l.write("job.load", strings.ReplaceAll(command, "{url}", l.server.URL))
		return l.run(pgloader.program, "--quiet", "--on-error-stop", "--root-dir", filepath.Join(l.dir, "pgloader"), "job.load")
	}}
}

// dagFile takes the server's URL and the body of a DAG.
const dagFile = `import psycopg2
from airflow.sdk import DAG, chain, task

@task
def script(sql, *values):
    connection = psycopg2.connect(%q)
    with connection, connection.cursor() as cursor:
        cursor.execute(sql, values)
        if cursor.description:
            print("rows:", cursor.fetchall())
    connection.close()

with DAG("P", max_active_tasks=20):
    %s
`

// airflowRival uses "dags test", which runs a DAG in one process and so spares
// Airflow the delays of its scheduler. The output must hold want.
func airflowRival(body, want string, slow bool) rival {
	return rival{peer: airflow, slow: slow, job: func(l *lab) sample {
		l.write("dags/p.py", fmt.Sprintf(dagFile, l.server.URL, body))
		history := strings.TrimSuffix(strings.Replace(l.server.URL, "postgres:", "postgresql:", 1), "postgres") + "airflow"
		run := func(args ...string) sample {
			return l.run("env", slices.Concat([]string{
				"AIRFLOW_HOME=" + l.dir, "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=" + history, "AIRFLOW__CORE__LOAD_EXAMPLES=false",
				"AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_ASYNC=sqlite+aiosqlite://", // unused here, and the default needs another driver
				"AIRFLOW__USAGE_DATA_COLLECTION__ENABLED=false",                 // which some versions have
				"AIRFLOW__CORE__MIN_SERIALIZED_DAG_UPDATE_INTERVAL=0",           // or it keeps the DAG of the workload before
				"AIRFLOW__CORE__HOSTNAME_CALLABLE=socket.gethostname",           // the default asks a name server
				airflow.program,
			}, args)...)
		}
		if l.psql("-c", "SELECT 1 FROM pg_database WHERE datname = 'airflow'").output == "" {
			l.psql("-c", "CREATE DATABASE airflow")
			run("db", "migrate")
		}
		return l.expectOutput(run("dags", "test", "P"), want)
	}}
}
