package cli_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pipelark/pipelark/internal/cli"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
	"github.com/pipelark/pipelark/internal/value"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pipelark": func() { os.Exit(cli.Main()) }})
}

// scriptCommands are what scripts may use beside testscript's own commands.
// Other test files add theirs in init. $EXAMPLES is the project's examples folder.
//
//	postgres VAR            set VAR to the URL of a new, empty PostgreSQL database
//	server NAME VAR         set VAR to the value of PIPELARK_TEST_<NAME>_URL
//	exits STATUS CMD...     run a command that must end with this status
//	json PATH WANT          compare part of the last output, as compact JSON
//	eventually REGEXP CMD...  repeat a command until its output matches
//	nowhere TEXT            the text is neither in the last output nor in any history
//	holds GLOB REGEXP       exactly one file has such a name, and its text matches
//	example NAME            copy an example into the script's folder
//
// A script that needs a server is skipped without one. A PATH has dots between
// keys and indexes; in the list of activities, a path such as Each[0]/Get picks
// that activity's last attempt, and "length" counts items.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	"postgres": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[0], sqltest.PostgresDatabase(testOf(ts)))
	},
	"server": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[1], sqltest.URL(testOf(ts), args[0]))
	},
	"exits":      exits,
	"json":       compareJSON,
	"eventually": eventually,
	"nowhere":    nowhere,
	"holds":      holds,
	"example": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(copyFreshExample(filepath.Join(ts.Getenv("EXAMPLES"), args[0]), ts.MkAbs(args[0])))
	},
}

// copyFreshExample leaves out what trying the example by hand has left.
func copyFreshExample(from, to string) error {
	err := os.CopyFS(to, os.DirFS(from))
	left, _ := filepath.Glob(filepath.Join(to, "*.db*"))
	for _, path := range append(left, filepath.Join(to, ".pipelark")) {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}

type testKey struct{}

func testOf(ts *testscript.TestScript) testing.TB { return ts.Value(testKey{}).(testing.TB) }

func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	topics, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, topic := range topics {
		t.Run(topic.Name(), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Dir: filepath.Join("testdata", topic.Name()), Cmds: scriptCommands, RequireExplicitExec: true,
				Setup: func(env *testscript.Env) error {
					env.Values[testKey{}] = env.T()
					env.Setenv("EXAMPLES", examples)
					env.Setenv("GORACE", "atexit_sleep_ms=0")
					return nil
				},
			})
		})
	}
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func compareJSON(ts *testscript.TestScript, negated bool, args []string) {
	v, err := value.Parse([]byte(ts.ReadFile("stdout")))
	ts.Check(err)
	for step := range strings.SplitSeq(args[0], ".") {
		var found bool
		if v, found = member(v, step); !found && negated {
			return
		} else if !found {
			ts.Fatalf("the output has no %s in %s", step, args[0])
		}
	}
	if negated {
		ts.Fatalf("the output has %s: %s", args[0], v)
	}
	if got := v.JSON(); got != args[1] && (v.Kind() != value.KindString || v.Text() != args[1]) {
		ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
	}
}

func member(v value.Value, step string) (found value.Value, ok bool) {
	if step == "length" {
		return value.Int(v.Len()), true
	}
	for i, item := range v.Items() {
		if v.Kind() == value.KindObject && v.Keys()[i] == step ||
			v.Kind() == value.KindArray && (strconv.Itoa(i) == step || item.Get("path").Text() == step) {
			found, ok = item, true
		}
	}
	return found, ok
}

func eventually(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[0])
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if ts.Exec(args[1], args[2:]...) == nil && pattern.MatchString(ts.ReadFile("stdout")) {
			return
		}
	}
	ts.Fatalf("the output never matched %s", pattern)
}

func nowhere(ts *testscript.TestScript, _ bool, args []string) {
	places := []string{"stdout", "stderr"}
	ts.Check(filepath.WalkDir(ts.Getenv("WORK"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Base(filepath.Dir(path)) == ".pipelark" {
			places = append(places, path)
		}
		return err
	}))
	for _, place := range places {
		if strings.Contains(strings.ToLower(ts.ReadFile(place)), strings.ToLower(args[0])) {
			ts.Fatalf("%s holds %q", place, args[0])
		}
	}
}

func holds(ts *testscript.TestScript, _ bool, args []string) {
	paths, err := filepath.Glob(ts.MkAbs(args[0]))
	if ts.Check(err); len(paths) != 1 {
		ts.Fatalf("%d files match %s, want 1", len(paths), args[0])
	}
	if text := ts.ReadFile(paths[0]); !regexp.MustCompile(args[1]).MatchString(text) {
		ts.Fatalf("%s holds %q, want a match of %s", paths[0], text, args[1])
	}
}
