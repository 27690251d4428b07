package connect

import (
	"context"
	"net/url"
	"strings"

	"github.com/pipelark/pipelark/internal/loopback"
)

// MayShareServer reports whether two databases are on one host, as far as their
// URLs tell. All files count as being on this one.
func (m *Map) MayShareServer(ctx context.Context, a, b *Database) bool {
	return m.hostOf(ctx, a) == m.hostOf(ctx, b)
}

// hostOf is empty for this machine, and for a database that cannot be reached.
func (m *Map) hostOf(ctx context.Context, db *Database) string {
	if db.pool == nil {
		return ""
	}
	pool, _ := db.pool(ctx) // connecting reports the error
	m.mu.Lock()
	defer m.mu.Unlock()
	for at, kept := range m.databases {
		if address, err := url.Parse(at.url); kept.opened == pool && err == nil && address.Scheme != "sqlite" && !loopback.Is(address.Hostname()) {
			return strings.ToLower(address.Hostname())
		}
	}
	return ""
}
