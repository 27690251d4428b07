package postgres_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
)

// A stall passes a client's writes on until one has held its mark. The server then
// hears no more of that client, as if its process had been stopped.
type stall struct {
	io.Writer
	mark    string
	stalled *atomic.Bool
}

func (s stall) Write(data []byte) (int, error) {
	if s.stalled.Load() {
		return len(data), nil
	}
	s.stalled.Store(bytes.Contains(data, []byte(s.mark)))
	return s.Writer.Write(data)
}

func stallingAt(t *testing.T, direct, mark string) string {
	address, err := url.Parse(withSetting(t, direct, "sslmode", "disable"))
	if must(t, err); address.Port() == "" {
		t.Skip("the proxy needs a test server with a host and a port")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	host := address.Host
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(t.Context(), client, host, mark)
		}
	}()
	address.Host = listener.Addr().String()
	return address.String()
}

func relay(ctx context.Context, client net.Conn, host, mark string) {
	defer client.Close()
	server, err := net.Dial("tcp", host)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { server.Close() })
	go io.Copy(stall{server, mark, new(atomic.Bool)}, client) //nolint:errcheck // it ends with the connection
	_, _ = io.Copy(client, server)
}

func TestAClientThatStallsHoldsNoLock(t *testing.T) {
	address := sqltest.PostgresDatabase(t)
	stalling, other := open(t, stallingAt(t, address, "stalled-run")), open(t, address)
	go stalling.Append(t.Context(), start("stalled-run")) //nolint:errcheck // it may never hear the answer
	eventually(t, "the transaction is committed", func() bool {
		_, err := record.Read(t.Context(), other, "stalled-run")
		return err == nil
	})
	take := record.Event{At: time.Now(), Taken: &record.Take{Limit: 1}}
	must(t, other.Append(t.Context(), []record.Batch{{Run: "stalled-run", Next: 1, Events: []record.Event{take}}}))
}
