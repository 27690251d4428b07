package sqljournal

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

const (
	// finish is a run's end, or for a run without one a time after all others. It has an index.
	finish = `coalesce(ended, ` + never + `)`
	never  = `9223372036854775807`

	// A group's first run has the group's id, so only the others need an index.
	isLater  = `group_id <> id`
	isLatest = `NOT EXISTS (SELECT 1 FROM runs AS later WHERE later.group_id = runs.group_id AND later.group_id <> later.id AND later.key > runs.key)`

	// Naming every status lets an index that starts with it serve a list of all.
	anyStatus = `status IN ('Queued', 'InProgress', 'Succeeded', 'Failed', 'TimedOut', 'Cancelled', 'Skipped', 'Inactive', 'Interrupted')`
)

// A client that asks for the runs updated until now means a moment that has passed when we hear of it.
const stillNow = time.Minute

// selectRuns adds the conditions of a filter.
func (q *query) selectRuns(f record.Filter, now time.Time) {
	if f.IDPrefix != "" {
		q.where(`id >= %s AND id < %s`, f.IDPrefix, f.IDPrefix+"~")
	}
	if f.Pipeline != "" {
		q.where(`folded = %s`, Fold(f.Pipeline))
	}
	if f.RerunOf != "" {
		q.where(`rerun_of = %s AND rerun_of <> ''`, f.RerunOf)
	}
	if f.Parent != "" {
		q.where(`parent = %s`, f.Parent)
	}
	if f.Trigger != "" {
		q.where(`invoker = %s`, Fold(f.Trigger))
	}
	if namesTrigger(f) {
		q.require(`invoker <> 'manual'`)
	}
	if f.TopLevel {
		q.require(`parent = ''`)
	}
	if f.LatestOnly {
		q.require(isLatest)
	}
	if len(f.Pipelines.In) > 0 {
		q.require(q.among("folded", convert(f.Pipelines.In, Fold)))
	}
	if groups := f.Groups.In; len(groups) > 0 {
		q.require(fmt.Sprintf(`key IN (SELECT key FROM runs WHERE %s AND group_id = id UNION ALL SELECT key FROM runs WHERE %s AND %s)`,
			q.among("id", groups), q.among("group_id", groups), isLater))
	}
	q.except("folded", convert(f.Pipelines.NotIn, Fold))
	q.except("group_id", f.Groups.NotIn)
	q.selectStatuses(f)
	q.selectTimes(f, now)
}

// namesTrigger reports whether the index of invokers serves a filter. It leaves out the runs started by hand.
func namesTrigger(f record.Filter) bool { return f.Trigger != "" && Fold(f.Trigger) != "manual" }

func (q *query) except(column string, values []string) {
	if len(values) > 0 {
		q.require(`NOT (` + q.among(column, values) + `)`)
	}
}

// selectStatuses finds the statuses that pass, and asks for those, as an index can answer that.
func (q *query) selectStatuses(f record.Filter) {
	if f.Carried {
		q.require(`carried = 1`)
	}
	if !selectsStatus(f) {
		return
	}
	shown := slices.DeleteFunc(append(record.Unsuccessful(), record.Succeeded), func(s record.Status) bool {
		return f.Status != "" && s != f.Status || f.Carried && !s.Unfinished() ||
			len(f.Statuses.In) > 0 && !slices.Contains(f.Statuses.In, s) || slices.Contains(f.Statuses.NotIn, s)
	})
	stored := shown
	if len(q.gone) > 0 {
		q.require(q.among(q.status(), convert(shown, statusText)))
		if slices.Contains(shown, record.Interrupted) {
			stored = append(stored, record.Queued, record.InProgress)
		}
	}
	q.require(q.among("status", convert(stored, statusText)))
}

func selectsStatus(f record.Filter) bool {
	return f.Status != "" || f.Carried || len(f.Statuses.In)+len(f.Statuses.NotIn) > 0
}

func (q *query) selectTimes(f record.Filter, now time.Time) {
	q.within("started", f.Started, time.Time.UnixMicro)
	if f.Ended != (record.Span{}) {
		q.require(q.between(finish, f.Ended))
	}
	if span := f.Updated; span != (record.Span{}) {
		q.within("started", record.Span{To: span.To}, time.Time.UnixMicro)
		holdsNow := !span.From.After(now) && (span.To.IsZero() || span.To.After(now.Add(-stillNow)))
		q.require(fmt.Sprintf(`(%s OR %s = %s AND CASE WHEN %s THEN %s ELSE %t END)`,
			q.between(finish, span), finish, never, q.abandoned(), q.between("started", span), holdsNow))
	}
}

// between never holds for the finish of a run without an end.
func (q *query) between(column string, span record.Span) string {
	from, to := int64(math.MinInt64), int64(math.MaxInt64-1)
	if !span.From.IsZero() {
		from = span.From.UnixMicro()
	}
	if !span.To.IsZero() {
		to = span.To.UnixMicro()
	}
	return column + ` BETWEEN ` + q.arg(from) + ` AND ` + q.arg(to)
}
