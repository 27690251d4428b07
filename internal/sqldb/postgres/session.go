package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/pipelark/pipelark/internal/sqldb"
)

const commit = "COMMIT"

type session struct {
	database *database
	conn     *conn // nil once closed

	// opening is a BEGIN that travels with the next request. That must change
	// nothing, since it would run even if the BEGIN failed.
	opening string

	standardStrings bool
	inTransaction   bool // as the script left it
	clean           bool // nothing has run since the last reset
	bulk            bool // a read or a load has SQL of its own to run after the last block
	failed          bool
	lost            bool // the connection is past use
	spoiled         bool // the connection works, but must not serve another session
}

func newSession(d *database, c *conn) *session {
	return &session{database: d, conn: c, clean: true, standardStrings: c.pg.ParameterStatus("standard_conforming_strings") != "off"}
}

func (s *session) Run(ctx context.Context, compiled sqldb.Batch, to sqldb.Receiver) (outcome sqldb.Outcome, err error) {
	if s.failed || s.conn == nil {
		return outcome, sqldb.ErrSessionEnded
	}
	switch b := compiled.(type) {
	case *batch:
		outcome, err = s.run(ctx, b, to)
	case *call:
		outcome, err = s.call(ctx, b, to)
	case read:
		outcome, err = s.read(ctx, b, to)
	default:
		err = fmt.Errorf("PostgreSQL cannot run a %T", compiled)
	}
	s.failed = err != nil
	return outcome, err
}

func (s *session) run(ctx context.Context, b *batch, to sqldb.Receiver) (sqldb.Outcome, error) {
	if ctx.Err() != nil {
		return sqldb.Outcome{}, context.Cause(ctx)
	}
	if b.needsStandardStrings && !s.standardStrings {
		return sqldb.Outcome{}, &sqldb.Error{Message: legacyStrings, Hint: legacyStringsHint}
	}
	if b.last && s.bulk && b.text != commit {
		b = new(*b)
		b.last = false
	}
	out := s.newRequest()
	out.addBatch(b)
	// DISCARD ALL fails inside a transaction, so it cannot commit one; and the
	// block's own reply, which comes first, tells whether one was open.
	if b.last {
		out.addCommands(s.conn.resets...)
	}
	if out.err != nil {
		return sqldb.Outcome{}, &sqldb.Error{Message: "the block cannot be sent: " + out.err.Error()}
	}
	r := &reply{session: s, batch: b, to: to}
	s.exchange(ctx, out, r)
	return r.result(ctx)
}

func (s *session) newRequest() request {
	out := request{bytes: s.conn.buffer}
	if s.opening != "" {
		out.addCommands(s.opening)
	}
	return out
}

// exchange sends a request and reads all of its reply, even after ctx has ended.
func (s *session) exchange(ctx context.Context, out request, r *reply) {
	ctx, r.abandon = context.WithCancel(ctx)
	defer r.abandon()
	read, canceled := make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(canceled)
		s.conn.cancelUntil(read)
	})
	wait := s.conn.send(out)
	s.lost = s.opening != "" && !r.read()
	s.clean, s.opening, r.finished = false, "", 0
	if s.lost = s.lost || !r.read(); !s.lost && r.batch.last {
		s.clean = s.conn.confirm(len(s.conn.resets))
		s.spoiled = s.spoiled || !s.clean
	}
	if s.lost {
		_ = s.conn.pg.Conn().Close()
	}
	close(read)
	wait()
	if !stop() {
		<-canceled
		s.spoiled = true // a late cancel must not hit someone else's statement
	}
}

func (s *session) Close() error {
	c := s.conn
	if c == nil {
		return nil
	}
	s.conn = nil
	if !s.lost && (s.clean || s.reset(c)) && !s.spoiled {
		s.database.idle.Put(c)
	} else {
		_ = c.Close()
	}
	if s.inTransaction && !s.failed {
		return sqldb.ErrOpenTransaction
	}
	return nil
}

// reset waits for its reply, so that the session's locks are gone when Close returns.
func (s *session) reset(c *conn) bool {
	commands := c.resets
	if s.inTransaction {
		commands = append([]string{"ROLLBACK"}, commands...)
	}
	out := request{bytes: c.buffer}
	out.addCommands(commands...)
	_ = c.pg.Conn().SetDeadline(time.Now().Add(patience))
	defer c.send(out)()
	return c.confirm(len(commands)) && c.pg.Conn().SetDeadline(time.Time{}) == nil
}
