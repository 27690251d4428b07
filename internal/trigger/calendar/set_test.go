package calendar

import (
	"math/rand/v2"
	"testing"
)

func TestASetAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var set Set
	members := map[int64]bool{}
	for range 2000 {
		first, add := random.Int64N(40)-20, random.IntN(2) == 0
		cells := Range{first, first + random.Int64N(6)}
		if add {
			set.Add(cells)
		} else {
			set.Remove(cells)
		}
		for cell := cells.First; cell < cells.End; cell++ {
			members[cell] = add
		}
		for cell := int64(-22); cell < 28; cell++ {
			stretch, member := set.Around(cell)
			if member != members[cell] || (stretch.End == cell+1) != (members[cell+1] != member) || (stretch.First == cell) != (members[cell-1] != member) {
				t.Fatalf("Around(%d) = %v, %t, but the members are %v", cell, stretch, member, members)
			}
		}
	}
}
