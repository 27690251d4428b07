package postgres

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pipelark/pipelark/internal/sqldb"
)

const tooManyConnections = "53300"

// databases has a key for each open database. Several may be on one server,
// where the idle connections of one take up room that another needs.
var databases sync.Map

type database struct {
	config  *pgconn.Config
	idle    sqldb.Pool[*conn]
	freeing sync.Mutex
}

// Open implements [sqldb.Dialect].
func (Dialect) Open(url, dir string) (sqldb.Database, error) {
	config, err := ParseURL(url, dir)
	if err != nil {
		return nil, err
	}
	d := &database{config: config}
	databases.Store(d, nil)
	return d, nil
}

func (d *database) Connect(ctx context.Context) (sqldb.Session, error) {
	if c, doubtful, ok := d.idle.Find(func(*conn) bool { return true }); ok {
		if c.isQuiet() && (!doubtful || c.answers(ctx)) {
			return newSession(d, c), nil
		}
		_ = c.Close() // the server has gone already
	}
	c, err := dial(ctx, d.config)
	if isFull(err) {
		d.freeServer()
		c, err = dial(ctx, d.config)
	}
	switch {
	case err == nil:
		return newSession(d, c), nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	default:
		return nil, d.explain(err)
	}
}

func (d *database) Close() error {
	databases.Delete(d)
	return d.idle.Close()
}

func isFull(err error) bool {
	refusal := serverRefusal(err)
	return refusal != nil && refusal.Code == tooManyConnections
}

// freeServer ends this process's idle connections to d's server. Callers that
// come meanwhile wait until the room is there.
func (d *database) freeServer() {
	d.freeing.Lock()
	defer d.freeing.Unlock()
	for key := range databases.Range {
		other := key.(*database)
		if other.config.Host != d.config.Host || other.config.Port != d.config.Port {
			continue
		}
		for c, ok := other.idle.Get(); ok; c, ok = other.idle.Get() {
			c.closeAndWait()
		}
	}
}

// explain says why no connection could be made.
func (d *database) explain(err error) error {
	_, address := pgconn.NetworkAddress(d.config.Host, d.config.Port)
	cause, hint := d.diagnose(err)
	return &sqldb.Error{Message: fmt.Sprintf("cannot connect to PostgreSQL at %s: %s", address, cause), Hint: hint}
}

func (d *database) diagnose(err error) (cause, hint string) {
	const trust = "name the server's authority with sslrootcert=FILE in the URL, or add sslmode=require to encrypt without checking"
	if refusal := serverRefusal(err); refusal != nil {
		return refusal.Code + ": " + refusal.Message, refusalHint(refusal.Code)
	}
	if cause, ok := sqldb.Untrusted(err); ok {
		return cause, trust
	}
	if bad, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return "its certificate is not trusted: " + bad.Error(), trust
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return "the host was not found: " + lookup.Err, "check the host's name"
	}
	if pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("no answer within %s", d.config.ConnectTimeout),
			"check the host, the port and the firewall, or raise connect_timeout in the URL"
	}
	if d.config.TLSConfig != nil && strings.Contains(err.Error(), "server refused TLS") {
		return "the server does not offer TLS", "turn TLS on there, or add sslmode=disable to the URL to send everything unencrypted"
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Err.Error(), "check the host and the port, and that the server is running"
	}
	if connect, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		err = connect.Unwrap()
	}
	cause, _, _ = strings.Cut(err.Error(), "\n")
	return cause, "check that the URL names a PostgreSQL server"
}

// serverRefusal returns the server's last word, since an attempt in the clear
// may be refused only for being so.
func serverRefusal(err error) *pgconn.PgError {
	var attempts interface{ Unwrap() []error }
	all := []error{err}
	if errors.As(err, &attempts) {
		all = attempts.Unwrap()
	}
	var last *pgconn.PgError
	for _, attempt := range all {
		errors.As(attempt, &last)
	}
	return last
}

func refusalHint(code string) string {
	switch code {
	case "28P01":
		return "check the user and the password"
	case "28000":
		return "check the user, and that the server admits it from this machine with this sslmode"
	case "3D000":
		return "check the database's name, or create it"
	case tooManyConnections:
		return "the server has no connection to spare: run less at once, as with a lower batchCount, or raise its max_connections"
	case "42704":
		return "check the settings after the ? in the URL"
	default:
		return ""
	}
}
