package mysql

import (
	"cmp"
	"context"
	"errors"
	"sync"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/pipelark/pipelark/internal/sqldb"
)

type database struct {
	config
	freeing sync.Mutex
}

// Open implements [sqldb.Dialect].
func (Dialect) Open(url, dir string) (sqldb.Database, error) {
	c, err := parseURL(url, dir)
	if err != nil {
		return nil, &sqldb.Error{Message: err.Error()}
	}
	return &database{config: c}, nil
}

func (d *database) Close() error {
	for c, _, ok := idle.Find(d.owns); ok; c, _, ok = idle.Find(d.owns) {
		_ = c.Close()
	}
	return nil
}

func (d *database) Connect(ctx context.Context) (sqldb.Session, error) {
	s := &session{database: d, assigned: map[string]bool{}}
	if s.conn = d.reuse(ctx); s.conn != nil {
		return s, nil
	}
	if err := sqldb.LogIn(ctx, "MySQL at "+d.driver.Addr, d.loginTimeout, func(login context.Context) (err error) {
		s.conn, err = d.dialWithRoom(login)
		return err
	}, d.diagnose); err != nil {
		return nil, err
	}
	return s, nil
}

// dialWithRoom gives up this process's idle connections to a server that is full.
func (d *database) dialWithRoom(ctx context.Context) (*conn, error) {
	c, err := d.dial(ctx)
	refusal, ok := errors.AsType[*gomysql.MySQLError](err)
	if !ok || refusal.Number != errTooManyConnections && refusal.Number != errTooManyOfUser && refusal.Number != errUserLimit {
		return c, err
	}
	d.freeing.Lock() // callers that come meanwhile wait until the room is there
	closeIdle(func(c *conn) bool { return c.owner.driver.Addr == d.driver.Addr })
	d.freeing.Unlock()
	return d.dial(ctx)
}

func (d *database) dial(ctx context.Context) (*conn, error) {
	life, hangUp := context.WithCancel(context.Background())
	c := &conn{owner: d, hangUp: hangUp, tinyAsBoolean: d.tinyAsBoolean}
	stop := context.AfterFunc(ctx, hangUp)
	if err := d.logIn(ctx, life, c); !stop() || err != nil {
		if hangUp(); c.driver != nil {
			_ = c.Close()
		}
		return nil, cmp.Or(err, ctx.Err())
	}
	return c, nil
}

func (d *database) logIn(ctx, life context.Context, c *conn) error {
	settings := d.driver.Clone()
	settings.DialFunc = sqldb.Dialer{Life: life}.DialContext
	_ = settings.Apply(gomysql.BeforeConnect(func(_ context.Context, own *gomysql.Config) error {
		c.settings = own
		return nil
	}))
	connector, err := gomysql.NewConnector(settings)
	if err != nil {
		return err
	}
	if c.driver, err = connector.Connect(ctx); err != nil {
		return err
	}
	if _, err = c.exec(settingsSQL); err != nil {
		return err
	}
	row, err := c.askRow("CONNECTION_ID(), CONCAT_WS(':', @@hostname, @@port, @@server_id), @@init_connect, " + standingSQL)
	if err != nil {
		return err
	}
	c.id, c.server, c.standing = row[0].Text(), row[1].Text(), row[3].Text()
	if row[2].Text() == "" { // a reset would undo what init_connect has set
		c.socket = socketOf(c.driver)
	}
	return nil
}

// diagnose says why no connection could be made.
func (d *database) diagnose(err error) (cause, hint string) {
	if refusal, ok := errors.AsType[*gomysql.MySQLError](err); ok {
		switch refusal.Number {
		case errAccessDenied, errAccountDenied:
			hint = "check the user and the password"
		case errUnknownDatabase, errDatabaseDenied:
			hint = "check the database's name, and that the user has rights in it"
		case errInsecureTransport:
			hint = "remove sslmode=disabled from the URL"
		case errTooManyConnections:
			hint = "run fewer activities at once, or raise max_connections on the server"
		}
		return describeError(refusal), hint
	}
	if cause, ok := sqldb.Untrusted(err); ok {
		return cause, "name the server's authority with sslrootcert=FILE.pem in the URL, add sslmode=verify-ca " +
			"if only the host's name differs, or add sslmode=required to encrypt without checking"
	}
	if cause, hint, ok := sqldb.Unreachable(err, d.loginTimeout); ok {
		return cause, hint
	}
	switch {
	case errors.Is(err, gomysql.ErrNoTLS):
		return "the server does not offer encryption", "turn it on there, or add sslmode=disabled to the URL to send everything unencrypted"
	case errors.Is(err, gomysql.ErrCleartextPassword):
		return "the server wants the password or token as it is", "connect with sslmode=verify-full or verify-ca, so that no other server can get it"
	default:
		return err.Error(), "check that the URL names a MySQL or MariaDB server"
	}
}
