package edit

import (
	"slices"

	"github.com/pipelark/pipelark/internal/value"
)

// A pairing says which old item a wanted one comes from; -1 if it is new.
type pairing struct{ old, wanted int }

// match lists a container's wanted items in the order to write them.
func match(old []item, want value.Value) []pairing {
	if want.Kind() == value.KindObject {
		return matchMembers(old, want)
	}
	return matchElements(old, want)
}

// matchMembers keeps the file's order. A new member follows the one that it follows in want.
func matchMembers(old []item, want value.Value) []pairing {
	places := make(map[string]int, len(old))
	for i, it := range old {
		places[it.node.Key()] = i
	}
	runs, run := make([][]pairing, len(old)+1), 0
	for i, key := range want.Keys() {
		place, kept := places[key]
		if kept {
			run = place + 1
		} else {
			place = -1
		}
		runs[run] = append(runs[run], pairing{place, i})
	}
	return slices.Concat(runs...)
}

// Pairing by likeness compares each with each, so it is only for so many pairs.
const mostComparisons = 10_000

// matchElements pairs those that are the same, then those of one name, then those most alike.
func matchElements(old []item, want value.Value) []pairing {
	pairs, taken := make([]pairing, want.Len()), make([]bool, len(old))
	for i := range pairs {
		pairs[i] = pairing{-1, i}
	}
	name := func(v value.Value) string { return v.Get("name").Text() }
	for _, identity := range []func(value.Value) string{value.Value.JSON, name} {
		waiting := map[string][]int{}
		for i, it := range old {
			if id := identity(it.node.Value); !taken[i] && id != "" {
				waiting[id] = append(waiting[id], i)
			}
		}
		for i := range pairs {
			if id := identity(want.At(i)); pairs[i].old < 0 && len(waiting[id]) > 0 {
				pairs[i].old, waiting[id] = waiting[id][0], waiting[id][1:]
				taken[pairs[i].old] = true
			}
		}
	}
	matchAlike(old, want, pairs, taken)
	return pairs
}

func matchAlike(old []item, want value.Value, pairs []pairing, taken []bool) {
	type candidate struct {
		pairing
		likeness int
	}
	var candidates []candidate
	for _, pair := range pairs {
		for i := 0; pair.old < 0 && i < len(old) && len(candidates) < mostComparisons; i++ {
			if !taken[i] {
				candidates = append(candidates, candidate{pairing{i, pair.wanted}, likeness(old[i].node.Value, want.At(pair.wanted))})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return b.likeness - a.likeness })
	for _, c := range candidates {
		if !taken[c.old] && pairs[c.wanted].old < 0 {
			pairs[c.wanted], taken[c.old] = c.pairing, true
		}
	}
}

// likeness counts the plain values that a and b have at the same places.
func likeness(a, b value.Value) (count int) {
	if a.Len() == 0 && equal(a, b) {
		return 1
	}
	for i := range min(a.Len(), b.Len()) {
		count += likeness(a.At(i), counterpart(a, i, b))
	}
	return count
}

// counterpart returns what b has where a has item i. It is pending if there is nothing.
func counterpart(a value.Value, i int, b value.Value) value.Value {
	if a.Kind() == value.KindObject && (i >= len(b.Keys()) || a.Keys()[i] != b.Keys()[i]) {
		if i = slices.Index(b.Keys(), a.Keys()[i]); i < 0 {
			return value.Pending("")
		}
	}
	return b.At(i)
}

// equal compares as JSON does: the order of members does not count.
func equal(a, b value.Value) bool {
	switch {
	case a.Kind() != b.Kind() || a.Len() != b.Len() || b.IsPending():
		return false
	case a.Len() == 0:
		return a.Text() == b.Text()
	}
	for i, member := range a.Items() {
		if !equal(member, counterpart(a, i, b)) {
			return false
		}
	}
	return true
}
