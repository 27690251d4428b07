package cli

import (
	"encoding/json/jsontext"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/record"
)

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
