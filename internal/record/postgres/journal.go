// Package postgres keeps a journal that several machines share in a PostgreSQL schema.
//
// Each transaction is sent whole, so a process that stalls has none open. What the
// embedded journal does with file locks is done here with the advisory locks of sessions.
package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/pipelark/pipelark/internal/record/sqljournal"
	dialect "github.com/pipelark/pipelark/internal/sqldb/postgres"
)

const defaultSchema = "pipelark"

// Writers have connections of their own, so that readers cannot keep them waiting.
const (
	writeConnections = 3
	readConnections  = 5
	idleTime         = time.Minute
)

// A Journal is a [record.Store] in a PostgreSQL schema.
type Journal struct {
	*sqljournal.Journal
	backend *backend
}

type backend struct {
	place   string // names the database, and holds no secret
	config  *pgx.ConnConfig
	readers *sql.DB
	writers *pgxpool.Pool
	locks
}

// Open opens the journal in a database, and creates it if need be. Its schema
// is the first of the URL's search_path, or else pipelark.
func Open(ctx context.Context, url string) (*Journal, error) { return open(ctx, url, true) }

// OpenExisting is [Open], but fails with [Absent] where that would create the journal.
func OpenExisting(ctx context.Context, url string) (*Journal, error) { return open(ctx, url, false) }

func open(ctx context.Context, url string, create bool) (*Journal, error) {
	pool, err := configure(url)
	if err != nil {
		return nil, err
	}
	config := pool.ConnConfig
	b := &backend{config: config, place: "postgres://" + net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))) + "/" + config.Database}
	if b.writers, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), pool); err != nil {
		return nil, b.Explain(err)
	}
	reading := config.Copy()
	reading.RuntimeParams["plan_cache_mode"] = "force_custom_plan" // the best index for a list depends on its values
	b.readers = stdlib.OpenDB(*reading, stdlib.OptionAfterConnect(prepareSession))
	b.readers.SetMaxOpenConns(readConnections)
	b.readers.SetMaxIdleConns(readConnections)
	b.readers.SetConnMaxIdleTime(idleTime)

	j := &Journal{sqljournal.New(b.readers, sqljournal.Dialect{
		Among: `= ANY(%s)`, List: func(texts []string) any { return texts },
		Turn: `SELECT pg_advisory_xact_lock(` + turnLock + `)`,
	}, b), b}
	if err := b.migrate(ctx, create); err != nil {
		j.Close()
		return nil, b.Explain(err)
	}
	return j, nil
}

// configure reads a URL as any connection's is read, so it is encrypted and verified unless it says otherwise.
func configure(url string) (*pgxpool.Config, error) {
	config, err := dialect.ParseURL(url, "")
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.ParseConfig("sslmode=disable") // only for pgx's own defaults
	if err != nil {
		return nil, err
	}
	pool.ConnConfig.Config = *config
	pool.MaxConns, pool.MaxConnIdleTime, pool.AfterConnect = writeConnections, idleTime, prepareSession
	if !strings.Contains(url, "search_path") {
		config.RuntimeParams["search_path"] = defaultSchema
	}
	config.RuntimeParams["client_encoding"] = "SQL_ASCII" // no conversion, which could fail on a message
	return pool, nil
}

// The journal relies on these, whatever a database's defaults are. Older servers lack some. With
// the keepalives, a server drops the locks of a machine that has vanished within half a minute.
const sessionSettings = `SELECT set_config(name, value, false) FROM (VALUES
	('default_transaction_isolation', 'read committed'),
	('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on')),
	('lock_timeout', '20s'), ('idle_session_timeout', '0'), ('jit', 'off'),
	('tcp_keepalives_idle', '15'), ('tcp_keepalives_interval', '5'), ('tcp_keepalives_count', '3')
	) AS settings (name, value) WHERE current_setting(name, true) IS NOT NULL`

func prepareSession(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, sessionSettings)
	return err
}

// Place names the journal's database without its user or password.
func (j *Journal) Place() string { return j.backend.place }

// Ping implements [record.Host]. It also fails while a claim is lost.
func (j *Journal) Ping(ctx context.Context) error {
	return j.backend.Explain(cmp.Or(j.backend.checkFormat(ctx), j.backend.lost()))
}

// Close releases the database. Runs of this process that have not ended become interrupted, unless they are served.
func (j *Journal) Close() error {
	j.backend.writers.Close()
	j.backend.release()
	return j.backend.readers.Close()
}

// Explain implements [sqljournal.Backend].
func (b *backend) Explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sqljournal.ErrDamaged):
		return fmt.Errorf("the history in %s is damaged: %w; restore it from a backup", b.place, err)
	}
	return fmt.Errorf("the history in %s: %w", b.place, err)
}
