package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/view"
)

func runsCommand() *cobra.Command {
	var flags historyFlags
	var filter record.Filter
	var status string
	var children bool
	cmd := &cobra.Command{
		Use:   "runs [PATH]",
		Short: "List, show and prune earlier runs",
		Example: `  pipelark runs
  pipelark runs my-factory --pipeline LoadOrders --status failed
  pipelark runs show last
  pipelark runs prune --older-than 30d`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if filter.Status, err = readStatus(status); err != nil {
				return err
			}
			filter.TopLevel = !children && filter.Pipeline == ""
			var runs []record.Summary
			h, err := flags.open(cmd.Context(), pathOf(args))
			if err == nil {
				defer h.Close()
				runs, err = h.Runs(cmd.Context(), filter)
			}
			switch {
			case err != nil && !errors.Is(err, errNoHistory):
				return err
			case flags.json:
				return printJSON(runs)
			case len(runs) == 0:
				fmt.Fprintln(os.Stderr, cmp.Or(err, errors.New("no run matches")))
				return nil
			}
			return printText(view.History(styleOf(os.Stdout), runs))
		},
	}
	flags.register(cmd.Flags())
	cmd.Flags().StringVar(&filter.Pipeline, "pipeline", "", "list only the runs of the pipeline with this `name`")
	cmd.Flags().StringVar(&status, "status", "", "list only the runs with this `status`")
	cmd.Flags().IntVarP(&filter.Limit, "limit", "n", 50, "list at most this many; 0 lists all")
	cmd.Flags().BoolVar(&children, "children", false, "list the runs that other runs started too")
	cmd.AddCommand(showCommand(), pruneCommand())
	return cmd
}

func readStatus(text string) (record.Status, error) {
	statuses := []string{"", string(record.Succeeded), string(record.Failed), string(record.Cancelled), string(record.Interrupted), string(record.InProgress), string(record.Queued)}
	if i := value.IndexFold(statuses, text); i >= 0 {
		return record.Status(statuses[i]), nil
	}
	return "", fmt.Errorf("no run can have the status '%s'; %s", text, diag.Suggest(text, statuses[1:]))
}
