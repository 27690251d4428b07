package journaltest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

func fired(f record.Firing) record.Event {
	return started(0, record.RunStart{Pipeline: "P", Firing: &f})
}

func (p process) firings(filter record.FiringFilter) []record.Fired {
	p.Helper()
	all, err := p.TriggerRuns(p.Context(), filter)
	must(p, err)
	return all
}

func (p process) firing(f record.Firing) record.Fired {
	p.Helper()
	all, err := p.Firings(p.Context(), f.Key, f.Time, f.Time)
	if must(p, err); len(all) != 1 {
		p.Fatalf("the firings are %v, want one", all)
	}
	return all[0]
}

func oneRunTakesAFiring(h *history) {
	crowd, from := h.crowd(), time.Date(1, 1, 1, 0, 0, 0, 100, time.UTC)
	p, f := crowd[0], record.Firing{Key: "t", Time: from, Until: from.Add(time.Hour)}
	for round := range 3 {
		want(h, "starts", race(crowd, record.ErrFired, func(i int, p process) error { return p.try(fmt.Sprint(round, "-", i), 0, fired(f)) }), 1)
		f.Replaces = p.firing(f).Run
	}
	want(h, "runs", len(p.list(record.Filter{})), 3)
	latest := record.Fired{Key: "t", Time: f.Time, Until: f.Until, Run: f.Replaces, Tries: 3, Pipeline: "P", Status: record.InProgress}
	p.write(p.list(record.Filter{})[2].ID, 1, ended(1, record.Failed))
	want(h, "after an earlier run's end", p.firing(f), latest)

	p.write(f.Replaces, 1, ended(2, record.Succeeded))
	latest.Status, latest.Ended = record.Succeeded, minute(2)
	want(h, "pruned", p.prune(9, 0), 2)
	want(h, "after its run is pruned", p.firing(f), latest)
}

func missedFirings(h *history) {
	p, a, b := h.open(), record.Firing{Key: "t", Time: minute(0)}, record.Firing{Key: "t", Time: minute(1)}
	p.write("a", 0, fired(a))
	must(h, p.Miss(h.Context(), []record.Firing{a, b}, record.Missed, "down"))
	must(h, p.Miss(h.Context(), []record.Firing{b}, record.Failed, "again"))
	want(h, "a firing with a run", p.firing(a).Status, record.InProgress)
	want(h, "a missed firing", p.firing(b), record.Fired{Key: "t", Time: b.Time, Status: record.Missed, Message: "down"})
	p.write("b", 0, started(0, record.RunStart{Pipeline: "P", Queued: true, Firing: &b}))
	want(h, "once it is taken", p.firing(b), record.Fired{Key: "t", Time: b.Time, Run: "b", Tries: 1, Pipeline: "P", Status: record.Queued})

	c := record.Firing{Key: "t", Time: minute(2), Unasked: true}
	must(h, p.Miss(h.Context(), []record.Firing{c}, record.Cancelled, ""))
	refused(h, "a cancelled firing", p.try("c", 0, fired(c)), record.ErrFired)
	c.Unasked = false
	p.write("c", 0, fired(c))
}

func activeFirings(h *history) {
	p := h.open()
	due := func(n int) record.Firing { return record.Firing{Key: "t", Time: minute(n)} }
	p.write("ended before", 0, fired(due(0)), ended(4, record.Failed))
	p.write("ended within", 0, fired(due(1)), ended(5, record.Succeeded))
	p.write("running", 0, fired(due(2)))
	must(h, p.Miss(h.Context(), []record.Firing{due(3), due(5), due(7), due(8)}, record.Missed, ""))
	var minutes []int
	for _, f := range p.firings(record.FiringFilter{Active: record.Span{From: minute(5), To: minute(7)}}) {
		minutes = append(minutes, int(f.Time.Sub(minute(0)).Minutes()))
	}
	want(h, "active", fmt.Sprint(minutes), "[1 2 5 7]")
}

func mostRunsOfATrigger(h *history) {
	p, command := h.open(), h.open()
	window := func(n int) record.Event { return fired(record.Firing{Key: "t", Time: minute(n), Most: 2}) }
	command.write("a", 0, window(0))
	p.write("other", 0, fired(record.Firing{Key: "t:1", Most: 2}))
	p.write("b", 0, window(1))
	refused(h, "a third", p.try("c", 0, window(2)), record.ErrBusy)
	refused(h, "one that has fired", p.try("c", 0, window(1)), record.ErrFired)
	p.write("b", 1, ended(1, record.Failed))
	p.write("c", 0, window(2))
	must(h, command.Close())
	p.write("d", 0, window(3))
}

func firingLists(h *history) {
	random, keys := rand.New(rand.NewPCG(1, 2)), []string{"a:t", "a:t:1", "a:u", "b:t"}
	p, dead := h.open(), h.open()
	statuses := []record.Status{record.Succeeded, record.Failed, record.Missed, record.Queued, record.InProgress, record.Interrupted}
	var all []record.Fired
	for i := range 80 { // in the order of the lists
		f := record.Firing{Key: keys[i/2%4], Time: minute(i / 8), Until: minute(100 + i%2)}
		id, status := fmt.Sprint(i), pick(random, statuses)
		switch status {
		case record.Missed:
			must(h, p.Miss(h.Context(), []record.Firing{f}, status, ""))
		case record.Interrupted:
			dead.write(id, 0, fired(f))
		default:
			p.write(id, 0, eventsUntil(status, started(0, record.RunStart{Firing: &f}), 1)...)
		}
		all = append(all, record.Fired{Key: f.Key, Time: f.Time, Until: f.Until, Status: status})
	}
	must(h, dead.Close())

	for range 60 {
		span := someSpan(random, 10)
		filter := record.FiringFilter{
			Keys: some(random, keys), KeyPrefix: pick(random, []string{"", "", "a:", "a:t:"}), Statuses: some(random, statuses),
			From: span.From, To: span.To, Descending: random.IntN(2) == 0, Limit: random.IntN(12),
		}
		expected := slices.DeleteFunc(slices.Clone(all), func(f record.Fired) bool { return !selectsFiring(filter, f) })
		if filter.Descending {
			slices.Reverse(expected)
		}
		var got []record.Fired
		for more := true; more && len(got) <= len(all); {
			page := p.firings(filter)
			for _, f := range page {
				got, filter.After = append(got, record.Fired{Key: f.Key, Time: f.Time, Until: f.Until, Status: f.Status}), f.Cursor
			}
			more = len(page) == cmp.Or(filter.Limit, -1)
			want(h, "a page is within its limit", len(page) <= cmp.Or(filter.Limit, len(all)), true)
		}
		if !slices.Equal(got, expected) {
			h.Fatalf("%+v gave\n%v, want\n%v", filter, got, expected)
		}
	}
}

func selectsFiring(filter record.FiringFilter, f record.Fired) bool {
	byKey := slices.Contains(filter.Keys, f.Key) || strings.HasPrefix(f.Key, filter.KeyPrefix) && (filter.KeyPrefix != "" || len(filter.Keys) == 0)
	return byKey && chosen(record.Choice[record.Status]{In: filter.Statuses}, f.Status) && within(record.Span{From: filter.From, To: filter.To}, f.Time)
}
