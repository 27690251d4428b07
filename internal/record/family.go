package record

import "context"

// Summarize returns one run's line of history.
func Summarize(ctx context.Context, journal Journal, id string) (Summary, error) {
	if id == "" { // the prefix of every run
		return Summary{}, ErrNoRun
	}
	runs, err := journal.Runs(ctx, Filter{IDPrefix: id, Limit: 1})
	switch {
	case err != nil:
		return Summary{}, err
	case len(runs) == 0 || runs[0].ID != id:
		return Summary{}, ErrNoRun
	}
	return runs[0], nil
}

// CancelFamily asks a run to stop and, if recursive, all the runs below it. It returns
// those of them that are unfinished.
func CancelFamily(ctx context.Context, journal Journal, run Summary, recursive bool) (left []Summary, _ error) {
	if run.Status.Unfinished() {
		left = append(left, run)
	}
	if recursive {
		below, err := unfinishedBelow(ctx, journal, run.ID)
		if err != nil {
			return nil, err
		}
		left = append(left, below...)
	}
	for _, unfinished := range left {
		if unfinished.Cancelling {
			continue
		}
		if err := journal.RequestCancel(ctx, unfinished.ID); err != nil {
			return nil, err
		}
	}
	return left, nil
}

// unfinishedBelow lists a run's unfinished children of any depth, which outlive a
// parent that does not wait for them.
func unfinishedBelow(ctx context.Context, journal Journal, id string) (below []Summary, _ error) {
	unfinished, err := journal.Runs(ctx, Filter{Statuses: Choice[Status]{In: []Status{Queued, InProgress}}})
	if err != nil {
		return nil, err
	}
	parentOf := map[string]string{}
	for _, run := range unfinished {
		parentOf[run.ID] = run.Parent
	}
	for _, run := range unfinished {
		above := run.Parent
		for above != "" && above != id {
			if _, known := parentOf[above]; !known {
				ended, err := Summarize(ctx, journal, above)
				if err != nil {
					return nil, err
				}
				parentOf[above] = ended.Parent
			}
			above = parentOf[above]
		}
		if above == id {
			below = append(below, run)
		}
	}
	return below, nil
}
