package oracle

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sijms/go-ora/v2/configurations"

	"github.com/pipelark/pipelark/internal/loopback"
	"github.com/pipelark/pipelark/internal/sqldb"
)

const (
	form = "oracle://user:password@host:port/service"

	optionSID            = "sid"
	optionDescriptor     = "descriptor"
	optionEncryption     = "encryption"
	optionRoots          = "sslrootcert"
	optionWallet         = "wallet"
	optionWalletPassword = "walletpassword"
	optionInit           = "init"

	verifiedTLS   = "tls"
	unverifiedTLS = "tls-unverified"
	native        = "native"
	unencrypted   = "none"
)

// A config is a checked URL.
type config struct {
	dsn          string // for the driver
	server       string // for messages
	encryption   string
	roots        *x509.CertPool
	loopbackOnly bool
	loginTimeout time.Duration
	init         sqldb.Batch
}

func (c *config) usesTLS() bool { return c.encryption == verifiedTLS || c.encryption == unverifiedTLS }

func parseURL(text, dir string) (c config, err error) {
	u, err := sqldb.ParseURL(text, dir, form, optionSID, optionDescriptor, optionEncryption, optionRoots, optionWallet, optionWalletPassword, optionInit)
	if err != nil {
		return c, err
	}
	servers, err := serversOf(u)
	if err != nil {
		return c, err
	}
	if err := c.chooseEncryption(u, servers); err != nil {
		return c, err
	}
	if c.roots, err = u.Authorities(optionRoots); err != nil {
		return c, err
	}
	if c.init, err = (Dialect{}).Compile(sqldb.Block{Text: u.Option(optionInit)}); err != nil {
		return c, fmt.Errorf("the URL's init cannot be run: %w", err)
	}
	port := "1521"
	if c.usesTLS() {
		port = "2484"
	}
	if c.server = net.JoinHostPort(u.Host, cmp.Or(u.Port, port)); u.Option(optionDescriptor) != "" {
		c.server = servers[0].NetworkAddr()
	}
	dsn := url.URL{Scheme: "oracle", User: url.UserPassword(u.User, u.Password), Host: c.server, Path: "/" + u.Path, RawQuery: c.driverOptions(u).Encode()}
	c.dsn, c.loginTimeout = dsn.String(), u.LoginTimeout
	if _, err := configurations.ParseConfig(c.dsn); err != nil {
		if unparsed, ok := errors.AsType[*url.Error](err); ok {
			err = unparsed.Err // without the URL and its password
		}
		return c, fmt.Errorf("the URL is not usable: %w", err)
	}
	return c, nil
}

// serversOf returns the machines that a URL names. Only a descriptor's have a protocol.
func serversOf(u *sqldb.URL) ([]configurations.ServerAddr, error) {
	descriptor, service := u.Option(optionDescriptor), u.Path+u.Option(optionSID)
	switch {
	case u.User == "" || u.Password == "" && u.Option(optionWallet) == "":
		return nil, errors.New("the URL needs a user and a password; write " + form)
	case descriptor == "" && (u.Host == "" || service == ""):
		return nil, errors.New("the URL needs a host, and a service or the option sid; write " + form)
	case u.Path != "" && u.Option(optionSID) != "", descriptor != "" && service != "":
		return nil, errors.New("the URL names its database twice; give one of a service, sid and descriptor")
	case strings.ContainsAny(u.Host+service, "()="): // the driver pastes them into a descriptor
		return nil, errors.New("the URL's host, service or sid holds a parenthesis or =; pass a whole descriptor in the option descriptor")
	case descriptor == "":
		return []configurations.ServerAddr{{Addr: u.Host}}, nil
	}
	servers, err := configurations.ExtractServers(descriptor)
	if err != nil || len(servers) == 0 {
		return nil, errors.New("the URL's descriptor has no (ADDRESS=(PROTOCOL=…)(HOST=…)(PORT=…)); for a TNS alias, give what it stands for")
	}
	return servers, nil
}

func (c *config) chooseEncryption(u *sqldb.URL, servers []configurations.ServerAddr) (err error) {
	has := func(protocol string) bool {
		return slices.ContainsFunc(servers, func(s configurations.ServerAddr) bool { return strings.EqualFold(s.Protocol, protocol) })
	}
	remote := slices.ContainsFunc(servers, func(s configurations.ServerAddr) bool { return !loopback.Is(s.Addr) })
	usual := verifiedTLS
	if !remote && !has("tcps") && u.Option(optionEncryption)+u.Option(optionRoots)+u.Option(optionWallet) == "" {
		usual, c.loopbackOnly = unencrypted, true
	}
	c.encryption, err = u.Choice(optionEncryption, usual, verifiedTLS, unverifiedTLS, native, unencrypted)
	if err == nil && c.usesTLS() && has("tcp") {
		err = errors.New("the URL's descriptor has PROTOCOL=TCP, which is not encrypted; write TCPS, or " + relaxHint)
	}
	return err
}

func (c *config) driverOptions(u *sqldb.URL) url.Values {
	options := url.Values{
		"PROGRAM":         {"Pipelark"},
		"SERVER LOCATION": {"UTC"}, // in a zone with summer time, the driver would shift some dates
	}
	for name, value := range map[string]string{
		"SID": u.Option(optionSID), "connStr": u.Option(optionDescriptor),
		"WALLET": u.File(optionWallet), "WALLET PASSWORD": u.Option(optionWalletPassword),
	} {
		if value != "" {
			options.Set(name, value)
		}
	}
	if c.usesTLS() {
		options.Set("SSL", "true")
		options.Set("SSL VERIFY", fmt.Sprint(c.encryption == verifiedTLS))
	}
	if c.encryption == native {
		options.Set("ENCRYPTION", "REQUIRED")
		options.Set("DATA INTEGRITY", "REQUIRED")
	}
	return options
}
