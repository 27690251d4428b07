package scheduler_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

func busyFactory() []string {
	return []string{
		"pipeline/Slow.json", pipeline("Slow", wait(7)),
		"pipeline/Picky.json", pipeline("Picky", failAt("23:55")),
		"trigger/Tick.json", every("Tick", 1, "Quick", "Slow", "Quick"),
		"trigger/Up.json", tumbling("Up", "Slow", 20, `, "maxConcurrency": 3`),
		"trigger/Down.json", tumbling("Down", "Picky", 20, onUp+`, "maxConcurrency": 2, "retryPolicy": {"count": 2, "intervalInSeconds": 20}`),
	}
}

// expectEachOnce checks the busy factory after six minutes.
func (r *rig) expectEachOnce() {
	until("6m40s")
	for _, key := range []string{"Tick", "Tick:1", "Tick:2"} {
		r.expect(key, "00:01 Succeeded, 00:02 Succeeded, 00:03 Succeeded, 00:04 Succeeded, 00:05 Succeeded, 00:06 Succeeded")
	}
	for name, want := range map[string]int{"Tick": 18, "Up": 26, "Down": 28} {
		if got := len(r.runs(name)); got != want {
			r.Errorf("%s had %d runs, want %d", name, got, want)
		}
	}
	if got := mostAtOnce(r.runs("Up")); got != 3 {
		r.Errorf("%d windows ran at once, want 3", got)
	}
	ready := map[time.Time]time.Time{}
	for _, up := range r.firings("Up") {
		if ready[up.Time] = up.Ended; up.Status != record.Succeeded {
			r.Errorf("the window from %v is %s", up.Time, up.Status)
		}
	}
	for _, down := range r.runs("Down") {
		if at := ready[down.Firing.Time.UTC()]; at.IsZero() || down.Start.Before(at) {
			r.Errorf("the window from %v started at %v, and what it needs ended at %v", down.Firing.Time, down.Start, at)
		}
	}
}

func TestRestartsNeitherRepeatNorLoseAFiring(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inBubble(t, func(r *rig) {
				random := rand.New(rand.NewPCG(seed, 0))
				s := r.serve("Tick", "Up", "Down")
				for time.Since(epoch) < 5*time.Minute {
					// On whole seconds, a stop meets firings and endings. With the
					// journal cut off after a few writes, it falls among them.
					r.writesLeft.Store(1 + random.Int64N(30))
					time.Sleep(time.Duration(random.IntN(20)) * time.Second)
					s.halt()
					time.Sleep(time.Duration(random.IntN(5)) * time.Second)
					r.writesLeft.Store(0)
					r.failing.Store(false)
					s = r.serve()
				}
				r.expectEachOnce()
			}, busyFactory()...)
		})
	}
}

func TestServersShareTheFiringsOfOneJournal(t *testing.T) {
	inBubble(t, func(r *rig) {
		var taken sync.Map
		first := r.serveWith(&ownCarrier{taken: &taken})
		r.serveWith(&ownCarrier{taken: &taken})
		r.serveWith(&ownCarrier{taken: &taken}, "Tick", "Up", "Down")
		r.expectEachOnce()

		// The others poll next as the firing falls due, and must still see the stop.
		until("6m59.5s")
		r.must(first.Stop(r.Context(), "Tick"))
		until("7m10s")
		if got := len(r.firings("Tick")); got != 6 {
			r.Errorf("a stopped trigger went from 6 firings to %d", got)
		}
	}, busyFactory()...)
}
