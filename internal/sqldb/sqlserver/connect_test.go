package sqlserver_test

import (
	"context"
	"errors"
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/sqldb/sqlserver"
	"github.com/pipelark/pipelark/internal/sqldb/sqlserver/tdstest"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
)

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestConnect(t *testing.T) {
	plain, secure, other := tdstest.Start(t, silent), tdstest.StartTLS(t, silent), tdstest.StartTLS(t, silent)
	trusted := "&certificate=" + url.QueryEscape(secure.Certificate)
	entra := "sqlserver://" + secure.Address + "?fedauth=ActiveDirectoryServicePrincipalAccessToken" + trusted + "&password="
	mute, closed := listen(t), listen(t)
	_ = closed.Close()

	for _, tc := range []struct{ name, url, want string }{
		{"loopback needs no encryption", plain.URL, ""},
		{"loopback takes any certificate", secure.URL, ""},
		{"a named authority", secure.URL + trusted, ""},
		{"checks turned off", secure.URL + "&encrypt=true&TrustServerCertificate=true", ""},
		{"an Entra token", entra + tdstest.Token, ""},
		{"a wrong Entra token", entra + tdstest.Password, "Entra identity is a user"},
		{"an unknown authority", secure.URL + "&encrypt=true", "add trustservercertificate=true"},
		{"another authority", other.URL + trusted, "its certificate is not trusted"},
		{"another name", secure.URL + trusted + "&hostnameincertificate=db.example", "its certificate is not trusted"},
		{"no encryption on offer", plain.URL + "&encrypt=true", "add encrypt=disable"},
		{"a wrong password", strings.Replace(plain.URL, "@", "x@", 1), "check the user and the password"},
		{"a wrong database", plain.URL + "x", "check the database's name"},
		{"a wrong port", strings.Replace(plain.URL, plain.Address, closed.Addr().String(), 1), "that the server is running"},
		{"a server that says nothing", "sqlserver://u:p@" + mute.Addr().String() + "?connecttimeout=1", "no answer within 1s"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			c := sqltest.Open(t, sqlserver.Dialect{}, tc.url)
			if tc.want == "" {
				c.Run("SELECT 1")
			} else if failure := c.Fail(tc.want, "SELECT 1"); strings.Contains(failure.Error(), tdstest.Password) || failure.OutcomeUnknown {
				t.Errorf("got %+v, want no password and a known outcome", failure)
			}
		})
	}
}

func TestCancelEndsALogin(t *testing.T) {
	mute := listen(t)
	ctx, cancel := context.WithCancelCause(t.Context())
	go func() {
		if socket, err := mute.Accept(); err == nil {
			cancel(errEnough)
			<-t.Context().Done()
			_ = socket.Close()
		}
	}()
	_, err := sqltest.Open(t, sqlserver.Dialect{}, "sqlserver://u:p@"+mute.Addr().String()).Database.Connect(ctx)
	if !errors.Is(err, errEnough) {
		t.Errorf("got %v, want the context's cause", err)
	}
}
