package postgres_test

import (
	"bytes"
	"crypto/tls"
	"encoding/binary"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
)

// The codes of first messages that do not start a session.
const (
	cancelRequest = 80877102
	tlsRequest    = 80877103
)

// A ping depends on the time, so it is not counted among the writes.
const ping = "Q\x00\x00\x00\x05\x00"

// A proxy stands on loopback between the dialect and the test server.
type proxy struct {
	cutAt       string                  // it hangs up on the reply to a write that holds this
	forgetsIdle bool                    // it hangs up on a ping, as a machine that has restarted does
	dropCancels bool                    // it passes on no cancel request
	refusal     *pgproto3.ErrorResponse // it answers every session with this
	tls         *tls.Config             // it demands TLS

	url, server string
	writes      atomic.Int64
	tlsRequests atomic.Int64
	cancels     chan struct{} // gets a value when a cancel request is dropped
	hungUp      chan struct{} // gets a value when a session's end has been passed on
}

func withSetting(address, setting string) string {
	if strings.Contains(address, "?") {
		return address + "&" + setting
	}
	return address + "?" + setting
}

func (p *proxy) start(t *testing.T, direct string) *proxy {
	address, err := url.Parse(direct)
	if err != nil {
		t.Fatal(err)
	}
	if address.Port() == "" {
		t.Skip("the proxy needs a test server with a host and a port")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p.cancels, p.hungUp = make(chan struct{}, 100), make(chan struct{}, 100)
	p.server, address.Host, address.RawQuery = address.Host, listener.Addr().String(), ""
	p.url = address.String()
	var group sync.WaitGroup
	group.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			group.Go(func() { p.serve(client) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		group.Wait()
	})
	return p
}

func (p *proxy) serve(client net.Conn) {
	defer client.Close()
	first := make([]byte, 8)
	if _, err := io.ReadFull(client, first); err != nil {
		return
	}
	_, encrypted := client.(*tls.Conn)
	switch code := binary.BigEndian.Uint32(first[4:]); {
	case code == tlsRequest && p.tls != nil:
		_, _ = client.Write([]byte("S"))
		p.serve(tls.Server(client, p.tls))
	case code == tlsRequest:
		p.tlsRequests.Add(1)
		_, _ = client.Write([]byte("N"))
	case code == cancelRequest && p.dropCancels:
		p.cancels <- struct{}{}
	case p.tls != nil && !encrypted:
		refuse(client, &pgproto3.ErrorResponse{Severity: "FATAL", Code: "28000", Message: "no encryption"})
	case p.refusal != nil:
		refuse(client, p.refusal)
	default:
		p.relay(client, first)
	}
}

func refuse(client net.Conn, refusal *pgproto3.ErrorResponse) {
	message, _ := refusal.Encode(nil)
	_, _ = client.Write(message)
	_, _ = io.Copy(io.Discard, client)
}

func (p *proxy) relay(client net.Conn, first []byte) {
	server, err := net.Dial("tcp", p.server)
	if err != nil {
		return
	}
	defer server.Close()
	_, _ = server.Write(first)
	var cut atomic.Bool
	go pump(server, client, func(data []byte) bool {
		if bytes.Equal(data, []byte(ping)) {
			return !p.forgetsIdle
		}
		p.writes.Add(1)
		cut.Store(p.cutAt != "" && bytes.Contains(data, []byte(p.cutAt)))
		return true
	})
	pump(client, server, func([]byte) bool { return !cut.Load() })
	p.hungUp <- struct{}{}
}

func pump(to, from net.Conn, pass func([]byte) bool) {
	defer to.Close()
	buffer := make([]byte, 1<<16)
	for n, err := from.Read(buffer); err == nil && pass(buffer[:n]); n, err = from.Read(buffer) {
		_, _ = to.Write(buffer[:n])
	}
}

// through returns clients of one new database: by way of p, and direct.
func through(t *testing.T, p *proxy) (proxied, direct sqltest.Client) {
	address := sqltest.PostgresDatabase(t)
	direct = sqltest.Open(t, dialect, address)
	direct.Run(createT)
	return sqltest.Open(t, dialect, p.start(t, address).url), direct
}
