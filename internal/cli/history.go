package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/load"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/record/sqlite"
	"github.com/pipelark/pipelark/internal/view"
)

const defaultStateDir = ".pipelark"

// historyFlags say where runs are recorded and how they are printed.
type historyFlags struct {
	state string
	json  bool
}

func (f *historyFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.state, "state", "", "keep history in this `folder` (default: "+defaultStateDir+" in the factory's folder)")
	flags.BoolVar(&f.json, "json", false, "print JSON")
}

// A history is an open journal.
type history struct {
	record.Store
	historyFlags
	factoryDir string
	dir        string
}

var errNoHistory = errors.New("no run has been recorded")

func (f historyFlags) locate(factoryDir string) (*history, error) {
	if strings.Contains(f.state, "://") {
		return nil, errors.New("--state must be a folder; history cannot be kept in a database server yet")
	}
	return &history{historyFlags: f, factoryDir: factoryDir, dir: cmp.Or(f.state, filepath.Join(factoryDir, defaultStateDir))}, nil
}

// create opens a factory's history, and starts one if there is none.
func (f historyFlags) create(ctx context.Context, factoryDir string) (*history, error) {
	h, err := f.locate(factoryDir)
	if err == nil {
		h.Store, err = sqlite.Open(ctx, h.dir)
	}
	return h, err
}

// open opens the history of the factory at a path, which must have one.
func (f historyFlags) open(ctx context.Context, path string) (*history, error) {
	dir := path
	if f.state == "" && !exists(filepath.Join(path, defaultStateDir)) {
		found, err := load.Find(path)
		if err != nil {
			return nil, err
		}
		dir = found.Dir
	}
	h, err := f.locate(dir)
	if err != nil {
		return nil, err
	}
	if !exists(filepath.Join(h.dir, sqlite.FileName)) {
		return nil, fmt.Errorf("%w in %s; name the factory's folder, or the one given as --state", errNoHistory, h.dir)
	}
	return f.create(ctx, dir)
}

// openRun reads the arguments ID [PATH], and returns the history with the run's whole id.
func (f historyFlags) openRun(ctx context.Context, args []string) (*history, string, error) {
	id, path := args[0], "."
	if len(args) == 2 {
		if path = args[1]; exists(id) && !exists(path) {
			id, path = path, id
		}
	}
	h, err := f.open(ctx, path)
	if err != nil {
		return nil, "", err
	}
	filter := record.Filter{IDPrefix: strings.ToLower(id), Limit: 2}
	if id == "last" {
		filter = record.Filter{TopLevel: true, Limit: 1}
	}
	runs, err := h.Runs(ctx, filter)
	switch {
	case err != nil:
	case len(runs) == 0 || id == "":
		err = fmt.Errorf("%s has no run '%s'; 'pipelark runs' lists them", h.dir, id)
	case len(runs) > 1:
		err = fmt.Errorf("several runs have ids that start with '%s'; give more of it", id)
	default:
		return h, runs[0].ID, nil
	}
	h.Close()
	return nil, "", err
}

// reference returns the arguments that name a run to another command.
func (h *history) reference(id string) string {
	quote := func(path string) string {
		if strings.ContainsAny(path, " \t'\"$&;|<>()*?`") {
			return strconv.Quote(path)
		}
		return path
	}
	switch {
	case h.state != "":
		return view.ShortID(id) + " --state " + quote(h.state)
	case h.factoryDir != ".":
		return view.ShortID(id) + " " + quote(h.factoryDir)
	}
	return view.ShortID(id)
}

func (h *history) print(run *record.Run, child func(id string) *record.Run) error {
	if h.json {
		return view.RunJSON(os.Stdout, run, isTerminal(os.Stdout))
	}
	return printText(view.Summary(styleOf(os.Stdout), run, child))
}

// storedOrigin returns what history may keep of how a run was started.
func (h *history) storedOrigin(origin record.Origin) record.Origin {
	stored := withPaths(origin, func(path string) string {
		base, _ := filepath.Abs(h.dir)
		absolute, _ := filepath.Abs(path)
		if relative, err := filepath.Rel(base, absolute); err == nil {
			return filepath.ToSlash(relative)
		}
		return absolute // on another drive
	})
	stored.Connections = map[string]string{}
	for name, url := range origin.Connections {
		if connect.HoldsCredential(url) {
			url = ""
		}
		stored.Connections[name] = url
	}
	return stored
}

// restoredOrigin undoes storedOrigin, as far as it can.
func (h *history) restoredOrigin(stored record.Origin) record.Origin {
	return withPaths(stored, func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(h.dir, path)
	})
}

func withPaths(origin record.Origin, change func(string) string) record.Origin {
	for _, path := range []*string{&origin.WorkDir, &origin.Path, &origin.Config, &origin.ARMParameters} {
		if *path != "" {
			*path = change(*path)
		}
	}
	return origin
}
