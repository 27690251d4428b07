package cli

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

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

func pathOf(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}

func readStatus(text string) (record.Status, error) {
	statuses := []string{"", string(record.Succeeded), string(record.Failed), string(record.Cancelled), string(record.Interrupted), string(record.InProgress), string(record.Queued)}
	if i := value.IndexFold(statuses, text); i >= 0 {
		return record.Status(statuses[i]), nil
	}
	return "", fmt.Errorf("no run can have the status '%s'; %s", text, diag.Suggest(text, statuses[1:]))
}

func showCommand() *cobra.Command {
	var flags historyFlags
	var definitions bool
	cmd := &cobra.Command{
		Use:   "show ID [PATH]",
		Short: "Show one run",
		Long:  "Show one run. ID is its id, the start of its id, or 'last'.",
		Example: `  pipelark runs show last
  pipelark runs show 3f2a9c1e my-factory --json`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			h, id, err := flags.openRun(cmd.Context(), args)
			if err != nil {
				return err
			}
			defer h.Close()
			if definitions {
				text, err := h.Definitions(cmd.Context(), id)
				if err != nil {
					return err
				}
				return printJSON(jsontext.Value(text))
			}
			shown, err := record.Read(cmd.Context(), h, id)
			if err != nil {
				return err
			}
			for _, warning := range shown.Warnings {
				fmt.Fprintln(os.Stderr, "warning:", diag.Printable(warning))
			}
			return h.print(shown, func(id string) *record.Run {
				child, _ := record.Read(cmd.Context(), h, id) // the parent's line stands without it
				return child
			})
		},
	}
	flags.register(cmd.Flags())
	cmd.Flags().BoolVar(&definitions, "definitions", false, "print the pipeline and datasets as the run found them")
	return cmd
}

func pruneCommand() *cobra.Command {
	var flags historyFlags
	var olderThan string
	var keep uint
	cmd := &cobra.Command{
		Use:   "prune [PATH]",
		Short: "Remove old runs",
		Long:  "Remove old runs, each with its child runs. A run in progress is never removed.",
		Example: `  pipelark runs prune --older-than 30d
  pipelark runs prune --keep 100`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if olderThan == "" && !cmd.Flags().Changed("keep") {
				return errors.New("say which runs may go, with --older-than, --keep or both")
			}
			age, err := readAge(cmp.Or(olderThan, "0s"))
			if err != nil {
				return err
			}
			h, err := flags.open(cmd.Context(), pathOf(args))
			if err != nil {
				return err
			}
			defer h.Close()
			removed, err := h.Prune(cmd.Context(), time.Now().Add(-age), int(min(keep, math.MaxInt32)))
			if err != nil {
				return failed{err}
			}
			if flags.json {
				return printJSON(map[string]int{"removed": removed})
			}
			return printText("Removed " + view.Count(removed, "run") + ".\n")
		},
	}
	flags.register(cmd.Flags())
	cmd.Flags().StringVar(&olderThan, "older-than", "", "remove runs that started more than this `age` ago, such as 30d or 12h")
	cmd.Flags().UintVar(&keep, "keep", 0, "keep this many of the newest runs")
	return cmd
}

func readAge(text string) (time.Duration, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return time.Duration(days) * 24 * time.Hour, nil
	}
	age, err := time.ParseDuration(text)
	if err != nil || age < 0 {
		return 0, fmt.Errorf("'%s' is not an age; write it as 30d, 12h or 90m", text)
	}
	return age, nil
}
