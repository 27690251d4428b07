package journaltest

import (
	"errors"

	"github.com/pipelark/pipelark/internal/record"
)

func boxes(h *history) {
	p := h.open()
	keep := func(run, name, box string) error {
		return p.Keep(h.Context(), run, record.Sealed{Name: name, Box: []byte(box)})
	}
	kept := func(run, name string) string {
		box, err := p.Kept(h.Context(), run, name)
		if must(h, err); box == nil {
			return "none"
		}
		return string(box)
	}
	sealing := func(e record.Event, box string) record.Event {
		e.Sealed = &record.Sealed{Name: "event", Box: []byte(box)}
		return e
	}
	refused(h, "an unknown run", keep("c", "any", "0"), record.ErrNoRun)
	p.write("a", 0, sealing(queued(0, "P"), "1"))
	p.write("b", 0, sealing(queued(0, "P"), "\x00\xff"))
	must(h, keep("a", "kept", "first"))
	must(h, keep("a", "kept", "second"))
	p.write("a", 1, sealing(warned(""), "2"))
	refused(h, "a stale box", p.try("a", 1, sealing(warned(""), "3")), record.ErrFenced)
	want(h, "boxes", kept("a", "kept")+kept("a", "event")+kept("a", "other"), "first2none")

	p.write("a", 2, sealing(ended(1, record.Succeeded), "4"))
	refused(h, "an ended run", keep("a", "kept", "late"), record.ErrNoRun)
	want(h, "boxes after the end", kept("a", "kept")+kept("a", "event")+kept("b", "event"), "nonenone\x00\xff")
}

func oneIdentity(h *history) {
	first, err := h.open().Identity(h.Context())
	must(h, err)
	second, err := h.open().Identity(h.Context())
	must(h, err)
	if first == "" || first != second {
		h.Errorf("two processes see the identities %q and %q", first, second)
	}
}

func claims(h *history) {
	a, b, c := h.open(), h.open(), h.open()
	isClaimed := func(p process, shared bool) bool { return errors.Is(p.Claim(h.Context(), shared), record.ErrClaimed) }
	must(h, a.Claim(h.Context(), true))
	must(h, b.Claim(h.Context(), true))
	want(h, "alone beside others is refused", isClaimed(c, false), true)
	must(h, errors.Join(a.Close(), b.Close()))
	must(h, c.Claim(h.Context(), false))
	must(h, c.Ping(h.Context()))
	want(h, "sharing with one alone is refused", isClaimed(h.open(), true), true)
	h.open().write("command", 0, started(0, record.RunStart{}))
	must(h, c.Close())
	want(h, "a closed journal is unreachable", c.Ping(h.Context()) != nil, true)
}

func switches(h *history) {
	p := h.open()
	must(h, p.SetSwitch(h.Context(), "other", record.Switch{Since: noon()}))
	for i, step := range []struct {
		started bool
		since   int
	}{{true, 0}, {true, 0}, {false, 2}, {false, 2}, {true, 4}} {
		must(h, p.SetSwitch(h.Context(), "t", record.Switch{Started: step.started, Since: minute(i)}))
		all, err := p.Switches(h.Context())
		must(h, err)
		want(h, "the switch", all["t"], record.Switch{Started: step.started, Since: minute(step.since)})
		want(h, "another", all["other"], record.Switch{Since: noon()})
	}
}
