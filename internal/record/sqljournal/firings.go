package sqljournal

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

// A firing keeps how its latest run ended, and so outlives it. Until then it is
// stored as in progress, and the run knows better. Only the unsuccessful have indexes.
const (
	unsuccessful = `firings.status <> 'Succeeded'`
	running      = unsuccessful + ` AND firings.status = 'InProgress'`
)

// How many firings one transaction marks as missed.
const missedAtOnce = 1000

// takeFiring makes a run the latest of its firing, in the transaction that
// starts the run. So of two that try at once, only one starts.
func (a *appending) takeFiring(id string, start *record.RunStart) {
	f := start.Firing
	a.change(step(`INSERT INTO firings (name, time, until, run, pipeline, tries, status, message) VALUES ($1, $2, $3, $4, $5, 1, 'InProgress', '')
		ON CONFLICT (name, time, until) DO UPDATE
		SET run = $4, pipeline = $5, tries = firings.tries + 1, status = 'InProgress', message = '', ended = NULL
		WHERE firings.run = $6 AND NOT ($7 AND firings.status = 'Cancelled')`,
		f.Key, ticks(f.Time), ticks(f.Until), id, start.Pipeline, f.Replaces, f.Unasked).orElse(record.ErrFired))
	if f.Most > 0 {
		q := a.newQuery(a.gone)
		text := `SELECT 1 WHERE (SELECT count(*) FROM firings` + a.using("unsuccessful_firings") + ` JOIN runs ON id = run WHERE name = ` + q.arg(f.Key) +
			` AND ` + running + ` AND NOT ` + q.abandoned() + `) <= ` + q.arg(f.Most)
		a.change(step(text, q.args...).orElse(record.ErrBusy))
	}
}

// Miss implements [record.TriggerLog].
func (j *Journal) Miss(ctx context.Context, firings []record.Firing, status record.Status, message string) error {
	for some := range slices.Chunk(firings, missedAtOnce) {
		err := j.writeInTurn(ctx, convert(some, func(f record.Firing) Step {
			return step(`INSERT INTO firings (name, time, until, run, pipeline, tries, status, message) VALUES ($1, $2, $3, '', '', 0, $4, $5)
				ON CONFLICT DO NOTHING`, f.Key, ticks(f.Time), ticks(f.Until), string(status), message)
		})...)
		if err != nil {
			return j.explain(err)
		}
	}
	return nil
}

// Firings implements [record.Journal].
func (j *Journal) Firings(ctx context.Context, key string, first, last time.Time) ([]record.Fired, error) {
	gone, err := j.goneOwners(ctx)
	if err != nil {
		return nil, j.explain(err)
	}
	q := j.newQuery(gone)
	q.where(`time BETWEEN %s AND %s`, ticks(first), ticks(last))
	all, err := j.firingsOf(ctx, q, key, record.FiringFilter{}, nil)
	return all, j.explain(err)
}

// TriggerRuns implements [record.TriggerLog].
func (j *Journal) TriggerRuns(ctx context.Context, filter record.FiringFilter) ([]record.Fired, error) {
	all, err := j.triggerRuns(ctx, filter)
	return all, j.explain(err)
}

// triggerRuns merges the lists of single keys, each of which an index has in order.
func (j *Journal) triggerRuns(ctx context.Context, filter record.FiringFilter) (all []record.Fired, err error) {
	order, sign := "firings", 1
	if filter.Descending {
		order, sign = "-firings", -1
	}
	var after cursor
	if filter.After != "" {
		if after, err = readCursor(filter.After, order); err != nil {
			return nil, err
		}
	}
	keys, err := j.firingKeys(ctx, filter)
	if err != nil {
		return nil, err
	}
	gone, err := j.goneOwners(ctx)
	if err != nil {
		return nil, err
	}
	inOrder := func(x, y record.Fired) int {
		return sign * cmp.Or(x.Time.Compare(y.Time), strings.Compare(x.Key, y.Key), x.Until.Compare(y.Until))
	}
	for _, key := range keys {
		q := j.newQuery(gone)
		q.within("time", record.Span{From: filter.From, To: filter.To}, ticks)
		some, err := j.firingsOf(ctx, q, key, filter, after.inFiringsOf(key))
		if err != nil {
			return nil, err
		}
		if all = append(all, some...); filter.Limit > 0 && len(all) >= filter.Limit {
			slices.SortFunc(all, inOrder)
			all = all[:filter.Limit]
			// What lies beyond a full page need not be read of the other keys.
			if edge := all[len(all)-1].Time; filter.Descending {
				filter.From = edge
			} else {
				filter.To = edge
			}
		}
	}
	slices.SortFunc(all, inOrder)
	for i, f := range all {
		all[i].Cursor = cursor{order, f.Key, ticks(f.Time), ticks(f.Until)}.String()
	}
	return all, nil
}

// inFiringsOf returns the time and the end after which one key's part of a list goes on.
func (c cursor) inFiringsOf(key string) []any {
	switch {
	case c.Order == "":
		return nil
	case key < c.Text:
		return []any{c.Time, int64(math.MaxInt64)}
	case key > c.Text:
		return []any{c.Time, int64(math.MinInt64)}
	}
	return []any{c.Time, c.Number}
}

func (j *Journal) firingKeys(ctx context.Context, filter record.FiringFilter) (keys []string, err error) {
	if filter.KeyPrefix != "" || len(filter.Keys) == 0 {
		keys, err = j.texts(ctx, distinct("firings.name", "firings")+`SELECT name FROM names WHERE name IS NOT NULL`)
		keys = slices.DeleteFunc(keys, func(key string) bool { return !strings.HasPrefix(key, filter.KeyPrefix) })
	}
	keys = append(keys, filter.Keys...)
	slices.Sort(keys)
	return slices.Compact(keys), err
}

func (j *Journal) firingsOf(ctx context.Context, q *query, key string, filter record.FiringFilter, after []any) (all []record.Fired, err error) {
	q.where(`name = %s`, key)
	q.within("time", record.Span{To: filter.Active.To}, ticks)
	if since := filter.Active.From; !since.IsZero() {
		q.where(`(time >= %s OR firings.ended >= %s OR `+running+`)`, ticks(since), since.UnixMicro())
	}
	status, index := `CASE WHEN `+running+` THEN (SELECT `+q.status()+` FROM runs WHERE id = run) ELSE firings.status END`, ""
	if len(filter.Statuses) > 0 {
		q.require(q.among(status, convert(filter.Statuses, statusText)))
		stored := slices.Clone(filter.Statuses)
		if slices.Contains(stored, record.Queued) || slices.Contains(stored, record.Interrupted) {
			stored = append(stored, record.InProgress)
		}
		if !slices.Contains(stored, record.Succeeded) {
			q.require(unsuccessful + ` AND ` + q.among("firings.status", convert(stored, statusText)))
			index = "unsuccessful_firings"
		}
	}
	text := `SELECT time, until, run, tries, pipeline, ` + status + `, message, ended FROM firings` + j.using(index) +
		q.page([]string{"time", "until"}, after, !filter.Descending, filter.Limit)
	err = j.each(ctx, func(rows *sql.Rows) error {
		f := record.Fired{Key: key}
		var at, until int64
		var ended sql.NullInt64
		err := rows.Scan(&at, &until, &f.Run, &f.Tries, &f.Pipeline, &f.Status, &f.Message, &ended)
		if f.Time, f.Until, f.Ended = fromTicks(at), fromTicks(until), fromMicros(ended); f.Status == record.Interrupted {
			f.Message = cmp.Or(f.Message, interruptedMessage)
		}
		all = append(all, f)
		return err
	}, text, q.args...)
	return all, err
}

// Windows keep the 100 ns of Azure's timestamps, over all of its years.
const ticksPerSecond = 10_000_000

func ticks(t time.Time) int64 { return t.Unix()*ticksPerSecond + int64(t.Nanosecond()/100) }

func fromTicks(n int64) time.Time { return time.Unix(n/ticksPerSecond, n%ticksPerSecond*100).UTC() }
