package sqljournal

import (
	"context"

	"github.com/pipelark/pipelark/internal/record"
)

// RequestCancel implements [record.Journal].
func (j *Journal) RequestCancel(ctx context.Context, id string) error {
	return j.explain(j.backend.Write(ctx, []Step{step(`UPDATE runs SET cancel = 1 WHERE id = $1`, id).orElse(record.ErrNoRun)}))
}

// CancelRequests implements [record.Journal].
func (j *Journal) CancelRequests(ctx context.Context) ([]string, error) {
	requested := `SELECT id FROM runs` + j.using("cancelling_runs") + ` WHERE ended IS NULL AND cancel = 1`
	ids, err := j.texts(ctx, requested)
	if err != nil || len(ids) == 0 { // as nearly always
		return nil, j.explain(err)
	}
	gone, err := j.goneOwners(ctx)
	if err == nil && len(gone) > 0 {
		q := j.newQuery(gone)
		requested += ` AND NOT ` + q.abandoned()
		ids, err = j.texts(ctx, requested, q.args...)
	}
	return ids, j.explain(err)
}
