package cli_test

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fileSample = regexp.MustCompile(`^# (\S+\.yaml)\n`)

	// What differs from run to run: ids, times taken, and the server's link.
	accidental = regexp.MustCompile(`\b[0-9a-f]{8}(?:-[0-9a-f-]{27})?\b|<?[\d.]+ ?m?s\b|:\d+/#token=\S+`)
)

func TestTheReadmeCanBeFollowed(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	copyExample(t, "orders", filepath.Join(r.dir, "my-factory"))
	if err := r.follow(readPage(t, "README.md")); err != nil {
		t.Error(err)
	}
}

func TestTheStartPageCanBeFollowed(t *testing.T) {
	t.Parallel()
	if err := newReader(t).follow(readPage(t, "docs/start.md")); err != nil {
		t.Error(err)
	}
}

func TestAPageThatCannotBeFollowedIsFound(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct{ language, text, want string }{
		{"sh", "pipelark check examples/nothing", "exit status 2"},
		{"sh", "go run ./tools/nothing", "nothing"},
		{"sh", "make install", "cannot follow"},
		{"sh", "pipelark serve nothing", "cannot open nothing"},
		{"console", "$ pipelark eval '@add(1, 2)'\n4", "the page shows"},
		{"console", "$ pipelark eval '@add(1, 2)'\n3\n…\nmore", "the page shows"},
		{"console", "$ pipelark eval '@ad(1, 2)'\n…", "exit status"},
	} {
		err := newReader(t).follow(page{text: "```" + tc.language + "\n" + tc.text + "\n```\n"})
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("following %q gave %v, want %q", tc.text, err, tc.want)
		}
	}
}

// A reader does what a page says, in a folder that has the examples.
type reader struct {
	t   *testing.T
	dir string
}

func newReader(t *testing.T) *reader {
	r := &reader{t, t.TempDir()}
	for _, name := range []string{"employees", "error-log", "orders"} {
		copyExample(t, name, filepath.Join(r.dir, "examples", name))
	}
	return r
}

// follow types each line of a sh block, and each after a $ in a console block,
// whose other lines are the output. It saves a block whose first line names a file.
func (r *reader) follow(p page) error {
	for _, b := range p.blocks() {
		var steps []string
		if name := fileSample.FindStringSubmatch(b.text); name != nil {
			if err := os.WriteFile(filepath.Join(r.dir, name[1]), []byte(b.text), 0o644); err != nil {
				return err
			}
		} else if b.language == "sh" {
			steps = slices.Collect(strings.Lines(b.text))
		} else if b.language == "console" {
			steps = strings.Split(strings.TrimPrefix(b.text, "$ "), "\n$ ")
		}
		for _, step := range steps {
			line, shown, _ := strings.Cut(step, "\n")
			output, err := r.enter(words(strings.Replace(line, "go run ./cmd/pipelark", "pipelark", 1)))
			if (err != nil) != strings.Contains(shown, " Failed in ") {
				return fmt.Errorf("%s: ended with %w\n%s", line, err, output)
			}
			if b.language == "console" && !resembles(output, shown) {
				return fmt.Errorf("%s printed\n%s\nand the page shows\n%s", line, output, shown)
			}
		}
	}
	return nil
}

func (r *reader) enter(args []string) (output string, err error) {
	switch {
	case args[0] == "pipelark" && args[1] == "serve":
		return r.serve(args[1:])
	case args[0] == "pipelark":
		printed, err := program(r.t, r.dir, args[1:]).CombinedOutput()
		return string(printed), err
	case args[0] == "go": // it would install, or start these tests again
		_, err = os.Stat(filepath.Join(repository, args[2], "main.go"))
	case args[0] == "cp":
		err = os.CopyFS(filepath.Join(r.dir, args[3]), os.DirFS(filepath.Join(r.dir, args[2])))
	case args[0] == "cd":
		r.dir = filepath.Join(r.dir, args[1])
	default:
		err = errors.New("the test cannot follow this command")
	}
	return "", err
}

// serve opens the link that a server prints, and then stops the server.
func (r *reader) serve(args []string) (output string, err error) {
	var log strings.Builder
	cmd := program(r.t, r.dir, append(args, "--listen", "127.0.0.1:0"))
	cmd.Stderr = &log
	printed, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		return "", err
	}
	address, err := bufio.NewReader(printed).ReadString('\n')
	if err == nil {
		err = r.open(strings.TrimSpace(address))
	}
	_, _ = cmd.Process.Kill(), cmd.Wait()
	return log.String() + address, err
}

func (r *reader) open(address string) error {
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return errors.New("the link answers " + reply.Status)
	}
	return nil
}

// program is the command, without the developer's own history and tokens.
func program(t *testing.T, dir string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "pipelark", args...)
	cmd.Dir = dir
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "PIPELARK_") }), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// resembles passes over spacing and what is accidental. A … stands for any text.
func resembles(output, shown string) bool {
	loosely := func(text string) string {
		return strings.Join(strings.Fields(accidental.ReplaceAllString(text, "?")), "")
	}
	pattern := strings.ReplaceAll(regexp.QuoteMeta(loosely(shown)), "…", ".*")
	return regexp.MustCompile("^" + pattern + "$").MatchString(loosely(output))
}
