package view

import (
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

// History lists runs for a person, in local time.
func History(style Style, runs []record.Summary) string {
	lines := make([][]string, len(runs))
	for i, run := range runs {
		took := ""
		if !run.End.IsZero() {
			took = duration(run.End.Sub(run.Start))
		}
		note, _, _ := strings.Cut(run.Message, "\n")
		if run.RerunOf != "" {
			note = strings.TrimSuffix("rerun of "+ShortID(run.RerunOf)+"; "+note, "; ")
		}
		lines[i] = []string{ShortID(run.ID), run.Pipeline, string(run.Status), run.Start.Local().Format(time.DateTime), took, note}
	}
	return textTable(style, widestCell, []string{"Run", "Pipeline", "Status", "Started", "Took", "Note"}, lines)
}
