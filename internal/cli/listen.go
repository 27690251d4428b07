package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/pipelark/pipelark/internal/server"
)

// How long replies that are under way get, once the runs have drained.
const replyGrace = 5 * time.Second

// listenFlags say where and how a process takes HTTP calls.
type listenFlags struct {
	address, certificate, key string
}

func (f *listenFlags) register(flags *pflag.FlagSet, address, usage string) {
	flags.StringVar(&f.address, "listen", address, usage)
	flags.StringVar(&f.certificate, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `file`")
	flags.StringVar(&f.key, "tls-key", "", "the PEM `file` of that certificate's key")
}

// A listener holds its port, and answers once it is served.
type listener struct {
	net.Listener
	tls      *tls.Config // nil for plain HTTP
	url      string
	loopback bool
}

func (f *listenFlags) listen(ctx context.Context) (_ *listener, err error) {
	l, scheme := &listener{}, "http://"
	if (f.certificate == "") != (f.key == "") {
		return nil, errors.New("--tls-cert and --tls-key go together")
	}
	if f.certificate != "" {
		pair, err := tls.LoadX509KeyPair(f.certificate, f.key)
		if err != nil {
			return nil, fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
		}
		l.tls, scheme = &tls.Config{Certificates: []tls.Certificate{pair}}, "https://"
	}
	host, _, err := net.SplitHostPort(f.address)
	if err != nil {
		return nil, fmt.Errorf("--listen must be HOST:PORT, such as 127.0.0.1:8080, not '%s'", f.address)
	}
	if l.Listener, err = new(net.ListenConfig).Listen(ctx, "tcp", f.address); err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	bound := l.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		host, _ = os.Hostname() // it is only shown, and --url overrides it
	}
	l.url, l.loopback = scheme+net.JoinHostPort(host, strconv.Itoa(bound.Port)), bound.IP.IsLoopback()
	return l, nil
}

// serve answers calls until stop is called. If it cannot go on, it calls fail.
func (l *listener) serve(handler http.Handler, log *slog.Logger, fail func(error)) (stop func()) {
	if !l.loopback && l.tls == nil {
		log.Warn("tokens cross the network in the clear; use --tls-cert and --tls-key, or a proxy that adds TLS")
	}
	s := server.HTTP(handler)
	s.TLSConfig, s.ErrorLog = l.tls, slog.NewLogLogger(log.Handler(), slog.LevelDebug)
	go func() {
		if l.tls != nil {
			fail(s.ServeTLS(l, "", ""))
		} else {
			fail(s.Serve(l))
		}
	}()
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), replyGrace)
		defer cancel()
		_ = s.Shutdown(ctx) // the process is about to end
	}
}
