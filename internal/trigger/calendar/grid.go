package calendar

import (
	"fmt"
	"time"

	"github.com/pipelark/pipelark/internal/dotnet"
)

// A Grid cuts all of time into numbered cells, with no gap or overlap. Cell 0
// starts at the anchor plus the offset.
type Grid struct {
	anchor  time.Time
	offset  time.Duration
	seconds int64 // a cell's length, unless it is months
	months  int64
}

// The frequencies.
const (
	Minute = "Minute"
	Hour   = "Hour"
	Day    = "Day"
	Week   = "Week"
	Month  = "Month"
	year   = "Year"
)

// NewGrid returns the grid whose cells are interval units of a frequency long.
func NewGrid(anchor time.Time, offset time.Duration, frequency string, interval int) Grid {
	g := Grid{anchor: anchor.UTC(), offset: offset}
	units := int64(interval)
	switch frequency {
	case Minute:
		g.seconds = units * 60
	case Hour:
		g.seconds = units * 3600
	case Day:
		g.seconds = units * 86400
	case Week:
		g.seconds = units * daysInWeek * 86400
	case year:
		g.months = units * 12
	default:
		g.months = units
	}
	return g
}

// Truncate drops the parts of a time that are finer than a frequency. For
// weeks that is the time of day.
func Truncate(t time.Time, frequency string) time.Time {
	switch frequency {
	case Minute:
		return t.Truncate(time.Minute)
	case Hour:
		return t.Truncate(time.Hour)
	case Day, Week:
		return t.Truncate(day)
	}
	return t.Truncate(day).AddDate(0, 0, 1-t.Day())
}

// Start returns where a cell starts, which is where the one before it ends.
func (g Grid) Start(cell int64) time.Time {
	if g.months > 0 {
		return dotnet.AddMonths(g.anchor, int(cell*g.months)).Add(g.offset)
	}
	// Counted in seconds, since a Duration holds only 292 years.
	return time.Unix(g.anchor.Unix()+cell*g.seconds, int64(g.anchor.Nanosecond())).UTC().Add(g.offset)
}

// Cell returns the cell that holds an instant.
func (g Grid) Cell(t time.Time) int64 {
	var cell int64
	if plain := t.UTC().Add(-g.offset); g.months > 0 {
		cell = floorDiv(int64((plain.Year()-g.anchor.Year())*12+int(plain.Month()-g.anchor.Month())), g.months)
	} else {
		cell = floorDiv(plain.Unix()-g.anchor.Unix(), g.seconds)
	}
	if g.Start(cell).After(t) {
		cell--
	}
	return cell
}

// Overlapping returns the cells that share some time with [start, end).
func (g Grid) Overlapping(start, end time.Time) Range {
	return Range{g.Cell(start), g.Cell(justBefore(end)) + 1}
}

// Starting returns the cells that start in [start, end).
func (g Grid) Starting(start, end time.Time) Range {
	return Range{g.Cell(justBefore(start)) + 1, g.Cell(justBefore(end)) + 1}
}

// Equal reports whether two grids cut time at the same instants.
func (g Grid) Equal(other Grid) bool {
	return g.seconds == other.seconds && g.months == other.months && other.Start(other.Cell(g.Start(0))).Equal(g.Start(0))
}

// Cuts describes where the grid cuts time. It is the same for grids that are equal.
func (g Grid) Cuts() string {
	return fmt.Sprintf("%d months %d seconds %s", g.months, g.seconds, g.Start(g.Cell(time.Unix(0, 0))).Format(time.RFC3339Nano))
}

// A Range is the cells from First up to, but without, End.
type Range struct{ First, End int64 }

// Within returns the cells that are in both ranges.
func (r Range) Within(other Range) Range {
	return Range{max(r.First, other.First), min(r.End, other.End)}
}

// One returns the range of a single cell.
func One(cell int64) Range { return Range{cell, cell + 1} }

// Has reports whether a cell is in the range.
func (r Range) Has(cell int64) bool { return r.First <= cell && cell < r.End }

// Len counts the cells.
func (r Range) Len() int64 { return max(r.End-r.First, 0) }
