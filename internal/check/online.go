package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/sqldb"
)

// patience bounds the wait for one connection or one block.
const patience = 30 * time.Second

// Online counts what the servers were asked.
type Online struct {
	Connections int // that were tried
	Validated   int // blocks of SQL
	Skipped     int // blocks that are built at run time, or whose database is not mapped or cannot validate
}

// An inquiry asks the databases about a factory's SQL.
type inquiry struct {
	*checker
	*made
	down map[string]bool // the mappings that have failed, by name in lower case
}

func (c *checker) online(ctx context.Context, report *Report, only *diag.File) (findings diag.List) {
	down := map[string]bool{}
	if only == nil {
		findings, down = c.probe(ctx, report.Online)
	}
	q := inquiry{c, madeIn(report.Pipelines), down}
	for _, p := range report.Pipelines {
		for _, s := range p.sql {
			if only != nil && s.Node.Pos().File != only {
				continue
			}
			found, validated := q.ask(ctx, p, s)
			if p.findings = append(p.findings, found.Within(s.step.Trail)...); validated {
				report.Online.Validated++
			} else {
				report.Online.Skipped++
			}
		}
	}
	return findings
}

func (q inquiry) ask(ctx context.Context, p *Pipeline, s *statement) (findings diag.List, validated bool) {
	db := s.Database.Mapped
	if db == nil || s.unknown || s.isRefused() || slices.ContainsFunc(s.holes, func(h hole) bool { return !h.inString() }) {
		return nil, false
	}
	name := strings.ToLower(db.Name)
	if !q.engine.Connections.IsMapped(name) {
		name = connect.EveryDatabase
	}
	if _, err := db.Compile(s.Block); err != nil || q.down[name] {
		return nil, false
	}
	faults, err := validate(ctx, db, s.Block)
	findings = q.judge(p, s, faults)
	if err == nil && s.fault != nil && db.Untranslated == "" { // its own server has settled the doubt
		p.findings = slices.DeleteFunc(p.findings, func(d *diag.Diagnostic) bool { return d.Pos == s.fault.Pos && d.Code == s.fault.Code })
	}
	if _, q.down[name] = errors.AsType[unreachable](err); q.down[name] {
		findings.Errorf(s.Node.Pos(), "connection-failed", "%v", err).WithHint(connectionHint)
	} else if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		findings = append(findings, diag.Warningf(s.Node.Pos(), "sql-not-validated", "'%s' has not validated this SQL: %v", db.Name, err).
			WithHint("try it on a database that may be changed"))
	}
	return findings, err == nil
}

const connectionHint = "check its mapping, and that the server can be reached from here"

// probe tries every mapped connection at once, and returns those that fail.
func (c *checker) probe(ctx context.Context, counts *Online) (findings diag.List, down map[string]bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	down = map[string]bool{}
	var mu sync.Mutex
	var probes sync.WaitGroup
	for _, name := range c.engine.Connections.MappedNames() {
		probes.Go(func() {
			tried, pos, err := c.engine.Connections.Probe(ctx, name)
			mu.Lock()
			defer mu.Unlock()
			if tried {
				counts.Connections++
			}
			for _, d := range diag.From(err, pos, "") {
				down[strings.ToLower(name)] = true
				findings.Errorf(pos, "connection-failed", "%s", d.Message).WithHint(cmp.Or(d.Hint, connectionHint))
			}
		})
	}
	probes.Wait()
	return findings, down
}

type unreachable struct{ error }

func validate(ctx context.Context, db *connect.Database, block sqldb.Block) ([]sqldb.Fault, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	session, err := db.Connect(ctx)
	if err != nil {
		return nil, unreachable{err}
	}
	defer session.Close()
	validator, ok := session.(sqldb.Validator)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	return validator.Validate(ctx, block)
}
