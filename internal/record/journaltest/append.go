package journaltest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/record"
)

func eventsComeBackWhole(h *history) {
	events := []record.Event{
		started(0, record.RunStart{Pipeline: "Load", Queued: true, Parameters: []byte(`{"n":9007199254740993}`)}),
		taken(0, false), warned(strings.Repeat("x", 2<<20)), warned("after a full row"), ended(1, record.Succeeded),
	}
	events[0].Started.Definitions = []byte(`{"pipeline":{}}`)
	h.open().write("a", 0, events...)
	events[0].Started.Definitions = nil

	reader := h.open()
	var got []record.Event
	for event, err := range reader.Events(h.Context(), "a") {
		must(h, err)
		got = append(got, event)
	}
	want(h, "the events are those written", reflect.DeepEqual(got, events), true)
	want(h, "status", reader.status("a"), record.Succeeded)
	text, err := reader.Definitions(h.Context(), "a")
	must(h, err)
	want(h, "definitions", string(text), `{"pipeline":{}}`)

	_, err = record.Read(h.Context(), reader, "b")
	refused(h, "an unknown run", err, record.ErrNoRun)
	_, err = reader.Definitions(h.Context(), "b")
	refused(h, "an unknown run's definitions", err, record.ErrNoRun)
}

func oddTextIsStored(h *history) {
	const odd, stored = "a\x00b\xff'%s🙂", "a\uFFFDb\uFFFD'%s🙂"
	p, end := h.open(), ended(1, record.Failed)
	end.Ended.Message = odd
	p.write("a", 0, started(0, record.RunStart{Pipeline: odd, Trigger: record.Trigger{Name: odd}, Firing: &record.Firing{Key: odd, Time: noon()}}), end)
	must(h, p.Miss(h.Context(), []record.Firing{{Key: odd, Time: minute(1)}}, record.Failed, odd))
	want(h, "message", p.list(record.Filter{Trigger: odd, Pipelines: record.Choice[string]{In: []string{odd, "other"}}})[0].Message, stored)
	want(h, "firings", p.firings(record.FiringFilter{Keys: []string{odd}})[1].Message, stored)
	_, err := record.Read(h.Context(), p, odd)
	refused(h, "an odd id", err, record.ErrNoRun)
}

func staleWritersAreFenced(h *history) {
	p := h.open()
	p.write("open", 0, queued(1, "P"), taken(0, false), warned(""))
	p.write("ended", 0, queued(1, "P"), ended(2, record.Cancelled))
	p.write("pruned", 0, queued(0, "P"), ended(2, record.Cancelled))
	p.prune(1, 0)
	for what, stale := range map[string]record.Batch{
		"a place that is taken":   batch("open", 0, warned("")),
		"a place within a batch":  batch("open", 2, warned("")),
		"a place beyond the next": batch("open", 4, warned("")),
		"a second start":          batch("open", 0, queued(1, "P")),
		"an ended run":            batch("ended", 2, taken(0, false)),
		"a pruned run":            batch("pruned", 2, warned("")),
	} {
		refused(h, what, p.Append(h.Context(), []record.Batch{stale}), record.ErrFenced)
		refused(h, what+" in a group", p.Append(h.Context(), []record.Batch{batch("new", 0, queued(1, "P")), stale}), record.ErrFenced)
	}
	want(h, "runs", ids(p.list(record.Filter{})), "ended open")
	p.write("open", 3, warned(""))
}

func oneTakerWins(h *history) {
	crowd := h.crowd()
	crowd[0].write("a", 0, queued(0, "P"))
	for next := range int64(10) {
		want(h, "takers", race(crowd, record.ErrFenced, func(_ int, p process) error { return p.try("a", next+1, taken(1, true)) }), 1)
	}
}

func crossingAppends(h *history) {
	crowd := h.crowd()
	for round := range 5 {
		var batches []record.Batch
		for i := range 20 {
			id := fmt.Sprint(round, "-", i)
			batches = append(batches, batch(id, 0, started(0, record.RunStart{Definitions: []byte(id)}), ended(1, record.Succeeded)))
		}
		backwards := slices.Clone(batches)
		slices.Reverse(backwards)
		want(h, "writers", race(crowd, record.ErrFenced, func(i int, p process) error {
			return p.Append(h.Context(), [][]record.Batch{batches, backwards}[i%2])
		}), 1)
	}
}

func servedRunsOutliveTheirProcess(h *history) {
	owner, reader := h.open(), h.open()
	owner.write("own", 0, started(0, record.RunStart{}))
	owner.write("queued", 0, queued(1, "P"))
	owner.write("served", 0, queued(2, "P"), taken(0, false))
	want(h, "a live run", reader.status("own"), record.InProgress)
	want(h, "the unfinished", reader.unfinished(), "1 queued, 2 in progress")
	must(h, owner.Close())
	want(h, "an abandoned run", reader.status("own"), record.Interrupted)
	want(h, "a queued run", reader.status("queued"), record.Queued)
	want(h, "a served run", reader.status("served"), record.InProgress)
	want(h, "the unfinished", reader.unfinished(), "1 queued, 1 in progress")
	want(h, "pruned", reader.prune(9, 0), 1)
	want(h, "carried", ids(reader.list(record.Filter{Carried: true})), "queued served")
}

func (p process) unfinished() string {
	counts, err := p.Unfinished(p.Context())
	must(p, err)
	return fmt.Sprintf("%d queued, %d in progress", counts[record.Queued], counts[record.InProgress])
}

func limitHoldsRunsBack(h *history) {
	p, command := h.open(), h.open()
	command.write("command", 0, started(0, record.RunStart{Pipeline: "P"}))
	p.write("other", 0, queued(0, "Q"), taken(1, true))
	for i, id := range []string{"a", "b", "c"} {
		p.write(id, 0, queued(i+1, "P"))
	}
	refused(h, "beside a command's run", p.try("a", 1, taken(1, false)), record.ErrBusy)
	must(h, command.Close())
	refused(h, "out of order", p.try("c", 1, taken(2, true)), record.ErrBusy)
	p.write("b", 1, taken(2, true))
	p.write("c", 1, taken(2, false))
	refused(h, "past the limit", p.try("a", 1, taken(2, false)), record.ErrBusy)
	refused(h, "with its start", p.try("d", 0, queued(4, "P"), taken(2, false)), record.ErrBusy)
	want(h, "after the refusals", p.unfinished(), "1 queued, 3 in progress")
	p.write("c", 2, taken(1, true)) // it is in progress, and only changes hands
	must(h, p.Append(h.Context(), []record.Batch{batch("c", 3, ended(5, record.Succeeded)), batch("a", 1, taken(2, true))}))
	want(h, "after an end", p.status("a"), record.InProgress)
}

func limitsHoldAcrossProcesses(h *history) {
	crowd := h.crowd()
	for round := range 10 {
		name := fmt.Sprint("P", round)
		want(h, "runs taken", race(crowd, record.ErrBusy, func(i int, p process) error {
			return p.try(fmt.Sprint(name, "-", i), 0, queued(0, name), taken(2, false))
		}), 2)
		want(h, "windows started", race(crowd, record.ErrBusy, func(i int, p process) error {
			return p.try(fmt.Sprint(name, "+", i), 0, fired(record.Firing{Key: name, Time: minute(i), Most: 2}))
		}), 2)
	}
}

func oneRerunGoesOn(h *history) {
	crowd := h.crowd()
	crowd[0].write("failed", 0, started(0, record.RunStart{}), ended(1, record.Failed))
	want(h, "reruns", race(crowd, record.ErrRerun, func(i int, p process) error {
		return p.try(fmt.Sprint(i), 0, started(2, record.RunStart{RerunOf: "failed", Resumes: true}))
	}), 1)
	crowd[0].write("anew", 0, started(3, record.RunStart{RerunOf: "failed"}))
}

func cancelRequests(h *history) {
	p, command := h.open(), h.open()
	command.write("own", 0, started(0, record.RunStart{}))
	for _, id := range []string{"served", "ending", "spared"} {
		p.write(id, 0, queued(0, "P"))
	}
	for _, id := range []string{"own", "served", "ending"} {
		must(h, p.RequestCancel(h.Context(), id))
	}
	refused(h, "an unknown run", p.RequestCancel(h.Context(), "none"), record.ErrNoRun)
	p.write("ending", 1, ended(1, record.Cancelled))
	requests := func() string {
		all, err := p.CancelRequests(h.Context())
		must(h, err)
		slices.Sort(all)
		return strings.Join(all, " ")
	}
	want(h, "requests", requests(), "own served")
	must(h, command.Close())
	want(h, "requests after a death", requests(), "served")
	want(h, "cancelling", ids(slices.DeleteFunc(p.list(record.Filter{}), func(s record.Summary) bool { return !s.Cancelling })), "served")
}

func readersDoNotBlock(h *history) {
	p := h.open()
	p.write("a", 0, queued(0, "P"))
	for _, err := range p.Events(h.Context(), "a") {
		must(h, err)
		p.write("a", 1, ended(1, record.Cancelled))
		break
	}
	want(h, "status", p.status("a"), record.Cancelled)
}

func simultaneousStarts(h *history) {
	race(slices.Repeat([]process{{TB: h.TB}}, 6), nil, func(i int, p process) (err error) {
		if p.Store, err = h.connect(); err != nil {
			return err
		}
		defer p.Close()
		return p.try(fmt.Sprint(i), 0, queued(0, "P"))
	})
	want(h, "runs", len(h.open().list(record.Filter{})), 6)
}
