package sqljournal

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json/v2"
	"fmt"
	"math"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

// So many runs are sorted in a few milliseconds.
const fewRuns = 2000

const eventsSoFar = `CASE WHEN ended IS NULL THEN coalesce((SELECT next FROM events WHERE run = runs.key ORDER BY first DESC LIMIT 1), 0) ELSE 0 END`

// Runs implements [record.Journal].
func (j *Journal) Runs(ctx context.Context, filter record.Filter) ([]record.Summary, error) {
	runs, err := j.runs(ctx, filter)
	return runs, j.explain(err)
}

func (j *Journal) runs(ctx context.Context, f record.Filter) ([]record.Summary, error) {
	if f.Carried {
		f.Order, f.Ascending = record.ByStart, true
	}
	order := runOrder{f.Order, f.Ascending}
	after, err := order.after(f.After)
	if err != nil {
		return nil, err
	}
	gone, err := j.goneOwners(ctx)
	if err != nil {
		return nil, err
	}
	index, err := j.indexFor(ctx, f)
	if err != nil {
		return nil, err
	}
	q, now := j.newQuery(gone), time.Now().UTC()
	q.selectRuns(f, now)
	if (index == "runs_by_status" || index == "runs_by_pipeline") && !selectsStatus(f) {
		q.require(anyStatus)
	}
	keys := `SELECT key FROM runs` + j.using(index) + q.page(order.columns(q), after, f.Ascending, f.Limit)
	return j.summaries(ctx, q, keys, order, now)
}

// indexFor chooses the index that finds a list's first page soonest, if the database wants to be told.
func (j *Journal) indexFor(ctx context.Context, f record.Filter) (string, error) {
	switch {
	case !j.dialect.NamesIndexes || len(f.Groups.In) > 0:
		return "", nil
	case f.IDPrefix != "":
		return "runs_by_id", nil
	case f.RerunOf != "":
		return "reruns", nil
	case f.Parent != "":
		return "runs_by_parent", nil
	}
	few, err := j.fewEnded(ctx, cmp.Or(f.Ended, f.Updated))
	switch {
	case few:
		return "runs_by_end", nil
	case namesTrigger(f):
		return "runs_by_invoker", err
	case f.Pipeline != "" || len(f.Pipelines.In) > 0 || f.Order == record.ByPipeline && !selectsStatus(f):
		return "runs_by_pipeline", err
	case selectsStatus(f):
		return "runs_by_status", err
	case f.Order == record.ByEnd:
		return "runs_by_end", err
	case f.TopLevel:
		return "runs_by_parent", err
	}
	return "runs_by_status", err
}

func (j *Journal) fewEnded(ctx context.Context, span record.Span) (few bool, err error) {
	if span == (record.Span{}) {
		return false, nil
	}
	q := j.newQuery(nil)
	text := fmt.Sprintf(`SELECT NOT EXISTS (SELECT 1 FROM runs WHERE %s LIMIT 1 OFFSET %d)`, q.between(finish, span), fewRuns)
	err = j.row(ctx, text, q.args...).Scan(&few)
	return few, err
}

// summaries reads the runs whose keys a statement selects. So only a page's own rows are read whole.
func (j *Journal) summaries(ctx context.Context, q *query, keys string, order runOrder, now time.Time) (all []record.Summary, err error) {
	q.conditions = []string{`key IN (` + keys + `)`}
	text := `SELECT key, id, pipeline, ` + q.status() + `, message, started, ended, parent, rerun_of, group_id, ` + isLatest +
		`, owner = '', cancel = 1, ` + eventsSoFar + `, details FROM runs` + q.page(order.columns(q), nil, order.ascending, 0)
	err = j.each(ctx, func(rows *sql.Rows) error {
		var run record.Summary
		var key int64
		var started, ended sql.NullInt64
		var encoded sql.RawBytes
		if err := rows.Scan(&key, &run.ID, &run.Pipeline, &run.Status, &run.Message, &started, &ended,
			&run.Parent, &run.RerunOf, &run.GroupID, &run.Latest, &run.Served, &run.Cancelling, &run.Events, &encoded); err != nil {
			return err
		}
		var shown details
		if json.Unmarshal(encoded, &shown, lenient) != nil {
			return ErrDamaged
		}
		run.Trigger, run.Caller, run.Parameters = shown.Trigger, shown.Caller, shown.Parameters
		run.Scope, run.Limited = shown.Scope, shown.Limited
		run.Start, run.End = fromMicros(started), fromMicros(ended)
		run.Updated, run.Cancelling = cmp.Or(run.End, run.Start), run.Cancelling && run.Status.Unfinished()
		if run.Status.Unfinished() {
			run.Updated = now
		} else if run.Status == record.Interrupted {
			run.Message = cmp.Or(run.Message, interruptedMessage)
		}
		run.Cursor = order.cursorOf(&run, key).String()
		all = append(all, run)
		return nil
	}, text, q.args...)
	return all, err
}

// A runOrder sorts by a text, if it has one, then by a time, and last by the order of arrival.
type runOrder struct {
	by        record.Order
	ascending bool
}

func (o runOrder) String() string { return fmt.Sprint(int(o.by), o.ascending) }

func (o runOrder) columns(q *query) []string {
	switch o.by {
	case record.ByEnd:
		return []string{finish, "key"}
	case record.ByPipeline:
		return []string{"folded", "started", "key"}
	case record.ByStatus:
		return []string{q.status(), "started", "key"}
	default:
		return []string{"started", "key"}
	}
}

func (o runOrder) cursorOf(run *record.Summary, key int64) cursor {
	c := cursor{Order: o.String(), Time: run.Start.UnixMicro(), Number: key}
	switch o.by {
	case record.ByEnd:
		if c.Time = run.End.UnixMicro(); run.End.IsZero() {
			c.Time = math.MaxInt64
		}
	case record.ByPipeline:
		c.Text = Fold(run.Pipeline)
	case record.ByStatus:
		c.Text = string(run.Status)
	case record.ByStart:
	}
	return c
}

// after returns the values that the columns have at a cursor, if there is one.
func (o runOrder) after(text string) ([]any, error) {
	if text == "" {
		return nil, nil
	}
	c, err := readCursor(text, o.String())
	if o.by == record.ByPipeline || o.by == record.ByStatus {
		return []any{c.Text, c.Time, c.Number}, err
	}
	return []any{c.Time, c.Number}, err
}
