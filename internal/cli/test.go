package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pipelark/pipelark/internal/catalog"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/load"
	"github.com/pipelark/pipelark/internal/pipetest"
	"github.com/pipelark/pipelark/internal/workspace"
)

type testOptions struct {
	factory        factoryFlags
	junit, pattern string
	json           bool
	atOnce         int
}

func testCommand() *cobra.Command {
	var o testOptions
	cmd := &cobra.Command{
		Use:   "test [PATH]",
		Short: "Run the *" + pipetest.Suffix + " files of a factory",
		Long: `Run the *.test.yaml files at any depth in a folder, or one such file.

Each case gets a throwaway database and folder, and uses none of the connections in
pipelark.yaml. The database is SQLite, unless the file or --db names a PostgreSQL, MySQL
or SQL Server server to create it on. The clock is fixed, and waits take no time.`,
		Example: `  pipelark test examples/employees
  pipelark test --db postgres://ci@localhost/postgres --junit results.xml
  pipelark test --run 'Orders.*retries'`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			suite, cases, err := o.read(pathOf(args))
			if err != nil {
				return err
			}
			return o.run(cmd.Context(), suite, cases)
		},
	}
	flags := cmd.Flags()
	o.factory.register(flags)
	flags.Lookup("db").Usage = "create each case's database on the server at this `URL`"
	flags.Lookup("connect").Hidden = true
	flags.StringVar(&o.junit, "junit", "", "write the results to this `file` as JUnit XML")
	flags.StringVar(&o.pattern, "run", "", "run only the cases whose 'file: name' matches this regular `expression`")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	flags.IntVar(&o.atOnce, "parallel", 2*runtime.NumCPU(), "run this many cases at once (default: twice the number of cores)")
	flags.Lookup("parallel").DefValue = "0" // so that the help is the same on every machine
	return cmd
}

func (o *testOptions) read(path string) (*pipetest.Suite, []*pipetest.Case, error) {
	if len(o.factory.connect) > 0 {
		return nil, nil, errors.New("tests reach only throwaway databases; name the server with --db, or under 'connections' in the test file")
	}
	pattern, err := regexp.Compile(o.pattern)
	if err != nil {
		return nil, nil, fmt.Errorf("--run: %w", err)
	}
	w, files, err := o.open(path)
	if err != nil {
		return nil, nil, err
	}
	suite := &pipetest.Suite{
		Plan: w.Engine.Plan, Config: w.Engine.Config, Kinds: w.Engine.Kinds, Dialects: catalog.Dialects(), Stores: catalog.Stores(),
		Server: w.Origin.Connections[connect.EveryDatabase],
	}
	var cases []*pipetest.Case
	var problems diag.List
	for _, file := range files {
		read, found := suite.Read(file)
		cases, problems = append(cases, read...), append(problems, found...)
	}
	cases = slices.DeleteFunc(cases, func(c *pipetest.Case) bool { return !pattern.MatchString(c.File + ": " + c.Name) })
	switch {
	case len(files) == 0:
		return nil, nil, fmt.Errorf("%s has no *%s file; the shortest has the lines 'pipeline: NAME' and 'expect: { status: Succeeded }'", w.Dir, pipetest.Suffix)
	case problems.Err() == nil && len(cases) == 0:
		return nil, nil, fmt.Errorf("no case matches '%s'", o.pattern)
	}
	return suite, cases, problems.Unique().Err()
}

// open loads the factory that a path holds or lies in, and lists the path's test files.
func (o *testOptions) open(path string) (w *workspace.Workspace, files []string, err error) {
	// All of a repository is searched, since its tests may lie beside its factory's folder.
	if files, err = pipetest.Find(path); err != nil && exists(path) {
		return nil, nil, err
	}
	if pipetest.IsFile(path) {
		files, path = []string{path}, factoryAround(filepath.Dir(path))
	} else if len(files) > 0 {
		path = factoryAround(path)
	}
	w, err = o.factory.open(path)
	if err == nil && files == nil {
		files, err = pipetest.Find(w.Dir)
	}
	return w, files, err
}

// factoryAround finds the factory of a folder of tests, from there or a few levels above.
func factoryAround(tests string) string {
	const mostLevels = 3
	for dir, level := tests, 0; level <= mostLevels; dir, level = filepath.Join(dir, ".."), level+1 {
		if _, err := load.Find(dir); err == nil || exists(filepath.Join(dir, config.FileName)) {
			return dir
		}
	}
	return tests
}

type testJSON struct {
	File     string   `json:"file"`
	Name     string   `json:"name"`
	Passed   bool     `json:"passed"`
	Failures []string `json:"failures"`
}

func (o *testOptions) run(ctx context.Context, suite *pipetest.Suite, cases []*pipetest.Case) error {
	var results []pipetest.Result
	var listed []testJSON
	failures := 0
	suite.Run(ctx, cases, max(o.atOnce, 1), func(r pipetest.Result) {
		results, listed = append(results, r), append(listed, testJSON{r.File, r.Name, len(r.Failures) == 0, r.Failures})
		if failures += min(len(r.Failures), 1); !o.json && ctx.Err() == nil {
			fmt.Print(r.Text())
		}
	})
	var err error
	if o.json {
		err = printJSON(struct {
			Cases     []testJSON     `json:"cases"`
			Unreached []pipetest.Gap `json:"unreached"`
		}{listed, suite.Gaps()})
	} else if ctx.Err() == nil {
		err = printText(fmt.Sprintf("%s\n%d passed, %d failed\n", pipetest.GapsText(suite.Gaps()), len(results)-failures, failures))
	}
	if err = errors.Join(err, o.writeJUnit(results)); err != nil {
		return failed{err}
	}
	if failures > 0 {
		return errReported
	}
	return nil
}

func (o *testOptions) writeJUnit(results []pipetest.Result) error {
	if o.junit == "" {
		return nil
	}
	text, err := pipetest.JUnit(results)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(o.junit), 0o777), os.WriteFile(o.junit, text, 0o666))
}
