package sqldb

import (
	"errors"
	"io"
	"slices"
	"sync"
	"time"
)

const (
	maxIdle = 64 // above the 50 iterations that a ForEach may run at once

	// Idle connections go after one to two of these, well before the four
	// minutes at which cloud gateways drop them without a word.
	sweepInterval = time.Minute

	// A server that is restarted or replaced may not get to hang up, but takes longer than this.
	trustedFor = time.Second

	// PingTimeout is how long a doubtful connection has to answer.
	PingTimeout = 5 * time.Second
)

// A Pool keeps idle connections for a while. It opens none and never waits. The
// zero Pool is ready, and safe for concurrent use.
type Pool[C io.Closer] struct {
	mu     sync.Mutex
	idle   []idler[C] // oldest first
	sweep  *time.Timer
	closed bool
}

type idler[C io.Closer] struct {
	conn  C
	since time.Time
}

// Get takes the most recently used connection, if there is one.
func (p *Pool[C]) Get() (conn C, ok bool) {
	conn, _, ok = p.Find(func(C) bool { return true })
	return conn, ok
}

// Find takes the most recently used connection that matches. One that is
// doubtful must answer a ping before it carries SQL that cannot be sent twice.
func (p *Pool[C]) Find(match func(C) bool) (conn C, doubtful, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, found := range slices.Backward(p.idle) {
		if match(found.conn) {
			p.idle = slices.Delete(p.idle, i, i+1)
			return found.conn, time.Since(found.since) > trustedFor, true
		}
	}
	return conn, false, false
}

// Put keeps a clean connection, unless the pool is closed. A full pool closes its oldest.
func (p *Pool[C]) Put(conn C) {
	p.mu.Lock()
	p.idle = append(p.idle, idler[C]{conn, time.Now()})
	var surplus []idler[C]
	if p.closed || len(p.idle) > maxIdle {
		surplus = p.takeOldest(1)
	} else if p.sweep == nil {
		p.sweep = time.AfterFunc(sweepInterval, p.closeStale)
	}
	p.mu.Unlock()
	_ = closeAll(surplus) // they hold no work
}

func (p *Pool[C]) takeOldest(count int) []idler[C] {
	oldest := slices.Clone(p.idle[:count])
	p.idle = slices.Delete(p.idle, 0, count)
	return oldest
}

func (p *Pool[C]) closeStale() {
	p.mu.Lock()
	count := 0
	for count < len(p.idle) && time.Since(p.idle[count].since) >= sweepInterval {
		count++
	}
	stale := p.takeOldest(count)
	if len(p.idle) > 0 {
		p.sweep.Reset(sweepInterval)
	} else {
		p.sweep = nil
	}
	p.mu.Unlock()
	_ = closeAll(stale) // they hold no work
}

// Close closes the idle connections, and any that are put back later.
func (p *Pool[C]) Close() error {
	p.mu.Lock()
	idle := p.idle
	p.idle, p.closed = nil, true
	if p.sweep != nil {
		p.sweep.Stop()
	}
	p.mu.Unlock()
	return closeAll(idle)
}

func closeAll[C io.Closer](idle []idler[C]) (err error) {
	for _, one := range idle {
		err = errors.Join(err, one.conn.Close())
	}
	return err
}
