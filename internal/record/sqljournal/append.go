package sqljournal

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/record"
)

// Append implements [record.Journal].
func (j *Journal) Append(ctx context.Context, batches []record.Batch) error {
	for {
		a := appending{Journal: j, texts: map[*definitions]bool{}}
		err := a.write(ctx, batches)
		if !errors.Is(err, errDefinitionsPruned) {
			return j.explain(err)
		}
		j.digests.forget()
	}
}

// An appending is the transaction of one Append. It first adds rows, which takes each batch's
// place in its run. Then, in its turn, it checks and changes what runs have in common.
type appending struct {
	*Journal
	gone    []string
	texts   map[*definitions]bool
	rows    []Step
	changes []Step
}

func (a *appending) write(ctx context.Context, batches []record.Batch) (err error) {
	if slices.ContainsFunc(batches, countsLiveRuns) {
		if a.gone, err = a.goneOwners(ctx); err != nil {
			return err
		}
	}
	for _, batch := range a.inLockingOrder(batches) {
		if err := a.addRows(ctx, batch); err != nil {
			return err
		}
	}
	for _, batch := range batches {
		a.addChanges(batch)
	}
	inserts, checks := definitionSteps(a.texts)
	if err := a.backend.Write(ctx, slices.Concat(inserts, a.rows, a.inTurn(append(checks, a.changes...)))); err != nil {
		return err
	}
	for text := range a.texts {
		text.stored.Store(true)
	}
	return nil
}

func countsLiveRuns(batch record.Batch) bool {
	return slices.ContainsFunc(batch.Events, func(e record.Event) bool {
		return e.Taken != nil && e.Taken.Limit > 0 || e.Started != nil && e.Started.Firing != nil && e.Started.Firing.Most > 0
	})
}

// inLockingOrder keeps two transactions from each waiting for a row of the other.
func (a *appending) inLockingOrder(batches []record.Batch) []record.Batch {
	if a.dialect.Turn == "" {
		return batches
	}
	return slices.SortedStableFunc(slices.Values(batches), func(x, y record.Batch) int { return strings.Compare(x.Run, y.Run) })
}

func (a *appending) addRows(ctx context.Context, batch record.Batch) error {
	if len(batch.Events) > 0 && batch.Events[0].Started != nil {
		if err := a.addRun(ctx, batch.Run, batch.Events[0]); err != nil {
			return err
		}
	}
	rows, err := eventRows(batch)
	a.rows = append(a.rows, rows...)
	return err
}

// details are what lists show of a run's start, and do not select by.
type details struct {
	Trigger    record.Trigger `json:"invokedBy"`
	Caller     string         `json:"parentPipelineName,omitzero"`
	Parameters jsontext.Value `json:"parameters,omitzero"`
	Scope      string         `json:"scope,omitzero"`
	Limited    bool           `json:"limited,omitzero"`
}

func (a *appending) addRun(ctx context.Context, id string, e record.Event) error {
	start := e.Started
	shown, err := json.Marshal(details{start.Trigger, start.Caller, start.Parameters, start.Origin.Scope, start.Limit > 0}, lenient)
	if err != nil {
		return err
	}
	owner, status, carried := "", record.InProgress, 0
	if start.Queued {
		status = record.Queued
	}
	if !start.Served {
		if owner, err = a.backend.Own(ctx); err != nil {
			return err
		}
	} else if start.Parent == "" || start.Detached {
		carried = 1
	}
	text := a.digests.of(start.Definitions)
	a.texts[text] = true
	a.rows = append(a.rows, step(`INSERT INTO runs
		(id, pipeline, folded, status, started, parent, rerun_of, group_id, invoker, owner, carried, definitions, details)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		id, start.Pipeline, Fold(start.Pipeline), string(status), e.At.UnixMicro(), start.Parent, start.RerunOf,
		cmp.Or(start.GroupID, id), Fold(start.Trigger.Name), owner, carried, text.digest[:], shown).orElse(record.ErrFenced))
	return nil
}

func (a *appending) change(steps ...Step) { a.changes = append(a.changes, steps...) }

func (a *appending) addChanges(batch record.Batch) {
	for i := range batch.Events {
		e := &batch.Events[i]
		if e.Sealed != nil {
			a.change(putBox(batch.Run, *e.Sealed, `UPDATE SET box = excluded.box`))
		}
		switch {
		case e.Started != nil && e.Started.Firing != nil:
			a.takeFiring(batch.Run, e.Started)
		case e.Started != nil && e.Started.Resumes && e.Started.Parent == "":
			a.checkNotRerun(batch.Run, e.Started.RerunOf)
		case e.Taken != nil:
			a.take(batch.Run, e.Taken)
		case e.Ended != nil:
			a.end(batch.Run, e)
		}
	}
}

// checkNotRerun keeps two processes from going on from one run, which would do the rest twice.
func (a *appending) checkNotRerun(id, earlier string) {
	a.change(step(`SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM runs WHERE rerun_of = $1 AND rerun_of <> '' AND id <> $2)`, earlier, id).
		orElse(fmt.Errorf("%w %s; 'pipelark runs' shows how that went", record.ErrRerun, earlier)))
}

func (a *appending) take(id string, take *record.Take) {
	if take.Limit > 0 {
		a.checkRoom(id, take)
	}
	a.change(step(`UPDATE runs SET status = 'InProgress' WHERE id = $1 AND status = 'Queued'`, id))
}

// checkRoom counts no further than the limit, however long the queue is.
func (a *appending) checkRoom(id string, take *record.Take) {
	q := a.newQuery(a.gone)
	live := `SELECT 1 FROM runs` + a.using("runs_by_pipeline") + ` WHERE folded = taken.folded AND NOT ` + q.abandoned()
	ahead := live + ` AND status = 'InProgress'`
	if take.InOrder {
		ahead += ` UNION ALL ` + live + ` AND status = 'Queued' AND (started, key) < (taken.started, taken.key)`
	}
	text := fmt.Sprintf(`SELECT 1 FROM runs AS taken WHERE id = %s AND (status <> 'Queued' OR NOT EXISTS (%s LIMIT 1 OFFSET %s))`,
		q.arg(id), ahead, q.arg(take.Limit-1))
	a.change(step(text, q.args...).orElse(record.ErrBusy))
}

func (a *appending) end(id string, e *record.Event) {
	const ending = ` SET status = $2, message = $3, ended = $4 WHERE `
	args := []any{id, string(e.Ended.Status), e.Ended.Message, e.At.UnixMicro()}
	a.change(
		step(`UPDATE runs`+ending+`id = $1`, args...),
		step(`UPDATE firings`+ending+`run = $1 AND `+running, args...),
		step(`DELETE FROM boxes WHERE run = $1`, id),
	)
}
