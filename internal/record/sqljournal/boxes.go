package sqljournal

import (
	"context"
	"database/sql"
	"errors"

	"github.com/pipelark/pipelark/internal/record"
)

func putBox(run string, s record.Sealed, ifTaken string) Step {
	return step(`INSERT INTO boxes VALUES ($1, $2, $3) ON CONFLICT (run, name) DO `+ifTaken, run, s.Name, append([]byte{}, s.Box...))
}

// Keep implements [record.Safe].
func (j *Journal) Keep(ctx context.Context, run string, s record.Sealed) error {
	return j.explain(j.writeInTurn(ctx,
		step(`SELECT 1 FROM runs WHERE id = $1 AND ended IS NULL`, run).orElse(record.ErrNoRun),
		putBox(run, s, `NOTHING`)))
}

// Kept implements [record.Safe].
func (j *Journal) Kept(ctx context.Context, run, name string) (box []byte, err error) {
	err = j.row(ctx, `SELECT box FROM boxes WHERE run = $1 AND name = $2`, run, name).Scan(&box)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return box, j.explain(err)
}
