package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/pipelark/pipelark/internal/record"
)

const (
	cancelPollInterval = 50 * time.Millisecond
	cancelPatience     = 5 * time.Second
)

func cancelCommand() *cobra.Command {
	var flags historyFlags
	cmd := &cobra.Command{
		Use:   "cancel ID [PATH]",
		Short: "Cancel a run that another process carries",
		Long:  "Cancel a run and its child runs, and wait until their SQL has stopped on the servers.",
		Example: `  pipelark cancel last
  pipelark cancel 3f2a9c1e my-factory`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			h, id, err := flags.openRun(cmd.Context(), args)
			if err != nil {
				return err
			}
			defer h.Close()
			ended, err := cancelRun(cmd.Context(), h, id)
			if err != nil {
				return err
			}
			if flags.json {
				return printJSON(ended)
			}
			return printText(fmt.Sprintf("Run %s ended as %s.\n", id, ended.Status))
		},
	}
	flags.register(cmd.Flags())
	return cmd
}

// cancelRun asks a run and those below it to stop, until all have.
func cancelRun(ctx context.Context, journal record.Journal, id string) (record.Summary, error) {
	defer time.AfterFunc(cancelPatience, func() {
		fmt.Fprintln(os.Stderr, "Still waiting. The request is stored, so you may press Ctrl-C; a run of 'pipelark serve' ends once a server or worker is up.")
	}).Stop()
	for asked := false; ; asked = true {
		run, err := record.Summarize(ctx, journal, id)
		if err != nil {
			return run, err
		}
		if !run.Status.Unfinished() && !asked {
			return run, fmt.Errorf("run %s has already ended as %s", id, run.Status)
		}
		if left, err := record.CancelFamily(ctx, journal, run, true); err != nil || len(left) == 0 {
			return run, err
		}
		time.Sleep(cancelPollInterval)
	}
}
