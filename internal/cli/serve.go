package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/pipelark/pipelark/internal/scheduler"
	"github.com/pipelark/pipelark/internal/server"
	"github.com/pipelark/pipelark/internal/service"
)

type serveOptions struct {
	serviceFlags
	listenFlags
	url, keep                string
	startTriggers, allowEdit bool
	editDecided              bool // --allow-edit was given, perhaps as false
}

func serveCommand() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve [PATH]",
		Short: "Run the scheduler, the REST API and the console",
		Long: `Run a factory as a service: fire its started triggers, take Data Factory's and Fabric's
REST calls, and show the console. Changed files are reloaded. After a crash, the next
start goes on with every accepted run.

Every call needs the token in ` + tokenVariable + `. Without that variable, a token is made up and
printed in the link. The token in ` + readTokenVariable + ` can only look.`,
		Example: `  pipelark serve
  pipelark serve my-factory --env prod --start-triggers --keep 45d
  pipelark serve --listen :8443 --tls-cert cert.pem --tls-key key.pem
  pipelark serve --state postgres://pipelark@db/history --temporal temporal:7233`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), pathOf(args)) },
	}
	flags := cmd.Flags()
	o.serviceFlags.register(flags)
	o.listenFlags.register(flags, "127.0.0.1:8080", "take calls at this `address`")
	flags.StringVar(&o.url, "url", "", "the `URL` at which others reach this server, for WebHook callbacks (default: from --listen)")
	flags.StringVar(&o.keep, "keep", "", "prune runs that are older than this `age`, such as 45d (default: keep all)")
	flags.BoolVar(&o.startTriggers, "start-triggers", false, "start the triggers and output schedules that have never been stopped")
	flags.BoolVar(&o.allowEdit, "allow-edit", false, "let the console change the factory's files (default: only on a loopback address)")
	cmd.PreRun = func(*cobra.Command, []string) { o.editDecided = flags.Changed("allow-edit") }
	return cmd
}

func (o *serveOptions) checkFlags() (err error) {
	if o.keep != "" {
		if o.options.Keep, err = readAge(o.keep); err != nil {
			return err
		}
		if o.options.Keep < time.Second {
			return errors.New("--keep must be at least 1s; leave it out to keep every run")
		}
	}
	if address, err := url.Parse(o.url); o.url != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
		return errors.New("--url must start with http:// or https://, and name a host")
	}
	if token := os.Getenv(tokenVariable); token != "" && token == os.Getenv(readTokenVariable) {
		return errors.New(readTokenVariable + " must differ from " + tokenVariable)
	}
	return nil
}

func (o *serveOptions) run(ctx context.Context, path string) error {
	if err := o.checkFlags(); err != nil {
		return err
	}
	l, err := o.listen(ctx)
	if err != nil {
		return err
	}
	defer l.Close()
	options, err := o.open(ctx, path)
	if err != nil {
		return err
	}
	defer closeService(options)

	// A token that was given stays out of the link, since standard output may go to a log.
	options.URL = strings.TrimRight(cmp.Or(o.url, l.url), "/")
	token, link := os.Getenv(tokenVariable), options.URL+"/"
	if token == "" {
		token = rand.Text()
		link += "#token=" + token
	}
	options.Passphrase = cmp.Or(options.Passphrase, token)
	svc, err := service.New(ctx, options)
	if err != nil {
		return err
	}
	return o.serveUntilStopped(ctx, svc, l, token, link)
}

func (o *serveOptions) serveUntilStopped(ctx context.Context, svc *service.Service, l *listener, token, link string) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	triggers := scheduler.New(svc, svc.Log)
	if o.startTriggers {
		if err := triggers.StartAll(ctx); err != nil {
			fail(err)
		}
	}
	stop := l.serve(server.New(server.Options{
		Service: svc, Scheduler: triggers, Token: token, ReadToken: os.Getenv(readTokenVariable),
		AllowEdit: o.allowEdit || l.loopback && !o.editDecided, Log: svc.Log, Version: version(),
	}), svc.Log, fail)
	defer stop()

	svc.Log.Info("serving", "url", l.url, "pipelines", len(svc.Workspace().Factory.Pipelines))
	fmt.Println(link)
	var firing sync.WaitGroup
	firing.Go(func() { triggers.Run(ctx) })
	svc.Run(ctx)
	firing.Wait()
	return whyStopped(ctx)
}
