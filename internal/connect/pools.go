package connect

import (
	"errors"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"

	"github.com/pipelark/pipelark/internal/entra"
	"github.com/pipelark/pipelark/internal/filestore"
	"github.com/pipelark/pipelark/internal/sqldb"
)

// pools are what all the runs of a process share.
type pools struct {
	mu          sync.Mutex // also guards what is passing
	databases   shelf[sqldb.Database]
	stores      shelf[filestore.Store]
	credentials map[entra.Identity]azcore.TokenCredential
}

func newPools() *pools {
	return &pools{
		databases: shelf[sqldb.Database]{}, stores: shelf[filestore.Store]{},
		credentials: map[entra.Identity]azcore.TokenCredential{},
	}
}

// passing is what lasts for one run and its children.
type passing struct {
	memories   shelf[sqldb.Database]
	memoryLost bool
	answers    map[string]*answer // by the secret's URL
	revealed   []string
}

func newPassing() *passing {
	return &passing{memories: shelf[sqldb.Database]{}, answers: map[string]*answer{}}
}

func (t *target) inMemory() bool {
	return strings.HasSuffix(t.literals[len(t.literals)-1], ":memory:")
}

// ForRun returns a map that shares m's connections, but has its own databases in
// memory and asks vaults anew. A run that goes on from another process's work has
// lost those databases, so it is refused them. The caller calls end after the run.
func (m *Map) ForRun(goesOn bool) (_ *Map, end func()) {
	view := *m
	view.passing = newPassing()
	view.memoryLost = goesOn
	return &view, func() { _ = view.close(view.memories) } // nothing of them is kept
}

// Close closes every connection.
func (m *Map) Close() error { return errors.Join(m.close(m.databases), m.close(m.memories)) }

func (p *pools) close(databases shelf[sqldb.Database]) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return databases.clear()
}
