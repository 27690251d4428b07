// Package cli is the pipelark command: it reads flags and the environment, and
// wires the other packages together. Each command has a file.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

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

var errInterrupted = errors.New("the run was interrupted")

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

// interruptible returns a context that the first Ctrl-C ends, so that work can
// be stopped on the servers. The second ends the process.
func interruptible() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A reader that goes away must not kill a run between two statements.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		<-signals
		cancel(errInterrupted)
		awaitAnother(signals, time.After(time.Second))
		time.AfterFunc(time.Second, func() { os.Exit(exitInterrupted) }) // nobody may be reading
		fmt.Fprintln(os.Stderr, "Stopped without waiting. Work that was under way may still take effect; 'pipelark runs' shows how far it came.")
		os.Exit(exitInterrupted)
	}()
	return ctx, func() { signal.Stop(signals) }
}

// awaitAnother passes over the echoes of a signal: timeout(1) and a closing
// terminal send theirs twice, and exiting on that would leave SQL running.
func awaitAnother(signals <-chan os.Signal, echoesEnd <-chan time.Time) {
	for {
		select {
		case <-signals:
		case <-echoesEnd:
			<-signals
			return
		}
	}
}

func explain(err error) string {
	problems := diag.From(err, diag.Pos{}, "")
	if problems[0].Code == "" {
		return diag.Printable("error: " + err.Error() + "\n")
	}
	text := problems.Text()
	if fixes := config.Fixes(problems); fixes != "" {
		text += "\nNothing ran. Add to " + config.FileName + ":\n\n" + diag.Printable(fixes)
	}
	return text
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
