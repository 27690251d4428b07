package journaltest

import (
	"fmt"

	"github.com/pipelark/pipelark/internal/record"
)

func (p process) prune(before, keep int) int {
	p.Helper()
	removed, err := p.Prune(p.Context(), minute(before), keep)
	must(p, err)
	return removed
}

func pruneSpares(h *history) {
	p, dead, done := h.open(), h.open(), ended(9, record.Succeeded)
	schedule := record.Firing{Key: "schedule", Time: noon()}
	dead.write("interrupted", 0, fired(schedule))
	must(h, dead.Close())
	p.write("window", 0, fired(record.Firing{Key: "window", Time: minute(0), Until: minute(1)}), ended(1, record.Failed))
	p.write("parent", 0, started(1, record.RunStart{}), done)
	p.write("child", 0, started(2, record.RunStart{Parent: "parent"}), done)
	p.write("grandchild", 0, started(3, record.RunStart{Parent: "child", Served: true, Detached: true}))
	p.write("older", 0, started(4, record.RunStart{}), done)
	p.write("newer", 0, started(5, record.RunStart{}), done)

	want(h, "keeping more than there are", p.prune(9, 6), 0)
	want(h, "by age", p.prune(4, 1), 1)
	want(h, "the firing of the pruned run", p.firing(schedule).Status, record.Interrupted)
	want(h, "by count", p.prune(9, 1), 1)
	want(h, "left", ids(p.list(record.Filter{})), "newer grandchild child parent window")
	p.write("grandchild", 1, done)
	want(h, "once the family has ended", p.prune(9, 0), 4)
	want(h, "left", ids(p.list(record.Filter{})), "window")
}

func pruneSparesWhatARerunGoesOnFrom(h *history) {
	p, dead, failed := h.open(), h.open(), ended(9, record.Failed)
	rerun := func(at int, of string) record.Event {
		return started(at, record.RunStart{GroupID: of[:1], RerunOf: of, Resumes: true})
	}
	for _, id := range []string{"a", "b", "c", "d"} {
		p.write(id, 0, started(0, record.RunStart{GroupID: id}), failed)
	}
	p.write("a2", 0, rerun(1, "a"), failed)
	p.write("a3", 0, rerun(2, "a2"))
	dead.write("b2", 0, rerun(3, "b"))
	must(h, dead.Close())
	p.write("c2", 0, rerun(6, "c"), ended(9, record.Cancelled))
	p.write("d2", 0, rerun(7, "d"), ended(9, record.Succeeded))

	p.prune(5, 0)
	want(h, "left", ids(p.list(record.Filter{})), "d2 c2 a3 a2 c a")
	p.write("a3", 1, failed)
	want(h, "once all have ended and aged", p.prune(9, 0), 6)
}

func pruneALongHistory(h *history) {
	var batches []record.Batch
	for i := range 2600 {
		start := record.RunStart{Served: true}
		if i%8 == 1 {
			start.Parent = "0"
		}
		batches = append(batches, batch(fmt.Sprint(i), 0, started(i/100, start), ended(99, record.Succeeded)))
	}
	p := h.open()
	must(h, p.Append(h.Context(), batches))
	want(h, "removed", p.prune(99, 2), 2598)
	want(h, "left", ids(p.list(record.Filter{})), "2599 2598")
}

func prunedDefinitionsReturn(h *history) {
	p, start := h.open(), started(0, record.RunStart{Definitions: []byte("text")})
	for _, id := range []string{"a", "b"} {
		p.write(id, 0, start, ended(1, record.Succeeded))
		text, err := p.Definitions(h.Context(), id)
		must(h, err)
		want(h, "definitions", string(text), "text")
		want(h, "removed", h.open().prune(9, 0), 1)
	}
}
