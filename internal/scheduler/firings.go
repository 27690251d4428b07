package scheduler

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/trigger/calendar"
)

// A Firing is one moment or window of one of a trigger's targets, and how it
// stands. Its status may also be one of package trigger's.
type Firing struct {
	record.Fired
	Trigger *trigger.Trigger
	Target  int
	RetryAt time.Time // when its policy runs a failed window again, if the trigger is started
}

const idLayout = "20060102T150405.9999999Z"

// ID names the firing among all others.
func (f Firing) ID() string { return f.Time.UTC().Format(idLayout) + "-" + tagOf(f.Key) }

func tagOf(key string) string {
	digest := sha256.Sum256([]byte(key))
	return fmt.Sprintf("%x", digest[:4])
}

// Describe returns the firing that an entry under one of a trigger's keys stands for.
func (s *Scheduler) Describe(ctx context.Context, t *trigger.Trigger, fired record.Fired) (Firing, error) {
	f := Firing{Fired: fired, Trigger: t, Target: slices.Index(t.Keys(), fired.Key)}
	if t.Series == nil || f.Run == "" || f.Status == record.Succeeded || f.Status.Unfinished() {
		return f, nil
	}
	lost, err := s.lost.in(ctx, f.Run)
	if lost != "" {
		f.Status, f.Message = trigger.Unknown, lost
	}
	f.RetryAt, _ = retryAt(t.Series, f.Fired)
	return f, err
}

// retryAt returns when the policy of a series runs a window again, if it does.
func retryAt(series *trigger.Series, latest record.Fired) (time.Time, bool) {
	if latest.Status != record.Failed || latest.Tries > series.Retries {
		return time.Time{}, false
	}
	return latest.Ended.Add(series.RetryInterval), true
}

// Firings returns up to limit of a trigger's firings, the newest first, and the
// cursor of the next page if there is one. Of windows, it lists all that are due.
func (s *Scheduler) Firings(ctx context.Context, t *trigger.Trigger, cursor string, limit int) (page []Firing, next string, _ error) {
	if t.Series != nil && t.Calendar != nil {
		return s.windowPage(ctx, t, cursor, limit)
	}
	all, err := s.journal.TriggerRuns(ctx, record.FiringFilter{Keys: t.Keys(), Descending: true, After: cursor, Limit: limit + 1})
	if err != nil {
		return nil, "", err
	}
	if len(all) > limit {
		all, next = all[:limit], all[limit-1].Cursor
	}
	for _, fired := range all {
		f, err := s.Describe(ctx, t, fired)
		if err != nil {
			return nil, "", err
		}
		page = append(page, f)
	}
	return page, next, nil
}

func (s *Scheduler) windowPage(ctx context.Context, t *trigger.Trigger, cursor string, limit int) (page []Firing, next string, _ error) {
	cells := t.Series.DueBy(now())
	if cursor != "" {
		end, err := strconv.ParseInt(cursor, 10, 64)
		if err != nil {
			return nil, "", record.ErrCursor
		}
		cells.End = min(cells.End, max(end, cells.First))
	}
	if cells.Len() > int64(limit) {
		cells.First = cells.End - int64(limit)
		next = strconv.FormatInt(cells.First, 10)
	}
	page, err := s.windowsAmong(ctx, t, cells)
	return page, next, err
}

// windowsAmong returns how some windows that are due stand, the newest first.
func (s *Scheduler) windowsAmong(ctx context.Context, t *trigger.Trigger, cells calendar.Range) (all []Firing, _ error) {
	latest, err := t.History(ctx, s.journal, cells)
	if err != nil {
		return nil, err
	}
	var untried []int64
	for cell := cells.First; cell < cells.End; cell++ {
		if _, tried := latest[cell]; !tried {
			untried = append(untried, cell)
		}
	}
	why, err := s.whyWaiting(ctx, t, untried)
	for cell := cells.End - 1; cell >= cells.First && err == nil; cell-- {
		fired, tried := latest[cell]
		if !tried {
			w := t.Series.Window(cell)
			fired = record.Fired{Key: t.Key, Time: w.Start, Until: w.End, Status: trigger.Due}
		}
		if why[cell] != "" {
			fired.Status, fired.Message = trigger.Waiting, why[cell]
		}
		var f Firing
		f, err = s.Describe(ctx, t, fired)
		all = append(all, f)
	}
	return all, err
}

// firing returns the firing with an id: one in the journal, or a window that is due.
func (s *Scheduler) firing(ctx context.Context, t *trigger.Trigger, id string) (_ Firing, err error) {
	stamp, tag, _ := strings.Cut(id, "-")
	at, malformed := time.Parse(idLayout, stamp)
	target := slices.IndexFunc(t.Keys(), func(key string) bool { return tagOf(key) == tag })
	var found []Firing
	switch {
	case malformed != nil || target < 0:
	case t.Series != nil:
		if cell := t.Series.Cell(at); t.Series.Start(cell).Equal(at) && t.Series.DueBy(now()).Has(cell) {
			found, err = s.windowsAmong(ctx, t, calendar.One(cell))
		}
	default:
		var all []record.Fired
		all, err = s.journal.Firings(ctx, t.KeyOf(target), at, at)
		for _, fired := range all {
			found = append(found, Firing{Fired: fired, Trigger: t, Target: target})
		}
	}
	if err != nil {
		return Firing{}, err
	}
	if len(found) == 0 {
		return Firing{}, NotFound(fmt.Sprintf("the trigger '%s' has no firing '%s'", t.Name, id))
	}
	return found[0], nil
}

// Latest returns the newest of a trigger's firings that the journal holds, or nil.
func (s *Scheduler) Latest(ctx context.Context, t *trigger.Trigger) (*Firing, error) {
	all, err := s.journal.TriggerRuns(ctx, record.FiringFilter{Keys: t.Keys(), Descending: true, Limit: 1})
	if len(all) == 0 {
		return nil, err
	}
	f, err := s.Describe(ctx, t, all[0])
	return &f, err
}
