package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/trigger/backfill"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/view"
	"github.com/pipelark/pipelark/internal/workspace"
)

// More windows than this are usually a slip in a start time.
const mostWindowsUnasked = 10_000

type backfillOptions struct {
	runOptions
	from, to                       timeFlag
	dryRun, yes, all, retryUnknown bool
}

func backfillCommand() *cobra.Command {
	var o backfillOptions
	cmd := &cobra.Command{
		Use:   "backfill [PATH] NAME",
		Short: "Run the due windows of a tumbling trigger or a version 1 pipeline",
		Long: `Run the windows of a tumbling window trigger, or the slices of a version 1 pipeline,
that are due and have not succeeded. NAME may be left out if there is only one, and
Pipeline/Activity takes the slices of one activity.

History keeps each window's state, so the same command can be repeated, also while it
is still running. Whatever is certain to go wrong stops it before the first window.`,
		Example: `  pipelark backfill examples/backfill DailySales
  pipelark backfill Hourly --from 2027-01-01 --to 2027-01-08 --dry-run
  pipelark backfill old-factory DataLakeJob1 --db postgres://etl@localhost/dev --json`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, name := pathAndName(args)
			if len(args) == 1 && namesActivity(path) {
				path, name = ".", path
			}
			w, err := o.factory.open(path)
			if err != nil {
				return err
			}
			defer w.Close()
			return o.backfill(cmd.Context(), w, name)
		},
	}
	o.register(cmd)
	cmd.Flags().Var(&o.from, "from", "take only the windows that start at or after this `time`")
	cmd.Flags().Var(&o.to, "to", "take only the windows that start before this `time`")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "list the windows and show the work of the first, and connect to nothing")
	cmd.Flags().BoolVar(&o.yes, "yes", false, fmt.Sprintf("go ahead with over %d windows, or with a paused pipeline", mostWindowsUnasked))
	cmd.Flags().BoolVar(&o.all, "all", false, "run the windows that have succeeded again too")
	cmd.Flags().BoolVar(&o.retryUnknown, "retry-unknown", false, "run again the windows whose SQL may already have taken effect")
	return cmd
}

// namesActivity reports whether a lone argument is Pipeline/Activity rather than
// a path. The names of version 1 have no dots.
func namesActivity(arg string) bool {
	pipeline, activity, _ := strings.Cut(arg, "/")
	return pipeline != "" && activity != "" && !strings.ContainsAny(pipeline+activity, `./\`) && !exists(pipeline)
}

func (o *backfillOptions) backfill(ctx context.Context, w *workspace.Workspace, name string) error {
	triggers, err := windowed(w, name)
	if err != nil {
		return err
	}
	if err := o.checkTriggers(triggers); err != nil {
		return err
	}
	// History is started only once there is something to record.
	h, err := o.history.open(ctx, w.Origin.Path)
	if err == nil {
		defer h.Close()
		w.Engine.Journal = h
	} else if !errors.Is(err, errNoHistory) {
		return err
	}
	b, err := o.prepare(ctx, w, triggers)
	if err != nil {
		return err
	}
	if o.dryRun {
		b.Foresee()
		return printBackfillDryRun(w, b, o.history.json)
	}
	if h == nil {
		if h, err = o.history.create(ctx, w.Dir); err != nil {
			return err
		}
		defer h.Close()
	}
	return runBackfill(ctx, w, h, b)
}

// windowed returns the tumbling trigger with a name, or the activities of the
// version 1 pipeline. The name may be empty if there is only one of either.
func windowed(w *workspace.Workspace, name string) (trigger.Triggers, error) {
	all := w.Triggers()
	var names []string
	for _, t := range all {
		if t.Series != nil && !slices.Contains(names, backfillName(t)) {
			names = append(names, backfillName(t))
		}
	}
	if name = cmp.Or(name, w.Source.Pipeline); name == "" && len(names) == 1 {
		name = names[0]
	}
	if t := all.Find(name); t != nil && t.Problems.Err() != nil {
		return nil, t.Problems
	} else if t != nil && t.Series != nil {
		return trigger.Triggers{t}, nil
	}
	if p := w.Factory.Pipelines.Find(name); p != nil && p.Problems.Err() != nil {
		return nil, p.Problems
	} else if p != nil && p.Slicing != nil {
		return slices.DeleteFunc(all, func(t *trigger.Trigger) bool { return t.Type != trigger.Slices || backfillName(t) != p.Name }), nil
	}
	return nil, whyNotWindowed(w, name, names, all)
}

func whyNotWindowed(w *workspace.Workspace, name string, names []string, all trigger.Triggers) error {
	unread := unreadable(slices.Concat(w.Factory.Pipelines, w.Factory.Triggers))
	starter := slices.IndexFunc(all, func(t *trigger.Trigger) bool {
		return t.Series != nil && len(t.Targets) > 0 && strings.EqualFold(t.Targets[0].Pipeline, name)
	})
	switch {
	case starter >= 0:
		return fmt.Errorf("%s is a pipeline; name a trigger that starts it, such as %s", name, all[starter].Name)
	case unread.Err() != nil:
		return unread
	case len(names) == 0:
		return fmt.Errorf("%s has no tumbling window trigger and no version 1 pipeline; use 'pipelark run' for other pipelines", w.Origin.Path)
	case name == "":
		return fmt.Errorf("name the trigger or version 1 pipeline to backfill: %s", diag.Enumerate(names))
	}
	return diag.Errorf(diag.Pos{}, "unknown-trigger", "no tumbling window trigger or version 1 pipeline is named '%s'", name).WithHint(diag.Suggest(name, names))
}

func backfillName(t *trigger.Trigger) string {
	if t.Type == trigger.Slices {
		return t.Targets[0].Pipeline
	}
	return t.Name
}

func (o *backfillOptions) checkTriggers(triggers trigger.Triggers) error {
	if !o.to.IsZero() && !o.to.After(o.from.Time) {
		return errors.New("--to must be later than --from")
	}
	var problems diag.List
	for _, t := range triggers {
		problems = append(problems, t.Problems...)
		for _, upstream := range t.Upstream() {
			problems = append(problems, upstream.Problems...)
		}
	}
	if problems.Err() != nil {
		return problems.Unique()
	}
	for _, t := range triggers {
		switch {
		case t.Calendar == nil && o.from.IsZero():
			return fmt.Errorf(`%s has no "start"; add one to the pipeline, or pass --from`, backfillName(t))
		case t.Disabled && !o.yes && !o.dryRun:
			return fmt.Errorf(`%s is paused; set "isPaused" to false, or pass --yes`, backfillName(t))
		}
	}
	return nil
}

// prepare finds the windows and rehearses them.
func (o *backfillOptions) prepare(ctx context.Context, w *workspace.Workspace, triggers trigger.Triggers) (*backfill.Backfill, error) {
	arguments, err := o.parameters.read(value.String)
	if err != nil {
		return nil, err
	}
	options := backfill.Options{
		From: o.from.Time, To: o.to.Time, Now: time.Now(), Most: mostWindowsUnasked,
		All: o.all, RetryUnknown: o.retryUnknown, Arguments: arguments,
	}
	if o.yes {
		options.Most = backfill.MostWindows
	}
	b, err := backfill.New(ctx, w.Engine, triggers, options)
	if count, ok := errors.AsType[backfill.TooMany](err); ok && count > backfill.MostWindows {
		return nil, fmt.Errorf("%w, and the limit is %d; take fewer with --from and --to", err, backfill.MostWindows)
	} else if ok {
		return nil, fmt.Errorf("%w; take fewer with --from and --to, or pass --yes", err)
	} else if err != nil {
		return nil, err
	}
	problems := b.Rehearse(ctx)
	if err := cmp.Or(problems.Err(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	fmt.Fprint(os.Stderr, problems.Text())
	return b, nil
}

func runBackfill(ctx context.Context, w *workspace.Workspace, h *history, b *backfill.Backfill) error {
	bar := view.NewBar(os.Stderr, styleOf(os.Stderr), widthOf(os.Stderr), len(windowsThat(b, trigger.Due)))
	w.Engine.Journal, w.Engine.Observe, b.Origin = h, bar.Observe, h.storedOrigin(w.Origin)
	unrecorded := b.Run(ctx, func(window *backfill.Window) { bar.End(windowLabel(window), window.Status, window.Run) })
	bar.Stop()
	if err := cmp.Or(unrecorded, printBackfill(h, b)); err != nil {
		return failed{err}
	}
	if len(windowsThat(b, record.Succeeded)) < len(b.Windows) {
		return errReported
	}
	return nil
}
