package sqlite

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"hash/crc32"
	"iter"
	"slices"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

const interruptedMessage = "the process that carried this run ended before it did"

var errStopped = errors.New("the caller has read enough")

// Events implements [record.Journal].
func (j *Journal) Events(ctx context.Context, id string) iter.Seq2[record.Event, error] {
	return func(yield func(record.Event, error) bool) {
		err := j.events(ctx, id, func(e record.Event) error {
			if !yield(e, nil) {
				return errStopped
			}
			return nil
		})
		switch {
		case errors.Is(err, sql.ErrNoRows):
			yield(record.Event{}, record.ErrNoRun)
		case err != nil && !errors.Is(err, errStopped):
			yield(record.Event{}, j.explain(err))
		}
	}
}

func (j *Journal) events(ctx context.Context, id string, take func(record.Event) error) error {
	abandoned, err := j.abandonedRuns(ctx)
	if err != nil {
		return err
	}
	var key, next int64
	var ended bool
	if err := j.db.QueryRowContext(ctx, `SELECT key, ended IS NOT NULL FROM runs WHERE id = ?`, id).Scan(&key, &ended); err != nil {
		return err
	}
	var last record.Event
	err = query(ctx, j.db, func(rows *sql.Rows) error {
		var first int64
		var checksum uint32
		var lines []byte
		if err := rows.Scan(&first, &checksum, &lines); err != nil {
			return err
		}
		if first != next || checksum != crc32.ChecksumIEEE(lines) {
			return errDamaged
		}
		for line := range bytes.Lines(lines) {
			last, next = record.Event{}, next+1
			if err := json.Unmarshal(line, &last, jsontext.AllowDuplicateNames(true)); err != nil {
				return err
			}
			if err := take(last); err != nil {
				return err
			}
		}
		return nil
	}, `SELECT first, checksum, json FROM events WHERE run = ? ORDER BY first`, key)
	switch {
	case err != nil || last.Ended != nil:
		return err
	case ended || next == 0:
		return errDamaged
	case slices.Contains(abandoned, id):
		return take(record.Event{At: last.At, Ended: &record.RunEnd{Status: record.Interrupted, Message: interruptedMessage}})
	}
	return nil
}

// Definitions implements [record.Journal].
func (j *Journal) Definitions(ctx context.Context, id string) ([]byte, error) {
	var text []byte
	err := j.db.QueryRowContext(ctx, `SELECT json FROM runs JOIN definitions ON digest = runs.definitions WHERE id = ?`, id).Scan(&text)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, record.ErrNoRun
	}
	return text, j.explain(err)
}

// Runs implements [record.Journal].
func (j *Journal) Runs(ctx context.Context, filter record.Filter) ([]record.Summary, error) {
	abandoned, err := j.abandonedArray(ctx)
	if err != nil {
		return nil, j.explain(err)
	}
	text := `SELECT id, pipeline, iif(ended IS NULL AND id IN (SELECT value FROM json_each(?)), 'Interrupted', status) AS state,
		message, started, ended, parent, rerun_of FROM runs WHERE true`
	arguments := []any{abandoned}
	where := func(wanted bool, condition string, values ...any) {
		if wanted {
			text, arguments = text+" AND "+condition, append(arguments, values...)
		}
	}
	where(filter.IDPrefix != "", "id >= ? AND id < ?", filter.IDPrefix, filter.IDPrefix+"~")
	where(filter.Pipeline != "", "pipeline = ? COLLATE NOCASE", filter.Pipeline)
	where(filter.Status != "", "state = ?", filter.Status)
	where(filter.RerunOf != "", "rerun_of = ? AND rerun_of <> ''", filter.RerunOf)
	where(filter.TopLevel, "parent = ''")

	var runs []record.Summary
	err = query(ctx, j.db, func(rows *sql.Rows) error {
		run, err := scanSummary(rows)
		runs = append(runs, run)
		return err
	}, text+" ORDER BY key DESC LIMIT coalesce(nullif(?, 0), -1)", append(arguments, filter.Limit)...)
	return runs, j.explain(err)
}

func scanSummary(rows *sql.Rows) (record.Summary, error) {
	var run record.Summary
	var started int64
	var ended sql.NullInt64
	err := rows.Scan(&run.ID, &run.Pipeline, &run.Status, &run.Message, &started, &ended, &run.Parent, &run.RerunOf)
	run.Start = time.UnixMicro(started).UTC()
	if ended.Valid {
		run.End = time.UnixMicro(ended.Int64).UTC()
	}
	if run.Status == record.Interrupted {
		run.Message = interruptedMessage
	}
	return run, err
}

// abandonedArray gives the abandoned runs as a JSON array, for json_each.
func (j *Journal) abandonedArray(ctx context.Context) (string, error) {
	ids, err := j.abandonedRuns(ctx)
	if err != nil {
		return "", err
	}
	array, err := json.Marshal(ids)
	return string(array), err
}

func query(ctx context.Context, db *sql.DB, each func(*sql.Rows) error, text string, arguments ...any) error {
	rows, err := db.QueryContext(ctx, text, arguments...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func column(ctx context.Context, db *sql.DB, text string, arguments ...any) (all []string, err error) {
	err = query(ctx, db, func(rows *sql.Rows) error {
		all = append(all, "")
		return rows.Scan(&all[len(all)-1])
	}, text, arguments...)
	return all, err
}
