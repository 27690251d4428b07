package snowflake

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/pipelark/pipelark/internal/loopback"
	"github.com/pipelark/pipelark/internal/sqldb"
)

const (
	cleanupTimeout = 15 * time.Second

	// A statement that is sent on a socket which a gateway has dropped has an unknown outcome.
	idleTimeout = 20 * time.Second
	idleSockets = 64
)

// A database keeps sockets but no sessions: Snowflake cannot reset one.
type database struct {
	*config
	network *http.Transport
	loaded  func() error // reads the key and the certificate, once

	stopTimeout time.Duration // how long a statement may take to stop
}

// Open implements [sqldb.Dialect].
func (Dialect) Open(url, dir string) (sqldb.Database, error) {
	c, err := parseURL(url, dir)
	if err != nil {
		return nil, &sqldb.Error{Message: err.Error()}
	}
	d := &database{config: c, stopTimeout: cleanupTimeout, network: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: c.url.LoginTimeout}).DialContext,
		TLSHandshakeTimeout: c.url.LoginTimeout,
		IdleConnTimeout:     idleTimeout,
		MaxIdleConnsPerHost: idleSockets,
	}}
	c.driver.Transporter = transport{d.network, loopback.Is(c.url.Host)}
	d.loaded = sync.OnceValue(d.load)
	return d, nil
}

func (d *database) load() error {
	authorities, err := d.url.Authorities("certificate")
	if err != nil {
		return err
	}
	d.network.TLSClientConfig = &tls.Config{RootCAs: authorities}
	if d.driver.Authenticator == gosnowflake.AuthTypeJwt {
		d.driver.PrivateKey, err = d.privateKey()
	}
	return err
}

func (d *database) Close() error {
	d.network.CloseIdleConnections()
	return nil
}

func (d *database) Connect(ctx context.Context) (sqldb.Session, error) {
	if err := cmp.Or(quietDriver(), d.loaded()); err != nil {
		return nil, &sqldb.Error{Message: err.Error()}
	}
	s := &session{database: d}
	if err := sqldb.LogIn(ctx, "Snowflake at "+d.driver.Host, d.url.LoginTimeout, func(login context.Context) error {
		login, e := withExchange(login)
		connected, err := gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, d.session()).Connect(login)
		if err != nil {
			return cmp.Or(e.failure, err)
		}
		s.conn = connected.(conn)
		return nil
	}, d.diagnose); err != nil {
		return nil, err
	}
	return s, nil
}

func (d *database) diagnose(err error) (cause, hint string) {
	const checkAccount = "check the account's identifier, such as myorg-myaccount"
	if refusal, ok := errors.AsType[*gosnowflake.SnowflakeError](err); ok {
		return refusal.Error(), loginHint(refusal.Number)
	}
	if cause, ok := sqldb.Untrusted(err); ok {
		return cause, checkAccount + ", or name a proxy's authority with certificate=FILE.pem in the URL"
	}
	if cause, hint, ok := sqldb.Unreachable(err, d.url.LoginTimeout); ok {
		return cause, hint
	}
	return err.Error(), checkAccount
}

func loginHint(number int) string {
	switch number {
	case 390100:
		return "check the user and the password"
	case 390144:
		return "check the account, the user, and that the user's RSA_PUBLIC_KEY matches the private key"
	case 390303, 390318:
		return "check the token, and the account's security integration for it"
	case 390189, 390201:
		return "check the role, warehouse, database and schema, and that the user may use them"
	default:
		return ""
	}
}
