package trigger

import (
	"math"
	"time"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/dotnet"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/trigger/calendar"
)

// A Series is the windows of a tumbling window trigger, or the slices of a
// version 1 activity.
type Series struct {
	calendar.Windows
	model.Pace
	Dependencies []Dependency
}

// A Window is the time from Start up to, but without, End.
type Window struct {
	Cell       int64 // its number in the series
	Start, End time.Time
}

// Window returns the window with a number.
func (s *Series) Window(cell int64) Window { return Window{cell, s.Start(cell), s.Start(cell + 1)} }

// A Dependency holds a window back until some other windows have succeeded.
type Dependency struct {
	// On has one trigger, unless several version 1 pipelines produce a dataset,
	// each in its own period. Their windows have the same bounds.
	On []*Trigger

	owner  *Trigger
	period func(Window) (start, end time.Time, err error)
}

// Upstream returns the triggers whose windows those of t depend on.
func (t *Trigger) Upstream() (all Triggers) {
	if t.Series != nil {
		for _, dependency := range t.Series.Dependencies {
			all = append(all, dependency.On...)
		}
	}
	return all
}

// Needed returns the windows of On[0] that a window waits for. Of its own
// series, those are only earlier ones since the start.
func (d Dependency) Needed(w Window) (calendar.Range, error) {
	start, end, err := d.period(w)
	needed := d.On[0].Series.Overlapping(start, end)
	if len(d.On) == 1 && d.On[0] == d.owner {
		needed = needed.Within(calendar.Range{First: d.owner.Series.Active.First, End: w.Cell})
	}
	return needed, err
}

// Azure's bounds and defaults for a tumbling window trigger.
const (
	mostConcurrency     = 50
	defaultRetrySeconds = 30
	mostRetrySeconds    = 86400
	mostInterval        = 1_000_000
)

const (
	selfDependency  = "SelfDependencyTumblingWindowTriggerReference"
	otherDependency = "TumblingWindowTriggerDependencyReference"
)

func (r *reader) tumbling(n jsontree.Node) *Series {
	start, end := calendar.ReadPeriod(&r.Reader, r.Require(n.Get("startTime")), n.Get("endTime"), time.UTC)
	frequency := r.Choice(r.Require(n.Get("frequency")), calendar.Hour, calendar.Minute, calendar.Hour, calendar.Day, calendar.Week, calendar.Month)
	grid := calendar.NewGrid(start, 0, frequency, r.Int(r.Require(n.Get("interval")), 1, 1, mostInterval))
	return &Series{
		// A last window that would pass the end does not run.
		Grid: grid, Active: calendar.Range{End: grid.Cell(end)}, Delay: readSpan(&r.Reader, n.Get("delay"), 0, math.MaxInt64, "a time of zero or more"),
		Concurrency:   r.Int(n.Get("maxConcurrency"), 1, 1, mostConcurrency),
		Retries:       r.Int(n.Get("retryPolicy", "count"), 0, 0, math.MaxInt32),
		RetryInterval: time.Duration(r.Int(n.Get("retryPolicy", "intervalInSeconds"), defaultRetrySeconds, 0, mostRetrySeconds)) * time.Second,
	}
}

func (t *Trigger) readDependencies(list jsontree.Node, all Triggers) {
	r := &jsontree.Reader{Problems: t.Problems}
	for n := range r.Array(list) {
		var offset time.Duration
		on := t
		if r.Choice(n.Get("type"), otherDependency, otherDependency, selfDependency) == selfDependency {
			offset = readSpan(r, r.Require(n.Get("offset")), math.MinInt64, -1, "a negative time")
		} else {
			on = upstream(r, n.Get("referenceTrigger", "referenceName"), all)
			offset = readSpan(r, n.Get("offset"), math.MinInt64, math.MaxInt64, "a time")
		}
		size := readSpan(r, n.Get("size"), 1, math.MaxInt64, "a time above zero")
		period := func(w Window) (start, end time.Time, _ error) {
			if size > 0 {
				w.End = w.Start.Add(size)
			}
			return w.Start.Add(offset), w.End.Add(offset), nil
		}
		if on != nil {
			t.Series.Dependencies = append(t.Series.Dependencies, Dependency{On: []*Trigger{on}, owner: t, period: period})
		}
	}
	t.Problems = r.Problems
}

// upstream returns the trigger that a dependency names, or nil after noting why not.
func upstream(r *jsontree.Reader, name jsontree.Node, all Triggers) *Trigger {
	var tumbling []string
	for _, t := range all {
		if t.Series != nil {
			tumbling = append(tumbling, t.Name)
		}
	}
	switch found := all.Find(name.Text()); {
	case r.Require(name).IsNull():
	case found != nil && found.Series == nil && found.Problems.Err() != nil:
		r.Errorf(name, "invalid-trigger", "this depends on '%s', which cannot be read", found.Name).WithHint("mend that trigger first; 'pipelark check' shows its mistake")
	case found == nil || found.Series == nil:
		r.Errorf(name, "unknown-trigger", "no tumbling window trigger is named '%s'", name.Text()).WithHint(diag.Suggest(name.Text(), tumbling))
	default:
		return found
	}
	return nil
}

// readSpan reads a span of time, which is zero if it is left out.
func readSpan(r *jsontree.Reader, n jsontree.Node, least, most time.Duration, want string) time.Duration {
	span, ok := dotnet.ParseTimeSpan(n.Text())
	if !n.IsNull() && (!ok || span < least || span > most) {
		r.Mismatch(n, want+" as [-][days.]hh:mm:ss")
		return 0
	}
	return span
}
