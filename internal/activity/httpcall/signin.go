package httpcall

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/entra"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/loopback"
	"github.com/pipelark/pipelark/internal/value"
)

const entraAddress = "https://login.microsoftonline.com/"

// SignIn reads the authentication of a Web activity.
func (e *Endpoint) SignIn(settings jsontree.Node) {
	kind, user, password := settings.Get("type"), settings.Get("username"), settings.Get("password")
	switch strings.ToLower(kind.Text()) {
	case "", "none", "anonymous":
	case "basic":
		e.basic(user, password)
	case "clientcertificate":
		e.certificate(e.env.Require(settings.Get("pfx")), password)
	case "msi", "userassignedmanagedidentity":
		e.factoryIdentity(kind, settings.Get("resource"))
	case "serviceprincipal":
		switch pfx := settings.Get("pfx"); {
		case !settings.Get("credential").IsNull():
			e.factoryIdentity(kind, settings.Get("resource"))
		case !pfx.IsNull():
			e.env.Unsupported(pfx, "a service principal that signs in with a certificate")
		default:
			e.servicePrincipal(settings.Get("userTenant"), user, e.env.Require(password), settings.Get("resource"))
		}
	default:
		e.unsupportedSignIn(kind)
	}
}

func (e *Endpoint) unsupportedSignIn(kind jsontree.Node) {
	if !kind.IsPending() {
		e.env.Unsupported(kind, "an HTTP call that signs in with "+kind.Text())
	}
}

func (e *Endpoint) basic(user, password jsontree.Node) {
	name, secret := e.text(e.env.Require(user)), e.secret(password)
	e.then(func(_ context.Context, c *Client) error { c.signInBasic(*name, *secret); return nil })
}

func (c *Client) signInBasic(user, password string) {
	c.authorize("Basic", base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
}

func (c *Client) authorize(scheme, credential string) {
	c.Header.Set("Authorization", scheme+" "+credential)
	c.conceal(credential)
}

// conceal has the run mask a secret that no setting shows, should a server repeat it.
func (c *Client) conceal(text string) {
	c.endpoint.env.Connections.Reveal(value.String(text).AsSecret())
}

func (e *Endpoint) certificate(pfx, password jsontree.Node) {
	encoded, secret := e.secret(pfx), e.secret(password)
	e.then(func(_ context.Context, c *Client) error {
		data, err := base64.StdEncoding.DecodeString(strings.TrimSpace(*encoded))
		if err != nil {
			return fmt.Errorf("'%s' is not base64; give the whole PFX file in that encoding", pfx.Key())
		}
		key, leaf, authorities, err := pkcs12.DecodeChain(data, *secret)
		if err != nil {
			return fmt.Errorf("the client certificate cannot be opened (%w); check '%s' and its password", err, pfx.Key())
		}
		chain := tls.Certificate{Certificate: [][]byte{leaf.Raw}, PrivateKey: key}
		for _, authority := range authorities {
			chain.Certificate = append(chain.Certificate, authority.Raw)
		}
		c.own.TLSClientConfig.Certificates = []tls.Certificate{chain}
		return nil
	})
}

// factoryIdentity signs in as whom the user has named in place of the factory.
// Nothing is tried by default, least of all a metadata service.
func (e *Endpoint) factoryIdentity(at, resource jsontree.Node) {
	settings := e.env.Connections.Config.Identity
	text := func(key string) string {
		setting, _ := settings.Find(key)
		e.env.Problems = append(e.env.Problems, setting.Problems...)
		return setting.Text()
	}
	id := entra.Identity{Auth: strings.ToLower(text("auth")), Tenant: text("tenant"), ClientID: text("client_id"), ClientSecret: text("client_secret")}
	if len(settings) == 0 {
		e.env.Errorf(at, "missing-identity", "the call signs in as an identity of the factory, and none is named to stand in for it").
			WithHint("name one in "+config.FileName+", or stand in for the activity with a stub").WithFix(config.IdentityKey, "auth", entra.CLI)
	} else if err := id.Check(); err != nil {
		e.env.Errorf(settings[settings.Names()[0]].Node, "invalid-identity", "%s: %v", config.IdentityKey, err)
	}
	e.entraToken(resource, func() entra.Identity { return id })
}

// servicePrincipal sends a secret from the files to Microsoft Entra, which
// must therefore be allowed like any other host.
func (e *Endpoint) servicePrincipal(tenant, client, key, resource jsontree.Node) {
	e.check(client.With(value.String(entraAddress)))
	tenantID, clientID, secret := e.text(e.env.Require(tenant)), e.text(e.env.Require(client)), e.secret(key)
	e.entraToken(resource, func() entra.Identity {
		return entra.Identity{Auth: entra.ServicePrincipal, Tenant: *tenantID, ClientID: *clientID, ClientSecret: *secret}
	})
}

func (e *Endpoint) entraToken(resource jsontree.Node, identity func() entra.Identity) {
	scope := strings.TrimSuffix(strings.TrimSpace(e.env.String(e.env.Require(resource))), "/.default") + "/.default"
	e.bearer(func(ctx context.Context) (string, error) { return e.env.Connections.Token(ctx, identity(), scope) })
}

func (e *Endpoint) bearer(fetch func(context.Context) (string, error)) {
	e.then(func(ctx context.Context, c *Client) error {
		if c.home.Scheme != "https" && !loopback.Is(c.home.Hostname()) {
			return errors.New("a token goes only over https; change the address")
		}
		token, err := fetch(ctx)
		if err == nil {
			c.authorize("Bearer", token)
		}
		return err
	})
}

// clientCredentials gets a token by the OAuth 2 grant of that name.
func (e *Endpoint) clientCredentials(settings, clientSecret jsontree.Node) {
	issuer := At(e.env, settings.Get("tokenEndpoint"), e.Options)
	id, secret := e.text(e.env.Require(settings.Get("clientId"))), e.secret(clientSecret)
	e.bearer(func(ctx context.Context) (string, error) {
		form := url.Values{"grant_type": {"client_credentials"}, "client_id": {*id}, "client_secret": {*secret}}
		for _, key := range []string{"scope", "resource"} {
			if text := settings.Get(key).Text(); text != "" {
				form.Set(key, text)
			}
		}
		c, err := issuer.Open(ctx)
		if err != nil {
			return "", err
		}
		c.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		reply, err := c.Fetch(ctx, c.Request(http.MethodPost, value.String(form.Encode())))
		if err != nil {
			return "", err
		}
		text, err := reply.Text()
		granted, _ := value.Parse([]byte(text)) // null unless it is JSON
		token := granted.Get("access_token").Text()
		if err == nil && token == "" {
			err = reply.Failf("answered without an access_token; check tokenEndpoint")
		}
		return token, err
	})
}
