package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pipelark/pipelark/internal/check"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/view"
	"github.com/pipelark/pipelark/internal/workspace"
)

type runOptions struct {
	factory    factoryFlags
	parameters parameterFlags
	history    historyFlags
}

func (o *runOptions) register(cmd *cobra.Command) {
	o.parameters.register(cmd.Flags())
	o.factory.register(cmd.Flags())
	o.history.register(cmd.Flags())
}

func runCommand() *cobra.Command {
	var o runOptions
	var dryRun, scheduled bool
	cmd := &cobra.Command{
		Use:   "run [PATH] [NAME]",
		Short: "Run a pipeline or an output",
		Long: `Run a pipeline or an output. PATH is a factory folder, an ARM template, one pipeline file
or one bare activity (default: the current folder). NAME may be left out if there is only one.

Whatever is certain to go wrong, such as a connection that is not mapped, stops the
run before its first activity.`,
		Example: `  pipelark run examples/employees
  pipelark run my-factory LoadOrders -p day=2027-01-01 --env ci
  pipelark run activity.json --db postgres://etl@localhost/dev --json
  pipelark run LoadOrders --dry-run`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			w, request, err := o.request(pathAndName(args))
			if err != nil {
				return err
			}
			defer w.Close()
			if scheduled {
				if request, err = asScheduled(w, request); err != nil {
					return err
				}
			}
			if dryRun {
				return printDryRun(w, request, o.history.json)
			}
			if err := rehearse(w, request); err != nil {
				return err
			}
			h, err := o.history.create(cmd.Context(), w.Dir)
			if err != nil {
				return err
			}
			defer closeTogether(w, h)
			return execute(cmd.Context(), w, h, request)
		},
	}
	o.register(cmd)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the order of work and the SQL, and connect to nothing")
	cmd.Flags().BoolVar(&scheduled, "scheduled", false, "run an output as its schedule would now, with the scripts of scheduled runs")
	return cmd
}

// closeTogether spares a short run from waiting first for the disk and then for its servers.
func closeTogether(w *workspace.Workspace, h *history) {
	var closing sync.WaitGroup
	closing.Go(func() { _ = w.Close() })
	_ = h.Close() // the run is durable already
	closing.Wait()
}

func (o *runOptions) request(path, name string) (w *workspace.Workspace, request run.Request, err error) {
	origin, err := o.factory.origin(path)
	if err != nil {
		return nil, request, err
	}
	if request.Arguments, err = o.parameters.read(value.String); err != nil {
		return nil, request, err
	}
	if w, err = workspace.Open(origin); err != nil {
		return nil, request, err
	}
	request, err = w.Request(name, request.Arguments)
	return w, request, err
}

// rehearse returns what forbids the run, and otherwise prints what only looks wrong.
func rehearse(w *workspace.Workspace, request run.Request) error {
	problems := check.BeforeRun(w.Engine, request)
	if err := problems.Err(); err != nil {
		return err
	}
	fmt.Fprint(os.Stderr, problems.Text())
	return nil
}

func execute(ctx context.Context, w *workspace.Workspace, h *history, request run.Request) error {
	progress := view.NewProgress(os.Stderr, styleOf(os.Stderr), widthOf(os.Stderr))
	w.Engine.Journal, w.Engine.Observe, w.Engine.Advance = h, progress.Observe, progress.Advance
	request.Origin = h.storedOrigin(w.Origin)
	unrecorded := w.Engine.Run(ctx, request)
	result := progress.Stop()

	if _, unstarted := errors.AsType[run.Unstarted](unrecorded); unstarted {
		return unrecorded
	}
	if unrecorded != nil && result.Status == record.Cancelled {
		result.Status = record.Interrupted // as history has it
	}
	var unprinted error
	if h.json && progress.Abridged() && unrecorded == nil {
		unprinted = printRecorded(context.WithoutCancel(ctx), h, result.ID)
	} else {
		unprinted = h.print(result, progress.Child)
	}
	if unrecorded != nil {
		return failed{fmt.Errorf("%w. History lacks the last results of this run, so a rerun may repeat those activities", unrecorded)}
	}
	if unprinted != nil {
		unprinted = fmt.Errorf("the run ended as %s, but its record could not be printed: %w; see 'pipelark runs show %s'", result.Status, unprinted, h.reference(result.ID))
		if !errors.Is(unprinted, syscall.EPIPE) {
			return failed{unprinted}
		}
		// The reader has had enough. Failing for that would have a scheduler repeat the run.
		fmt.Fprintln(os.Stderr, "warning:", unprinted)
	}
	if result.Status == record.Succeeded {
		return nil
	}
	if !h.json {
		fmt.Fprintln(os.Stderr, "To go on from here: pipelark rerun", h.reference(result.ID))
	}
	return errReported
}

func printRecorded(ctx context.Context, h *history, id string) error {
	recorded, err := record.Read(ctx, h, id)
	if err != nil {
		return err
	}
	return h.print(recorded, nil)
}
