package scheduler_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/scheduler"
)

func TestAScheduleFiresOnTimeAndOnlyWhileStarted(t *testing.T) {
	inBubble(t, func(r *rig) {
		until("300ms") // so that no poll falls on a firing
		s := r.serve()
		until("2m30s")
		r.expect("Tick", "")
		r.must(s.Start(r.Context(), "tick"))
		until("4m30s")
		r.must(s.Stop(r.Context(), "Tick"))
		until("7m10s")
		r.must(s.Start(r.Context(), "Tick"))
		until("8m1s")
		r.expect("Tick", "00:03 Succeeded, 00:04 Succeeded, 00:08 Succeeded")
		for _, run := range r.runs("Tick") {
			if want := `{"at":"` + run.Start.UTC().Format(time.RFC3339Nano) + `"}`; string(run.Parameters) != want {
				r.Errorf("a run has the parameters %s, want %s", run.Parameters, want)
			}
		}
	}, "trigger/Tick.json", every("Tick", 1, "Quick"))
}

func TestWhatWasDueWhileDownIsMissedUnlessAMinuteLateAtMost(t *testing.T) {
	inBubble(t, func(r *rig) {
		s := r.serve("Tick")
		until("1m30s")
		s.halt()
		until("4m59s")
		s = r.serve()
		until("5m1s")
		r.expect("Tick", "00:01 Succeeded, 00:02 Missed, 00:03 Missed, 00:04 Succeeded, 00:05 Succeeded")

		_, err := s.Rerun(r.Context(), "Tick", r.page(s, "Tick")[2].ID())
		r.must(err)
		until("5m2s")
		r.expect("Tick", "00:01 Succeeded, 00:02 Missed, 00:03 Succeeded, 00:04 Succeeded, 00:05 Succeeded")
	}, "trigger/Tick.json", every("Tick", 1, "Quick"))
}

func TestEveryFiringOfALongOutageIsRecorded(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.serve("Tick").halt()
		until("240h30s")
		r.serve()
		until("240h50s")
		all := r.firings("Tick")
		if last := len(all) - 1; len(all) != 240*60 || all[last-1].Status != record.Missed || all[last].Status != record.Succeeded {
			r.Errorf("got %d firings, which end with %v", len(all), all[last-1:])
		}
	}, "trigger/Tick.json", every("Tick", 1, "Quick"))
}

func TestAnEditInventsNoFiring(t *testing.T) {
	inBubble(t, func(r *rig) {
		s := r.serve("Tick")
		until("5m30s")
		r.write("trigger/Tick.json", every("Tick", 1, "Quick"))
		until("6m10s")
		r.write("trigger/Tick.json", every("Tick", 60, "Quick"))
		until("9m")
		r.expect("Tick", "00:06 Succeeded")

		s.halt()
		r.write("trigger/Tick.json", every("Tick", 1, "Quick"))
		until("12m30s")
		s = r.serve()
		until("13m10s")
		r.expect("Tick", "00:06 Succeeded, 00:13 Succeeded")

		// A new pipeline owes nothing either, while the old one still does.
		s.halt()
		r.write("trigger/Tick.json", every("Tick", 1, "Quick", "Quick"))
		until("15m30s")
		r.serve()
		until("16m10s")
		r.expect("Tick", "00:06 Succeeded, 00:13 Succeeded, 00:14 Missed, 00:15 Succeeded, 00:16 Succeeded")
		r.expect("Tick:1", "00:16 Succeeded")
	}, "trigger/Tick.json", every("Tick", 60, "Quick"))
}

func TestAFiringWaitsForAFailingJournal(t *testing.T) {
	inBubble(t, func(r *rig) {
		s := r.serve("Tick", "Tock")
		r.failing.Store(true)
		until("1m30s")
		r.write("pipeline/Other.json", pipeline("Other", wait(0)))
		until("3m30s")
		r.must(s.Stop(r.Context(), "Tock"))
		r.expect("Tick", "")
		r.failing.Store(false)
		until("3m50s")
		r.expect("Tick", "00:01 Succeeded, 00:02 Succeeded, 00:03 Succeeded")
		r.expect("Tock", "00:01 Missed, 00:02 Missed, 00:03 Missed")
	}, "trigger/Tick.json", every("Tick", 1, "Quick"), "trigger/Tock.json", every("Tock", 1, "Quick"))
}

func TestAFiringWaitsForRoomInTheQueue(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.maxQueue = 1
		r.serve("Tick")
		until("4m30s")
		r.expect("Tick", "00:01 InProgress, 00:02 Queued")
		until("5m50s")
		r.expect("Tick", "00:01 Succeeded, 00:02 InProgress, 00:03 Queued")
	}, "trigger/Tick.json", every("Tick", 1, "Slow"),
		"pipeline/Slow.json", strings.Replace(pipeline("Slow", wait(280)), `"parameters"`, `"concurrency": 1, "parameters"`, 1))
}

func TestAFiringWhoseRunCannotBeMadeFailsAlone(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.serve("Tick")
		until("2m10s")
		r.expect("Tick:2", "00:01 Succeeded, 00:02 Succeeded")
		for key, reason := range map[string]string{"Tick": "Gone", "Tick:1": "Db"} {
			r.expect(key, "00:01 Failed, 00:02 Failed")
			if got := r.firings(key)[1].Message; !strings.Contains(got, reason) {
				r.Errorf("%s failed with %q, which does not name %s", key, got, reason)
			}
		}
		if got := r.timesLogged("cannot be made"); got != 2 {
			r.Errorf("two causes were logged %d times", got)
		}
	}, "trigger/Tick.json", every("Tick", 1, "Gone", "Load", "Quick"), "pipeline/Load.json", pipeline("Load", script))
}

func TestWhatCannotFireIsNotStarted(t *testing.T) {
	inBubble(t, func(r *rig) {
		s := r.serve()
		for name, want := range map[string]string{
			"OnFile": "cannot fire a BlobEventsTrigger", "Broken": "interval", "Idle": "starts no pipeline", "Job/Job": "paused",
		} {
			if err, _ := errors.AsType[scheduler.Refused](s.Start(r.Context(), name)); !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), name) {
				r.Errorf("starting %s gives %q, want it to say %q", name, err, want)
			}
		}
		if err, _ := errors.AsType[scheduler.NotFound](s.Start(r.Context(), "Idel")); !strings.Contains(err.Error(), "did you mean 'Idle'") {
			r.Errorf("starting a misspelt trigger gives %q", err)
		}
		r.must(s.StartAll(r.Context()))
		if switches, err := s.Switches(r.Context()); len(switches) > 0 || err != nil || r.timesLogged("cannot be started") != 4 {
			r.Errorf("got the switches %v, %v and the log\n%s", switches, err, &r.logged)
		}
	}, "trigger/OnFile.json", `{"name": "OnFile", "properties": {"type": "BlobEventsTrigger"}}`,
		"trigger/Broken.json", every("Broken", 0, "Quick"), "trigger/Idle.json", every("Idle", 1),
		"pipeline/Job.json", sliced(`"isPaused": true,`, ""))
}

func TestAStartedTriggerThatIsBrokenSaysSoAndMissesItsFirings(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.serve("Tick").halt()
		r.write("trigger/Tick.json", `{"name": "Tick",`)
		r.serve()
		until("2m30s")
		r.write("trigger/Tick.json", every("Tick", 1, "Quick"))
		until("2m40s")
		r.expect("Tick", "00:01 Missed, 00:02 Succeeded")
		if got := r.timesLogged("cannot fire"); got != 1 {
			r.Errorf("it was logged %d times", got)
		}
	}, "trigger/Tick.json", every("Tick", 1, "Quick"))
}

func TestStartAllLeavesWhatWasStoppedAndTakesWhatIsAdded(t *testing.T) {
	inBubble(t, func(r *rig) {
		s := r.serve()
		r.must(s.Stop(r.Context(), "Tock"))
		s.halt()
		r.must(r.serve().StartAll(r.Context()))
		until("1m30s")
		r.write("trigger/New.json", every("New", 1, "Quick"))
		until("2m10s")
		r.expect("Tick", "00:01 Succeeded, 00:02 Succeeded")
		r.expect("Sales", "00:02 Succeeded")
		r.expect("New", "00:02 Succeeded")
		r.expect("Tock", "")
	}, "trigger/Tick.json", every("Tick", 1, "Quick"), "trigger/Tock.json", every("Tock", 1, "Quick"),
		"pipelark.yaml", `outputs: {Sales: {pipeline: Quick, schedule: {cron: "*/2 * * * *", parameters: {at: now}}}}`)
}

func TestAFabricScheduleOwesNothingForWhileItWasDisabled(t *testing.T) {
	schedules := func(enabled string) string {
		return `{"schedules": [{"enabled": ` + enabled + `, "jobType": "Execute",
			"configuration": {"type": "Cron", "interval": 1, "startDateTime": "1999-01-01T00:00:00", "localTimeZoneId": "UTC"}}]}`
	}
	inBubble(t, func(r *rig) {
		s := r.serve("Sync")
		until("1m30s")
		s.halt()
		r.write("Sync.DataPipeline/.schedules", schedules("false"))
		r.serve()
		until("4m30s")
		r.write("Sync.DataPipeline/.schedules", schedules("true"))
		until("5m10s")
		r.expect("Sync", "00:01 Succeeded, 00:05 Succeeded")
	}, "Sync.DataPipeline/.schedules", schedules("true"), "Sync.DataPipeline/pipeline-content.json", `{"properties": {"activities": [`+wait(0)+`]}}`,
		"Sync.DataPipeline/.platform", `{"metadata": {"type": "DataPipeline", "displayName": "Sync"}}`)
}
