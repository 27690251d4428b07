package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/workspace"
)

// factoryFlags say how to load a factory and where its connections lead.
type factoryFlags struct {
	record.Origin // with paths and URLs as they were typed
	connect       []string
	db            string
	flags         *pflag.FlagSet
}

func (f *factoryFlags) register(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringVar(&f.db, "db", "", "map every SQL connection to this `URL`")
	flags.StringArrayVar(&f.connect, "connect", nil, "map one connection, as `NAME=URL` (repeatable)")
	flags.StringVar(&f.Environment, "env", "", "lay the environment with this `name` over the configuration")
	flags.StringVar(&f.Config, "config", "", "read this `file` in place of the factory's "+config.FileName)
	flags.StringVar(&f.Limits, "limits", "", "apply Azure's limits on output and nesting, or not: `none|azure`")
	flags.StringVar(&f.ARMParameters, "arm-parameters", "", "read an ARM template's parameters from this `file`")
}

// origin checks the flags and gathers them.
func (f *factoryFlags) origin(path string) (record.Origin, error) {
	origin := f.Origin
	origin.Path, origin.WorkDir, origin.Connections = path, ".", map[string]string{}
	// An unset shell variable must not send a run to the default databases.
	for _, name := range []string{"db", "env", "config"} {
		if flag := f.flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
			return origin, fmt.Errorf("--%s is empty; give it a value or leave it out", name)
		}
	}
	if f.db != "" {
		origin.Connections[connect.EveryDatabase] = f.db
	}
	for _, pair := range f.connect {
		name, url, _ := strings.Cut(pair, "=")
		if name == "" || url == "" || strings.Contains(name, "://") {
			return origin, errors.New("each --connect must have the form NAME=URL")
		}
		origin.Connections[name] = url
	}
	if origin.Limits = strings.ToLower(f.Limits); origin.Limits != "" && origin.Limits != config.LimitsNone && origin.Limits != config.LimitsAzure {
		return origin, fmt.Errorf("--limits must be none or azure, not '%s'", f.Limits)
	}
	return origin, nil
}

// open loads the factory at a path as the flags say.
func (f *factoryFlags) open(path string) (*workspace.Workspace, error) {
	origin, err := f.origin(path)
	if err != nil {
		return nil, err
	}
	return workspace.Open(origin)
}

// pathOf reads the argument [PATH].
func pathOf(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}

// pathAndName reads the arguments [PATH] [NAME]. A lone argument is a name
// unless it exists or looks like a path.
func pathAndName(args []string) (path, name string) {
	switch {
	case len(args) == 0:
		return ".", ""
	case len(args) == 2:
		return args[0], args[1]
	case exists(args[0]) || strings.ContainsAny(args[0], `/\.`):
		return args[0], ""
	}
	return ".", args[0]
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
