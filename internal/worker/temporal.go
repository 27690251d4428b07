// Package worker spreads a service's runs over several processes, through Temporal.
//
// Each run has one workflow, whose one activity carries the whole run and sends
// heartbeats meanwhile. Temporal picks the process, and notices when that has
// died. All else is the journal's: what a run has done, who may write to it, and
// whether it has a place. So Temporal learns nothing but the run's id, and a
// workflow that is lost can be started again.
package worker

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/temporal"

	"github.com/pipelark/pipelark/internal/record"
)

const dialTimeout = 15 * time.Second

// Temporal is a [service.Carrier]. It delivers runs and, after [Temporal.Work], takes them.
type Temporal struct {
	client  client.Client
	queue   string
	log     *slog.Logger
	repeats repeats
	worker  *worker // nil unless this process takes runs
}

// Dial connects to the server at an address, for the runs of one history in one
// scope. The namespace, API key and TLS settings come from Temporal's usual variables.
func Dial(ctx context.Context, address string, history record.Host, scope string, log *slog.Logger) (*Temporal, error) {
	identity, err := history.Identity(ctx)
	if err != nil {
		return nil, err
	}
	// A profile in the user's files may hold the key of another server than this one.
	options, err := envconfig.LoadClientOptions(envconfig.LoadClientOptionsRequest{DisableFile: true})
	if err != nil {
		return nil, fmt.Errorf("cannot use the TEMPORAL_ variables: %w", err)
	}
	options.HostPort, options.Namespace, options.Logger = address, cmp.Or(options.Namespace, client.DefaultNamespace), sdkLog{log}
	options.WorkerHeartbeatInterval = -1 // an inventory of workers, which nothing here reads
	c, err := connect(ctx, options)
	if err != nil {
		return nil, err
	}
	t := &Temporal{client: c, queue: taskQueue(identity, scope), log: log}
	log.Info("connected to Temporal", "address", address, "namespace", options.Namespace, "taskQueue", t.queue)
	return t, nil
}

func connect(ctx context.Context, options client.Options) (client.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	c, err := client.DialContext(ctx, options)
	if err == nil {
		if _, err = c.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: options.Namespace}); err == nil {
			return c, nil
		}
		c.Close()
	}
	if _, missing := errors.AsType[*serviceerror.NamespaceNotFound](err); missing {
		return nil, fmt.Errorf("there is no namespace '%s' in Temporal at %s; create it, or name another in TEMPORAL_NAMESPACE", options.Namespace, options.HostPort)
	}
	return nil, fmt.Errorf("cannot use Temporal at %s: %w", options.HostPort, err)
}

// taskQueue keeps apart the histories and scopes that share a namespace, since a
// worker ends a run that is not its own.
func taskQueue(identity, scope string) string {
	return fmt.Sprintf("pipelark-%.8x", sha256.Sum256([]byte(identity+"/"+scope)))
}

// Close ends the connection.
func (t *Temporal) Close() { t.client.Close() }

// sdkLog keeps the SDK's account of its routine out of the log, unless that is for debugging.
type sdkLog struct{ *slog.Logger }

func (l sdkLog) Info(message string, more ...any) { l.Debug(message, more...) }

// Warn passes over cancellations, which are how a run is woken and how a try ends.
func (l sdkLog) Warn(message string, more ...any) {
	if slices.ContainsFunc(more, isCancellation) {
		l.Debug(message, more...)
	} else {
		l.Logger.Warn(message, more...)
	}
}

func isCancellation(v any) bool {
	err, _ := v.(error)
	_, byCaller := errors.AsType[*serviceerror.Canceled](err)
	return byCaller || temporal.IsCanceledError(err) || errors.Is(err, context.Canceled)
}
