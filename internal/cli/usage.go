package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// clarifyUsage changes how cobra shows flags, and how it refuses arguments.
func clarifyUsage(root *cobra.Command) {
	usage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.Value.Type() == "bool" {
				flag.Value = plainSwitch{flag.Value}
			}
		})
		return usage(cmd)
	})
	showUseOnMiscount(root)
}

// A plainSwitch lacks the method for which pflag prints [=true|false] after a name.
type plainSwitch struct{ pflag.Value }

func showUseOnMiscount(cmd *cobra.Command) {
	if count := cmd.Args; count != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := count(cmd, args); err != nil {
				return fmt.Errorf("%w; usage: %s", err, cmd.UseLine())
			}
			return nil
		}
	}
	for _, sub := range cmd.Commands() {
		showUseOnMiscount(sub)
	}
}
