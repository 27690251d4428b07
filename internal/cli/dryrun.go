package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/workspace"
)

func printDryRun(w *workspace.Workspace, request run.Request, asJSON bool) error {
	if err := rehearse(w, request); err != nil {
		return err
	}
	rehearsal := w.Engine.Rehearse(request, true)
	for _, warning := range rehearsal.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", diag.Printable(warning))
	}
	if asJSON {
		return printJSON(struct {
			Pipeline string         `json:"pipelineName"`
			Steps    []*run.Preview `json:"steps"`
		}{request.Pipeline.Name, rehearsal.Steps})
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Dry run of %s. Nothing is sent. What only the run itself can tell is «marked».\n\n", request.Pipeline.Name)
	writePreviews(&text, rehearsal.Steps, "")
	return printText(diag.Printable(text.String()))
}

func writePreviews(text *strings.Builder, previews []*run.Preview, indent string) {
	for _, p := range previews {
		var facts []string
		if p.Type != "" {
			facts = append(facts, p.Type)
		}
		if p.Stubbed {
			facts = append(facts, "stubbed")
		}
		if len(p.After) > 0 {
			facts = append(facts, "after "+strings.Join(p.After, " and "))
		}
		if p.Note != "" {
			facts = append(facts, p.Note)
		}
		text.WriteString(indent + p.Name)
		if len(facts) > 0 {
			text.WriteString(" (" + strings.Join(facts, ", ") + ")")
		}
		text.WriteByte('\n')
		for line := range strings.Lines(p.Work) {
			text.WriteString(indent + "  | " + strings.TrimSuffix(line, "\n") + "\n")
		}
		writePreviews(text, p.Steps, indent+"    ")
	}
}
