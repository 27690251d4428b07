package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/scheduler"
	"github.com/pipelark/pipelark/internal/service"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/trigger/backfill"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/workspace"
)

const (
	onItself = `, "dependsOn": [{"type": "SelfDependencyTumblingWindowTriggerReference", "offset": "-00:01:00"}]`
	onUp     = `, "dependsOn": [{"referenceTrigger": {"referenceName": "Up"}}]`
	ending   = `, "endTime": "2000-01-01T00:00:00Z"`
)

// sliced is a version 1 pipeline with three slices due at the epoch.
func sliced(properties, policy string) string {
	return `{"name": "Job", "properties": {` + properties + ` "start": "1999-12-31T23:57:00Z", "end": "2000-01-01T00:00:00Z", "activities": [
		{"name": "Job", "type": "Wait", "scheduler": {"frequency": "Minute", "interval": 1}, "policy": {` + policy + `}, "typeProperties": {"waitTimeInSeconds": 10}}]}}`
}

// backfill does what the command does, with the windows from a time on.
func (r *rig) backfill(name string, from time.Time) {
	w, err := workspace.Open(record.Origin{Path: r.dir})
	r.must(err)
	defer w.Close()
	w.Engine.Journal = r.journal
	b, err := backfill.New(r.Context(), w.Engine, trigger.Triggers{w.Triggers().Find(name)}, backfill.Options{From: from, Now: time.Now(), Most: 100})
	r.must(err)
	r.must(b.Run(r.Context(), func(*backfill.Window) {}))
}

// plant writes a run of each of some windows into the journal, which are counted from the epoch.
func (r *rig) plant(name string, first, end int, events func(cell int) []record.Event) {
	var batches []record.Batch
	for cell := first; cell < end; cell++ {
		id, start := uuid.NewString(), epoch.Add(time.Duration(cell)*time.Minute)
		started := record.Event{At: time.Now(), Started: &record.RunStart{
			Pipeline: "Quick", GroupID: id, Parameters: []byte("{}"), Definitions: []byte("{}"),
			Firing: &record.Firing{Key: ":" + strings.ToLower(name), Time: start, Until: start.Add(time.Minute)},
		}}
		batches = append(batches, record.Batch{Run: id, Events: append([]record.Event{started}, events(cell)...)})
	}
	r.must(r.journal.Append(r.Context(), batches))
}

func endedAs(status record.Status) []record.Event {
	return []record.Event{{At: time.Now(), Ended: &record.RunEnd{Status: status}}}
}

// mostAtOnce returns how many of some runs were ever unfinished together.
func mostAtOnce(runs []*record.Run) (most int) {
	for _, run := range runs {
		together := 0
		for _, other := range runs {
			if !other.Start.After(run.Start) && (other.End.IsZero() || other.End.After(run.Start)) {
				together++
			}
		}
		most = max(most, together)
	}
	return most
}

func TestWindowsCatchUpOldestFirstAndThenKeepTheirDelay(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.serve("W")
		until("5s")
		r.expect("W", "23:55 InProgress, 23:56 InProgress")
		until("10.3s") // sooner than the next poll
		r.expect("W", "23:55 Succeeded, 23:56 Succeeded, 23:57 InProgress, 23:58 InProgress")
		until("29.9s")
		r.expect("W", "23:55 Succeeded, 23:56 Succeeded, 23:57 Succeeded, 23:58 Succeeded")
		until("30.1s")
		r.expect("W", "23:55 Succeeded, 23:56 Succeeded, 23:57 Succeeded, 23:58 Succeeded, 23:59 InProgress")
	}, "trigger/W.json", tumbling("W", "Slow", 5, `, "maxConcurrency": 2, "delay": "00:00:30"`), "pipeline/Slow.json", pipeline("Slow", wait(10)))
}

func TestSlicesGoInTheOrderOfTheirPolicy(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.serve("Job/Job")
		until("15s")
		r.expect("Job/Job", "23:58 InProgress, 23:59 Succeeded")
		until("35s")
		r.expect("Job/Job", "23:57 Succeeded, 23:58 Succeeded, 23:59 Succeeded")
	}, "pipeline/Job.json", sliced("", `"executionPriorityOrder": "NewestFirst"`))
}

func TestRetriesKeepTheirCountAndIntervalOverRestarts(t *testing.T) {
	inBubble(t, func(r *rig) {
		s := r.serve("W")
		until("20s")
		if got := r.page(s, "W")[1].RetryAt; got.Sub(epoch).Round(time.Second) != 30*time.Second {
			r.Errorf("the window is to be tried again at %v", got)
		}
		s.halt()
		s = r.serve()
		until("29s")
		r.expect("W", "23:58 Failed")
		until("31s")
		r.expect("W", "23:58 Failed*2")
		s.halt()
		s = r.serve()
		until("61s")
		s.halt()
		r.serve()
		until("3m")
		r.expect("W", "23:58 Failed*3, 23:59 Succeeded")
	}, "trigger/W.json", tumbling("W", "Picky", 2, ending+`, "retryPolicy": {"count": 2}`), "pipeline/Picky.json", pipeline("Picky", failAt("23:58")))
}

func TestOnlyAUserRepeatsAWindowThatWasCancelledOrWhoseOutcomeIsUnknown(t *testing.T) {
	inBubble(t, func(r *rig) {
		attempt := &record.AttemptStart{Path: "Load", Name: "Load", Type: "Script", Effects: true}
		r.plant("W", -3, -2, func(int) []record.Event {
			return append([]record.Event{{Began: attempt}, {Finished: &record.AttemptEnd{Path: "Load", Status: record.Failed, Error: attempt.Lost()}}}, endedAs(record.Failed)...)
		})
		r.plant("W", -2, -1, func(int) []record.Event { return endedAs(record.Interrupted) })
		s := r.serve("W")
		until("15s")
		page := r.page(s, "W")
		if page[2].Status != trigger.Unknown || !page[2].RetryAt.IsZero() {
			r.Errorf("the first window is %s, and is tried again at %v", page[2].Status, page[2].RetryAt)
		}
		if _, err := s.Rerun(r.Context(), "W", page[2].ID()); !strings.Contains(fmt.Sprint(err), "concurrency of 1") {
			r.Errorf("a rerun beyond maxConcurrency gives %v", err)
		}
		r.must(s.Cancel(r.Context(), "W", page[0].ID()))
		until("2m")
		r.expect("W", "23:57 Failed, 23:58 Succeeded*2, 23:59 Cancelled")
		_, err := s.Rerun(r.Context(), "W", page[2].ID())
		r.must(err)
		until("3m")
		r.expect("W", "23:57 Succeeded*2, 23:58 Succeeded*2, 23:59 Cancelled")
	}, "trigger/W.json", tumbling("W", "Slow", 3, ending+`, "retryPolicy": {"count": 5}`), "pipeline/Slow.json", pipeline("Slow", wait(10)))
}

func TestAWindowThatWaitsCanBeCancelled(t *testing.T) {
	inBubble(t, func(r *rig) {
		s := r.serve("W")
		r.must(s.Cancel(r.Context(), "W", r.page(s, "W")[1].ID()))
		r.must(s.Start(r.Context(), "Up"))
		until("10s")
		s.halt()
		s = r.serve()
		until("20s")
		r.expect("W", "23:58 Cancelled, 23:59 Succeeded")
		_, err := s.Rerun(r.Context(), "W", r.page(s, "W")[1].ID())
		r.must(err)
		until("30s")
		r.expect("W", "23:58 Succeeded, 23:59 Succeeded")
	}, "trigger/W.json", tumbling("W", "Quick", 2, ending+onUp), "trigger/Up.json", tumbling("Up", "Quick", 2, ending))
}

func TestTheRetryPolicyCoversTheRerunOfAWindowsRun(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.write("pipeline/Quick.json", pipeline("Quick", failAt("23:59")))
		r.plant("W", -1, 0, func(int) []record.Event { return endedAs(record.Cancelled) })
		s := r.serve("W")
		until("10s")
		_, err := s.service.Rerun(r.Context(), r.firings("W")[0].Run, service.RerunOptions{Arguments: jsontree.Of(value.String("23:59")).InObject("at")})
		r.must(err)
		until("5m")
		r.expect("W", "23:59 Failed*3")
	}, "trigger/W.json", tumbling("W", "Quick", 1, ending+`, "retryPolicy": {"count": 2}`))
}

// A stranger ends each run, as a worker with another key does.
type stranger struct{ journal record.Journal }

func (s stranger) Deliver(ctx context.Context, id string) error {
	time.Sleep(time.Second)
	return s.journal.Append(ctx, []record.Batch{{Run: id, Next: 1, Events: endedAs(record.Interrupted)}})
}

func TestAWindowThatNoWorkerCanCarryIsNotStartedWithoutEnd(t *testing.T) {
	inBubble(t, func(r *rig) {
		s := r.serveWith(stranger{r.journal}, "W")
		until("5m")
		r.expect("W", "23:59 Interrupted*2")
		s.halt()
		r.serve()
		until("6m")
		r.expect("W", "23:59 Succeeded*3")
	}, "trigger/W.json", tumbling("W", "Quick", 1, ending))
}

func TestAFailureHoldsBackOnlyTheWindowsThatDependOnIt(t *testing.T) {
	inBubble(t, func(r *rig) {
		s := r.serve("Down", "Up", "Chain")
		until("900ms") // sooner than the first poll
		r.expect("Up", "23:57 Succeeded, 23:58 Failed, 23:59 Succeeded")
		r.expect("Down", "23:57 Succeeded, 23:59 Succeeded")
		r.expect("Chain", "23:57 Succeeded, 23:58 Failed")
		waiting := r.page(s, "Down")[1]
		if want := "needs the window of Up from 1999-12-31T23:58:00Z, which has not succeeded"; waiting.Status != trigger.Waiting || waiting.Message != want {
			r.Errorf("the window is %s: %s", waiting.Status, waiting.Message)
		}
		if _, err := s.Rerun(r.Context(), "Down", waiting.ID()); !errors.Is(err, scheduler.Refused("the window "+waiting.Message)) {
			r.Errorf("running it gives %v", err)
		}

		r.write("pipeline/Picky.json", pipeline("Picky", wait(0)))
		until("5s")
		r.backfill("Up", time.Time{})
		_, err := s.Rerun(r.Context(), "Chain", r.page(s, "Chain")[1].ID())
		r.must(err)
		until("8s")
		r.expect("Down", "23:57 Succeeded, 23:58 Succeeded, 23:59 Succeeded")
		r.expect("Chain", "23:57 Succeeded, 23:58 Succeeded*2, 23:59 Succeeded")
	}, "pipeline/Picky.json", pipeline("Picky", failAt("23:58")), "trigger/Up.json", tumbling("Up", "Picky", 3, ""),
		"trigger/Down.json", tumbling("Down", "Quick", 3, onUp), "trigger/Chain.json", tumbling("Chain", "Picky", 3, onItself+`, "maxConcurrency": 5`))
}

func TestAWindowWaitsForOneThatIsRunAgain(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.backfill("Up", time.Time{})
		s := r.serve("Down")
		r.write("pipeline/Quick.json", pipeline("Quick", failAt("23:59")))
		s.service.Reload()
		until("5s")
		_, err := s.Rerun(r.Context(), "Up", r.page(s, "Up")[0].ID())
		r.must(err)
		until("50s")
		r.expect("Down", "23:57 Succeeded, 23:58 Succeeded")
	}, "pipeline/Slow.json", pipeline("Slow", wait(10)), "trigger/Up.json", tumbling("Up", "Quick", 3, ""), "trigger/Down.json", tumbling("Down", "Slow", 3, onUp))
}

func TestABackfillCountsAndSharesTheConcurrency(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.serve("W")
		r.backfill("W", epoch.Add(-3*time.Minute))
		until("2m")
		if runs := r.runs("W"); len(runs) != 8 || len(r.firings("W")) != 8 || mostAtOnce(runs) != 2 {
			r.Errorf("8 windows had %d runs, up to %d at once", len(runs), mostAtOnce(runs))
		}
	}, "trigger/W.json", tumbling("W", "Slow", 8, ending+`, "maxConcurrency": 2`), "pipeline/Slow.json", pipeline("Slow", wait(10)))
}

func TestWindowsThatCouldNotRunDoOnceThatIsMended(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.serve("W")
		until("10s")
		r.expect("W", "23:58 Failed, 23:59 Failed")
		if got := r.timesLogged("cannot be made"); got != 1 {
			r.Errorf("one cause was logged %d times", got)
		}
		r.write("pipeline/Late.json", pipeline("Late", wait(0)))
		until("20s")
		r.expect("W", "23:58 Succeeded, 23:59 Succeeded")
	}, "trigger/W.json", tumbling("W", "Late", 2, ""))
}

func TestWindowsThatAreCutAnewDoNotRunUnasked(t *testing.T) {
	inBubble(t, func(r *rig) {
		s := r.serve("W")
		until("5s")
		r.write("trigger/W.json", tumbling("W", "Quick", 4, `, "maxConcurrency": 2`))
		until("10s")
		r.expect("W", "23:56 Succeeded, 23:57 Succeeded, 23:58 Succeeded, 23:59 Succeeded")

		s.halt()
		r.write("trigger/W.json", strings.Replace(tumbling("W", "Quick", 4, ""), `"interval": 1`, `"interval": 2`, 1))
		s = r.serve()
		r.must(s.StartAll(r.Context()))
		until("15s")
		if got := len(r.runs("W")); got != 4 || r.timesLogged("cut differently") != 1 {
			r.Errorf("got %d runs, and the log\n%s", got, &r.logged)
		}
		r.must(s.Start(r.Context(), "W"))
		until("20s")
		if got := len(r.runs("W")); got != 6 {
			r.Errorf("got %d runs, want 6", got)
		}
	}, "trigger/W.json", tumbling("W", "Quick", 2, ""))
}

func TestAStepCostsTheSameHoweverManyWindowsThereAre(t *testing.T) {
	const centuries = 100_000_000
	inBubble(t, func(r *rig) {
		r.plant("Up", -3000, 0, func(cell int) []record.Event {
			if cell == -2000 {
				return endedAs(record.Failed)
			}
			return endedAs(record.Succeeded)
		})
		r.plant("Down", -3000, -2000, func(int) []record.Event { return endedAs(record.Succeeded) })
		r.plant("Down", -1999, -1, func(int) []record.Event { return endedAs(record.Succeeded) })
		s := r.serve("Up", "Down", "Chain", "Far")
		until("10s")
		if got := len(r.runs("Down")); got != 1 {
			r.Fatalf("one window of Down was ready, and %d ran", got)
		}
		r.expect("Chain", "13:20 Failed")
		r.expect("Far", "13:20 InProgress")

		r.rows.Store(0)
		until("20s")
		if got := r.rows.Load(); got > 10*100 {
			r.Errorf("ten idle seconds read %d firings", got)
		}

		// An old window that another process mends is noticed.
		r.must(s.Stop(r.Context(), "Up"))
		r.backfill("Up", time.Time{})
		until("25s")
		if got := len(r.runs("Down")); got != 2 {
			r.Errorf("two windows of Down have been ready, and %d ran", got)
		}
	}, "trigger/Up.json", tumbling("Up", "Quick", 3000, ""), "trigger/Down.json", tumbling("Down", "Quick", centuries, onUp),
		"trigger/Chain.json", tumbling("Chain", "Picky", centuries, onItself), "pipeline/Picky.json", pipeline("Picky", failAt("Z")),
		"trigger/Far.json", tumbling("Far", "Slow", centuries, ""), "pipeline/Slow.json", pipeline("Slow", wait(1000)))
}

func TestTheEndsOfOtherRunsCostLittle(t *testing.T) {
	inBubble(t, func(r *rig) {
		s := r.serve("W")
		r.reads.Store(0)
		for range 200 {
			_, err := s.service.Start(r.Context(), "Quick", jsontree.Node{})
			r.must(err)
			time.Sleep(2 * time.Millisecond)
		}
		if got := r.reads.Load(); got > 20 {
			r.Errorf("200 runs in 0.4 s caused %d reads of firings", got)
		}
	}, "trigger/W.json", tumbling("W", "Slow", 5, ""), "pipeline/Slow.json", pipeline("Slow", wait(1000)))
}
