package sqlserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	mssql "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/azuread"

	"github.com/pipelark/pipelark/internal/sqldb"
)

type database struct {
	config
	idle sqldb.Pool[*conn]
}

// Open implements [sqldb.Dialect].
func (Dialect) Open(url, dir string) (sqldb.Database, error) {
	c, err := parseURL(url, dir)
	if err != nil {
		return nil, &sqldb.Error{Message: err.Error()}
	}
	return &database{config: c}, nil
}

func (d *database) Close() error { return d.idle.Close() }

// Connect tries a kept connection first, since a script is never sent twice.
func (d *database) Connect(ctx context.Context) (sqldb.Session, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if c, ok := d.idle.Get(); ok {
		if c.isReady(ctx) {
			return &session{database: d, conn: c}, nil
		}
		_ = c.Close()
	}
	s := &session{database: d}
	if err := sqldb.LogIn(ctx, "SQL Server at "+d.server, d.loginTimeout, func(login context.Context) (err error) {
		s.conn, err = d.dial(login)
		return err
	}, d.diagnose); err != nil {
		return nil, err
	}
	return s, nil
}

func (d *database) dial(ctx context.Context) (*conn, error) {
	// Without fedauth in the URL, this is a plain connector.
	connector, err := azuread.NewConnector(d.dsn)
	if err != nil {
		return nil, err
	}
	life, hangUp := context.WithCancel(context.Background())
	connector.Dialer = sqldb.Dialer{Life: life, LoopbackOnly: d.loopbackOnly}

	stop := context.AfterFunc(ctx, hangUp) // the driver's handshake does not watch ctx
	connected, err := connector.Connect(ctx)
	if !stop() || err != nil {
		hangUp()
		return nil, cmp.Or(err, ctx.Err())
	}
	return &conn{driver: connected.(*mssql.Conn), hangUp: hangUp}, nil
}

// diagnose says why no connection could be made. The driver flattens some
// errors, so their text is all there is to go by.
func (d *database) diagnose(err error) (cause, hint string) {
	if refusal, ok := errors.AsType[mssql.Error](err); ok {
		return d.diagnoseLogin(refusal)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && !strings.Contains(err.Error(), "Credential") {
		return "the host was not found: " + lookup.Err, "check the host's name"
	}
	network, isNetwork := errors.AsType[*net.OpError](err)
	switch text := err.Error(); {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("no answer within %s", d.loginTimeout),
			"check the host, the port and the firewall, or raise connecttimeout in the URL"
	case strings.Contains(text, sqldb.ErrLeavesMachine.Error()):
		return sqldb.ErrLeavesMachine.Error(), "add encrypt=true to the URL, so that the connection is encrypted and checked"
	case strings.Contains(text, "Credential"): // as the Azure SDK names each way to sign in
		return "Microsoft Entra sign-in failed: " + text, "check fedauth, and the identity that it uses"
	case strings.HasPrefix(text, "TLS Handshake failed") && strings.Contains(text, "certificate"):
		return "its certificate is not trusted: " + text[strings.LastIndex(text, ": ")+2:],
			"name the server's authority with certificate=FILE.pem in the URL, or add trustservercertificate=true to encrypt without checking"
	case strings.Contains(text, "does not support encryption"):
		return "the server does not offer encryption", "turn it on there, or add encrypt=disable to the URL to send everything unencrypted"
	case strings.Contains(text, "no instance matching"):
		return text, "check the instance's name and that SQL Server Browser is running, or give the port"
	case isNetwork && network.Op == "dial":
		return network.Err.Error(), "check the host and the port, and that the server is running"
	default:
		return text, "check that the URL names a SQL Server"
	}
}

// diagnoseLogin goes by the first error, since any refusal ends in "Login failed".
func (d *database) diagnoseLogin(refusal mssql.Error) (cause, hint string) {
	const (
		noDatabase     = 4060
		noSuchDatabase = 911 // from Babelfish
		loginFailed    = 18456
		unavailable    = 40613
		azureFirewall  = 40615
	)
	if len(refusal.All) > 0 {
		refusal = refusal.All[0]
	}
	switch refusal.Number {
	case noDatabase, noSuchDatabase:
		hint = "check the database's name, and that the login has a user in it"
	case loginFailed:
		if hint = "check the user and the password"; d.entra {
			hint = "check that the Microsoft Entra identity is a user of the database"
		}
	case unavailable:
		hint = "a paused database takes about a minute to resume, so give the activity a retry"
	case azureFirewall:
		hint = "allow this machine's address in the server's firewall"
	}
	return fmt.Sprintf("%s (error %d)", refusal.Message, refusal.Number), hint
}
