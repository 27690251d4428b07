package journaltest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

func summaries(h *history) {
	p, trigger := h.open(), record.Trigger{Type: "PipelineActivity", Name: "Call", ID: "t", Time: noon()}
	end := ended(2, record.Failed)
	end.Ended.Message = "no rows"
	p.write("b", 0, started(1, record.RunStart{
		Pipeline: "Load", GroupID: "a", RerunOf: "a", Parent: "p", Caller: "Main", Served: true, Trigger: trigger, Parameters: []byte(`{"n":1.50}`),
	}), end)
	got := p.list(record.Filter{})[0]
	if expected := (record.Summary{
		ID: "b", Pipeline: "Load", Status: record.Failed, Message: "no rows", Start: minute(1), End: minute(2), Parent: "p", RerunOf: "a", GroupID: "a",
		Latest: true, Trigger: trigger, Caller: "Main", Parameters: []byte(`{"n":1.50}`), Served: true, Updated: minute(2), Cursor: got.Cursor,
	}); !reflect.DeepEqual(got, expected) {
		h.Errorf("got  %+v\nwant %+v", got, expected)
	}
	before := time.Now()
	p.write("c", 0, queued(3, "Load"))
	want(h, "updated until a moment ago", ids(p.list(record.Filter{Updated: record.Span{From: minute(5), To: before}})), "c")
	want(h, "an unfinished run is updated now", p.list(record.Filter{})[0].Updated.Before(before), false)
}

func malformedCursors(h *history) {
	p := h.open()
	p.write("a", 0, fired(record.Firing{Key: "t"}))
	for _, cursor := range []string{"?", "AAAA", "e30", p.list(record.Filter{Order: record.ByEnd})[0].Cursor} {
		_, err := p.Runs(h.Context(), record.Filter{After: cursor})
		refused(h, "runs after "+cursor, err, record.ErrCursor)
		_, err = p.TriggerRuns(h.Context(), record.FiringFilter{After: cursor})
		refused(h, "firings after "+cursor, err, record.ErrCursor)
	}
}

// eventsUntil returns the events that bring a run to a status.
func eventsUntil(status record.Status, start record.Event, end int) []record.Event {
	if start.Started.Queued = status == record.Queued; status.Unfinished() || status == record.Interrupted {
		return []record.Event{start}
	}
	return []record.Event{start, ended(end, status)}
}

// A modelRun is what a list should know of a run.
type modelRun struct {
	record.Summary
	detached bool
}

func pipelines() []string { return []string{"Load", "LOAD", "Übung", "copy"} }

func runStatuses() []record.Status {
	return []record.Status{record.Succeeded, record.Failed, record.Cancelled, record.Queued, record.InProgress, record.Interrupted}
}

func fill(random *rand.Rand, live, dead process) (all []modelRun) {
	for i := range 80 {
		id, status, at := fmt.Sprintf("%02d", i), pick(random, runStatuses()), random.IntN(20)
		start := record.RunStart{
			Pipeline: pick(random, pipelines()), GroupID: id, Parent: pick(random, []string{"", "", "00", "01"}), Detached: random.IntN(2) == 0,
			Served: status != record.Interrupted && random.IntN(2) == 0, Trigger: record.Trigger{Name: pick(random, []string{"Manual", "Daily"})},
		}
		if i > 0 && random.IntN(3) == 0 {
			earlier := all[random.IntN(min(i, 5))]
			start.RerunOf, start.GroupID = earlier.ID, earlier.GroupID
		}
		run, events := modelRun{detached: start.Detached}, eventsUntil(status, started(at, start), at+random.IntN(5))
		run.Summary = record.Summary{
			ID: id, Pipeline: start.Pipeline, Status: status, Start: minute(at), Parent: start.Parent, RerunOf: start.RerunOf,
			GroupID: start.GroupID, Latest: true, Trigger: start.Trigger, Served: start.Served, Updated: time.Now(),
		}
		writer := live
		if status == record.Interrupted {
			writer, run.Updated = dead, run.Start
		} else if len(events) > 1 {
			run.End, run.Updated = events[1].At, events[1].At
		}
		writer.write(id, 0, events...)
		for k := range all {
			all[k].Latest = all[k].Latest && all[k].GroupID != run.GroupID
		}
		all = append(all, run)
	}
	return all
}

func runLists(h *history) {
	random, p, dead := rand.New(rand.NewPCG(3, 4)), h.open(), h.open()
	all := fill(random, p, dead)
	must(h, dead.Close())
	for range 300 {
		filter := someFilter(random)
		expected := modelList(all, filter)
		var got []record.Summary
		for more := true; more && len(got) <= len(all); {
			page := p.list(filter)
			if got, more = append(got, page...), len(page) == cmp.Or(filter.Limit, -1); more {
				filter.After = page[len(page)-1].Cursor
			}
			want(h, "a page is within its limit", len(page) <= cmp.Or(filter.Limit, len(all)), true)
		}
		if ids(got) != ids(expected) {
			h.Fatalf("%+v gave\n%s, want\n%s", filter, ids(got), ids(expected))
		}
	}

	var newest []record.Summary
	for _, name := range []string{"copy", "load", "übung"} {
		newest = append(newest, modelList(all, record.Filter{Pipeline: name})[0])
	}
	latest, err := p.Latest(h.Context())
	must(h, err)
	want(h, "the latest of each pipeline", ids(latest), ids(newest))
}

func someFilter(random *rand.Rand) record.Filter {
	f := record.Filter{Order: record.Order(random.IntN(4)), Ascending: random.IntN(2) == 0, Limit: random.IntN(25)}
	groups := []string{"00", "01", "02", "03", "40"}
	changes := []func(){
		func() { f.IDPrefix = fmt.Sprint(random.IntN(8)) },
		func() { f.Pipeline = strings.ToUpper(pick(random, pipelines())) },
		func() { f.Status = pick(random, runStatuses()) },
		func() { f.RerunOf = pick(random, groups) },
		func() { f.Parent = "01" },
		func() { f.Trigger = pick(random, []string{"DAILY", "manual"}) },
		func() { f.TopLevel = true },
		func() { f.LatestOnly = true },
		func() { f.Carried = true },
		func() { f.Pipelines = someChoice(random, pipelines()) },
		func() { f.Statuses = someChoice(random, runStatuses()) },
		func() { f.Groups = someChoice(random, groups) },
		func() { f.Started = someSpan(random, 20) },
		func() { f.Ended = someSpan(random, 20) },
		func() { f.Updated = someSpan(random, 20) },
	}
	for range random.IntN(4) {
		pick(random, changes)()
	}
	return f
}

func modelList(all []modelRun, f record.Filter) (runs []record.Summary) {
	for _, run := range all {
		if selectsRun(f, run) {
			runs = append(runs, run.Summary)
		}
	}
	if f.Carried {
		f.Order, f.Ascending = record.ByStart, true
	}
	slices.SortStableFunc(runs, func(x, y record.Summary) int {
		return map[record.Order]int{
			record.ByStart:    x.Start.Compare(y.Start),
			record.ByEnd:      cmp.Or(x.End, minute(999)).Compare(cmp.Or(y.End, minute(999))),
			record.ByPipeline: cmp.Or(cmp.Compare(strings.ToLower(x.Pipeline), strings.ToLower(y.Pipeline)), x.Start.Compare(y.Start)),
			record.ByStatus:   cmp.Or(cmp.Compare(x.Status, y.Status), x.Start.Compare(y.Start)),
		}[f.Order]
	})
	if !f.Ascending {
		slices.Reverse(runs)
	}
	return runs
}

func selectsRun(f record.Filter, run modelRun) bool {
	is := func(wanted, got string) bool { return wanted == "" || strings.EqualFold(wanted, got) }
	isPipeline := func(name string) bool { return is(name, run.Pipeline) }
	return !slices.Contains([]bool{
		strings.HasPrefix(run.ID, f.IDPrefix), is(f.Pipeline, run.Pipeline), is(string(f.Status), string(run.Status)),
		is(f.RerunOf, run.RerunOf), is(f.Parent, run.Parent), is(f.Trigger, run.Trigger.Name),
		!f.TopLevel || run.Parent == "", !f.LatestOnly || run.Latest,
		!f.Carried || run.Served && run.Status.Unfinished() && (run.Parent == "" || run.detached),
		len(f.Pipelines.In) == 0 || slices.ContainsFunc(f.Pipelines.In, isPipeline), !slices.ContainsFunc(f.Pipelines.NotIn, isPipeline),
		chosen(f.Statuses, run.Status), chosen(f.Groups, run.GroupID),
		within(f.Started, run.Start), within(f.Updated, run.Updated), f.Ended == record.Span{} || !run.End.IsZero() && within(f.Ended, run.End),
	}, false)
}

func chosen[T comparable](c record.Choice[T], v T) bool {
	return (len(c.In) == 0 || slices.Contains(c.In, v)) && !slices.Contains(c.NotIn, v)
}

func within(s record.Span, t time.Time) bool {
	return !t.Before(s.From) && (s.To.IsZero() || !t.After(s.To))
}

func pick[T any](random *rand.Rand, all []T) T { return all[random.IntN(len(all))] }

func some[T any](random *rand.Rand, all []T) (picked []T) {
	for range random.IntN(4) {
		picked = append(picked, pick(random, all))
	}
	return picked
}

func someChoice[T any](random *rand.Rand, all []T) record.Choice[T] {
	return record.Choice[T]{In: some(random, all), NotIn: some(random, all)}
}

func someSpan(random *rand.Rand, minutes int) record.Span {
	return record.Span{
		From: pick(random, []time.Time{{}, minute(random.IntN(minutes / 2))}),
		To:   pick(random, []time.Time{{}, minute(minutes/2 + random.IntN(minutes/2))}),
	}
}
