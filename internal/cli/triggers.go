package cli

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/trigger/calendar"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/view"
)

const mostFirings = 100_000

func triggersCommand() *cobra.Command {
	var flags factoryFlags
	var from timeFlag
	var count int
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "triggers [PATH]",
		Short: "List when triggers fire next",
		Long: `List when a factory's triggers fire next, in UTC, whether or not they are started.
A window fires at its end, plus its delay. A trigger with a mistake is reported, the
others are still listed, and the exit status is 1.`,
		Example: `  pipelark triggers
  pipelark triggers my-factory --next 10 --from 2027-03-13
  pipelark triggers --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if count < 1 || count > mostFirings {
				return fmt.Errorf("--next must be from 1 to %d", mostFirings)
			}
			w, err := flags.open(pathOf(args))
			if err != nil {
				return err
			}
			return listTriggers(w.Triggers(), unreadable(w.Factory.Pipelines), cmp.Or(from.Time, time.Now()), count, asJSON)
		},
	}
	flags.register(cmd.Flags())
	cmd.Flags().IntVar(&count, "next", 5, "list this many firings of each")
	cmd.Flags().Var(&from, "from", "list the firings at or after this `time` (default: now)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// unreadable returns the mistakes of the files that cannot be read at all. Any
// of them may hold a trigger or a version 1 pipeline.
func unreadable(resources model.Resources) (problems diag.List) {
	for _, resource := range resources {
		if resource.Properties.IsNull() {
			problems = append(problems, resource.Problems...)
		}
	}
	return problems
}

func listTriggers(triggers trigger.Triggers, problems diag.List, from time.Time, count int, asJSON bool) (err error) {
	var byName value.Builder
	var lines [][]string
	for _, t := range triggers {
		if problems = append(problems, t.Problems...); t.Problems.Err() != nil {
			continue
		}
		var times value.List
		if t.Calendar != nil {
			for _, at := range calendar.Coming(t.Calendar, from, count) {
				times.Add(value.String(at.Format(time.RFC3339Nano)))
			}
		}
		byName.Set(t.Name, times.Value())
		lines = append(lines, triggerLines(t, times.Value())...)
	}
	switch {
	case asJSON:
		err = printJSON(jsontext.Value(byName.Value().JSON()))
	case len(triggers) == 0 && problems.Err() == nil:
		fmt.Fprintln(os.Stderr, "The factory has no triggers.")
	case len(lines) > 0:
		err = printText(view.Table(styleOf(os.Stdout), []string{"Trigger", "Type", "Starts", "Fires"}, lines))
	}
	if fmt.Fprint(os.Stderr, problems.Unique().Text()); err == nil && problems.Err() != nil {
		return errReported
	}
	return err
}

func triggerLines(t *trigger.Trigger, times value.Value) [][]string {
	var pipelines []string
	for _, target := range t.Targets {
		pipelines = append(pipelines, target.Pipeline)
	}
	kind, first := t.Type, "never again"
	if t.Disabled {
		kind += " (disabled)"
	}
	switch {
	case times.Len() > 0:
		first = times.At(0).Text()
	case t.Calendar == nil && t.Series != nil:
		first = "no calendar: it has no start"
	case t.Calendar == nil:
		first = "no calendar: it waits for events"
	}
	lines := [][]string{{t.Name, kind, strings.Join(pipelines, ", "), first}}
	for i := 1; i < times.Len(); i++ {
		lines = append(lines, []string{"", "", "", times.At(i).Text()})
	}
	return lines
}
