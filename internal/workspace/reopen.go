package workspace

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/load"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/output"
)

// Reopen loads the files again, and shares w's connections. A definition that an
// edit has broken stays as it is in w, and the list says what is wrong with it.
func (w *Workspace) Reopen() (*Workspace, diag.List) {
	next, err := open(w.Origin, load.FindOrEmpty, w.Engine.Connections)
	if err != nil {
		return w, diag.From(err, diag.Pos{}, "unreadable-factory")
	}
	if next.Factory.Problems.Err() != nil && w.Factory.Problems.Err() == nil {
		return w, next.Factory.Problems.Errors()
	}
	was, is := w.Engine.Config, next.Engine.Config
	broken := slices.Concat(keepSet(was.Connections, is.Connections), keepSet(was.Secrets, is.Secrets), keepSet(was.GlobalParameters, is.GlobalParameters))
	keepGood := func(now, before model.Resources, problems func(*Workspace, *model.Resource) diag.List) model.Resources {
		var kept model.Resources
		for _, r := range now {
			if found := problems(next, r); found.Err() != nil {
				if good := before.Find(r.Name); good != nil && problems(w, good).Err() == nil {
					r, broken = good, append(broken, found.Errors()...)
				}
			}
			if !slices.Contains(kept, r) { // two files may now claim its name
				kept = append(kept, r)
			}
		}
		return kept
	}
	factory := *next.Factory
	factory.Pipelines = keepGood(factory.Pipelines, w.Factory.Pipelines, (*Workspace).pipelineProblems)
	factory.Datasets = keepGood(factory.Datasets, w.Factory.Datasets, (*Workspace).connectionProblems)
	factory.LinkedServices = keepGood(factory.LinkedServices, w.Factory.LinkedServices, (*Workspace).connectionProblems)
	factory.Triggers = keepGood(factory.Triggers, w.Factory.Triggers, (*Workspace).triggerProblems)
	if len(broken) == 0 {
		return next, nil
	}
	return assemble(*next.Source, &factory, next.Engine.Config, w.Origin, w.Engine.Connections), broken.Unique()
}

// keepSet puts back the settings that worked and now read a variable that the process lacks, and returns their problems.
func keepSet(before, now config.Named[config.Setting]) (problems diag.List) {
	for _, name := range now.Names() {
		if good, found := before.Find(name); found && len(good.Problems) == 0 && len(now[name].Problems) > 0 {
			problems, now[name] = append(problems, now[name].Problems...), good
		}
	}
	return problems
}

// pipelineProblems includes those of an output's schedule.
func (w *Workspace) pipelineProblems(r *model.Resource) diag.List {
	problems := w.Engine.Plan.Compiled(r).Problems
	if schedule := w.Triggers().Find(r.Name); r.Output != nil && schedule != nil {
		return slices.Concat(problems, schedule.Problems)
	}
	return problems
}

func (w *Workspace) connectionProblems(r *model.Resource) diag.List {
	return w.Engine.Connections.Problems(r)
}

func (w *Workspace) triggerProblems(r *model.Resource) diag.List {
	return w.Triggers()[slices.Index(w.Factory.Triggers, r)].Problems
}

// Fingerprint looks at the files that w was loaded from, and at their folders. It
// differs from an earlier one if they have changed since.
func (w *Workspace) Fingerprint() [sha256.Size]byte {
	state := w.Listed()
	for _, path := range slices.Concat(w.Read(), output.Files(w.Engine.Config), []string{w.Engine.Config.File}) {
		if info, err := os.Stat(path); err == nil {
			state = append(state, fmt.Sprint(path, info.Size(), info.ModTime().UnixNano()))
		}
	}
	return sha256.Sum256(fmt.Append(nil, state))
}
