package postgres

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pipelark/pipelark/internal/record"
)

// The keys of advisory locks. With a table's number in them, each schema has its own.
const (
	turnLock   = `'runs'::regclass::int, 1`
	serverLock = `'runs'::regclass::int, 2`
)

const (
	retakePause    = 100 * time.Millisecond
	releaseTimeout = 5 * time.Second

	// The session of a process that has just died takes a moment to end.
	waitBriefly = `SET lock_timeout = '1s'; `
)

// locks show that this process lives. The server drops them when their sessions end.
type locks struct {
	mu     sync.Mutex
	owner  string // empty until this process starts a run of its own
	owning *hold
	served *hold
}

// Own implements [sqljournal.Backend].
func (b *backend) Own(ctx context.Context) (_ string, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.owner == "" {
		owner := rand.Text()
		if b.owning, err = newHold(ctx, b.config, `SELECT pg_advisory_lock(hashtextextended('`+owner+`', 0))`); err != nil {
			return "", err
		}
		b.owner = owner
	}
	return b.owner, nil
}

// Gone implements [sqljournal.Backend].
func (b *backend) Gone(ctx context.Context, owners []string) (gone []string, err error) {
	rows, err := b.readers.QueryContext(ctx,
		`SELECT owner FROM unnest($1::text[]) AS owner WHERE pg_try_advisory_xact_lock_shared(hashtextextended(owner, 0))`, owners)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		gone = append(gone, "")
		if err := rows.Scan(&gone[len(gone)-1]); err != nil {
			return nil, err
		}
	}
	return gone, rows.Err()
}

// Claim implements [record.Host].
func (j *Journal) Claim(ctx context.Context, shared bool) (err error) {
	b, lock := j.backend, "pg_advisory_lock"
	if shared {
		lock += "_shared"
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.served == nil {
		b.served, err = newHold(ctx, b.config, waitBriefly+`SELECT `+lock+`(`+serverLock+`)`)
	}
	return b.Explain(orClaimed(err))
}

func orClaimed(err error) error {
	if hasState(err, lockNotAvailable) {
		return fmt.Errorf("%w; stop it, or give all of them --temporal", record.ErrClaimed)
	}
	return err
}

// lost returns why this process no longer has its claim, if it has not.
func (l *locks) lost() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.served == nil {
		return nil
	}
	return orClaimed(*l.served.failure.Load())
}

func (l *locks) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.owning.release()
	l.served.release()
}

// A hold keeps a lock in a session of its own, and takes it again if the session is lost.
type hold struct {
	config    *pgx.ConnConfig
	statement string
	failure   atomic.Pointer[error] // to nil while it has the lock
	stop      context.CancelFunc
	keeper    sync.WaitGroup
}

func newHold(ctx context.Context, config *pgx.ConnConfig, statement string) (*hold, error) {
	h := &hold{config: config, statement: statement}
	conn, err := h.take(ctx)
	if err != nil {
		return nil, err
	}
	ctx, h.stop = context.WithCancel(context.WithoutCancel(ctx))
	h.keeper.Go(func() { h.keep(ctx, conn) })
	return h, nil
}

func (h *hold) take(ctx context.Context) (conn *pgx.Conn, err error) {
	defer func() { h.failure.Store(&err) }()
	if conn, err = pgx.ConnectConfig(ctx, h.config); err != nil {
		return nil, err
	}
	if _, err = conn.Exec(ctx, sessionSettings+"; "+h.statement); err != nil {
		conn.Close(ctx)
		return nil, err
	}
	return conn, nil
}

func (h *hold) keep(ctx context.Context, conn *pgx.Conn) {
	for ctx.Err() == nil {
		if conn != nil {
			_, err := conn.WaitForNotification(ctx) // none comes, so this waits for the end
			h.failure.Store(&err)
			leave(conn)
		} else {
			time.Sleep(retakePause)
		}
		conn, _ = h.take(ctx) // which notes its failure
	}
	if conn != nil {
		leave(conn)
	}
}

// leave unlocks first, since a session outlives its connection by a moment.
func leave(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
	defer cancel()
	_, _ = conn.Exec(ctx, `SELECT pg_advisory_unlock_all()`) // the session may be over already
	conn.Close(ctx)
}

func (h *hold) release() {
	if h != nil {
		h.stop()
		h.keeper.Wait()
	}
}
