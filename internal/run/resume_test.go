package run_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/record/sqlite"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/seal"
	"github.com/pipelark/pipelark/internal/value"
)

var testKey = seal.NewKey("a passphrase")

type written struct {
	run string
	record.Event
}

// A process carries runs of the pipeline P. Its Work activities note their settings and give them back.
type process struct {
	*run.Host
	t      *testing.T
	engine *run.Engine

	mu     sync.Mutex
	events []written
	worked map[string]string // settings, by activity run id
	jobs   []*run.Job
}

func newProcess(t *testing.T, pipelines map[string]string) *process {
	t.Helper()
	journal, err := sqlite.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { journal.Close() })
	factory, settings := &model.Factory{}, &config.Config{}
	for name, text := range pipelines {
		properties, err := jsontree.Parse(&diag.File{Name: name + ".json", Text: text})
		if err != nil {
			t.Fatal(err)
		}
		factory.Pipelines = append(factory.Pipelines, &model.Resource{Name: name, Properties: properties})
	}
	p := &process{t: t, worked: map[string]string{}}
	p.engine = &run.Engine{
		Plan: plan.Build(factory), Config: settings, Connections: connect.New(connect.Options{Factory: factory, Config: settings}),
		Kinds: config.Named[activity.Kind]{"Work": func(env *activity.Env) activity.Task { return echo{p, env} }},
	}
	p.Host = run.NewHost(run.HostOptions{Store: journal, Key: testKey, Sessions: 2, Queue: p, Observe: func(r run.Observed, e record.Event) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.events = append(p.events, written{r.ID, e})
	}})
	return p
}

type echo struct {
	p   *process
	env *activity.Env
}

func (e echo) Run(context.Context) (value.Value, error) {
	e.p.mu.Lock()
	defer e.p.mu.Unlock()
	if _, again := e.p.worked[e.env.RunID()]; again {
		e.p.t.Errorf("%s worked twice", e.env.Name)
	}
	if e.p.worked[e.env.RunID()] = e.env.Settings.JSON(); e.env.Settings.Get("fails").Bool() {
		return value.Null, activity.Failf("E1", "it failed")
	}
	return e.env.Settings.Value, nil
}

func (echo) Preview() string { return "" }

func (p *process) Add(_ context.Context, job *run.Job, accept func() error) error {
	err := accept()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.jobs = append(p.jobs, job)
	return err
}

func (p *process) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *process) carryAll() {
	p.t.Helper()
	for ; len(p.jobs) > 0; p.jobs = p.jobs[1:] {
		p.must(p.Carry(p.t.Context(), p.jobs[0], false, func() {}))
	}
}

func (p *process) start(arguments string) string {
	p.t.Helper()
	given, err := value.Parse([]byte(arguments))
	p.must(err)
	pipeline, err := p.engine.Plan.Pipeline(jsontree.Of(value.String("P")))
	p.must(err)
	request := run.Request{Pipeline: pipeline, Arguments: jsontree.Of(given)}
	p.must(p.engine.Rehearse(request, false).Problems.Err())
	id, err := p.Accept(p.t.Context(), p.engine, request)
	p.must(err)
	p.carryAll()
	return id
}

// inherit stores the events that a killed process got as far as.
func (p *process) inherit(events []written) {
	p.t.Helper()
	var batches []record.Batch
	for _, e := range events {
		i := slices.IndexFunc(batches, func(b record.Batch) bool { return b.Run == e.run })
		if i < 0 {
			i, batches = len(batches), append(batches, record.Batch{Run: e.run})
		}
		batches[i].Events = append(batches[i].Events, e.Event)
	}
	p.must(p.Store.Append(p.t.Context(), batches))
}

func (p *process) takeUp() {
	p.t.Helper()
	left, err := p.Store.Runs(p.t.Context(), record.Filter{Carried: true})
	p.must(err)
	for _, summary := range left {
		if job, err := p.Job(p.t.Context(), p.engine, "", summary.ID); !errors.Is(err, run.ErrEnded) {
			p.must(err)
			p.jobs = append(p.jobs, job)
		}
	}
	p.carryAll()
}

func (p *process) read(id string) *record.Run {
	p.t.Helper()
	r, err := record.Read(p.t.Context(), p.Store, id)
	p.must(err)
	return r
}

// outcome lists how every run and attempt ended.
func (p *process) outcome() (lines []string) {
	p.t.Helper()
	runs, err := p.Store.Runs(p.t.Context(), record.Filter{})
	p.must(err)
	for _, summary := range runs {
		r := p.read(summary.ID)
		lines = append(lines, fmt.Sprintln(r.Pipeline, r.Status, r.Message, string(r.Variables), len(r.Iterations)))
		for _, a := range r.Attempts {
			lines = append(lines, fmt.Sprintln(r.Pipeline, a.Path, a.Retry, a.Result.Status, string(a.Result.Output)))
		}
	}
	slices.Sort(lines)
	return lines
}

// inFlight returns the attempts with effects that have begun, and those of them that have not ended.
func inFlight(events []written) (begun, open map[string]bool) {
	begun, open = map[string]bool{}, map[string]bool{}
	for _, e := range events {
		if e.Began != nil && e.Began.Effects {
			begun[e.Began.ActivityRunID(e.run)], open[e.Began.ActivityRunID(e.run)] = true, true
		} else if e.Finished != nil {
			delete(open, e.Finished.ActivityRunID(e.run))
		}
	}
	return begun, open
}

// checkCut kills a copy of a whole run after some events, and has a process with these pipelines go on.
func checkCut(t *testing.T, whole *process, cut int, pipelines map[string]string) {
	t.Helper()
	next := newProcess(t, pipelines)
	next.inherit(whole.events[:cut])
	next.takeUp()

	begun, open := inFlight(whole.events[:cut])
	for id := range next.worked {
		if begun[id] {
			t.Fatalf("after event %d: %s was done again", cut, next.worked[id])
		}
	}
	if left, err := next.Store.Unfinished(t.Context()); err != nil || left[record.Queued]+left[record.InProgress] > 0 {
		t.Fatalf("after event %d: unfinished runs %v (%v)", cut, left, err)
	}
	if len(open) > 0 {
		for _, e := range next.events {
			if e.Finished != nil && e.Finished.Error != nil && e.Finished.Error.Code == record.OutcomeUnknown {
				delete(open, e.Finished.ActivityRunID(e.run))
			}
		}
		if len(open) > 0 {
			t.Fatalf("after event %d: %d attempts in flight did not end as OutcomeUnknown", cut, len(open))
		}
		return
	}
	rest := maps.Clone(whole.worked)
	maps.DeleteFunc(rest, func(id, _ string) bool { return begun[id] })
	if got, want := next.outcome(), whole.outcome(); !maps.Equal(next.worked, rest) || !slices.Equal(got, want) {
		t.Fatalf("after event %d: did %v, want %v\nended as\n%s\nwant\n%s", cut, next.worked, rest, got, want)
	}
}

func TestRandomGraphsGoOnAfterAKill(t *testing.T) {
	t.Parallel()
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 3))
		pipelines := map[string]string{"P": `{"activities": ` + activitiesJSON((&generator{Rand: random}).graph(0)) + `}`}
		whole := newProcess(t, pipelines)
		whole.start(`{}`)
		for range 4 {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { checkCut(t, whole, 1+random.IntN(len(whole.events)), pipelines) })
		}
	}
}

// chain makes each activity depend on the completion of the one before it.
func chain(activities ...string) string {
	for i := len(activities) - 1; i > 0; i-- {
		before := strings.Split(activities[i-1], `"`)[3]
		activities[i] = `{"dependsOn": [{"activity": "` + before + `", "dependencyConditions": ["Completed"]}], ` + activities[i][1:]
	}
	return "[" + strings.Join(activities, ",") + "]"
}

func step(name, kind, settings string, more ...string) string {
	return fmt.Sprintf(`{"name": %q, "type": %q, %s "typeProperties": {%s}}`, name, kind, strings.Join(more, ""), settings)
}

func TestARunGoesOnFromEveryEvent(t *testing.T) {
	t.Parallel()
	pipelines := map[string]string{
		"P": `{"parameters": {"password": {"type": "SecureString"}}, "variables": {"list": {"type": "Array", "defaultValue": [1, 2]}, "note": {"type": "String"}}, "activities": ` + chain(
			step("Token", "Work", `"token": "t0ken-value"`, `"policy": {"secureInput": true, "secureOutput": true},`),
			step("Each", "ForEach", `"isSequential": true, "items": "@variables('list')", "activities": `+chain(
				step("Grow", "AppendVariable", `"variableName": "list", "value": "@mul(item(), 10)"`),
				step("Use", "Work", `"item": "@item()", "list": "@variables('list')", "text": "with @{pipeline().parameters.password}"`))),
			step("If", "IfCondition", `"expression": "@empty(variables('note'))", "ifTrueActivities": `+chain(
				step("Note", "SetVariable", `"variableName": "note", "value": "@activity('Token').output.token"`),
				step("Yes", "Work", `"n": 7`))+`, "ifFalseActivities": `+chain(step("No", "Work", ``))),
			step("Until", "Until", `"expression": "@greater(length(variables('list')), 5)", "activities": `+chain(
				step("More", "AppendVariable", `"variableName": "list", "value": 0`),
				step("Round", "Work", `"length": "@length(variables('list'))"`))),
			step("Flaky", "Work", `"fails": true`, `"policy": {"retry": 1, "retryIntervalInSeconds": 0},`),
			step("Call", "ExecutePipeline", `"pipeline": {"referenceName": "Child"}, "waitOnCompletion": true, "parameters": {"given": "@variables('note')"}`),
			step("Start", "ExecutePipeline", `"pipeline": {"referenceName": "Child"}, "parameters": {"given": "apart"}`),
			step("Last", "Work", `"seen": "@{activity('Yes').output.n} @{activity('Round').output.length} @{activity('Flaky').error.errorCode} `+
				`@{activity('Call').output.pipelineReturnValue.answer} @{variables('note')}"`)) + `}`,
		"Child": `{"concurrency": 1, "parameters": {"given": {"type": "String"}}, "activities": ` + chain(
			step("Inner", "Work", `"given": "@pipeline().parameters.given"`),
			step("Answer", "SetVariable", `"variableName": "pipelineReturnValue", "setSystemVariable": true, "value": [{"key": "answer", "value": {"type": "Int", "content": 42}}]`)) + `}`,
	}
	whole := newProcess(t, pipelines)
	ended := whole.read(whole.start(`{"password": "pa55-word"}`))
	if last := whole.worked[record.AttemptID{Path: "Last"}.ActivityRunID(ended.ID)]; ended.Status != record.Succeeded || last != `{"seen":"7 6 E1 42 t0ken-value"}` {
		t.Fatalf("the run is %s (%s), and its last activity got %s", ended.Status, ended.Message, last)
	}
	edited := map[string]string{"P": `{"activities": []}`, "Child": pipelines["Child"]}
	for cut := 1; cut < len(whole.events); cut++ {
		checkCut(t, whole, cut, pipelines)
		checkCut(t, whole, cut, edited)
	}
}

// killedAt returns a process that finds a run of the pipeline stopped at the first event that matches, an hour ago.
func killedAt(t *testing.T, first, later string, matches func(record.Event) bool) (*process, string) {
	t.Helper()
	whole := newProcess(t, map[string]string{"P": first})
	id := whole.start(`{}`)
	events := whole.events[:1+slices.IndexFunc(whole.events, func(e written) bool { return matches(e.Event) })]
	for i := range events {
		events[i].At = events[i].At.Add(-time.Hour)
	}
	next := newProcess(t, map[string]string{"P": later})
	pipeline, err := next.engine.Plan.Pipeline(jsontree.Of(value.String("P")))
	next.must(err)
	events[0].Started.Definitions = pipeline.Definitions()
	next.inherit(events)
	return next, id
}

func began(name string) func(record.Event) bool {
	return func(e record.Event) bool { return e.Began != nil && e.Began.Name == name }
}

func TestDeadlinesCountFromBeforeTheKill(t *testing.T) {
	t.Parallel()
	waits := func(seconds string) string {
		return `{"activities": ` + chain(step("Pause", "Wait", `"waitTimeInSeconds": `+seconds)) + `}`
	}
	next, id := killedAt(t, waits("0"), waits("3599"), began("Pause"))
	if next.takeUp(); next.read(id).Status != record.Succeeded {
		t.Errorf("the wait ended as %s", next.read(id).Status)
	}

	loops := func(done string) string {
		return `{"activities": ` + chain(step("Loop", "Until", `"timeout": "00:59:00", "expression": `+done+`, "activities": `+chain(step("Pause", "Wait", `"waitTimeInSeconds": 0`)))) + `}`
	}
	next, id = killedAt(t, loops("true"), loops("false"), began("Pause"))
	if next.takeUp(); next.read(id).Attempts[0].Result.Status != record.TimedOut {
		t.Errorf("the loop ended as %s", next.read(id).Attempts[0].Result.Status)
	}
}

func TestALoopThatTimedOutMeanwhileKeepsItsResults(t *testing.T) {
	t.Parallel()
	loops := func(done string) string {
		return `{"activities": ` + chain(
			step("Loop", "Until", `"timeout": "00:59:00", "expression": `+done+`, "activities": `+chain(step("Get", "Work", `"n": 5`), step("Put", "Work", ``), step("Late", "Work", ``))),
			step("After", "Work", `"seen": "@{activity('Get').output.n} @{activity('Put').error.errorCode}"`)) + `}`
	}
	next, id := killedAt(t, loops("true"), loops("false"), began("Put"))
	next.takeUp()
	if seen := next.worked[record.AttemptID{Path: "After"}.ActivityRunID(id)]; seen != `{"seen":"5 OutcomeUnknown"}` || len(next.worked) != 1 {
		t.Errorf("the work was %v, and the run says %q", next.worked, next.read(id).Message)
	}
}

func TestALoopWhoseItemsChangeRepeatsNothing(t *testing.T) {
	t.Parallel()
	pipeline := `{"activities": ` + chain(step("Each", "ForEach", `"isSequential": true, "items": "@createArray(guid(), guid())", "activities": `+chain(step("Use", "Work", ``)))) + `}`
	next, id := killedAt(t, pipeline, pipeline, func(e record.Event) bool { return e.Finished != nil })
	next.takeUp()
	if ended := next.read(id); ended.Status != record.Failed || !strings.Contains(ended.Message, "came out differently") || len(next.worked) > 0 {
		t.Errorf("the run is %s (%s) after %d pieces of work", ended.Status, ended.Message, len(next.worked))
	}
}

func TestAStalledProcessIsFencedOff(t *testing.T) {
	t.Parallel()
	pipeline := `{"activities": ` + chain(step("First", "Work", ``), step("Second", "Work", ``)) + `}`
	p, id := killedAt(t, pipeline, pipeline, func(e record.Event) bool { return e.Finished != nil })
	stalled, err := p.Job(t.Context(), p.engine, "", id)
	p.must(err)
	err = p.Carry(t.Context(), stalled, false, p.takeUp) // the other one does it all while this one stalls
	if !errors.Is(err, record.ErrFenced) || len(p.worked) != 1 || p.read(id).Status != record.Succeeded {
		t.Errorf("the stalled process got %v; %d pieces of work, and the run is %s", err, len(p.worked), p.read(id).Status)
	}
}

func TestARunThatCannotGoOnSaysWhy(t *testing.T) {
	t.Parallel()
	pipeline := `{"parameters": {"password": {"type": "SecureString", "defaultValue": "pa55-word"}}, "activities": ` + chain(step("First", "Work", ``)) + `}`
	for want, change := range map[string]func(*process) (scope string){
		"another key":   func(p *process) string { p.Key = seal.NewKey("another"); return "" },
		"another --env": func(*process) string { return "prod" },
	} {
		p, id := killedAt(t, pipeline, pipeline, func(e record.Event) bool { return e.Taken != nil })
		_, err := p.Job(t.Context(), p.engine, change(p), id)
		if ended := p.read(id); !errors.Is(err, run.ErrEnded) || ended.Status != record.Interrupted || !strings.Contains(ended.Message, want) {
			t.Errorf("got %v, and the run is %s (%s); want it interrupted for %s", err, ended.Status, ended.Message, want)
		}
	}
}
