package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/view"
	"github.com/pipelark/pipelark/internal/workspace"
)

type rerunOptions struct {
	runOptions
	from string
	all  bool
}

func rerunCommand() *cobra.Command {
	var o rerunOptions
	cmd := &cobra.Command{
		Use:   "rerun ID [PATH]",
		Short: "Run a pipeline again from where it failed",
		Long: `Run a pipeline again from where it failed, with today's definitions and the earlier
run's parameters, environment and connections. What succeeded is not repeated, and in a
loop only the failed items run. ID is a run's id, the start of its id, or 'last'.

History keeps no secret, so give secure parameters and URLs with passwords again.`,
		Example: `  pipelark rerun last
  pipelark rerun 3f2a9c1e my-factory --from LoadOrders
  pipelark rerun 3f2a9c1e --all -p password="$DB_PASSWORD"`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			h, id, err := o.history.openRun(cmd.Context(), args)
			if err != nil {
				return err
			}
			defer h.Close()
			return o.rerun(cmd.Context(), h, id)
		},
	}
	o.register(cmd)
	cmd.Flags().StringVar(&o.from, "from", "", "start at the `activity` with this name")
	cmd.Flags().BoolVar(&o.all, "all", false, "start at the beginning")
	cmd.MarkFlagsMutuallyExclusive("from", "all")
	return cmd
}

func (o *rerunOptions) rerun(ctx context.Context, h *history, id string) error {
	earlier, err := record.ReadLatest(ctx, h, id)
	if err != nil {
		return err
	}
	if earlier.ID != id {
		fmt.Fprintf(os.Stderr, "Run %s has been rerun as %s; going on from that one.\n", view.ShortID(id), view.ShortID(earlier.ID))
	}
	origin, err := o.origin(h.restoredOrigin(earlier.Origin))
	if err != nil {
		return err
	}
	w, err := workspace.Open(origin)
	if err != nil {
		return err
	}
	defer w.Close()

	options := workspace.RerunOptions{From: o.from, All: o.all}
	if options.Arguments, err = o.parameters.read(value.String); err != nil {
		return err
	}
	if isTerminal(os.Stdin) {
		options.Ask = askSecret
	}
	request, err := w.Rerun(earlier, options)
	if _, ok := errors.AsType[workspace.MissingSecrets](err); ok {
		return fmt.Errorf("%w with -p or --params", err)
	} else if errors.Is(err, run.ErrNoFailure) {
		return fmt.Errorf("%w, with --all or --from ACTIVITY", err)
	} else if err != nil {
		return err
	}
	if err := rehearse(w, request); err != nil {
		return err
	}
	return execute(ctx, w, h, request)
}

// origin lays today's flags over those of the earlier run.
func (o *rerunOptions) origin(earlier record.Origin) (record.Origin, error) {
	origin, err := o.factory.origin(earlier.Path)
	if err != nil {
		return origin, err
	}
	origin.Config = cmp.Or(origin.Config, earlier.Config)
	origin.Environment = cmp.Or(origin.Environment, earlier.Environment)
	origin.Limits = cmp.Or(origin.Limits, earlier.Limits)
	origin.ARMParameters = cmp.Or(origin.ARMParameters, earlier.ARMParameters)
	if len(origin.Connections) == 0 {
		origin.WorkDir = earlier.WorkDir
	}
	connections := config.Named[string]{}
	maps.Copy(connections, earlier.Connections)
	for name, url := range origin.Connections {
		connections.Set(name, url)
	}
	for _, name := range connections.Names() {
		if connections[name] != "" {
			continue
		}
		flag := "--connect " + name + "=URL"
		if name == connect.EveryDatabase {
			flag = "--db URL"
		}
		return origin, fmt.Errorf("the run was given %s with a credential, which history does not keep; pass it again", flag)
	}
	origin.Connections = connections
	return origin, nil
}

func askSecret(name string) (value.Value, error) {
	fmt.Fprintf(os.Stderr, "Value of the secret parameter '%s': ", diag.Printable(name))
	secret, err := term.ReadPassword(int(os.Stdin.Fd()))
	fmt.Fprintln(os.Stderr)
	return value.String(string(secret)).AsSecret(), err
}
