package oracle

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"syscall"

	goora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/network"

	"github.com/pipelark/pipelark/internal/sqldb"
)

const (
	relaxHint = "add encryption=native to the URL for Oracle's own encryption, or encryption=none to send everything unencrypted"

	readEncryption = `SELECT network_service_banner FROM v$session_connect_info
WHERE sid = SYS_CONTEXT('USERENV', 'SID') AND UPPER(network_service_banner) LIKE '%ENCRYPTION SERVICE ADAPTER%'`
)

var (
	errNotEncrypted = errors.New("the server did not agree to native encryption")
	errDropsTLS     = errors.New("it redirects to an address without TLS")
)

type database struct {
	config

	// dial returns a link whose sockets close when life ends.
	dial func(ctx, life context.Context) (link, error)
}

// Open implements [sqldb.Dialect].
func (Dialect) Open(url, dir string) (sqldb.Database, error) {
	c, err := parseURL(url, dir)
	if err != nil {
		return nil, &sqldb.Error{Message: err.Error()}
	}
	return &database{c, c.dialDriver}, nil
}

func (*database) Close() error { return nil }

func (d *database) Connect(ctx context.Context) (sqldb.Session, error) {
	life, hangUp := context.WithCancel(context.Background())
	s := &session{conn: &conn{hangUp: hangUp}}
	if err := sqldb.LogIn(ctx, "Oracle at "+d.server, d.loginTimeout, func(login context.Context) error {
		stop := context.AfterFunc(login, hangUp)
		if err := d.logIn(login, life, s.conn); stop() {
			return err
		}
		return login.Err()
	}, d.diagnose); err != nil {
		hangUp()
		return nil, err
	}
	if d.init.SQL() == "" {
		return s, nil
	}
	if _, err := s.Run(ctx, d.init, sqldb.Discard{}); err != nil {
		_ = s.Close()
		if failure, ok := errors.AsType[*sqldb.Error](err); ok {
			err = &sqldb.Error{Message: "the URL's init failed: " + failure.Message}
		}
		return nil, err
	}
	return s, nil
}

func (d *database) logIn(ctx, life context.Context, c *conn) (err error) {
	defer c.guard(&err)
	if c.link, err = d.dial(ctx, life); err != nil {
		return err
	}
	if d.encryption == native { // the driver asks for it, but goes on without
		if adapters, err := c.ask(life, readEncryption); err != nil || len(adapters) == 0 {
			return cmp.Or(err, errNotEncrypted)
		}
	}
	_, err = c.exec(life, enableOutput, nil, 0)
	return err
}

func (c config) dialDriver(ctx, life context.Context) (link, error) {
	connector := goora.NewConnector(c.dsn).(*goora.OracleConnector)
	connector.Dialer(dialer{sqldb.Dialer{Life: life, LoopbackOnly: c.loopbackOnly}, ctx, c.usesTLS()})
	if c.roots != nil {
		connector.WithTLSConfig(&tls.Config{RootCAs: c.roots, InsecureSkipVerify: c.encryption == unverifiedTLS})
	}
	// Closing the socket ends a login. Given ctx, the driver would race with itself over it.
	connected, err := connector.Connect(context.Background())
	if err != nil {
		return nil, err
	}
	_, err = connected.(*goora.Connection).Begin() // only turns automatic commits off
	return driverLink{connected.(*goora.Connection)}, err
}

type dialer struct {
	sqldb.Dialer
	login    context.Context
	needsTLS bool
}

func (d dialer) DialContext(_ context.Context, network, address string) (net.Conn, error) {
	socket, err := d.Dialer.DialContext(d.login, network, address)
	if err != nil || !d.needsTLS {
		return socket, err
	}
	return &tlsOnly{Conn: socket}, nil
}

// A tlsOnly socket must start with a TLS handshake. The driver would drop TLS
// if a listener's redirection said so.
type tlsOnly struct {
	net.Conn
	started bool
}

func (s *tlsOnly) Write(data []byte) (int, error) {
	const handshakeRecord = "\x16\x03"
	if !s.started {
		if len(data) < 2 || string(data[:2]) != handshakeRecord {
			return 0, errDropsTLS
		}
		s.started = true
	}
	return s.Conn.Write(data)
}

// diagnose says why no connection could be made.
func (d *database) diagnose(err error) (cause, hint string) {
	if refusal, ok := errors.AsType[*network.OracleError](err); ok {
		return serverText(refusal), loginHint(refusal.ErrCode)
	}
	if cause, ok := sqldb.Untrusted(err); ok {
		return cause, "name the server's authority with sslrootcert=FILE.pem or wallet=FOLDER in the URL, " +
			"or add encryption=tls-unverified to encrypt without checking"
	}
	if cause, hint, ok := sqldb.Unreachable(err, d.loginTimeout); ok {
		if d.usesTLS() && !errors.As(err, new(*net.DNSError)) {
			hint += "; if the server has no port for TLS, " + relaxHint
		}
		return cause, hint
	}
	switch {
	case errors.Is(err, sqldb.ErrLeavesMachine):
		return sqldb.ErrLeavesMachine.Error(), "say with the URL's option encryption whether to use tls, native or none"
	case errors.Is(err, errNotEncrypted):
		return err.Error(), "turn it on there, or use encryption=tls or encryption=none in the URL"
	case errors.Is(err, errDropsTLS):
		return errDropsTLS.Error(), relaxHint
	case d.usesTLS() && (errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.As(err, new(tls.RecordHeaderError))):
		return "the server does not speak TLS on this port", "name its port for TLS, often 2484, or " + relaxHint
	default:
		return err.Error(), "check that the URL names an Oracle listener"
	}
}

func loginHint(code int) string {
	const (
		badPassword, unknownSID, unknownService = 1017, 12505, 12514
		noCommonAlgorithm, incompatible         = 12650, 12660
		locked, expired                         = 28000, 28001
	)
	switch code {
	case badPassword:
		return "check the user and the password"
	case unknownSID, unknownService:
		return "check the database's name: a service goes in the URL's path, and a SID in sid=NAME"
	case noCommonAlgorithm, incompatible:
		return "make the URL's option encryption agree with the server's sqlnet.ora"
	case locked, expired:
		return "have the account unlocked or its password renewed"
	default:
		return ""
	}
}
