package service_test

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/record/sqlite"
	"github.com/pipelark/pipelark/internal/service"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/workspace"
)

// A lab is a factory's folder, and the service that runs it at the moment.
type lab struct {
	*service.Service
	t     *testing.T
	dir   string
	hooks chan string // the addresses that WebHook activities have posted
	hook  string      // such an activity
	stop  func()
	full  atomic.Bool
}

func newLab(t *testing.T) *lab {
	t.Parallel()
	l := &lab{t: t, dir: t.TempDir(), hooks: make(chan string, 100)}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body map[string]string
		if err := json.UnmarshalRead(r.Body, &body); err != nil || body["from"] != "the test" {
			t.Errorf("the hook got %v (%v)", body, err)
		}
		l.hooks <- body["callBackUri"]
	}))
	t.Cleanup(receiver.Close)
	l.hook = `{"name": "Hook", "type": "WebHook", "typeProperties": {"url": "` + receiver.URL + `", "method": "POST", "body": {"from": "the test"}, "reportStatusOnCallBack": true}}`
	l.write("pipelark.yaml", "allowHosts: [127.0.0.1]\nconnections: { Scratch: 'sqlite::memory:' }")
	return l
}

func (l *lab) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *lab) write(name, text string) {
	l.must(os.WriteFile(filepath.Join(l.dir, name), []byte(text), 0o600))
}

func (l *lab) pipeline(name, settings string, activities ...string) {
	l.write(name+".json", fmt.Sprintf(`{"name": %q, "properties": {%s "activities": [%s]}}`, name, settings, strings.Join(activities, ",")))
}

type failing struct {
	record.Store
	full *atomic.Bool
}

var errFull = errors.New("the disk is full")

func (f failing) Append(ctx context.Context, batches []record.Batch) error {
	if f.full.Load() {
		return errFull
	}
	return f.Store.Append(ctx, batches)
}

func (l *lab) serve(o service.Options) {
	l.t.Helper()
	journal, err := sqlite.Open(l.t.Context(), filepath.Join(l.dir, ".pipelark"))
	l.must(err)
	o.Journal, o.Passphrase = failing{journal, &l.full}, "a passphrase"
	o.Workspace, err = workspace.OpenOrEmpty(record.Origin{Path: l.dir})
	l.must(err)
	l.Service, err = service.New(l.t.Context(), o)
	l.must(err)
	ctx, cancel := context.WithCancel(l.t.Context())
	var running sync.WaitGroup
	running.Go(func() { l.Run(ctx) })
	l.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		l.must(errors.Join(o.Workspace.Close(), journal.Close()))
	})
	l.t.Cleanup(l.stop)
}

func (l *lab) start(pipeline string) string {
	l.t.Helper()
	id, err := l.Start(l.t.Context(), pipeline, jsontree.Node{})
	l.must(err)
	return id
}

func (l *lab) eventually(what string, holds func() bool) {
	l.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.t.Fatal("waited in vain for " + what)
		}
	}
}

func (l *lab) read(id string) *record.Run {
	l.t.Helper()
	r, err := record.Read(l.t.Context(), l.Journal, id)
	l.must(err)
	return r
}

func (l *lab) await(id string, want record.Status) (r *record.Run) {
	l.t.Helper()
	l.eventually("the run to be "+string(want), func() bool { r = l.read(id); return r.Status == want || !r.Status.Unfinished() })
	if r.Status != want {
		l.t.Fatalf("the run is %s (%s), want %s", r.Status, r.Message, want)
	}
	return r
}

// answer calls the next WebHook back, and returns its run.
func (l *lab) answer(body string) string {
	l.t.Helper()
	path := strings.Split(<-l.hooks, "/")
	parsed, err := value.Parse([]byte(body))
	l.must(err)
	if err := l.CallBack(l.t.Context(), path[2], path[3], "x"+path[4], parsed); !errors.Is(err, service.ErrSignature) {
		l.t.Errorf("a wrong signature got %v", err)
	}
	l.must(l.CallBack(l.t.Context(), path[2], path[3], path[4], parsed))
	return path[2]
}

const longWait = `{"name": "Pause", "type": "Wait", "typeProperties": {"waitTimeInSeconds": 3600}}`

func call(name string, waits bool) string {
	return fmt.Sprintf(`{"name": %q, "type": "ExecutePipeline", "typeProperties": {"pipeline": {"referenceName": "Child"}, "waitOnCompletion": %t}}`, name, waits)
}

func TestRunsTakeTurnsUnderTheirConcurrencyAcrossARestart(t *testing.T) {
	l := newLab(t)
	l.pipeline("One", `"concurrency": 1,`, l.hook)
	l.serve(service.Options{})
	ids := []string{l.start("One"), l.start("One"), l.start("One"), l.start("One")}
	l.eventually("the first hook", func() bool { return len(l.hooks) == 1 })
	l.must(l.Cancel(t.Context(), ids[1], false))
	l.await(ids[1], record.Cancelled)
	l.stop()

	l.serve(service.Options{})
	for _, id := range slices.Delete(ids, 1, 2) {
		l.await(id, record.InProgress)
		if counts, err := l.Journal.Unfinished(t.Context()); err != nil || counts[record.InProgress] != 1 {
			t.Fatalf("unfinished: %v (%v), want one in progress", counts, err)
		}
		if answered := l.answer(`{"Output": {"n": 12345678901234567890}}`); answered != id {
			t.Fatalf("%s ran, but it was the turn of %s", answered, id)
		}
		if output := string(l.await(id, record.Succeeded).Attempts[0].Result.Output); output != `{"n":12345678901234567890}` {
			t.Errorf("the output is %s", output)
		}
	}
	if len(l.hooks) > 0 {
		t.Error("a hook was posted twice")
	}
}

func TestACallbackCanFailItsActivity(t *testing.T) {
	l := newLab(t)
	l.pipeline("P", "", l.hook)
	l.serve(service.Options{})
	l.start("P")
	ended := l.await(l.answer(`{"StatusCode": "403", "Error": {"ErrorCode": "Denied", "Message": "not today"}}`), record.Failed)
	if failure := ended.Attempts[0].Result.Error; failure.Code != "Denied" || failure.Message != "not today" {
		t.Errorf("the error is %+v", failure)
	}
	if err := l.Cancel(t.Context(), ended.ID, true); !errors.Is(err, service.ErrNotRunning) {
		t.Errorf("cancelling it got %v", err)
	}
}

func TestTheQueueHasALimit(t *testing.T) {
	l := newLab(t)
	l.pipeline("P", "", longWait)
	l.serve(service.Options{MaxRuns: 1, MaxQueue: 2})
	first := l.start("P")
	l.await(first, record.InProgress)
	second := l.start("P")
	l.start("P")
	if _, err := l.Start(t.Context(), "P", jsontree.Node{}); !errors.Is(err, service.ErrQueueFull) {
		t.Fatalf("a third queued run got %v", err)
	}
	l.must(l.Cancel(t.Context(), second, false))
	l.await(second, record.Cancelled)
	l.start("P")
}

func TestARunThatWasCancelledInTheQueueTakesNoSlot(t *testing.T) {
	l := newLab(t)
	l.pipeline("Asks", "", l.hook)
	l.pipeline("Long", "", longWait)
	l.serve(service.Options{MaxRuns: 1})
	first := l.start("Asks")
	l.await(first, record.InProgress)
	l.must(l.Cancel(t.Context(), l.start("Long"), false))
	l.answer("{}")
	l.await(first, record.Succeeded)
	l.await(l.start("Long"), record.InProgress)
}

func TestParentsLeaveRoomForTheirChildren(t *testing.T) {
	l := newLab(t)
	l.pipeline("Parent", "", call("A", true), call("B", true), call("C", false))
	l.pipeline("Child", `"concurrency": 1,`, l.hook)
	l.serve(service.Options{MaxRuns: 1})
	parent := l.start("Parent")
	for range 3 {
		if child := l.await(l.answer(`{}`), record.Succeeded); child.Parent != parent {
			t.Errorf("the child's parent is %s", child.Parent)
		}
	}
	l.await(parent, record.Succeeded)
}

func TestCancelReachesChildrenThatAreNotWaitedForOnlyIfRecursive(t *testing.T) {
	l := newLab(t)
	l.pipeline("Parent", "", call("Waited", true), call("Apart", false))
	l.pipeline("Child", "", longWait)
	l.serve(service.Options{})
	parent := l.start("Parent")
	l.eventually("both calls", func() bool { return len(l.read(parent).Attempts) == 2 && len(l.read(parent).Finished) == 1 })
	l.must(l.Cancel(t.Context(), parent, false))
	ended := l.await(parent, record.Cancelled).Finished
	l.await(ended[0].Child, record.InProgress)
	l.must(l.Cancel(t.Context(), parent, true))
	l.await(ended[0].Child, record.Cancelled)
	if counts, err := l.Journal.Unfinished(t.Context()); err != nil || counts[record.InProgress]+counts[record.Queued] > 0 {
		t.Errorf("unfinished: %v (%v)", counts, err)
	}
}

func TestACancelRequestOutlastsItsServer(t *testing.T) {
	l := newLab(t)
	l.pipeline("Parent", "", call("Waited", true))
	l.pipeline("Child", "", l.hook)
	l.serve(service.Options{})
	parent := l.start("Parent")
	child := strings.Split(<-l.hooks, "/")[2]
	l.stop()

	journal, err := sqlite.Open(t.Context(), filepath.Join(l.dir, ".pipelark"))
	l.must(err)
	l.must(errors.Join(journal.RequestCancel(t.Context(), parent), journal.Close()))
	l.serve(service.Options{})
	l.await(parent, record.Cancelled)
	l.await(child, record.Cancelled)
}

func TestAFailingJournalRefusesNewRunsAndKeepsTheOthers(t *testing.T) {
	l := newLab(t)
	l.pipeline("P", "", l.hook)
	l.serve(service.Options{})
	accepted := l.start("P")
	l.eventually("the hook", func() bool { return len(l.hooks) == 1 })
	l.full.Store(true)
	l.answer(`{}`)
	if id, err := l.Start(t.Context(), "P", jsontree.Node{}); id != "" || !errors.Is(err, errFull) || l.Ready(t.Context()) == nil {
		t.Errorf("a new run got the id '%s' and the error %v; readiness says %v", id, err, l.Ready(t.Context()))
	}
	l.full.Store(false)
	l.await(accepted, record.Succeeded)
	if runs, err := l.Journal.Runs(t.Context(), record.Filter{}); err != nil || len(runs) != 1 {
		t.Errorf("history has %d runs (%v), want only the accepted one", len(runs), err)
	}
}

func TestEditsAreFollowedUnlessTheyBreakADefinition(t *testing.T) {
	l := newLab(t)
	says := func(text string) string {
		return `{"name": "Say", "type": "Fail", "typeProperties": {"errorCode": "E", "message": "` + text + `"}}`
	}
	said := func(pipeline string) string {
		return l.await(l.start(pipeline), record.Failed).Attempts[0].Result.Error.Message
	}
	l.serve(service.Options{})
	l.pipeline("P", "", says("one"))
	l.eventually("the new pipeline", func() bool { return len(l.Workspace().Factory.Pipelines) == 1 })

	for _, broken := range []string{`{"name": "Say"`, says("@nonsense(")} {
		l.pipeline("P", "", broken)
		l.pipeline("Other", "", says(broken[:1]+" other"))
		if l.Reload(); said("P") != "one" || said("Other") != "{ other" || len(l.Stale()) == 0 {
			t.Errorf("after the edit %s, P says %q and the problems are %v", broken, said("P"), l.Stale())
		}
	}
	l.pipeline("P", "", says("number two"))
	l.eventually("the mended pipeline", func() bool { return len(l.Stale()) == 0 })
	l.write("pipelark.yaml", "conections: {}")
	l.eventually("the broken configuration", func() bool { return len(l.Stale()) > 0 })
	if got := said("P"); got != "number two" {
		t.Errorf("P says %q", got)
	}
}

func TestAnEditThatBreaksAConnectionOrAnOutputIsHeldBack(t *testing.T) {
	l := newLab(t)
	const good = `{connections: {Scratch: 'sqlite::memory:'}, outputs: {Out: {pipeline: P, schedule: {cron: '0 6 * * *'},
  scripts: [{when: before-ingest, connection: Scratch, sql: 'SELECT 1;'}]}}}`
	l.pipeline("P", "", `{"name": "Rest", "type": "Wait", "typeProperties": {"waitTimeInSeconds": 0}}`)
	l.write("pipelark.yaml", good)
	l.serve(service.Options{})
	for from, to := range map[string]string{"sqlite::memory:": "${NOT_SET}", "0 6 * * *": "0 6 * *", "pipeline: P": "pipeline: Q"} {
		l.write("pipelark.yaml", strings.Replace(good, from, to, 1))
		added := fmt.Sprint("Added", len(l.Workspace().Factory.Pipelines))
		l.pipeline(added, "")
		if l.Reload(); len(l.Stale()) == 0 || len(l.Workspace().Triggers().Find("Out").Obstacles()) > 0 {
			t.Errorf("the edit to %s was followed", to)
		}
		l.await(l.start("Out"), record.Succeeded)
		l.await(l.start(added), record.Succeeded) // other edits are followed meanwhile
	}
}

func TestEachRunHasItsOwnDatabaseInMemory(t *testing.T) {
	l := newLab(t)
	create := func(name, after string) string {
		return `{"name": "` + name + `", "type": "Script", "dependsOn": [` + after + `], "linkedServiceName": {"referenceName": "Scratch"},
			"typeProperties": {"scripts": [{"type": "NonQuery", "text": "CREATE TABLE ` + name + ` (n int)"}]}}`
	}
	l.pipeline("P", "", create("A", ""))
	l.pipeline("Long", "", create("A", ""), l.hook, create("B", `{"activity": "Hook"}`))
	l.serve(service.Options{})
	l.await(l.start("P"), record.Succeeded)
	l.await(l.start("P"), record.Succeeded)

	long := l.start("Long")
	l.eventually("the table and the hook", func() bool { return len(l.hooks) == 1 && len(l.read(long).Finished) == 1 })
	l.stop()
	l.serve(service.Options{})
	if ended := l.await(l.answer(`{}`), record.Failed); !strings.Contains(ended.Message, "lost with the process") {
		t.Errorf("the run failed with: %s", ended.Message)
	}
}

func TestOldRunsArePruned(t *testing.T) {
	l := newLab(t)
	l.pipeline("Short", "")
	l.pipeline("Long", "", longWait)
	l.serve(service.Options{Keep: 50 * time.Millisecond})
	long := l.start("Long")
	l.start("Short")
	l.eventually("only the unfinished run to be left", func() bool {
		runs, err := l.Journal.Runs(t.Context(), record.Filter{})
		return err == nil && len(runs) == 1 && runs[0].ID == long
	})
}
