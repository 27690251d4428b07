package sqljournal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"
)

// How many runs one transaction removes. What may go is found beforehand and
// without a lock, which is safe since a finished family stays so.
const prunedAtOnce = 200

// Prune implements [record.Journal].
func (j *Journal) Prune(ctx context.Context, before time.Time, keep int) (int, error) {
	p := pruning{Journal: j}
	err := p.prune(ctx, before, keep)
	return p.removed, j.explain(err)
}

type pruning struct {
	*Journal
	gone    []string
	removed int
	rest    time.Duration // before the next transaction
}

func (p *pruning) prune(ctx context.Context, before time.Time, keep int) (err error) {
	if p.gone, err = p.goneOwners(ctx); err != nil {
		return err
	}
	after := []any{before.UnixMicro(), int64(0)}
	if keep > 0 {
		var started, key int64
		err := p.row(ctx, `SELECT started, key FROM runs WHERE parent = '' ORDER BY started DESC, key DESC LIMIT 1 OFFSET $1`, keep-1).Scan(&started, &key)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		if started < before.UnixMicro() {
			after = []any{started, key}
		}
	}
	for edge := after; ; {
		var roots []string
		if roots, after, err = p.nextRoots(ctx, after, edge); err != nil {
			return err
		}
		if len(roots) == 0 {
			return p.removeDefinitions(ctx)
		}
		if err := p.removeFamilies(ctx, roots); err != nil {
			return err
		}
	}
}

// nextRoots lists some top-level runs that are older than a start and key. The latest run of
// a window that has not succeeded stays, since it tells what may be done again. So does a run
// with a rerun that has not succeeded and is going or no older than the edge: it tells what is done.
func (p *pruning) nextRoots(ctx context.Context, after, edge []any) (roots []string, last []any, err error) {
	q := p.newQuery(nil)
	q.where(`NOT EXISTS (SELECT 1 FROM runs AS later WHERE later.group_id = runs.group_id AND later.group_id <> later.id AND later.key > runs.key
		AND later.status <> 'Succeeded' AND (later.ended IS NULL AND NOT `+q.among("later.owner", p.gone)+` OR (later.started, later.key) >= (%s, %s)))`, edge...)
	q.require(`parent = ''`)
	q.require(`NOT EXISTS (SELECT 1 FROM firings WHERE run = id AND ` + unsuccessful + ` AND until > time)`)
	text := `SELECT id, started, key FROM runs` + p.using("runs_by_parent") + q.page([]string{"started", "key"}, after, false, 10*prunedAtOnce)
	err = p.each(ctx, func(rows *sql.Rows) error {
		var id string
		var started, key int64
		err := rows.Scan(&id, &started, &key)
		roots, last = append(roots, id), []any{started, key}
		return err
	}, text, q.args...)
	return roots, last, err
}

// removeFamilies removes top-level runs with all the runs below them, unless one of those is still going.
// Children go first, so that a prune that is cut short leaves none without its parent.
func (p *pruning) removeFamilies(ctx context.Context, roots []string) error {
	q := p.newQuery(p.gone)
	going := `ended IS NULL AND NOT ` + q.abandoned()
	text := fmt.Sprintf(`WITH RECURSIVE family (root, id, depth, going) AS (
			SELECT key, id, 0, %[1]s FROM runs WHERE %[2]s
			UNION ALL SELECT root, runs.id, depth + 1, %[1]s FROM family JOIN runs ON runs.parent = family.id)
		SELECT id FROM family WHERE root NOT IN (SELECT root FROM family WHERE going) ORDER BY root, depth DESC`, going, q.among("id", roots))
	ids, err := p.texts(ctx, text, q.args...)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(ids, prunedAtOnce) {
		among := fmt.Sprintf(p.dialect.Among, "$1")
		list := p.dialect.List(some)
		err := p.write(ctx,
			step(`UPDATE firings SET status = 'Interrupted' WHERE `+running+` AND run `+among, list),
			step(`DELETE FROM boxes WHERE run `+among, list),
			step(`DELETE FROM events WHERE run IN (SELECT key FROM runs WHERE id `+among+`)`, list),
			step(`DELETE FROM runs WHERE id `+among, list))
		if err != nil {
			return err
		}
		p.removed += len(some)
	}
	return nil
}

// removeDefinitions looks before it takes the lock, as that reads every run and seldom finds any.
func (p *pruning) removeDefinitions(ctx context.Context) error {
	const unused = ` FROM definitions WHERE digest NOT IN (SELECT DISTINCT definitions FROM runs)`
	if p.removed == 0 {
		return nil
	}
	var found bool
	if err := p.row(ctx, `SELECT EXISTS (SELECT 1`+unused+`)`).Scan(&found); err != nil || !found {
		return err
	}
	return p.write(ctx, step(`DELETE`+unused))
}

// write leaves the journal to other writers for as long as it last held it.
func (p *pruning) write(ctx context.Context, steps ...Step) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(p.rest):
	}
	if p.dialect.Shrink != "" {
		steps = append(steps, step(p.dialect.Shrink))
	}
	start := time.Now()
	defer func() { p.rest = time.Since(start) }()
	return p.writeInTurn(ctx, steps...)
}
