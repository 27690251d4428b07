package cli_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/pipelark/pipelark/internal/catalog"
	"github.com/pipelark/pipelark/internal/cli"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/pipetest"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/workspace"
)

var (
	// The program where a command starts: in a shell, a CI step or a systemd unit.
	invocation = regexp.MustCompile(`(?:^\s*(?:\$ |- \w+: |ExecStart=)?(?:[A-Z_]+=\S+ )*|&& |\| |go run )(?:\S*/)?pipelark `)
	link       = regexp.MustCompile(`\]\(([^):]+)\)`)
	headings   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	testSample = regexp.MustCompile(`(?m)^pipeline:`)
	ciSample   = regexp.MustCompile(`(?m)^(?:jobs|steps):`)
)

func TestEveryPageIsRight(t *testing.T) {
	pages := append(docs(t), readPage(t, "README.md"), readPage(t, "CHANGELOG.md"), readPage(t, "console/README.md"))
	root := cli.RootCommand()
	for _, cmd := range append(commandsBelow(root), root) {
		pages = append(pages, page{cmd.CommandPath() + " --help", "```sh\n" + cmd.Example + "\n```\n"})
	}
	for _, p := range pages {
		if err := p.mistakes(t); err != nil {
			t.Errorf("%s:\n%v", p.path, err)
		}
	}
}

func TestReadmeLeadsToEveryPage(t *testing.T) {
	_, table, _ := strings.Cut(readPage(t, "README.md").text, "\n## Manual\n")
	for _, p := range docs(t) {
		if !strings.Contains(table, "]("+p.path+")") {
			t.Errorf("the README's table of pages lacks %s", p.path)
		}
	}
}

func TestMistakesInAPageAreFound(t *testing.T) {
	in := func(language, text string) string { return "```" + language + "\n" + text + "\n```\n" }
	for _, tc := range []struct{ text, want string }{
		{in("sh", "pipelark launch"), `unknown command "launch"`},
		{in("sh", "pipelark init x && pipelark run --dryrun"), "unknown flag: --dryrun"},
		{in("sh", "go run ./cmd/pipelark rerun"), "received 0"},
		{in("sh", "pipelark rerun last --all --from A"), "none of the others"},
		{in("console", "$ pipelark serve --grace soon"), "soon"},
		{in("ini", "ExecStart=/usr/bin/pipelark serve --keep"), "needs an argument"},
		{in("yaml", "steps:\n  - script: pipelark test --xunit x"), "--xunit"},
		{"Use `pipelark runs\n--newest`.", "--newest"},
		{in("sh", `pipelark eval "@ad(1, 2)"`), "unknown-function"},
		{in("sh", `echo '{"expr": "@div(1, 0)"}' | pipelark eval --jsonl`), `{"error":`},
		{in("yaml", "conections: {}"), "unknown key"},
		{in("yaml", "      - when: later\n        connection: A\n        sql: SELECT 1;"), "later"},
		{in("yaml", "pipeline: LoadOrders\nexpect: { activities: { Lode: Succeeded } }"), "Lode"},
		{"See [this](nowhere.md).", "nowhere.md"},
		{"See [this](History.md).", "History.md"},
		{"See [this](history.md#nowhere).", "no such heading"},
		{"## Here\nSee [this](#there).", "no such heading"},
	} {
		if err := (page{"docs/new.md", tc.text}).mistakes(t); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("in %q, found %v, want %q", tc.text, err, tc.want)
		}
	}
}

func (p page) mistakes(t *testing.T) error {
	var found []error
	note := func(where string, err error) {
		if err != nil {
			found = append(found, fmt.Errorf("%s: %w", strings.TrimSpace(where), err))
		}
	}
	for _, b := range p.blocks() {
		if b.language == "text" { // a synopsis
			continue
		}
		for line := range strings.Lines(b.text) {
			note(line, checkLine(t, line))
		}
		if b.language == "yaml" && !ciSample.MatchString(b.text) {
			note(b.text, loadSample(t, b.text))
		}
	}
	for _, span := range codeIn(p.prose()) {
		if args := words(span); len(args) > 1 && args[0] == "pipelark" {
			note(span, parse(args[1:], false))
		}
	}
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(p.prose(), ""), -1) {
		note(match[1], p.resolve(t, match[1]))
	}
	return errors.Join(found...)
}

// checkLine parses each command of a line. It runs only eval, which reaches nothing.
func checkLine(t *testing.T, line string) error {
	for _, at := range invocation.FindAllStringIndex(line, -1) {
		args := words(line[at[1]:])
		if err := parse(args, true); err != nil {
			return err
		}
		if len(args) == 0 || args[0] != "eval" {
			continue
		}
		cmd := program(t, t.TempDir(), args)
		if before := words(line); before[0] == "echo" {
			cmd.Stdin = strings.NewReader(before[1])
		}
		if output, err := cmd.CombinedOutput(); err != nil || strings.HasPrefix(string(output), `{"error":`) {
			return errors.New(string(output))
		}
	}
	return nil
}

// parse does what cobra does before it runs a command. One that a sentence
// mentions need not be whole.
func parse(args []string, whole bool) error {
	root := cli.RootCommand()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	cmd, rest, err := root.Find(args)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	err = cmd.ParseFlags(rest)
	if _, unfinished := errors.AsType[*pflag.ValueRequiredError](err); !whole && (err == nil || unfinished) {
		return nil
	}
	return cmp.Or(err, cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

// loadSample reads a test file or a configuration as one of examples/orders.
func loadSample(t *testing.T, text string) error {
	dir := t.TempDir()
	copyExample(t, "orders", dir)
	file := filepath.Join(dir, config.FileName)
	if testSample.MatchString(text) {
		file = filepath.Join(dir, "sample"+pipetest.Suffix)
	} else if strings.HasPrefix(text, " ") { // one of an output's scripts
		text = "outputs:\n  Sales:\n    pipeline: LoadOrders\n    scripts:\n" + text
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		return err
	}
	w, err := workspace.Open(record.Origin{Path: dir})
	if err != nil {
		return err
	}
	defer w.Close()
	if !pipetest.IsFile(file) {
		return nil
	}
	suite := pipetest.Suite{Plan: w.Engine.Plan, Config: w.Engine.Config, Kinds: w.Engine.Kinds, Dialects: catalog.Dialects(), Stores: catalog.Stores()}
	_, problems := suite.Read(file)
	return problems.Err()
}

func (p page) resolve(t *testing.T, target string) error {
	file, heading, hasHeading := strings.Cut(target, "#")
	if file != "" {
		name := path.Join(path.Dir(p.path), file)
		// A listing, since some systems would open the file in any letter case.
		beside, _ := os.ReadDir(filepath.Join(repository, path.Dir(name)))
		if !slices.ContainsFunc(beside, func(entry os.DirEntry) bool { return entry.Name() == path.Base(name) }) {
			return errors.New("no such file")
		}
		if hasHeading {
			p = readPage(t, name)
		}
	}
	if hasHeading && !slices.ContainsFunc(headings.FindAllStringSubmatch(p.prose(), -1), func(h []string) bool { return anchor(h[1]) == heading }) {
		return errors.New("no such heading")
	}
	return nil
}
