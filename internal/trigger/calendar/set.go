package calendar

import (
	"math"
	"slices"
	"sort"
)

// A Set is some cells. Its size follows the number of breaks among them, and
// not their number. The zero Set is empty.
type Set struct {
	edges []int64 // ascending; each begins or ends a stretch of members, in turn
}

// Add puts cells into the set.
func (s *Set) Add(cells Range) { s.paint(cells, true) }

// Remove takes cells out of the set.
func (s *Set) Remove(cells Range) { s.paint(cells, false) }

func (s *Set) paint(cells Range, member bool) {
	if cells.Len() == 0 {
		return
	}
	from, to := s.edgesUpTo(cells.First-1), s.edgesUpTo(cells.End)
	var edges []int64
	if (from%2 == 1) != member {
		edges = append(edges, cells.First)
	}
	if (to%2 == 1) != member {
		edges = append(edges, cells.End)
	}
	s.edges = slices.Replace(s.edges, from, to, edges...)
}

// Around reports whether a cell is a member, and returns the longest stretch
// around it of which the same is true.
func (s *Set) Around(cell int64) (stretch Range, member bool) {
	i := s.edgesUpTo(cell)
	stretch = Range{math.MinInt64 / 2, math.MaxInt64 / 2} // halved, so that its length can be held
	if i > 0 {
		stretch.First = s.edges[i-1]
	}
	if i < len(s.edges) {
		stretch.End = s.edges[i]
	}
	return stretch, i%2 == 1
}

// FirstMissing returns the first of some cells that is no member, if there is one.
func (s *Set) FirstMissing(cells Range) (int64, bool) {
	if stretch, member := s.Around(cells.First); member {
		cells.First = stretch.End
	}
	return cells.First, cells.Len() > 0
}

func (s *Set) edgesUpTo(cell int64) int {
	return sort.Search(len(s.edges), func(i int) bool { return s.edges[i] > cell })
}
