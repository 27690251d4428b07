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
	"github.com/pipelark/pipelark/internal/record/postgres"
	"github.com/pipelark/pipelark/internal/record/sqlite"
	"github.com/pipelark/pipelark/internal/view"
)

const (
	defaultStateDir = ".pipelark"
	stateVariable   = "PIPELARK_STATE"
)

// historyFlags say where runs are recorded and how they are printed.
type historyFlags struct {
	state string
	json  bool
}

func (f *historyFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.state, "state", "", "keep history in this `place`, a folder or a postgres:// URL (default: $"+stateVariable+
		", or "+defaultStateDir+" in the factory's folder)")
	flags.BoolVar(&f.json, "json", false, "print JSON")
}

// place returns the folder or URL that was asked for, if any.
func (f historyFlags) place() string { return cmp.Or(f.state, os.Getenv(stateVariable)) }

// onServer reports whether history is kept in PostgreSQL.
func (f historyFlags) onServer() bool { return strings.Contains(f.place(), "://") }

// A history is an open journal.
type history struct {
	record.Store
	historyFlags
	factoryDir string
	dir        string // where stored paths start: the state folder, or else the factory's
	name       string // for messages, so it holds no password
}

var errNoHistory = errors.New("no run has been recorded")

func (f historyFlags) folder(factoryDir string) string {
	return cmp.Or(f.place(), filepath.Join(factoryDir, defaultStateDir))
}

// create opens a factory's history, and starts one if there is none.
func (f historyFlags) create(ctx context.Context, factoryDir string) (*history, error) {
	if f.onServer() {
		return f.connect(ctx, factoryDir, postgres.Open)
	}
	dir := f.folder(factoryDir)
	store, err := sqlite.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	return &history{Store: store, historyFlags: f, factoryDir: factoryDir, dir: dir, name: dir}, nil
}

func (f historyFlags) connect(ctx context.Context, factoryDir string, open func(context.Context, string) (*postgres.Journal, error)) (*history, error) {
	if !strings.HasPrefix(strings.ToLower(f.place()), "postgres") {
		return nil, errors.New("history is kept in a folder or in PostgreSQL; give --state a path or a postgres:// URL")
	}
	store, err := open(ctx, f.place())
	if absent, ok := errors.AsType[postgres.Absent](err); ok {
		return nil, fmt.Errorf("%w in %s", errNoHistory, absent.Place)
	} else if err != nil {
		return nil, err
	}
	return &history{Store: store, historyFlags: f, factoryDir: factoryDir, dir: factoryDir, name: store.Place()}, nil
}

// open opens the history of the factory at a path, which must have one.
func (f historyFlags) open(ctx context.Context, path string) (*history, error) {
	dir := path
	if f.onServer() {
		if found, err := load.Find(path); err == nil { // only a rerun needs the factory, and says so if there is none
			dir = found.Dir
		}
		return f.connect(ctx, dir, postgres.OpenExisting)
	}
	if f.place() == "" && !exists(filepath.Join(path, defaultStateDir)) {
		found, err := load.Find(path)
		if err != nil {
			return nil, err
		}
		dir = found.Dir
	}
	if !exists(filepath.Join(f.folder(dir), sqlite.FileName)) {
		return nil, fmt.Errorf("%w in %s; name the factory's folder, or the one given as --state", errNoHistory, f.folder(dir))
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
		err = fmt.Errorf("%s has no run '%s'; 'pipelark runs' lists them", h.name, id)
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
	arguments := view.ShortID(id)
	if h.factoryDir != "." && (h.place() == "" || h.onServer()) {
		arguments += " " + quote(h.factoryDir)
	}
	switch {
	case h.onServer() && connect.HoldsCredential(h.state):
		return arguments + " --state URL"
	case h.state != "":
		return arguments + " --state " + quote(h.state)
	}
	return arguments
}

func (h *history) print(run *record.Run, child func(id string) *record.Run) error {
	if h.json {
		return view.RunJSON(os.Stdout, run, isTerminal(os.Stdout))
	}
	return printText(view.Summary(styleOf(os.Stdout), run, child))
}
