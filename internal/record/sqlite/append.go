package sqlite

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"hash/crc32"

	"github.com/pipelark/pipelark/internal/record"
)

// A row takes no further event once it is this large.
const fullRowBytes = 1 << 20

// Append implements [record.Journal].
func (j *Journal) Append(ctx context.Context, batches []record.Batch) error {
	rows, err := encode(batches)
	if err != nil {
		return j.explain(err)
	}
	j.writing.Lock()
	defer j.writing.Unlock()
	// Most commits lie in the middle of one run, and are one statement.
	if events := batches[0].Events; len(rows) == 1 && events[0].Started == nil && events[len(events)-1].Ended == nil {
		return j.explain(rows[0].insert(ctx, j.insertEvent))
	}
	return j.explain(j.transact(ctx, func(tx *sql.Tx) error {
		for _, batch := range batches {
			if err := j.summarize(ctx, tx, batch); err != nil {
				return err
			}
		}
		insert := tx.StmtContext(ctx, j.insertEvent)
		for _, r := range rows {
			if err := r.insert(ctx, insert); err != nil {
				return err
			}
		}
		return nil
	}))
}

// A row holds consecutive events of a run as JSON lines.
type row struct {
	run   string
	first int64
	lines bytes.Buffer
}

func encode(batches []record.Batch) (rows []*row, err error) {
	for _, batch := range batches {
		var r *row
		for i := range batch.Events {
			if r == nil || r.lines.Len() >= fullRowBytes {
				r = &row{run: batch.Run, first: batch.Next + int64(i)}
				rows = append(rows, r)
			}
			// A server's message need not be valid UTF-8, and must not stop the run.
			if err := json.MarshalWrite(&r.lines, &batch.Events[i], jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
				return nil, err
			}
			r.lines.WriteByte('\n')
		}
	}
	return rows, nil
}

func (r *row) insert(ctx context.Context, statement *sql.Stmt) error {
	_, err := statement.ExecContext(ctx, r.run, r.first, crc32.ChecksumIEEE(r.lines.Bytes()), r.lines.Bytes())
	return err
}

// summarize keeps the list of runs in step with a run's first and last events.
func (j *Journal) summarize(ctx context.Context, tx *sql.Tx, batch record.Batch) error {
	if first := batch.Events[0]; first.Started != nil {
		if err := j.insertRun(ctx, tx, batch.Run, first); err != nil {
			return err
		}
	}
	last := batch.Events[len(batch.Events)-1]
	if last.Ended == nil {
		return nil
	}
	_, err := tx.ExecContext(ctx, `UPDATE runs SET status = ?, message = ?, ended = ? WHERE id = ?`,
		last.Ended.Status, last.Ended.Message, last.At.UnixMicro(), batch.Run)
	return err
}

func (j *Journal) insertRun(ctx context.Context, tx *sql.Tx, id string, e record.Event) (err error) {
	if j.owner == nil {
		if j.owner, err = newOwner(j.dir); err != nil {
			return err
		}
	}
	start := e.Started
	if start.Firing != nil {
		if err := takeFiring(ctx, tx, id, start.Firing); err != nil {
			return err
		}
	} else if start.Resumes && start.Parent == "" {
		if err := checkNotRerun(ctx, tx, start.RerunOf); err != nil {
			return err
		}
	}
	digest := sha256.Sum256(start.Definitions)
	known := 0
	if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM definitions WHERE digest = ?`, digest[:]).Scan(&known); err != nil {
		return err
	}
	if known == 0 {
		if _, err := tx.ExecContext(ctx, `INSERT INTO definitions VALUES (?, coalesce(?, x''))`, digest[:], start.Definitions); err != nil {
			return err
		}
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO runs (id, pipeline, status, started, parent, rerun_of, definitions, owner) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		id, start.Pipeline, record.InProgress, e.At.UnixMicro(), start.Parent, start.RerunOf, digest[:], j.owner.id)
	return err
}

// checkNotRerun keeps two processes from going on from one run, which would do the rest twice.
func checkNotRerun(ctx context.Context, tx *sql.Tx, id string) error {
	reruns := 0
	err := tx.QueryRowContext(ctx, `SELECT count(*) FROM runs WHERE rerun_of = ? AND rerun_of <> ''`, id).Scan(&reruns)
	if err == nil && reruns > 0 {
		return fmt.Errorf("another process has meanwhile rerun %s; 'pipelark runs' shows how that went", id)
	}
	return err
}
