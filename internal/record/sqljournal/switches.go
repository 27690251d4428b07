package sqljournal

import (
	"context"
	"database/sql"

	"github.com/pipelark/pipelark/internal/record"
)

// Switches implements [record.TriggerLog].
func (j *Journal) Switches(ctx context.Context) (map[string]record.Switch, error) {
	all := map[string]record.Switch{}
	err := j.each(ctx, func(rows *sql.Rows) error {
		var key string
		var started bool
		var since int64
		err := rows.Scan(&key, &started, &since)
		all[key] = record.Switch{Started: started, Since: fromTicks(since)}
		return err
	}, `SELECT name, started, since FROM switches`)
	return all, j.explain(err)
}

// SetSwitch implements [record.TriggerLog].
func (j *Journal) SetSwitch(ctx context.Context, key string, s record.Switch) error {
	return j.explain(j.backend.Write(ctx, []Step{step(`INSERT INTO switches VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET started = $2, since = $3 WHERE switches.started <> $2`, key, s.Started, ticks(s.Since))}))
}
