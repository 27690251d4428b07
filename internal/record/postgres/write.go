package postgres

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pipelark/pipelark/internal/record/sqljournal"
)

// A server that has vanished gives no error.
const writeTimeout = 2 * time.Minute

// The starts of SQLSTATE codes.
const (
	brokenConstraint = "23"
	sessionEnded     = "57P"
	lockNotAvailable = "55P03"
)

func hasState(err error, prefix string) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && strings.HasPrefix(failure.Code, prefix)
}

// Write implements [sqljournal.Backend].
func (b *backend) Write(ctx context.Context, steps []sqljournal.Step) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	stale, err := b.send(ctx, steps)
	if stale { // as after a restart of the server, which has ended the other connections too
		b.writers.Reset()
		_, err = b.send(ctx, steps)
	}
	return err
}

// send runs a transaction in one round trip. It is stale if its connection had ended, and it surely did nothing.
func (b *backend) send(ctx context.Context, steps []sqljournal.Step) (stale bool, err error) {
	var batch pgx.Batch
	for _, step := range steps {
		batch.Queue(guarded(step), step.Args...)
	}
	results := b.writers.SendBatch(ctx, &batch)
	for _, step := range steps {
		if _, err := results.Exec(); err != nil {
			results.Close()
			if step.Refusal != nil && hasState(err, brokenConstraint) {
				return false, step.Refusal
			}
			return hasState(err, sessionEnded) || pgconn.SafeToRetry(err), err
		}
	}
	return false, results.Close()
}

// guarded has the server itself end the transaction if a step is refused.
func guarded(step sqljournal.Step) string {
	if step.Refusal == nil {
		return step.SQL
	}
	returning := ` RETURNING 1`
	if step.Reads() {
		returning = ""
	}
	return `WITH found AS (` + step.SQL + returning + `) SELECT pipelark_require(count(*)) FROM found`
}
