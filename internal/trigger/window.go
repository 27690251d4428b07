package trigger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/trigger/calendar"
)

// The statuses that a window has beside those of a run.
const (
	Due     record.Status = "Due"     // it has not been started
	Waiting record.Status = "Waiting" // a window that it depends on has not succeeded
	Unknown record.Status = record.OutcomeUnknown
)

// CellOf returns the window that a firing is of. One from before the windows
// were cut differently counts for none.
func (s *Series) CellOf(f record.Fired) (int64, bool) {
	w := s.Window(s.Cell(f.Time))
	return w.Cell, w.Start.Equal(f.Time) && w.End.Equal(f.Until)
}

// History returns the latest runs of those of some windows that have had one, by number.
func (t *Trigger) History(ctx context.Context, journal record.Journal, cells calendar.Range) (map[int64]record.Fired, error) {
	if journal == nil || cells.Len() == 0 {
		return nil, nil
	}
	all, err := journal.Firings(ctx, t.Key, t.Series.Start(cells.First), t.Series.Start(cells.End-1))
	latest := make(map[int64]record.Fired, len(all))
	for _, fired := range all {
		if cell, ok := t.Series.CellOf(fired); ok {
			latest[cell] = fired
		}
	}
	return latest, err
}

// Producer returns the trigger whose period has a needed window, or else the first.
func (d Dependency) Producer(cell int64) *Trigger {
	for _, t := range d.On {
		if t.Series.Active.Has(cell) {
			return t
		}
	}
	return d.On[0]
}

// WhyWaiting is the message of a window that needs one which has not succeeded.
func (d Dependency) WhyWaiting(needed int64) string {
	on, state := d.Producer(needed), "has not succeeded"
	switch {
	case needed < on.Series.Active.First:
		state = fmt.Sprintf("lies before its start; give %s an earlier start, or %s a later one", on.Name, d.owner.Name)
	case needed >= on.Series.Active.End:
		state = fmt.Sprintf("lies after its end; give %s a later end, or %s an earlier one", on.Name, d.owner.Name)
	}
	return fmt.Sprintf("needs the window of %s from %s, which %s", on.Name, on.Series.Start(needed).Format(time.RFC3339), state)
}

// LostWork describes an activity of an ended run, or of its children, whose last
// attempt may or may not have taken effect. It is empty if there is none, and
// only then may the run's window be tried again unasked.
func LostWork(ctx context.Context, journal record.Journal, id string) (string, error) {
	r, err := readRun(ctx, journal, id)
	if r == nil {
		return "", err
	}
	last := map[string]*record.Attempt{}
	for _, attempt := range r.Attempts {
		last[attempt.Path] = attempt
	}
	for _, attempt := range r.Attempts {
		if last[attempt.Path] != attempt {
			continue
		}
		// A Validation only looks.
		if failure := attempt.Result.Error; failure != nil && failure.Code == record.OutcomeUnknown && attempt.Type != "Validation" {
			return attempt.Path + ": " + failure.Message, nil
		}
		if lost, err := LostWork(ctx, journal, attempt.Child); lost != "" || err != nil {
			return lost, err
		}
	}
	return "", nil
}

// readRun returns nil for a run that has been pruned or never was.
func readRun(ctx context.Context, journal record.Journal, id string) (*record.Run, error) {
	if id == "" {
		return nil, nil
	}
	found, err := record.Read(context.WithoutCancel(ctx), journal, id)
	if errors.Is(err, record.ErrNoRun) {
		return nil, nil
	}
	return found, err
}
