package snowflake

import (
	"cmp"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/snowflakedb/gosnowflake/v2"
	"github.com/youmark/pkcs8"

	"github.com/pipelark/pipelark/internal/loopback"
	"github.com/pipelark/pipelark/internal/sqldb"
)

const (
	form   = "snowflake://user:password@account/database/schema?warehouse=name"
	domain = ".snowflakecomputing.com"
)

// A config is a checked URL.
type config struct {
	url    *sqldb.URL
	driver gosnowflake.Config
}

func parseURL(text, dir string) (*config, error) {
	// Keys are pasted with their plus signs.
	u, err := sqldb.ParseURL(strings.ReplaceAll(text, "+", "%2B"), dir, form,
		"account", "database", "schema", "warehouse", "role", "timezone", "query_tag", "protocol", "certificate",
		"token", "private_key", "private_key_file", "private_key_passphrase")
	if err != nil {
		return nil, err
	}
	database, schema, _ := strings.Cut(u.Path, "/")
	if u.Host == "" || strings.Contains(schema, "/") {
		return nil, errors.New("the URL is not of the form " + form)
	}
	c := &config{url: u, driver: gosnowflake.Config{
		User: u.User, Password: u.Password, Token: u.Option("token"),
		Database: cmp.Or(u.Option("database"), database), Schema: cmp.Or(u.Option("schema"), schema),
		Warehouse: u.Option("warehouse"), Role: u.Option("role"),
		Application: "Pipelark", CleanupTimeout: cleanupTimeout, DisableOCSPChecks: true,
		ClientRequestMfaToken: gosnowflake.ConfigBoolFalse, ClientStoreTemporaryCredential: gosnowflake.ConfigBoolFalse,
	}}
	return c, cmp.Or(c.locate(), c.chooseSignIn())
}

// locate takes the host for an account's identifier unless it is plainly more.
func (c *config) locate() (err error) {
	d, host := &c.driver, strings.ToLower(c.url.Host)
	local := loopback.Is(host)
	account, _, _ := strings.Cut(cmp.Or(c.url.Option("account"), host), ".")
	if !local && c.url.Option("account") == "" && !strings.Contains(host, ".snowflakecomputing.") {
		host += domain
	}
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	d.Account, d.Host = account, host
	d.Port, _ = strconv.Atoi(cmp.Or(c.url.Port, "443")) // a URL's port is digits
	switch d.Protocol, err = c.url.Choice("protocol", "https", "https", "http"); {
	case !regexp.MustCompile(`^[\w-]+$`).MatchString(account):
		return errors.New("the account is not an identifier such as myorg-myaccount")
	case d.Protocol == "http" && !local:
		return errors.New("the protocol must be https; plain http is only for an emulator on this machine")
	}
	return err
}

func (c *config) chooseSignIn() error {
	d := &c.driver
	ways := []string{d.Password, d.Token, c.url.Option("private_key"), c.url.Option("private_key_file")}
	switch {
	case len(slices.DeleteFunc(ways, func(way string) bool { return way == "" })) != 1:
		return errors.New("the URL needs exactly one of a password, token, private_key and private_key_file")
	case d.Token != "":
		d.Authenticator = gosnowflake.AuthTypeOAuth
	case d.User == "":
		return errors.New("the URL names no user; write " + form)
	case d.Password == "":
		d.Authenticator = gosnowflake.AuthTypeJwt
	}
	return nil
}

// session returns the driver's settings for one session, which the driver changes.
func (c *config) session() gosnowflake.Config {
	d := c.driver
	d.Params = map[string]*string{"client_telemetry_enabled": new("false"), "autocommit": new("true")}
	for _, name := range []string{"timezone", "query_tag"} {
		if text := c.url.Option(name); text != "" {
			d.Params[name] = &text
		}
	}
	return d
}

// privateKey reads PEM, also as a vault's one-line field or an environment
// variable leaves it, or PEM's base64 alone.
func (c *config) privateKey() (*rsa.PrivateKey, error) {
	text := c.url.Option("private_key")
	if path := c.url.File("private_key_file"); path != "" {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("the private_key_file cannot be read: %w", errors.Unwrap(err)) // the path may be a pasted key
		}
		text = string(content)
	}
	var der []byte
	if block, _ := pem.Decode([]byte(text)); block != nil {
		der = block.Bytes
	} else {
		der, _ = base64.StdEncoding.DecodeString(regexp.MustCompile(`-----[A-Z ]+-----|\\[nr]|\s`).ReplaceAllString(text, "")) // refused below
	}
	key, err := x509.ParsePKCS1PrivateKey(der)
	if err != nil {
		key, err = pkcs8.ParsePKCS8PrivateKeyRSA(der)
	}
	if passphrase := c.url.Option("private_key_passphrase"); err != nil && passphrase != "" {
		key, err = pkcs8.ParsePKCS8PrivateKeyRSA(der, []byte(passphrase))
	}
	if err != nil {
		return nil, errors.New("the private key is not an RSA key in PEM, or its passphrase is missing or wrong")
	}
	return key, nil
}
