//go:build unix

package faulttest

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
)

// A link is a way to a server that can be cut.
type link struct {
	address string

	mu   sync.Mutex
	up   context.Context
	down context.CancelFunc
}

func (l *lab) linkTo(address string) *link {
	k := &link{}
	k.mend()
	k.address = sqltest.Serve(l, func(client net.Conn) {
		k.mu.Lock()
		up := k.up
		k.mu.Unlock()
		server, err := new(net.Dialer).DialContext(up, "tcp", address)
		if err != nil {
			return
		}
		defer server.Close()
		pass := func(to, from net.Conn) {
			defer to.Close()
			buffer := make([]byte, 32<<10)
			// Nothing more gets through once cut has returned.
			for n, err := from.Read(buffer); err == nil && up.Err() == nil; n, err = from.Read(buffer) {
				_, _ = to.Write(buffer[:n])
			}
		}
		defer context.AfterFunc(up, func() { server.Close() })()
		go pass(server, client)
		pass(client, server)
	})
	return k
}

func (k *link) cut() { k.down() }

func (k *link) mend() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.up, k.down = context.WithCancel(context.Background())
}

func withOption(address, name, value string) string {
	u, _ := url.Parse(address)
	options := u.Query()
	options.Set(name, value)
	u.RawQuery = options.Encode()
	return u.String()
}

func TestTheHistoryGoesAwayAndComesBack(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.state = sqltest.PostgresDatabase(t)
	state, err := url.Parse(l.state)
	l.must(err)
	link := l.linkTo(state.Host)
	state.Host = link.address
	server, h := l.serve("--state="+state.String()), l.history()
	l.closeGate("Single")
	running, queued := server.run("Single"), server.run("Single")
	l.awaitAtGate()

	link.cut()
	l.openGate()
	l.await("the statement to end", func() bool { return l.count(`SELECT count(*) FROM executed`) == 2 })
	server.wantUnavailable()
	link.mend()

	h.awaitSuccess(running, queued)
	l.await("the server to be ready", func() bool { return server.status("/readyz") == http.StatusOK })
	h.awaitSuccess(server.run("Chain"))
	if a := l.audit(); len(a.runs) != 3 {
		t.Errorf("history has %d runs, and 3 were accepted", len(a.runs))
	}
}

func TestTemporalGoesAwayAndComesBack(t *testing.T) {
	t.Parallel()
	l := newCluster(t)
	link := l.linkTo(sqltest.URL(t, "TEMPORAL"))
	l.flags = append(l.flags, "--temporal="+link.address)
	server, worker, h, temporal := l.serve(), l.worker("--heartbeat-timeout=10s"), l.history(), l.temporal()
	l.closeGate("Gated")
	running := server.run("Gated")
	l.awaitAtGate()

	link.cut()
	queued := server.run("Chain")
	l.await("Temporal to give up on the worker", func() bool { return temporal.tries(running) > 1 })
	link.mend()

	// The worker gets the run again while its statement is still under way.
	h.awaitSuccess(queued)
	l.openGate()
	h.awaitSuccess(running)
	worker.stop()
	l.audit().wantNoHarm()
}
