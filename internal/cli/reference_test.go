package cli_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pipelark/pipelark/internal/cli"
)

var update = flag.Bool("update", false, "rewrite docs/cli.md")

const (
	referenceIntro = `# Command reference

<!-- Generated from the commands: go test ./internal/cli -run Reference -update -->

This is what ` + "`pipelark help COMMAND`" + ` prints. [Commands](commands.md) has the exit statuses and the JSON record.

| Command | Does |
|---|---|
`
	flagTable = "\n| Flag | Does |\n|---|---|\n"
)

func TestCommandReferenceIsCurrent(t *testing.T) {
	want := commandReference(commandsBelow(cli.RootCommand()))
	if *update {
		if err := os.WriteFile(repository+"/docs/cli.md", []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if readPage(t, "docs/cli.md").text != want {
		t.Error("docs/cli.md is out of date; run go test ./internal/cli -run Reference -update")
	}
}

func commandsBelow(parent *cobra.Command) (all []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		all = append(append(all, cmd), commandsBelow(cmd)...)
	}
	return all
}

func commandReference(commands []*cobra.Command) string {
	var index, sections strings.Builder
	uses, shared := map[string]int{}, map[string]string{}
	for _, cmd := range commands {
		cmd.Flags().VisitAll(func(f *pflag.Flag) { uses[flagRow(f)]++ })
	}
	for _, cmd := range commands {
		name := strings.TrimPrefix(cmd.CommandPath(), "pipelark ")
		fmt.Fprintf(&index, "| [`%s`](#%s) | %s |\n", name, anchor(name), plain(cmd.Short))
		fmt.Fprintf(&sections, "\n## %s\n\n```text\n%s\n```\n\n%s\n", name, cmd.UseLine(), plain(cmp.Or(cmd.Long, cmd.Short+".")))
		if cmd.Example != "" {
			fmt.Fprintf(&sections, "\n```sh%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
		}
		var own, others []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if row := flagRow(f); uses[row] > 2 && !f.Hidden {
				shared[f.Name], others = row, append(others, "`--"+f.Name+"`")
			} else if !f.Hidden {
				own = append(own, row)
			}
		})
		if own != nil {
			sections.WriteString(flagTable + strings.Join(own, ""))
		}
		if others != nil {
			sections.WriteString("\n[Shared flags](#shared-flags): " + strings.Join(others, ", ") + ".\n")
		}
	}
	sections.WriteString("\n## Shared flags\n" + flagTable)
	for _, name := range slices.Sorted(maps.Keys(shared)) {
		sections.WriteString(shared[name])
	}
	return referenceIntro + index.String() + sections.String()
}

func flagRow(f *pflag.Flag) string {
	argument, usage := pflag.UnquoteUsage(f)
	form := strings.TrimSpace("--" + f.Name + " " + argument)
	if f.Shorthand != "" {
		form = "-" + f.Shorthand + ", " + form
	}
	if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
		usage += " (default: " + f.DefValue + ")"
	}
	return fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(form, "|", `\|`), plain(strings.ToUpper(usage[:1])+usage[1:]))
}

// plain keeps text from being read as Markdown.
func plain(text string) string { return strings.NewReplacer("*", `\*`, "|", `\|`).Replace(text) }
