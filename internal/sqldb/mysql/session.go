package mysql

import (
	"context"
	"errors"
	"fmt"
	"time"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/pipelark/pipelark/internal/sqldb"
)

type session struct {
	database *database
	conn     *conn // nil once closed

	assigned map[string]bool // the user variables that blocks have set
	mayBegin bool            // a statement may have begun a transaction
	failed   bool
}

func (s *session) Run(ctx context.Context, batch sqldb.Batch, to sqldb.Receiver) (sqldb.Outcome, error) {
	if s.failed || s.conn == nil {
		return sqldb.Outcome{}, sqldb.ErrSessionEnded
	}
	if r, ok := batch.(sqldb.PlainRead); ok {
		return r.Run(ctx, s, to)
	}
	return s.execute(ctx, to, func(ctx context.Context, r *execution) error { return r.run(ctx, batch) })
}

// execute does work that the server stops when ctx ends.
func (s *session) execute(ctx context.Context, to sqldb.Receiver, work func(context.Context, *execution) error) (sqldb.Outcome, error) {
	s.failed = true
	if ctx.Err() != nil {
		return sqldb.Outcome{}, context.Cause(ctx)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &execution{session: s, to: &relay{Receiver: to, stop: stop}}
	finish := s.database.watch(ctx, s.conn)
	err := work(ctx, r)
	switch abandoned := finish(); {
	case abandoned:
		return sqldb.Outcome{}, sqldb.Unstopped(product, context.Cause(ctx))
	case ctx.Err() != nil: // a killed SLEEP succeeds, with a result that must not be trusted
		return sqldb.Outcome{}, context.Cause(ctx)
	case err != nil:
		return sqldb.Outcome{}, failure(err, r.current)
	}
	s.failed = false
	return r.outcome, nil
}

func (s *session) Close() error {
	c := s.conn
	if c == nil {
		return nil
	}
	s.conn = nil
	late := time.AfterFunc(sqldb.Patience, c.hangUp)
	err := s.endTransaction(c)
	if clean := err == nil && !s.failed && c.reset(s.mayBegin); late.Stop() && clean {
		idle.Put(c)
	} else {
		_ = c.Close()
	}
	return err
}

func (s *session) endTransaction(c *conn) error {
	if !s.mayBegin {
		return nil
	}
	// Only MariaDB has a variable for this, but both refuse the statement inside a transaction.
	_, err := c.exec("SET TRANSACTION READ ONLY")
	open := errors.Is(err, &gomysql.MySQLError{Number: errInTransaction})
	if open {
		_, _ = c.exec("ROLLBACK") // hanging up does the same, without waiting
	}
	switch {
	case s.failed || err == nil:
		return nil
	case open:
		return sqldb.ErrOpenTransaction
	default:
		return &sqldb.Error{
			Message:        fmt.Sprintf("MySQL did not say whether the script left a transaction open (%v); if it did, its changes were rolled back", err),
			Hint:           "check what took effect before you run it again",
			OutcomeUnknown: true,
		}
	}
}
