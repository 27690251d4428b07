package blob

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/pipelark/pipelark/internal/conceal"
	"github.com/pipelark/pipelark/internal/entra"
	"github.com/pipelark/pipelark/internal/filestore"
	"github.com/pipelark/pipelark/internal/loopback"
)

const (
	scheme       = "azblob"
	publicSuffix = "core.windows.net"
)

// A config is what a URL says. No error about it quotes any of it: a mistyped
// URL can have its key anywhere.
type config struct {
	account  string
	prefix   string // a container, and perhaps a folder, that every path lies in
	endpoint string

	key, sas                             string
	auth, tenant, clientID, clientSecret string
}

// parseURL does not use [url.Parse], since keys are pasted with their / and + unescaped.
func parseURL(address string) (config, error) {
	var c config
	written, rest, _ := strings.Cut(strings.TrimSpace(address), "://")
	place, query, _ := strings.Cut(rest, "?")
	if colon := strings.IndexAny(place, ":/"); colon >= 0 && place[colon] == ':' {
		c.key, place, _ = strings.Cut(place[colon+1:], "@")
	}
	host, prefix, _ := strings.Cut(place, "/")
	account, domain, hasDomain := strings.Cut(strings.ToLower(host), ".")
	if !strings.EqualFold(written, scheme) || !isAccountName(account) {
		return c, errors.New("the URL is not of the form azblob://account[/container/folder]?key=KEY; an account's name is 3 to 24 letters and digits")
	}
	if !hasDomain {
		domain = "blob." + publicSuffix
	}
	var keyErr, prefixErr error
	c.account, c.endpoint = account, "https://"+account+"."+domain
	c.key, keyErr = url.PathUnescape(c.key)
	if prefix, prefixErr = url.PathUnescape(prefix); prefixErr == nil {
		c.prefix, prefixErr = filestore.Clean(prefix)
	}
	if keyErr != nil || prefixErr != nil {
		return c, errors.New("the URL has a stray % or a '..'; write % as %25")
	}
	if err := c.readQuery(query); err != nil {
		return c, err
	}
	err := cmp.Or(c.checkEndpoint(), c.checkCredentials())
	return c, err
}

func isAccountName(name string) bool {
	return len(name) >= 3 && len(name) <= 24 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

// readQuery takes the options. The fields of a shared access signature stand among them as Azure gives them.
func (c *config) readQuery(query string) error {
	options := map[string]*string{
		"key": &c.key, "endpoint": &c.endpoint, "auth": &c.auth, "tenant": &c.tenant, "client_id": &c.clientID, "client_secret": &c.clientSecret,
	}
	sas := url.Values{}
	for field := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		name, escaped, _ := strings.Cut(field, "=")
		text, err := url.PathUnescape(escaped)
		switch option := options[strings.ToLower(name)]; {
		case err != nil:
			return errors.New("the URL has a stray %; write it as %25")
		case option != nil && text == "":
			return fmt.Errorf("the URL's %s is empty; if it comes from a variable, set that", strings.ToLower(name))
		case option != nil:
			*option = text
		case !isSASField(name):
			return errors.New("the URL has an unknown option; it takes key, endpoint, auth, tenant, client_id, client_secret and the fields of a shared access signature")
		default:
			sas.Set(name, text)
		}
	}
	if c.sas = sas.Encode(); c.sas != "" && sas.Get("sig") == "" {
		return errors.New("the shared access signature has no sig; copy all of it, and quote the URL in a shell")
	}
	return nil
}

// isSASField knows the fields by their form, since Azure keeps adding some: sv, sp, skoid, sig and so on.
func isSASField(name string) bool {
	return strings.HasPrefix(name, "s") && len(name) <= len("skdutid") && name != "sas"
}

func (c *config) checkEndpoint() error {
	u, err := url.Parse(c.endpoint)
	switch {
	case err != nil || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" || (u.Scheme != "https" && u.Scheme != "http"):
		return errors.New("the endpoint is not of the form https://account.blob.core.windows.net")
	case u.Scheme == "http" && (!loopback.Is(u.Hostname()) || c.auth != ""):
		return errors.New("the endpoint must be https; plain http is only for an emulator on this machine, without Microsoft Entra")
	}
	// A Data Lake account answers the Blob API too, under this other name.
	u.Host = strings.Replace(u.Host, ".dfs.", ".blob.", 1)
	c.endpoint = strings.TrimSuffix(u.String(), "/") + "/"
	return nil
}

func (c *config) checkCredentials() error {
	c.auth = strings.ToLower(c.auth)
	switch {
	case (c.key != "" && c.sas+c.auth != "") || (c.sas != "" && c.auth != ""):
		return errors.New("the URL has more than one of a key, a shared access signature and auth; keep one")
	case c.identity() != entra.Identity{}:
		return c.identity().Check()
	}
	return nil
}

func (c config) identity() entra.Identity {
	return entra.Identity{Auth: c.auth, Tenant: c.tenant, ClientID: c.clientID, ClientSecret: c.clientSecret}
}

// scrub masks the credentials in text that someone else wrote.
func (c config) scrub(text string) string {
	sas, _ := url.ParseQuery(c.sas) // encoded here
	var secrets []string
	for _, secret := range []string{c.key, c.clientSecret, sas.Get("sig")} {
		secrets = append(secrets, secret, url.QueryEscape(secret))
	}
	return conceal.Everywhere(text, secrets)
}
