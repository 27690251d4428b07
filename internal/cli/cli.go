// Package cli is the pipelark command: it reads flags and the environment, and
// wires the other packages together. Each command has a file.
package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
)

// Exit statuses other than success.
const (
	exitFailed      = 1
	exitNotStarted  = 2
	exitInterrupted = 130
)

// failed wraps the error of work that had begun. Any other error means that
// nothing was executed.
type failed struct{ error }

func (f failed) Unwrap() error { return f.error }

// errReported is a failure that the command's own output has explained.
var errReported = failed{errors.New("failed")}

// Main runs the command line and returns the exit status.
func Main() int {
	easeCollector()
	ctx, stop := interruptible()
	defer stop()
	err := rootCommand().ExecuteContext(ctx)
	if err == nil || errors.Is(err, errStopped) {
		return 0
	}
	if !errors.Is(err, errReported) && !errors.Is(err, errInterrupted) {
		fmt.Fprint(os.Stderr, explain(err))
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if _, began := errors.AsType[failed](err); began {
		return exitFailed
	}
	return exitNotStarted
}

func explain(err error) string {
	if text, ok := config.Explain(err, "\nNothing ran. Add to "+config.FileName+":\n\n"); ok {
		return text
	}
	return diag.Printable("error: " + err.Error() + "\n")
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "pipelark",
		Short: "Run Azure Data Factory, Synapse and Fabric pipelines unchanged",
		Long: `Pipelark runs Azure Data Factory, Synapse and Fabric pipeline JSON unchanged.
It connects only to what you map, in pipelark.yaml or with --db and --connect.

Exit status: 0 success, 1 it failed, 2 it could not start and nothing ran, 130 interrupted.`,
		Example: `  pipelark run my-factory LoadOrders --db postgres://etl@localhost/dev
  pipelark sql --db sqlite:scratch.db -c "SELECT 1"
  pipelark eval "@formatDateTime(utcNow(), 'yyyy-MM-dd')"`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(runCommand(), checkCommand(), initCommand(), sqlCommand(), evalCommand(), testCommand(), runsCommand(), rerunCommand(), cancelCommand(), triggersCommand(), backfillCommand(), serveCommand(), workerCommand())
	clarifyUsage(root)
	return root
}
