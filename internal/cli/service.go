package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/pipelark/pipelark/internal/run"
	"github.com/pipelark/pipelark/internal/service"
	"github.com/pipelark/pipelark/internal/worker"
	"github.com/pipelark/pipelark/internal/workspace"
)

// The variables that hold a service's credentials, which a command line would show to other users.
const (
	tokenVariable     = "PIPELARK_TOKEN"
	readTokenVariable = "PIPELARK_READ_TOKEN"
	keyVariable       = "PIPELARK_SECRETS_KEY"
)

// Supervisors commonly kill a process 30 seconds after asking it to stop.
const defaultGrace = 20 * time.Second

// serviceFlags are what serve and worker share.
type serviceFlags struct {
	factory  factoryFlags
	history  historyFlags
	options  service.Options
	logLevel slog.Level
	temporal string
}

func (f *serviceFlags) register(flags *pflag.FlagSet) {
	f.factory.register(flags)
	f.history.register(flags)
	flags.Lookup("json").Usage = "log JSON lines"
	flags.TextVar(&f.logLevel, "log-level", slog.LevelInfo, "log from this `level` up: debug, info, warn or error")
	flags.StringVar(&f.temporal, "temporal", "", "leave the runs to workers, through the Temporal server at this `HOST:PORT`")
	flags.IntVar(&f.options.MaxRuns, "max-runs", service.DefaultMaxRuns, "carry at most this many runs at once")
	flags.IntVar(&f.options.MaxQueue, "max-queue", service.DefaultMaxQueue, "refuse new runs while this many are queued")
	flags.IntVar(&f.options.MaxSessions, "max-sessions", run.MostSessions, "hold at most this many database sessions at once")
	flags.DurationVar(&f.options.Grace, "grace", defaultGrace, "when asked to stop, give runs this `time` to end before they are left for the next start")
}

// open loads the factory, and connects to its history and to Temporal. The caller calls [closeService].
func (f *serviceFlags) open(ctx context.Context, path string) (o service.Options, _ error) {
	o = f.options
	// A Copy between two databases needs a session on each.
	if o.MaxRuns < 1 || o.MaxQueue < 1 || o.MaxSessions < 2 || o.Grace < 0 {
		return o, errors.New("--max-runs and --max-queue must be at least 1, --max-sessions at least 2, and --grace not negative")
	}
	if err := f.checkTemporal(); err != nil {
		return o, err
	}
	origin, err := f.factory.origin(path)
	if err != nil {
		return o, err
	}
	if o.Workspace, err = workspace.OpenOrEmpty(origin); err != nil {
		return o, err
	}
	h, err := f.history.create(ctx, o.Workspace.Dir)
	if err != nil {
		return o, err
	}
	o.Journal, o.Stored, o.Log = h, h.storedOrigin, f.logger()
	o.Passphrase = cmp.Or(os.Getenv(keyVariable), os.Getenv(tokenVariable))
	if f.temporal == "" {
		return o, nil
	}
	temporal, err := worker.Dial(ctx, f.temporal, h, o.Workspace.Origin.Scope, o.Log)
	if err != nil {
		closeService(o)
		return o, err
	}
	if o.Carrier = temporal; o.Passphrase == "" {
		o.Log.Warn("no key is shared, so runs with secrets or WebHook callbacks cannot pass between processes; set the same " + keyVariable + " for every server and worker")
	}
	return o, nil
}

func (f *serviceFlags) checkTemporal() error {
	if !f.factory.flags.Changed("temporal") {
		return nil
	}
	if host, port, err := net.SplitHostPort(f.temporal); err != nil || host == "" || port == "" || strings.ContainsAny(f.temporal, "/@") {
		return errors.New("--temporal must be HOST:PORT, such as 127.0.0.1:7233")
	}
	if !f.history.onServer() {
		return errors.New("--temporal needs a history that every machine can reach; add --state postgres://…")
	}
	return nil
}

func (f *serviceFlags) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: f.logLevel}
	if f.history.json {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

func closeService(o service.Options) {
	if temporal, connected := o.Carrier.(*worker.Temporal); connected {
		temporal.Close()
	}
	if err := errors.Join(o.Workspace.Close(), o.Journal.Close()); err != nil {
		fmt.Fprint(os.Stderr, explain(err))
	}
}

// errStopped ends a service that was asked to stop and has drained, which is no failure.
var errStopped = errors.New("stopped")

// whyStopped returns the error of a service whose context has ended.
func whyStopped(ctx context.Context) error {
	if cause := context.Cause(ctx); !errors.Is(cause, errInterrupted) {
		return failed{cause}
	}
	return errStopped
}
