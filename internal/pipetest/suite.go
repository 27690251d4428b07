package pipetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/check"
	"github.com/pipelark/pipelark/internal/conceal"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/filestore"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/sqldb"
)

// A Suite reads and runs the tests of one factory.
type Suite struct {
	Plan     *plan.Plan
	Config   *config.Config
	Kinds    config.Named[activity.Kind]
	Dialects []sqldb.Dialect
	Stores   []filestore.Driver

	// Server, if set, is the URL of the server for every case's main database.
	Server string

	coverage      coverage
	administering sync.Mutex
}

// A Result is how one case went. It passed if it has no failures.
type Result struct {
	*Case
	Failures []string
	Took     time.Duration
}

// Run runs some cases at a time, and reports each result in the cases' order.
func (s *Suite) Run(ctx context.Context, cases []*Case, atOnce int, report func(Result)) {
	results := make([]chan Result, len(cases))
	for i := range results {
		results[i] = make(chan Result, 1)
	}
	var running errgroup.Group
	running.SetLimit(atOnce)
	go func() {
		for i, c := range cases {
			running.Go(func() error {
				started := time.Now()
				failures := c.mask(s.runCase(ctx, c))
				results[i] <- Result{Case: c, Failures: failures, Took: time.Since(started)}
				return nil
			})
		}
	}()
	for _, result := range results {
		report(<-result)
	}
}

func (s *Suite) runCase(ctx context.Context, c *Case) (failures []string) {
	if err := context.Cause(ctx); err != nil { // or each case that is left would ask its server to drop a database
		return []string{err.Error()}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("the case ran past its timeout of %v", c.timeout))
	defer cancel()
	box, err := s.newSandbox(ctx, c)
	defer func() {
		if err := box.remove(context.WithoutCancel(ctx)); err != nil {
			failures = append(failures, "cleaning up: "+err.Error())
		}
	}()
	if err != nil {
		return []string{describe(err)}
	}
	runs, err := s.execute(ctx, c, box)
	if err != nil {
		return []string{describe(err)}
	}
	s.coverage.add(runs)
	return c.expect.check(ctx, runs, box)
}

// mask hides the case's secrets, which a diff of rows or files would otherwise show.
func (c *Case) mask(failures []string) []string {
	parameters, _ := c.pipeline.Parameters.Bind(c.arguments) // the run has reported a misfit
	secrets := parameters.Secrets()
	for _, secret := range c.config.Secrets {
		secrets = append(secrets, secret.Text())
	}
	secrets = conceal.Spellings(secrets)
	for i, failure := range failures {
		failures[i] = conceal.Everywhere(failure, secrets)
	}
	return failures
}

// execute returns the case's run, followed by those that it started.
func (s *Suite) execute(ctx context.Context, c *Case, box *sandbox) ([]*record.Run, error) {
	var mu sync.Mutex
	var runs []*record.Run
	byID := map[string]*record.Run{}
	engine := &run.Engine{
		Plan: s.Plan, Config: c.config, Connections: box.connections, Kinds: s.Kinds, Journal: noJournal{}, Frozen: c.now,
		Observe: func(id string, e record.Event) {
			mu.Lock()
			defer mu.Unlock()
			if e.Started != nil {
				byID[id] = record.NewRun(id)
				runs = append(runs, byID[id])
			}
			byID[id].Apply(e)
		},
	}
	request := run.Request{Pipeline: c.pipeline, Arguments: c.arguments, Trigger: c.trigger}
	if err := check.BeforeRun(engine, request).Err(); err != nil {
		return nil, err
	}
	if err := box.fill(ctx, c); err != nil {
		return nil, err
	}
	err := engine.Run(ctx, request)
	return runs, errors.Join(err, context.Cause(ctx))
}

func describe(err error) string {
	if text, ok := config.Explain(err, "Add to the test:\n"); ok {
		return text
	}
	return err.Error()
}

// noJournal keeps tests out of history.
type noJournal struct{ record.Journal }

func (noJournal) Append(context.Context, []record.Batch) error { return nil }

// reachable lists a pipeline and all that it may call.
func (s *Suite) reachable(from *plan.Pipeline) []*plan.Pipeline {
	found := []*plan.Pipeline{from}
	for i := 0; i < len(found); i++ {
		for _, step := range found[i].Steps {
			name := plan.Callee(step.Node.Get("typeProperties"))
			if alias, ok := s.Config.Pipelines.Find(name.Text()); ok {
				name = alias.Node
			}
			if name.IsNull() {
				continue
			}
			if child, err := s.Plan.Pipeline(name); err == nil && !slices.Contains(found, child) {
				found = append(found, child)
			}
		}
	}
	return found
}
