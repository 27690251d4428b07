package calendar

import "time"

// Windows are some cells of a grid, each of which falls due once. As a
// [Calendar] they give those moments.
type Windows struct {
	Grid
	Active     Range
	Delay      time.Duration
	DueAtStart bool // and otherwise at the end
}

// Due returns when a window falls due.
func (w Windows) Due(cell int64) time.Time {
	if !w.DueAtStart {
		cell++
	}
	return w.Start(cell).Add(w.Delay)
}

// DueBy returns the windows that are due at an instant.
func (w Windows) DueBy(now time.Time) Range {
	end := w.Cell(now.Add(-w.Delay))
	if w.DueAtStart {
		end++
	}
	return Range{w.Active.First, min(max(end, w.Active.First), w.Active.End)}
}

// Next implements [Calendar].
func (w Windows) Next(after time.Time) (time.Time, bool) {
	cell := w.DueBy(after).End
	return w.Due(cell), cell < w.Active.End
}
