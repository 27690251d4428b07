// Package loopback tells this machine from others, since only a connection that
// stays on it may go unencrypted by default.
package loopback

import (
	"net/netip"
	"strings"
)

// Is reports whether a host is this machine. It looks no name up.
func Is(host string) bool {
	ip, _ := netip.ParseAddr(host) // a name gives the zero address, which is not loopback
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}
