package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math"
	"net"
	"strings"
	"time"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/pipelark/pipelark/internal/loopback"
	"github.com/pipelark/pipelark/internal/sqldb"
)

const (
	optionMode     = "sslmode"
	optionRoots    = "sslrootcert"
	optionCert     = "sslcert"
	optionKey      = "sslkey"
	optionSocket   = "socket"
	optionTinyBool = "treattinyasboolean"

	modeDisabled       = "disabled"
	modePreferred      = "preferred"
	modeRequired       = "required"
	modeVerifyCA       = "verify-ca"
	modeVerifyFull     = "verify-full"
	modeVerifyIdentity = "verify-identity" // MySQL's own name for verify-full
)

// A config is a checked URL.
type config struct {
	driver        *gomysql.Config
	loginTimeout  time.Duration
	tinyAsBoolean bool
}

func parseURL(text, dir string) (config, error) {
	u, err := sqldb.ParseURL(text, dir, "mysql://user:password@host:port/database",
		optionMode, optionRoots, optionCert, optionKey, optionSocket, optionTinyBool)
	if err != nil {
		return config{}, err
	}
	d := gomysql.NewConfig()
	d.User, d.Passwd, d.DBName = u.User, u.Password, u.Path
	d.Net, d.Addr = "tcp", net.JoinHostPort(u.Host, cmp.Or(u.Port, "3306"))
	d.Logger = &gomysql.NopLogger{}
	d.ClientFoundRows = true           // an UPDATE counts the rows that it matches, as elsewhere
	d.MaxAllowedPacket = math.MaxInt32 // the server applies its own limit
	d.ConnectionAttributes = "program_name:Pipelark"

	mode := modeVerifyFull
	switch socket := u.File(optionSocket); {
	case socket != "":
		d.Net, d.Addr, mode = "unix", socket, modeDisabled
	case u.Host == "":
		return config{}, errors.New("the URL names no host; write mysql://user:password@host:port/database")
	case loopback.Is(u.Host) && u.Option(optionRoots) == "":
		mode = modePreferred
	}
	if mode, err = u.Choice(optionMode, mode, modeDisabled, modePreferred, modeRequired, modeVerifyCA, modeVerifyFull, modeVerifyIdentity); err != nil {
		return config{}, err
	}
	if d.TLS, err = encryption(u, mode); err != nil {
		return config{}, err
	}
	d.AllowFallbackToPlaintext = mode == modePreferred
	d.AllowCleartextPasswords = strings.HasPrefix(mode, "verify") // as cloud tokens need

	tiny, err := u.Choice(optionTinyBool, "true", "true", "false")
	return config{d, u.LoginTimeout, tiny == "true"}, err
}

func encryption(u *sqldb.URL, mode string) (*tls.Config, error) {
	if mode == modeDisabled {
		return nil, nil
	}
	roots, err := u.Authorities(optionRoots)
	if err != nil {
		return nil, err
	}
	c := &tls.Config{ServerName: u.Host, RootCAs: roots, InsecureSkipVerify: mode != modeVerifyFull && mode != modeVerifyIdentity}
	if mode == modeVerifyCA {
		c.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state.PeerCertificates, roots) }
	}
	if certificate := u.File(optionCert); certificate != "" {
		pair, err := tls.LoadX509KeyPair(certificate, cmp.Or(u.File(optionKey), certificate))
		if err != nil {
			return nil, fmt.Errorf("the URL's sslcert and sslkey are not a certificate and its key: %w", err)
		}
		c.Certificates = []tls.Certificate{pair}
	}
	return c, nil
}

// verifyChain checks who signed a certificate, but not whose it is.
func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}
