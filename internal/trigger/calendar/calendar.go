// Package calendar says when things are due: the recurrences of schedule
// triggers, Fabric's schedules, cron expressions and series of windows.
//
// Calendars are pure. They read no clock, never change, and find a firing
// without walking from their start. Their readers note what is wrong in a
// [jsontree.Reader], and return nil if they cannot give a calendar.
package calendar

import (
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/dotnet"
	"github.com/pipelark/pipelark/internal/jsontree"
)

// A Calendar is a series of instants.
type Calendar interface {
	// Next returns the first firing later than after, in UTC, or false if there is none.
	Next(after time.Time) (time.Time, bool)
}

// Coming returns the first count firings at or after from.
func Coming(c Calendar, from time.Time, count int) (firings []time.Time) {
	for at, ok := c.Next(justBefore(from)); ok && len(firings) < count; at, ok = c.Next(at) {
		firings = append(firings, at)
	}
	return firings
}

const (
	tick       = 100 * time.Nanosecond // the finest part of Azure's timestamps
	day        = 24 * time.Hour
	daysInWeek = 7
)

// A period limits a calendar to the firings from start to end, both included.
type period struct {
	Calendar
	start, end time.Time
}

func (p period) Next(after time.Time) (time.Time, bool) {
	if after.Before(p.start) {
		after = justBefore(p.start)
	}
	at, ok := p.Calendar.Next(after)
	return at, ok && !at.After(p.end)
}

// endOfTime is the last instant that Azure's timestamps hold.
func endOfTime() time.Time { return justBefore(time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)) }

func justBefore(t time.Time) time.Time { return t.Add(-time.Nanosecond) }

// A wallClock turns a calendar of clock readings, held as if they were UTC,
// into instants. A reading that a zone skips or repeats fires once.
type wallClock struct {
	readings Calendar
	zone     *time.Location
}

// No zone puts its clocks back by more than this.
const longestRepeat = 3 * time.Hour

func (w wallClock) Next(after time.Time) (time.Time, bool) {
	from := dotnet.WallClock(after, w.zone)
	if _, change := after.In(w.zone).ZoneBounds(); !change.IsZero() && change.Sub(after) <= longestRepeat {
		from = from.Add(-longestRepeat) // readings that are past may come again
	}
	for reading, ok := w.readings.Next(from); ok; reading, ok = w.readings.Next(reading) {
		if at := instant(reading, w.zone); at.After(after) {
			return at, true
		}
	}
	return time.Time{}, false
}

// instant returns when a zone's clocks show a reading, or else when they skip it.
func instant(reading time.Time, zone *time.Location) time.Time {
	if at, shown := dotnet.Instant(reading, zone); shown {
		return at
	}
	_, offsetBefore := reading.Add(-day).In(zone).Zone()
	change, _ := reading.Add(-time.Duration(offsetBefore) * time.Second).In(zone).ZoneBounds()
	return change.UTC()
}

func readZone(r *jsontree.Reader, n jsontree.Node) *time.Location {
	name := strings.TrimSpace(r.String(n))
	zone, known := dotnet.Location(name)
	if known {
		return zone
	}
	if name != "" {
		r.Errorf(n, "unknown-time-zone", "no time zone is named '%s'", name).
			WithHint("use a Windows name such as 'W. Europe Standard Time', or an IANA name such as 'Europe/Berlin'")
	}
	return time.UTC
}

// ReadTime reads a timestamp as an instant. One without a zone of its own is a
// reading of the given zone's clocks.
func ReadTime(r *jsontree.Reader, n jsontree.Node, zone *time.Location, fallback time.Time) time.Time {
	if n.IsNull() {
		return fallback
	}
	stamp, ok := dotnet.ParseTimestamp(n.Text())
	switch {
	case !ok:
		r.Mismatch(n, "a time such as 2027-01-31T06:00:00Z")
		return fallback
	case stamp.Kind == dotnet.Unspecified:
		stamp.Time = instant(stamp.Time, zone)
	}
	return stamp.Time.UTC().Truncate(tick)
}

// ReadPeriod reads a start and an end, which are the least and the greatest
// time if they are left out.
func ReadPeriod(r *jsontree.Reader, from, to jsontree.Node, zone *time.Location) (start, end time.Time) {
	start, end = ReadTime(r, from, zone, time.Time{}), ReadTime(r, to, zone, endOfTime())
	if end.Before(start) {
		r.Errorf(to, "impossible-recurrence", "'%s' is before '%s'", to.Key(), from.Key()).WithHint("change one of them")
	}
	return start, end
}

// checked returns c, unless its reader noted an error or it never fires.
func checked(r *jsontree.Reader, known int, at jsontree.Node, c Calendar, start time.Time) Calendar {
	if r.Problems[known:].Err() != nil {
		return nil
	}
	if _, fires := c.Next(justBefore(start)); !fires {
		r.Errorf(at, "impossible-recurrence", "this schedule never fires").
			WithHint("no date and time meets all of its settings; look for a day that its months lack, or a time that its interval steps over")
		return nil
	}
	return c
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}
