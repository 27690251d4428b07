package sqljournal

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"hash/crc32"
	"iter"

	"github.com/pipelark/pipelark/internal/record"
)

// A row holds consecutive events of a run as JSON lines, with a checksum.
// It takes no further event once it is this large.
const fullRowBytes = 1 << 20

const interruptedMessage = "the process that carried this run ended before it did"

// A server's message need not be valid UTF-8, and must not stop the run.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// A row that does not directly follow the last one of an unfinished run gets no run, which breaks a constraint.
const insertEvents = `INSERT INTO events (run, first, next, checksum, json) VALUES (
	(SELECT key FROM runs WHERE id = $1 AND ended IS NULL
		AND coalesce((SELECT next FROM events WHERE run = key ORDER BY first DESC LIMIT 1), 0) = $2),
	$2, $3, $4, $5)`

func eventRows(batch record.Batch) (rows []Step, err error) {
	lines, first := new(bytes.Buffer), batch.Next
	for i := range batch.Events {
		if err := json.MarshalWrite(lines, &batch.Events[i], lenient); err != nil {
			return nil, err
		}
		lines.WriteByte('\n')
		if lines.Len() >= fullRowBytes || i == len(batch.Events)-1 {
			next, checksum := batch.Next+int64(i)+1, int64(crc32.ChecksumIEEE(lines.Bytes()))
			rows = append(rows, step(insertEvents, batch.Run, first, next, checksum, lines.Bytes()).orElse(record.ErrFenced))
			lines, first = new(bytes.Buffer), next
		}
	}
	return rows, nil
}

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
		if err != nil && !errors.Is(err, errStopped) {
			yield(record.Event{}, j.explain(err))
		}
	}
}

func (j *Journal) events(ctx context.Context, id string, take func(record.Event) error) error {
	// Asked first, since an owner may end its runs just before it leaves.
	ended, abandoned, err := j.fate(ctx, id)
	if err != nil {
		return err
	}
	var last record.Event
	var next int64
	err = j.each(ctx, func(rows *sql.Rows) error {
		var first int64
		var checksum uint32
		var lines []byte
		if err := rows.Scan(&first, &checksum, &lines); err != nil {
			return err
		}
		if first != next || checksum != crc32.ChecksumIEEE(lines) {
			return ErrDamaged
		}
		for line := range bytes.Lines(lines) {
			last, next = record.Event{}, next+1
			if err := json.Unmarshal(line, &last, lenient); err != nil {
				return err
			}
			if err := take(last); err != nil {
				return err
			}
		}
		return nil
	}, `SELECT first, checksum, json FROM events WHERE run = (SELECT key FROM runs WHERE id = $1) ORDER BY first`, id)
	switch {
	case err != nil || last.Ended != nil:
		return err
	case ended || next == 0:
		if _, _, err := j.fate(ctx, id); err != nil { // it has just been pruned
			return err
		}
		return ErrDamaged
	case abandoned:
		return take(record.Event{At: last.At, Ended: &record.RunEnd{Status: record.Interrupted, Message: interruptedMessage}})
	}
	return nil
}

func (j *Journal) fate(ctx context.Context, id string) (ended, abandoned bool, err error) {
	var owner string
	err = j.row(ctx, `SELECT ended IS NOT NULL, owner FROM runs WHERE id = $1`, id).Scan(&ended, &owner)
	if err != nil || ended || owner == "" {
		return ended, false, orNoRun(err)
	}
	gone, err := j.backend.Gone(ctx, []string{owner})
	return false, len(gone) > 0, err
}

func orNoRun(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return record.ErrNoRun
	}
	return err
}
