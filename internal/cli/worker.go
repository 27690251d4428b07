package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/pipelark/pipelark/internal/server"
	"github.com/pipelark/pipelark/internal/service"
	"github.com/pipelark/pipelark/internal/worker"
)

// With less, a worker would lose its runs to every hiccup.
const shortestHeartbeatTimeout = 2 * time.Second

type workerOptions struct {
	serviceFlags
	listenFlags
	heartbeatTimeout time.Duration
}

func workerCommand() *cobra.Command {
	var o workerOptions
	cmd := &cobra.Command{
		Use:   "worker [PATH] --state postgres://… --temporal HOST:PORT",
		Short: "Carry the runs that servers on other machines accept",
		Long: `Carry the runs that 'pipelark serve --temporal' accepts. Give every server and worker the
same factory, --state, --env, --db and --connect, and the same ` + keyVariable + `
or ` + tokenVariable + `. If a worker dies, others go on with its runs.

TEMPORAL_NAMESPACE, TEMPORAL_API_KEY and the TEMPORAL_TLS variables say how to connect.`,
		Example: `  pipelark worker my-factory --state postgres://pipelark@db/history --temporal temporal:7233`,
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), pathOf(args)) },
	}
	flags := cmd.Flags()
	o.serviceFlags.register(flags)
	o.listenFlags.register(flags, "", "offer /healthz, /readyz and /metrics at this `address`")
	flags.Lookup("temporal").Usage = "take runs from the Temporal server at this `HOST:PORT`"
	flags.DurationVar(&o.heartbeatTimeout, "heartbeat-timeout", worker.DefaultHeartbeatTimeout, "give a worker's runs to others once it has been silent for this `time`")
	return cmd
}

func (o *workerOptions) run(ctx context.Context, path string) (err error) {
	switch {
	case o.temporal == "":
		return errors.New("a worker needs --temporal HOST:PORT and --state postgres://…; on one machine, 'pipelark serve' carries its runs itself")
	case o.heartbeatTimeout < shortestHeartbeatTimeout:
		return errors.New("--heartbeat-timeout must be at least " + shortestHeartbeatTimeout.String())
	}
	var l *listener
	if o.listenFlags != (listenFlags{}) {
		if l, err = o.listen(ctx); err != nil {
			return err
		}
		defer l.Close()
	}
	options, err := o.open(ctx, path)
	if err != nil {
		return err
	}
	defer closeService(options)
	if options.Passphrase == "" {
		options.Passphrase = rand.Text()
	}
	svc, err := service.New(ctx, options)
	if err != nil {
		return err
	}
	return o.workUntilStopped(ctx, svc, l)
}

func (o *workerOptions) workUntilStopped(ctx context.Context, svc *service.Service, l *listener) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	log := svc.Log
	if l != nil {
		operations := server.Operations(server.Options{
			Service: svc, Token: os.Getenv(tokenVariable), ReadToken: os.Getenv(readTokenVariable), Log: log, Version: version(),
		})
		defer l.serve(operations, log, fail)()
		log = log.With("url", l.url)
	}
	if err := svc.Carrier.(*worker.Temporal).Work(svc, o.heartbeatTimeout, fail); err != nil {
		return err
	}
	log.Info("working", "maxRuns", svc.MaxRuns)
	svc.Run(ctx)
	return whyStopped(ctx)
}
