package scheduler

import (
	"context"
	"math"
	"sort"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/trigger/calendar"
)

// The bounds on one look at an upstream.
const (
	newestPerLook = 64 // more than any trigger's concurrency
	readsPerSweep = 16
	rowsPerSweep  = 1000
)

// An upstream is one dependency of a trigger, with the windows that are known to meet it.
type upstream struct {
	trigger.Dependency
	journal   record.Store
	grid      *trigger.Series
	succeeded calendar.Set

	fresh   bool      // it has been looked at in this step
	sweptAt time.Time // when a sweep last found nothing
	sweptTo int64     // the next sweep starts at this window
}

func upstreamsOf(t *trigger.Trigger, journal record.Store) (all []*upstream) {
	for _, d := range t.Series.Dependencies {
		all = append(all, &upstream{Dependency: d, journal: journal, grid: d.On[0].Series, sweptTo: math.MinInt64})
	}
	return all
}

// needed is empty for a window whose needs cannot be worked out. Its run fails
// to be made for the same reason, which is then recorded.
func (u *upstream) needed(w trigger.Window) calendar.Range {
	cells, err := u.Needed(w)
	if err != nil {
		return calendar.Range{}
	}
	return cells
}

func (u *upstream) lacks(w trigger.Window) bool {
	_, lacks := u.succeeded.FirstMissing(u.needed(w))
	return lacks
}

// holdsBack returns the stretch of some windows, around one of them, that waits
// for the same gap in what has succeeded. It is empty if that one need not wait.
// Later windows need later ones, so the stretch is found without walking it.
func (u *upstream) holdsBack(series *trigger.Series, cell int64, cells calendar.Range) calendar.Range {
	missing, lacks := u.succeeded.FirstMissing(u.needed(series.Window(cell)))
	if !lacks {
		return calendar.Range{}
	}
	gap, _ := u.succeeded.Around(missing)
	reach := func(most, direction int64) int64 {
		return int64(sort.Search(int(most), func(i int) bool {
			return u.needed(series.Window(cell+direction*int64(i+1))).Within(gap).Len() == 0
		}))
	}
	return calendar.Range{First: cell - reach(cell-cells.First, -1), End: cell + 1 + reach(cells.End-cell-1, 1)}
}

// read takes in the entries that a filter selects. It returns them, and how many told something new.
func (u *upstream) read(ctx context.Context, filter record.FiringFilter) (all []record.Fired, news int, err error) {
	for _, t := range u.On {
		filter.Keys = append(filter.Keys, t.Key)
	}
	all, err = u.journal.TriggerRuns(ctx, filter)
	for _, fired := range all {
		cell, ok := u.grid.CellOf(fired)
		if _, known := u.succeeded.Around(cell); !ok || fired.Key != u.Producer(cell).Key || known == (fired.Status == record.Succeeded) {
			continue
		}
		if news++; fired.Status == record.Succeeded {
			u.succeeded.Add(calendar.One(cell))
		} else {
			u.succeeded.Remove(calendar.One(cell))
		}
	}
	return all, news, err
}

func (u *upstream) among(cells calendar.Range) record.FiringFilter {
	return record.FiringFilter{From: u.grid.Start(cells.First), To: u.grid.Start(cells.End - 1)}
}

// look learns of windows that have succeeded since. Those are usually the newest,
// but a rerun or a backfill can mend any, so the gaps are swept too, a part at a time.
func (u *upstream) look(ctx context.Context, t *turn) error {
	u.fresh = true
	newest, news, err := u.read(ctx, record.FiringFilter{Descending: true, Limit: newestPerLook})
	t.fruitful = t.fruitful || news > 0
	if err != nil || len(newest) < newestPerLook || now().Sub(u.sweptAt) < pollInterval {
		return err
	}
	oldest, _, err := u.read(ctx, record.FiringFilter{Limit: 1})
	if err != nil || len(oldest) == 0 {
		return err
	}
	news, err = u.sweep(ctx, calendar.Range{First: u.grid.Cell(oldest[0].Time), End: u.grid.Cell(newest[len(newest)-1].Time) + 1})
	if news == 0 {
		u.sweptAt = now()
	} else {
		t.fruitful = true
		t.wakeBy(now())
	}
	return err
}

// sweep reads on in the gaps among some windows, and starts over once it is through.
func (u *upstream) sweep(ctx context.Context, cells calendar.Range) (news int, _ error) {
	for reads, rows := 0, 0; reads < readsPerSweep && rows < rowsPerSweep; reads++ {
		first, found := u.succeeded.FirstMissing(cells.Within(calendar.Range{First: u.sweptTo, End: cells.End}))
		if !found {
			u.sweptTo = math.MinInt64
			break
		}
		gap, _ := u.succeeded.Around(first)
		gap = gap.Within(calendar.Range{First: first, End: cells.End})
		filter := u.among(gap)
		filter.Limit = rowsPerSweep
		all, fresh, err := u.read(ctx, filter)
		if err != nil {
			return news, err
		}
		if u.sweptTo, rows, news = gap.End, rows+len(all), news+fresh; len(all) == rowsPerSweep {
			u.sweptTo = max(u.grid.Cell(all[len(all)-1].Time), first+1)
		}
	}
	return news, nil
}

// confirm asks the journal whether what a window needs still stands, since a
// window that had succeeded may have been run again.
func (u *upstream) confirm(ctx context.Context, w trigger.Window) (bool, error) {
	cells := u.needed(w)
	if cells.Len() == 0 {
		return true, nil
	}
	filter := u.among(cells)
	filter.Statuses = record.Unsuccessful()
	_, _, err := u.read(ctx, filter)
	return !u.lacks(w), err
}

// whyWaiting returns what each of some windows still waits for, of those that do.
func (s *Scheduler) whyWaiting(ctx context.Context, t *trigger.Trigger, cells []int64) (map[int64]string, error) {
	why := map[int64]string{}
	for _, u := range upstreamsOf(t, s.journal) {
		span := calendar.Range{First: math.MaxInt64, End: 0}
		for _, cell := range cells {
			if needed := u.needed(t.Series.Window(cell)); needed.Len() > 0 {
				span = calendar.Range{First: min(span.First, needed.First), End: max(span.End, needed.End)}
			}
		}
		if span.Len() == 0 {
			continue
		}
		if _, _, err := u.read(ctx, u.among(span)); err != nil {
			return nil, err
		}
		for _, cell := range cells {
			if missing, lacks := u.succeeded.FirstMissing(u.needed(t.Series.Window(cell))); lacks && why[cell] == "" {
				why[cell] = u.WhyWaiting(missing)
			}
		}
	}
	return why, nil
}
