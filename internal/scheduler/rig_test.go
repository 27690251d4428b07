package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/record/sqlite"
	"github.com/pipelark/pipelark/internal/scheduler"
	"github.com/pipelark/pipelark/internal/service"
	"github.com/pipelark/pipelark/internal/workspace"
)

// A bubble's clock starts here.
var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// A rig is a factory and its journal, on which servers come and go.
type rig struct {
	*testing.T
	dir        string
	journal    record.Store // shared, since SQLite's wait for another handle would stop a bubble's clock
	maxQueue   int
	failing    atomic.Bool  // the servers' journals take no run
	writesLeft atomic.Int64 // if above 0, they fail after so many more
	rows       atomic.Int64 // of firings, that the servers have read
	reads      atomic.Int64

	mu     sync.Mutex
	logged strings.Builder
}

// inBubble runs a test on a factory of the given files, by pairs of name and text.
func inBubble(t *testing.T, test func(*rig), files ...string) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, dir: t.TempDir()}
		if !strings.Contains(files[0], ".DataPipeline") {
			r.write("pipeline/Quick.json", pipeline("Quick", wait(0)))
		}
		r.write(files...)
		journal, err := sqlite.Open(t.Context(), t.TempDir())
		r.must(err)
		r.journal = journal
		t.Cleanup(func() { r.journal.Close() })
		test(r)
	})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) write(files ...string) {
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(r.dir, files[i])
		r.must(os.MkdirAll(filepath.Dir(path), 0o700))
		r.must(os.WriteFile(path, []byte(files[i+1]), 0o600))
	}
}

func (r *rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.logged.Write(line)
}

func (r *rig) timesLogged(text string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Count(r.logged.String(), text)
}

// A watchedJournal counts what is read of firings, and fails when told to.
type watchedJournal struct {
	record.Store
	*rig
}

func (watchedJournal) Claim(context.Context, bool) error { return nil }

func (j watchedJournal) Append(ctx context.Context, batches []record.Batch) error {
	if j.writesLeft.Add(-1) == 0 {
		j.failing.Store(true)
	}
	if j.failing.Load() {
		return errors.New("the disk is full")
	}
	return j.Store.Append(ctx, batches)
}

func (j watchedJournal) count(all []record.Fired, err error) ([]record.Fired, error) {
	j.reads.Add(1)
	j.rows.Add(int64(len(all)))
	return all, err
}

func (j watchedJournal) Firings(ctx context.Context, key string, first, last time.Time) ([]record.Fired, error) {
	return j.count(j.Store.Firings(ctx, key, first, last))
}

func (j watchedJournal) TriggerRuns(ctx context.Context, filter record.FiringFilter) ([]record.Fired, error) {
	return j.count(j.Store.TriggerRuns(ctx, filter))
}

type server struct {
	*scheduler.Scheduler
	service *service.Service
	halt    func()
}

// serve starts a server, and some of its triggers.
func (r *rig) serve(started ...string) *server { return r.serveWith(nil, started...) }

func (r *rig) serveWith(carrier service.Carrier, started ...string) *server {
	r.Helper()
	w, err := workspace.Open(record.Origin{Path: r.dir})
	r.must(err)
	ctx, cancel := context.WithCancel(r.Context())
	options := service.Options{Workspace: w, Journal: watchedJournal{r.journal, r}, MaxQueue: r.maxQueue, Passphrase: "test", Carrier: carrier}
	var running sync.WaitGroup
	svc, err := service.New(ctx, options)
	r.must(err)
	if own, ok := carrier.(*ownCarrier); ok {
		own.carry = func(id string) { running.Go(func() { _ = svc.Carry(ctx, id) }) }
	}
	s := &server{Scheduler: scheduler.New(svc, slog.New(slog.NewTextHandler(r, nil))), service: svc}
	running.Go(func() { svc.Run(ctx) })
	running.Go(func() { s.Run(ctx) })
	s.halt = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		w.Close()
	})
	r.Cleanup(s.halt)
	for _, name := range started {
		r.must(s.Start(ctx, name))
	}
	synctest.Wait()
	return s
}

// An ownCarrier lets a server share its journal, and has it carry the runs that it accepts.
type ownCarrier struct {
	carry func(id string)
	taken *sync.Map // by all the servers
}

func (c *ownCarrier) Deliver(_ context.Context, id string) error {
	if _, taken := c.taken.LoadOrStore(id, true); !taken {
		c.carry(id)
	}
	return nil
}

// until lets the clock run to a time after the epoch.
func until(since string) {
	d, _ := time.ParseDuration(since)
	synctest.Sleep(time.Until(epoch.Add(d)))
}

func (r *rig) firings(key string) []record.Fired {
	all, err := r.journal.TriggerRuns(r.Context(), record.FiringFilter{Keys: []string{":" + strings.ToLower(key)}})
	r.must(err)
	return all
}

// expect compares a key's firings with a list such as "00:01 Succeeded, 00:02 Failed*2".
func (r *rig) expect(key, want string) {
	r.Helper()
	var lines []string
	for _, f := range r.firings(key) {
		line := f.Time.Format("15:04 ") + string(f.Status)
		if f.Tries > 1 {
			line += fmt.Sprint("*", f.Tries)
		}
		lines = append(lines, line)
	}
	if got := strings.Join(lines, ", "); got != want {
		r.Fatalf("at %s the firings of %s are\n  %s, want\n  %s", time.Now().UTC().Format(time.TimeOnly), key, got, want)
	}
}

// runs returns the runs of a trigger, the oldest first.
func (r *rig) runs(trigger string) (all []*record.Run) {
	summaries, err := r.journal.Runs(r.Context(), record.Filter{Trigger: trigger, Ascending: true})
	r.must(err)
	for _, summary := range summaries {
		run, err := record.Read(r.Context(), r.journal, summary.ID)
		r.must(err)
		all = append(all, run)
	}
	return all
}

func (r *rig) page(s *server, name string) []scheduler.Firing {
	t, err := s.Find(name)
	r.must(err)
	page, _, err := s.Firings(r.Context(), t, "", 100)
	r.must(err)
	return page
}

func pipeline(name, activities string) string {
	return `{"name": "` + name + `", "properties": {"parameters": {"at": {"type": "String"}}, "activities": [` + activities + `]}}`
}

func wait(seconds int) string {
	return fmt.Sprintf(`{"name": "Rest", "type": "Wait", "typeProperties": {"waitTimeInSeconds": %d}}`, seconds)
}

// failAt is an activity that fails if its parameter holds a text.
func failAt(text string) string {
	return `{"name": "If", "type": "IfCondition", "typeProperties": {
		"expression": {"type": "Expression", "value": "@contains(pipeline().parameters.at, '` + text + `')"},
		"ifTrueActivities": [{"name": "Stop", "type": "Fail", "typeProperties": {"message": "no rows", "errorCode": "Empty"}}]}}`
}

const script = `{"name": "Load", "type": "Script", "linkedServiceName": {"referenceName": "Db"}, "typeProperties": {"scripts": [{"text": "SELECT 1"}]}}`

func link(pipeline, at string) string {
	return `{"pipelineReference": {"referenceName": "` + pipeline + `"}, "parameters": {"at": "@trigger().` + at + `"}}`
}

// every is a schedule trigger that fires every so many minutes.
func every(name string, minutes int, pipelines ...string) string {
	for i, p := range pipelines {
		pipelines[i] = link(p, "scheduledTime")
	}
	return fmt.Sprintf(`{"name": %q, "properties": {"type": "ScheduleTrigger", "runtimeState": "Started", "pipelines": [%s],
		"typeProperties": {"recurrence": {"frequency": "Minute", "interval": %d, "startTime": "1990-01-01T00:00:00Z"}}}}`, name, strings.Join(pipelines, ","), minutes)
}

// tumbling is a trigger with windows of a minute, of which so many are due at the epoch.
func tumbling(name, pipeline string, due int, more string) string {
	return fmt.Sprintf(`{"name": %q, "properties": {"type": "TumblingWindowTrigger", "pipeline": %s,
		"typeProperties": {"frequency": "Minute", "interval": 1, "startTime": %q %s}}}`,
		name, link(pipeline, "outputs.windowStartTime"), time.Unix(epoch.Unix()-60*int64(due), 0).UTC().Format(time.RFC3339), more)
}
