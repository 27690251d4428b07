package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pipelark/pipelark/internal/diag"
)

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
			return printText("Removed " + diag.Count(removed, "run") + ".\n")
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
