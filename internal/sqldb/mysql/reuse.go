package mysql

import (
	"context"
	"database/sql/driver"
	"io"
	"net"
	"reflect"
	"time"

	"github.com/pipelark/pipelark/internal/sqldb"
)

// idle serves every database, so that many on one server cannot fill it.
var idle sqldb.Pool[*conn]

// Whole packets, for the commands that are sent past the driver.
const (
	quitCommand  = "\x01\x00\x00\x00\x01"
	resetCommand = "\x01\x00\x00\x00\x1f"
)

// SET NAMES picks the server's usual collation, and so that of most columns.
const settingsSQL = "SET NAMES utf8mb4, autocommit = 1"

// standingSQL selects what a reset leaves as it is.
const standingSQL = "CONCAT_WS('/', DATABASE() /*!80000 , CURRENT_ROLE() */ /*M! , CURRENT_ROLE() */)"

// socketOf returns the connection inside the driver's encryption, or nil if
// the driver has changed. The driver has no call for the protocol's reset, and
// a login costs ten times as much.
func socketOf(c driver.Conn) net.Conn {
	field := reflect.ValueOf(c).Elem().FieldByName("netConn")
	if !field.IsValid() || field.Type() != reflect.TypeFor[net.Conn]() {
		return nil
	}
	return *(*net.Conn)(field.Addr().UnsafePointer())
}

// reset reports whether it has made the connection as good as new. Only
// statements other than queries and writes can have changed its standing.
func (c *conn) reset(mayHaveMoved bool) bool {
	if c.socket == nil || !c.sendReset() {
		return false
	}
	if _, err := c.exec(settingsSQL); err != nil || !mayHaveMoved {
		return err == nil
	}
	row, err := c.askRow(standingSQL)
	return err == nil && row[0].Text() == c.standing
}

func (c *conn) sendReset() bool {
	const okPacket = 0
	var head [4]byte
	if _, err := io.WriteString(c.socket, resetCommand); err != nil {
		return false
	}
	if _, err := io.ReadFull(c.socket, head[:]); err != nil {
		return false
	}
	reply := make([]byte, int(head[0])|int(head[1])<<8|int(head[2])<<16)
	_, err := io.ReadFull(c.socket, reply)
	return err == nil && len(reply) > 0 && reply[0] == okPacket
}

func (d *database) owns(c *conn) bool { return c.owner == d }

// reuse returns an idle connection that still works, or nil.
func (d *database) reuse(ctx context.Context) *conn {
	c, doubtful, ok := idle.Find(d.owns)
	if !ok {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, sqldb.PingTimeout)
	defer cancel()
	// The driver's ResetSession only looks whether the server has hung up.
	if c.driver.(driver.SessionResetter).ResetSession(ctx) == nil && (!doubtful || c.driver.(driver.Pinger).Ping(ctx) == nil) {
		return c
	}
	_ = c.Close()
	return nil
}

// closeIdle returns once the server has hung up on each, and so has room for others.
func closeIdle(match func(*conn) bool) {
	for c, _, ok := idle.Find(match); ok; c, _, ok = idle.Find(match) {
		_ = c.socket.SetDeadline(time.Now().Add(time.Second))
		_, _ = io.WriteString(c.socket, quitCommand)
		_, _ = io.Copy(io.Discard, c.socket)
		_ = c.Close()
	}
}
