package run

import (
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/record"
)

// A ledger is what an earlier run has done, arranged for a rerun to look up.
type ledger struct {
	latest map[string]*record.Attempt     // the last attempt, by path
	inside map[string][]*record.Attempt   // those, by their scope's prefix, as they ended
	rounds map[string][]*record.Iteration // by their loop's path
}

// newLedger arranges a run's results. A rerun that was stopped, or whose loop
// could not start, has not taken over all of the run before it. What it did not
// reach is inherited from that run, or the next rerun would do it again.
func newLedger(pipeline *plan.Pipeline, earlier *record.Run) *ledger {
	l := &ledger{latest: map[string]*record.Attempt{}, inside: map[string][]*record.Attempt{}, rounds: map[string][]*record.Iteration{}}
	for _, attempt := range earlier.Finished {
		l.latest[attempt.Path] = attempt
	}
	for _, attempt := range earlier.Finished {
		if l.latest[attempt.Path] == attempt {
			prefix := strings.TrimSuffix(attempt.Path, attempt.Name)
			l.inside[prefix] = append(l.inside[prefix], attempt)
		}
	}
	for i, round := range earlier.Iterations {
		l.rounds[round.Loop()] = append(l.rounds[round.Loop()], &earlier.Iterations[i])
	}
	if from := pipeline.Step(earlier.From); earlier.Resumed != nil && (from != nil || earlier.From == "") {
		old := newLedger(pipeline, earlier.Resumed)
		if from != nil {
			old.forgetFrom(pipeline, from)
		}
		l.inheritScope(old, "", "")
	}
	return l
}

// forgetFrom leaves the results that a rerun from a step keeps.
func (l *ledger) forgetFrom(pipeline *plan.Pipeline, from *plan.Step) {
	for outer := from.Container; outer != nil; outer = outer.Container {
		if outer.Type == plan.Until {
			from = outer
		}
	}
	for prefix, attempts := range l.inside {
		l.inside[prefix] = nil
		for _, a := range attempts {
			switch step := pipeline.Step(a.Name); {
			case step != nil && (step == from || step.Follows(from)):
				delete(l.latest, a.Path)
				continue
			case step != nil && step.Contains(from):
				a = new(*a)
				a.Result = &record.AttemptEnd{AttemptID: a.AttemptID, Status: record.Cancelled}
				l.latest[a.Path] = a
				for i, round := range l.rounds[a.Path] {
					l.rounds[a.Path][i] = &record.Iteration{Path: round.Path, Item: round.Item, Of: round.Of, Status: record.Cancelled}
				}
			}
			l.inside[prefix] = append(l.inside[prefix], a)
		}
	}
}

func (l *ledger) inheritScope(old *ledger, oldPrefix, prefix string) {
	// What follows work that has been done anew must be done anew too.
	movedOn := slices.ContainsFunc(l.inside[prefix], func(a *record.Attempt) bool {
		return !a.Reused && a.Result.Status == record.Succeeded && !succeededAttempt(old.latest[oldPrefix+a.Name])
	})
	for _, was := range old.inside[oldPrefix] {
		path := prefix + was.Name
		switch is := l.latest[path]; {
		case is == nil && !movedOn:
			moved := *was
			moved.AttemptStart = new(*was.AttemptStart)
			moved.Path = path
			l.latest[path], l.inside[prefix] = &moved, append(l.inside[prefix], &moved)
		case is == nil || !is.Resumes || succeededAttempt(is):
			continue
		case is.Child == "" && was.Child != "":
			is.AttemptStart = new(*is.AttemptStart)
			is.Child = was.Child
		}
		l.inheritScope(old, was.Path+"/", path+"/")
		l.inheritRounds(old, was.Path, path)
	}
}

func succeededAttempt(a *record.Attempt) bool { return a != nil && a.Result.Status == record.Succeeded }

// inheritRounds pairs rounds as the rerun did: by item, and otherwise in order.
func (l *ledger) inheritRounds(old *ledger, oldLoop, loop string) {
	reached := byItem(l.rounds[loop])
	reachedAny := len(reached) > 0
	for i, was := range old.rounds[oldLoop] {
		is := reached.claim(was.Item)
		if is == nil {
			is = new(*was)
			if is.Path = loop + was.Path[len(oldLoop):]; reachedAny {
				is.Path = iterationPath(loop, mostIterations+i) // clear of the rerun's own
			}
			l.rounds[loop] = append(l.rounds[loop], is)
		}
		l.inheritScope(old, was.Path+"/", is.Path+"/")
	}
}

// unclaimed are the rounds of a loop that are yet to be paired, by their item's digest.
type unclaimed map[string][]*record.Iteration

func byItem(rounds []*record.Iteration) unclaimed {
	u := unclaimed{}
	for _, round := range rounds {
		u[round.Item] = append(u[round.Item], round)
	}
	return u
}

// claim takes the first round for an item, or returns nil.
func (u unclaimed) claim(item string) *record.Iteration {
	rounds := u[item]
	if len(rounds) == 0 {
		return nil
	}
	u[item] = rounds[1:]
	return rounds[0]
}
