package tdstest

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"math/bits"
)

const (
	encryptionUnsupported = 2
	encryptionRequired    = 3

	// Where a login record keeps the position and length of a field.
	userField     = 40
	passwordField = 44
	databaseField = 68
)

func (s *Server) login(c *conn) bool {
	if !s.negotiate(c) {
		return false
	}
	m, err := c.receive()
	if err != nil {
		return false
	}
	reply := &Reply{conn: c}
	defer reply.finish()

	user, database := decodeText(loginField(m, userField)), decodeText(loginField(m, databaseField))
	password := loginField(m, passwordField)
	for i, b := range password {
		password[i] = bits.RotateLeft8(b^0xa5, 4)
	}
	known := user == User && decodeText(password) == Password || bytes.Contains(m.body, encodeText(Token))
	if known && (database == Database || database == "") {
		const tsql, version = "\x01", "\x74\x00\x00\x04"
		reply.sized(tokenLoginAck, append(appendText([]byte(tsql+version), 1, "tdstest"), 16, 0, 0, 0))
		return true
	}
	if known {
		reply.message(tokenError, Message{Number: 4060, Text: fmt.Sprintf(
			"Cannot open database %q requested by the login. The login failed.", database)})
	}
	reply.Error(Message{Number: 18456, Text: "Login failed for user '" + user + "'."})
	return false
}

func loginField(m message, at int) []byte {
	start, units := int(little.Uint16(m.body[at:])), int(little.Uint16(m.body[at+2:]))
	return m.body[start : start+2*units]
}

// negotiate answers the greeting, and encrypts the connection if the server can.
func (s *Server) negotiate(c *conn) bool {
	if _, err := c.receive(); err != nil {
		return false
	}
	const encryptionOption = "\x01\x00\x06\x00\x01\xff" // one byte at offset 6, and no more options
	if s.tls == nil {
		c.send(packetReply, statusLast, append([]byte(encryptionOption), encryptionUnsupported))
		return true
	}
	c.send(packetReply, statusLast, append([]byte(encryptionOption), encryptionRequired))
	tunnel := &handshakeTunnel{Conn: c.Conn}
	secure := tls.Server(tunnel, s.tls)
	err := secure.Handshake()
	tunnel.done, c.Conn = true, secure
	return err == nil
}

// A handshakeTunnel carries a TLS handshake inside TDS packets, and what follows bare.
type handshakeTunnel struct {
	conn
	done   bool
	unread bytes.Buffer
}

func (h *handshakeTunnel) Read(b []byte) (int, error) {
	if h.done {
		return h.conn.Read(b)
	}
	if h.unread.Len() == 0 {
		m, err := h.receive()
		if err != nil {
			return 0, err
		}
		h.unread.Write(m.body)
	}
	return h.unread.Read(b)
}

func (h *handshakeTunnel) Write(b []byte) (int, error) {
	if h.done {
		return h.conn.Write(b)
	}
	h.send(packetPrelogin, statusLast, b)
	return len(b), nil
}
