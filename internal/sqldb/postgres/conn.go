package postgres

import (
	"context"
	"crypto/tls"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pipelark/pipelark/internal/sqldb"
)

const (
	// patience bounds the wait for a server to obey a cancel or a reset.
	patience = 15 * time.Second

	// smallWrite fits the socket buffers of every platform.
	smallWrite = 4096

	noTransaction = 'I'
)

// A conn is one connection, used below the level of pgconn's own commands.
type conn struct {
	pg     *pgconn.PgConn
	resets []string // the commands that make it as good as new
	buffer []byte
}

func dial(ctx context.Context, config *pgconn.Config) (*conn, error) {
	pg, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	c := &conn{pg: pg, resets: []string{"DISCARD ALL"}}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := c.keepValuesExact(ctx); err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

// keepValuesExact overrides server defaults that would blur values. Doing so at
// start-up would lose a database's own day and month order, and upset poolers.
func (c *conn) keepValuesExact(ctx context.Context) error {
	results, err := c.pg.Exec(ctx, "SHOW extra_float_digits").ReadAll()
	if err != nil {
		return err
	}
	var settings string
	for _, result := range results {
		for _, row := range result.Rows {
			if digits, _ := strconv.Atoi(string(row[0])); digits < 1 {
				settings = "SET extra_float_digits = 3;"
			}
		}
	}
	if !strings.HasPrefix(c.pg.ParameterStatus("DateStyle"), "ISO") {
		settings += "SET DateStyle = ISO;"
	}
	if settings == "" {
		return nil
	}
	c.resets = append(c.resets, settings)
	return c.pg.Exec(ctx, settings).Close()
}

func (c *conn) Close() error {
	_ = c.pg.Conn().SetDeadline(time.Now().Add(time.Second))
	_ = c.pg.Close(context.Background()) // a server that has gone needs no goodbye
	return nil
}

// closeAndWait returns once the server has hung up, and so has room for another connection.
func (c *conn) closeAndWait() {
	var goodbye request
	goodbye.add(&pgproto3.Terminate{})
	_ = c.pg.Conn().SetDeadline(time.Now().Add(time.Second))
	c.send(goodbye)()
	_, _ = io.Copy(io.Discard, c.pg.Conn())
	_ = c.Close()
}

// isQuiet reports whether the server has neither spoken nor hung up. Nothing is
// due on an idle connection, so anything to read means that it is ending.
func (c *conn) isQuiet() bool {
	socket := c.pg.Conn()
	if encrypted, ok := socket.(*tls.Conn); ok {
		socket = encrypted.NetConn()
	}
	return nothingToRead(socket)
}

// answers pings the server.
func (c *conn) answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, sqldb.PingTimeout)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { _ = c.pg.Conn().Close() })
	var ping request
	ping.addCommands("")
	c.send(ping)()
	answered := c.confirm(1)
	return stop() && answered
}

// A request is the messages of one write.
type request struct {
	bytes []byte
	err   error
}

func (r *request) add(message pgproto3.FrontendMessage) {
	if r.err == nil {
		r.bytes, r.err = message.Encode(r.bytes)
	}
}

func (r *request) addCommands(commands ...string) {
	for _, command := range commands {
		r.add(&pgproto3.Query{String: command})
	}
}

func (r *request) addBatch(b *batch) {
	if len(b.queries) == 0 {
		r.addCommands(b.text)
		return
	}
	for _, q := range b.queries {
		r.add(&pgproto3.Parse{Query: q.sql, ParameterOIDs: q.types})
		r.add(&pgproto3.Bind{Parameters: q.values})
		r.add(&pgproto3.Describe{ObjectType: 'P'})
		r.add(&pgproto3.Execute{})
	}
	r.add(&pgproto3.Sync{})
}

// send starts a write, whose failure shows when the reply is read. A large one
// goes on in the background, because the server stops reading while its own
// results wait. Call wait once the reply has been read or the socket closed.
func (c *conn) send(r request) (wait func()) {
	write := func() {
		if _, err := c.pg.Conn().Write(r.bytes); err != nil {
			_ = c.pg.Conn().SetReadDeadline(time.Now().Add(time.Second))
		}
	}
	if len(r.bytes) <= smallWrite {
		write()
		c.buffer = r.bytes[:0]
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		write()
	}()
	return func() { <-done }
}

// confirm reads the replies to some commands, and reports whether all succeeded.
func (c *conn) confirm(commands int) bool {
	ok := true
	for commands > 0 {
		message, err := c.pg.Frontend().Receive()
		if err != nil {
			return false
		}
		switch message.(type) {
		case *pgproto3.ErrorResponse:
			ok = false
		case *pgproto3.ReadyForQuery:
			commands--
		}
	}
	return ok
}

// cancelUntil asks the server to stop until done is closed. One request is not
// enough: the server ignores any that comes between statements, and a script can
// catch it. If the server never obeys, the socket is closed.
func (c *conn) cancelUntil(done <-chan struct{}) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		_ = c.pg.CancelRequest(ctx) // only the reply to the block tells whether it worked
		select {
		case <-done:
			return
		case <-ctx.Done():
			_ = c.pg.Conn().Close()
			return
		case <-time.After(pause):
		}
	}
}
