package sqljournal

import (
	"context"
	"database/sql"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

// Latest implements [record.Overview].
func (j *Journal) Latest(ctx context.Context) ([]record.Summary, error) {
	gone, err := j.goneOwners(ctx)
	if err != nil {
		return nil, j.explain(err)
	}
	// Asked for an equal name, a planner would search the newest runs of all pipelines for it.
	newest := ` WHERE folded <= name ORDER BY folded DESC,`
	if j.dialect.NamesIndexes {
		newest = j.using("runs_by_pipeline") + ` WHERE folded = name AND ` + anyStatus + ` ORDER BY`
	}
	keys := distinct("folded", "runs") + `SELECT (SELECT key FROM runs` + newest + ` started DESC, key DESC LIMIT 1) FROM names`
	runs, err := j.summaries(ctx, j.newQuery(gone), keys, runOrder{record.ByPipeline, true}, time.Now().UTC())
	return runs, j.explain(err)
}

// Unfinished implements [record.Overview].
func (j *Journal) Unfinished(ctx context.Context) (map[record.Status]int, error) {
	gone, err := j.goneOwners(ctx)
	if err != nil {
		return nil, j.explain(err)
	}
	// The abandoned are taken off afterwards, so that a long queue is counted in the index alone.
	q := j.newQuery(gone)
	text := `SELECT status, count(*) FROM runs WHERE status IN ('Queued', 'InProgress') GROUP BY status UNION ALL
		SELECT status, -count(*) FROM runs` + j.using("owned_runs") + ` WHERE ` + owned + ` AND ` + q.among("owner", gone) + ` GROUP BY status`
	counts := map[record.Status]int{record.Queued: 0, record.InProgress: 0}
	err = j.each(ctx, func(rows *sql.Rows) error {
		var status record.Status
		var n int
		err := rows.Scan(&status, &n)
		counts[status] += n
		return err
	}, text, q.args...)
	return counts, j.explain(err)
}
