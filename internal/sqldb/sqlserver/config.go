package sqlserver

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/microsoft/go-mssqldb/azuread"
	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/loopback"
)

const (
	defaultLoginTimeout = 30 * time.Second

	optionInstance   = "instance"
	optionTimeout    = "connecttimeout"
	optionSignIn     = "fedauth"
	optionClientCert = "clientcertpath"
)

var (
	// The driver ignores an option that it does not know, and a misspelt
	// "database" would send a script to master.
	options = []string{
		msdsn.Database, optionInstance, msdsn.UserID, msdsn.Password, msdsn.AppName, msdsn.WorkstationID,
		msdsn.ApplicationIntent, msdsn.MultiSubnetFailover, msdsn.FailoverPartner, msdsn.FailOverPort,
		optionTimeout, msdsn.PacketSize, msdsn.ServerSpn,
		msdsn.Encrypt, msdsn.TrustServerCertificate, msdsn.Certificate, msdsn.ServerCertificate,
		msdsn.HostNameInCertificate, msdsn.TLSMin, optionSignIn, optionClientCert, "resource id",
	}
	fileOptions = []string{msdsn.Certificate, msdsn.ServerCertificate, optionClientCert}
	tlsOptions  = []string{msdsn.Encrypt, msdsn.Certificate, msdsn.ServerCertificate, msdsn.HostNameInCertificate}

	signIns = []string{
		azuread.ActiveDirectoryServicePrincipal, azuread.ActiveDirectoryManagedIdentity,
		azuread.ActiveDirectoryWorkloadIdentity, azuread.ActiveDirectoryDefault, azuread.ActiveDirectoryAzCli,
		azuread.ActiveDirectoryServicePrincipalAccessToken,
	}
)

// A config is a checked URL.
type config struct {
	dsn          string // for the driver
	server       string // for messages
	loginTimeout time.Duration
	entra        bool

	// loopbackOnly is set where encryption was relaxed because the server is
	// on this machine, so a redirection must not lead away from it.
	loopbackOnly bool
}

func parseURL(text, dir string) (config, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "sqlserver" || u.Hostname() == "" || u.Fragment != "" || strings.ContainsAny(u.Host+u.Path, "@;") {
		return config{}, errors.New("the URL is not of the form sqlserver://user:password@host:port?database=name; " +
			"write characters such as @ / ? # in a password as %40 %2F %3F %23")
	}
	query, err := parseOptions(u.RawQuery, dir)
	if err != nil {
		return config{}, err
	}
	c := config{server: u.Host, loginTimeout: defaultLoginTimeout, entra: query.Has(optionSignIn)}

	// The driver would apply its own timeout to every read, and so end any long statement.
	if query.Has(optionTimeout) {
		seconds, err := strconv.ParseUint(query.Get(optionTimeout), 10, 16)
		if err != nil {
			return config{}, errors.New("the URL's connecttimeout is not a number of seconds")
		}
		if seconds > 0 {
			c.loginTimeout = time.Duration(seconds) * time.Second
		}
		query.Del(optionTimeout)
	}
	c.loopbackOnly = loopback.Is(u.Hostname()) && !slices.ContainsFunc(tlsOptions, query.Has)
	if !c.loopbackOnly && !query.Has(msdsn.Encrypt) {
		query.Set(msdsn.Encrypt, "true")
	}
	if !query.Has(msdsn.AppName) {
		query.Set(msdsn.AppName, "Pipelark")
	}
	query.Set(msdsn.DisableRetry, "true")
	query.Set(msdsn.DialTimeout, strconv.Itoa(int(c.loginTimeout.Seconds())))
	query.Set(msdsn.Protocol, "tcp")

	u.Path = takeInstance(u.Path, query)
	if u.Port() == "" && strings.HasPrefix(u.Host, "[") && u.Path == "" {
		u.Host += ":1433" // the driver reads an IPv6 address only with a port
	}
	u.RawQuery = query.Encode()
	c.dsn = u.String()
	if _, err := azuread.NewConnector(c.dsn); err != nil {
		return config{}, fmt.Errorf("the URL is not usable: %w", err)
	}
	return c, nil
}

// takeInstance returns the path that the driver expects, an instance's name.
// A path alone names the database, as in the URLs of other databases.
func takeInstance(path string, query url.Values) string {
	if path = strings.Trim(path, "/"); path != "" && !query.Has(msdsn.Database) {
		query.Set(msdsn.Database, path)
		path = ""
	}
	if query.Has(optionInstance) {
		path = query.Get(optionInstance)
		query.Del(optionInstance)
	}
	return path
}

func parseOptions(rawQuery, dir string) (url.Values, error) {
	given, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, errors.New("the URL's options are malformed; separate them with &, and write ; and % in a value as %3B and %25")
	}
	query := url.Values{}
	for key, values := range given {
		if sameOption(key, msdsn.ConnectionTimeout) { // the name in Microsoft's connection strings
			key = optionTimeout
		}
		i := slices.IndexFunc(options, func(option string) bool { return sameOption(option, key) })
		if i < 0 {
			return nil, unknownOption(key, given)
		}
		option, value := options[i], values[0]
		if len(values) > 1 || query.Has(option) {
			return nil, fmt.Errorf("the URL gives '%s' more than once", option)
		}
		if value, err = optionValue(option, value, dir); err != nil {
			return nil, err
		}
		query.Set(option, value)
	}
	return query, nil
}

func unknownOption(key string, given url.Values) error {
	hint := diag.Suggest(key, options)
	for other := range given {
		if sameOption(other, msdsn.Password) || strings.Contains(other, "@") {
			// The key may be a piece of the password.
			return fmt.Errorf("the URL has an unknown option (in a password, write & and ? as %%26 and %%3F); %s", hint)
		}
	}
	return fmt.Errorf("the URL has the unknown option '%s'; %s", key, hint)
}

// optionValue spells a value as the driver needs it. In another letter case it
// would sign in another way, or ignore the intent to read only.
func optionValue(option, value, dir string) (string, error) {
	var choices []string
	switch {
	case option == optionSignIn:
		choices = signIns
	case option == msdsn.ApplicationIntent:
		choices = []string{"ReadOnly", "ReadWrite"}
	case slices.Contains(fileOptions, option) && !filepath.IsAbs(value):
		return filepath.Join(dir, value), nil
	default:
		return value, nil
	}
	if i := slices.IndexFunc(choices, func(choice string) bool { return sameOption(choice, value) }); i >= 0 {
		return choices[i], nil
	}
	return "", fmt.Errorf("the URL's %s cannot be '%s'; %s", option, value, diag.Suggest(value, choices))
}

func sameOption(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, " ", ""), strings.ReplaceAll(b, " ", ""))
}
