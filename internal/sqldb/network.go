package sqldb

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/pipelark/pipelark/internal/loopback"
)

// ErrLeavesMachine is a [Dialer]'s refusal to follow a server's redirection.
var ErrLeavesMachine = errors.New("it redirects to another machine")

// A Dialer opens sockets that close when Life ends, whatever a driver is doing.
type Dialer struct {
	Life context.Context

	// LoopbackOnly is set where encryption was relaxed because the server is on this machine.
	LoopbackOnly bool
}

// DialContext is like that of [net.Dialer].
func (d Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if host, _, _ := net.SplitHostPort(address); d.LoopbackOnly && !loopback.Is(host) {
		return nil, ErrLeavesMachine
	}
	socket, err := new(net.Dialer).DialContext(ctx, network, address)
	if err == nil {
		context.AfterFunc(d.Life, func() { _ = socket.Close() })
	}
	return socket, err
}

// LogIn gives dial a time limit, and has diagnose explain its failure. The
// server is named as in "MySQL at localhost:3306".
func LogIn(ctx context.Context, server string, timeout time.Duration, dial func(context.Context) error, diagnose func(error) (cause, hint string)) error {
	login, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	switch err := dial(login); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		cause, hint := diagnose(cmp.Or(login.Err(), err))
		return &Error{Message: fmt.Sprintf("cannot connect to %s: %s", server, cause), Hint: hint}
	}
}

// Patience is how long a server may take over a cancellation or over
// housekeeping. It outlasts the two waits of five seconds in SQL Server's driver.
const Patience = 12 * time.Second

// HangUpLate calls hangUp if the work has not finished within [Patience] of ctx's end.
func HangUpLate(ctx context.Context, hangUp func()) (finished func()) {
	done := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-done:
		case <-time.After(Patience):
			hangUp()
		}
	})
	return func() { stop(); close(done) }
}

// Unreachable explains an error that came before the server of a [URL] answered.
func Unreachable(err error, timeout time.Duration) (cause, hint string, ok bool) {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return "the host was not found: " + lookup.Err, "check the host's name", true
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("no answer within %s", timeout), "check the host, the port and the firewall, or raise connecttimeout in the URL", true
	}
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		return network.Err.Error(), "check the host and the port, and that the server is running", true
	}
	return "", "", false
}

// Untrusted explains an error that is the refusal of a server's certificate.
func Untrusted(err error) (cause string, ok bool) {
	if refusal, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted: " + refusal.Err.Error(), true
	}
	return "", false
}

// Lost reports a connection that broke after SQL was sent.
func Lost(product string, cause error) *Error {
	return &Error{
		Message:        fmt.Sprintf("the connection to %s was lost after the SQL was sent: %v", product, cause),
		Hint:           "check what took effect before you run it again",
		OutcomeUnknown: true,
	}
}

// Unstopped adds to the cause of a cancellation that the server never confirmed it.
func Unstopped(product string, cause error) *Error {
	return &Error{
		Message:        fmt.Sprintf("%v; %s did not confirm that it stopped, so the SQL may still take effect", cause, product),
		Hint:           "check what took effect before you run it again",
		OutcomeUnknown: true,
		cause:          cause,
	}
}
