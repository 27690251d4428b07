package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/trigger/backfill"
	"github.com/pipelark/pipelark/internal/view"
	"github.com/pipelark/pipelark/internal/workspace"
)

// The report of a backfill lists so many of the windows that did not succeed.
const mostListedWindows = 20

func windowsThat(b *backfill.Backfill, status record.Status) []*backfill.Window {
	return slices.DeleteFunc(slices.Clone(b.Windows), func(w *backfill.Window) bool { return w.Status != status })
}

func windowLabel(w *backfill.Window) string {
	return strings.TrimSpace(w.Trigger.Targets[0].Activity + " " + w.Start.Format(time.RFC3339))
}

func printWindowsJSON(b *backfill.Backfill) error {
	type window struct {
		Start    time.Time     `json:"windowStart"`
		End      time.Time     `json:"windowEnd"`
		Status   record.Status `json:"status"`
		Run      *string       `json:"runId"`
		Activity string        `json:"activityName,omitzero"`
		Message  string        `json:"message,omitzero"`
		Earlier  bool          `json:"earlier,omitzero"`
	}
	all := make([]window, len(b.Windows))
	for i, w := range b.Windows {
		all[i] = window{Start: w.Start, End: w.End, Status: w.Status, Activity: w.Trigger.Targets[0].Activity, Message: w.Message, Earlier: w.Earlier}
		if w.Run != "" {
			all[i].Run = &w.Run
		}
	}
	slices.SortStableFunc(all, func(a, b window) int { return a.End.Compare(b.End) })
	return printJSON(all)
}

// windowReport lists some of the windows that have not succeeded, and counts them all.
func windowReport(b *backfill.Backfill, most int) string {
	var lines [][]string
	var states []string
	counts := map[string]int{}
	for _, w := range b.Windows {
		state := strings.ToLower(string(w.Status))
		switch {
		case w.Earlier:
			state = "succeeded earlier"
		case w.Status == trigger.Unknown:
			state = "of unknown outcome"
		case w.Status.Unfinished():
			state = "in progress elsewhere"
		}
		if counts[state]++; counts[state] == 1 {
			states = append(states, state)
		}
		if w.Status != record.Succeeded {
			note, _, _ := strings.Cut(w.Message, "\n")
			lines = append(lines, []string{windowLabel(w), w.End.Format(time.RFC3339), string(w.Status), view.ShortID(w.Run), note})
		}
	}
	var text strings.Builder
	if len(lines) > 0 {
		text.WriteString(view.Table(styleOf(os.Stdout), []string{"Window", "Until", "Status", "Run", "Note"}, lines[:min(len(lines), most)]))
		if len(lines) > most {
			fmt.Fprintf(&text, "… and %d more; --json lists them all\n", len(lines)-most)
		}
		text.WriteByte('\n')
	}
	for i, state := range states {
		states[i] = fmt.Sprint(counts[state], " ", state)
	}
	fmt.Fprintf(&text, "%s: %s.\n", diag.Count(len(b.Windows), "window"), cmp.Or(strings.Join(states, ", "), "none is due"))
	return text.String()
}

func printBackfill(h *history, b *backfill.Backfill) (err error) {
	if h.json {
		err = printWindowsJSON(b)
	} else {
		err = printText(windowReport(b, mostListedWindows))
	}
	if unknown := windowsThat(b, trigger.Unknown); len(unknown) > 0 {
		fmt.Fprintf(os.Stderr, "SQL of unknown outcome is not sent again unasked. See whether it took effect; to send it again, use\n"+
			"'pipelark rerun %s' for one window, or --retry-unknown for all.\n", h.reference(unknown[0].Run))
	}
	if failures := windowsThat(b, record.Failed); len(failures) > 0 && !h.json {
		fmt.Fprintf(os.Stderr, "The same command runs the failed windows again. To see why one failed: pipelark runs show %s\n", h.reference(failures[0].Run))
	}
	return err
}

func printBackfillDryRun(w *workspace.Workspace, b *backfill.Backfill, asJSON bool) error {
	if asJSON {
		return printWindowsJSON(b)
	}
	var work strings.Builder
	var shown *trigger.Trigger
	for _, window := range windowsThat(b, trigger.Due) {
		if window.Trigger == shown {
			continue
		}
		request, err := b.Request(window)
		if err != nil {
			return err
		}
		shown = window.Trigger
		fmt.Fprintf(&work, "\nThe work for %s:\n\n", windowLabel(window))
		writePreviews(&work, w.Engine.Rehearse(request, true).Steps, "")
	}
	return printText("Dry run. Nothing is sent.\n\n" + windowReport(b, len(b.Windows)) + diag.Printable(work.String()))
}
