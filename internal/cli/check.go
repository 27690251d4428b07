package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pipelark/pipelark/internal/check"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
)

func checkCommand() *cobra.Command {
	var factory factoryFlags
	var options check.Options
	var format string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check [PATH]",
		Short: "Find mistakes, and see what each pipeline needs to run",
		Long: `Find the mistakes in a factory without running or contacting anything, and see what
each pipeline needs before it can run. It works without a pipelark.yaml.

An error is something that Azure would reject or that is certain to fail, and makes the
exit status 1. A connection that is not mapped, or an activity that Pipelark cannot
run, is no error.`,
		Example: `  pipelark check my-factory
  pipelark check --format github
  pipelark check --online --env ci`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if format = strings.ToLower(format); asJSON {
				format = "json"
			}
			if !slices.Contains([]string{"text", "json", "sarif", "github"}, format) {
				return fmt.Errorf("--format must be text, json, sarif or github, not '%s'", format)
			}
			report, configured, err := checkFactory(cmd.Context(), &factory, pathOf(args), options)
			if err != nil {
				return err
			}
			if err := printReport(report, format); err != nil {
				return err
			}
			if format == "text" && !configured && report.NeedsConfiguration() {
				fmt.Fprintln(os.Stderr, "To write these needs into a "+config.FileName+": pipelark init", pathOf(args))
			}
			if report.Diagnostics.Err() != nil {
				return errReported
			}
			return nil
		},
	}
	factory.register(cmd.Flags())
	cmd.Flags().StringVar(&format, "format", "text", "print the findings as `text|json|sarif|github`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "the same as --format json")
	cmd.Flags().BoolVar(&options.Online, "online", false, "also try each mapped connection, and have the databases validate the SQL without executing it")
	return cmd
}

func checkFactory(ctx context.Context, factory *factoryFlags, path string, options check.Options) (report *check.Report, configured bool, err error) {
	w, err := factory.open(path)
	// A lone file that is not JSON is a finding, as it is inside a factory.
	if problems := diag.From(err, diag.Pos{}, ""); len(problems) > 0 && problems[0].Code == "invalid-json" {
		return &check.Report{Diagnostics: problems}, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	defer w.Close()
	options.Pipeline = w.Source.Pipeline
	report, err = check.Factory(ctx, w.Engine, options)
	return report, exists(w.Engine.Config.File), err
}

func printReport(report *check.Report, format string) error {
	switch format {
	case "json":
		return printJSON(report.JSON())
	case "sarif":
		return printJSON(report.SARIF())
	case "github":
		return printText(report.GitHub())
	}
	return printText(report.Text())
}
