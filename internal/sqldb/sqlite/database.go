package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	lib "modernc.org/sqlite/lib"

	"github.com/pipelark/pipelark/internal/sqldb"
)

// memories numbers the memory databases, which the whole process finds by name.
var memories atomic.Int64

type database struct {
	name   string // a path, or the URI of a memory database
	memory bool
	idle   sqldb.Pool[*conn]

	// writer queues this process's sessions in order; SQLite's own lock is polled.
	writer chan struct{}

	mu     sync.Mutex
	anchor *conn // keeps a memory database alive; nil before the first session
	closed bool
}

// Open implements [sqldb.Dialect].
func (Dialect) Open(url, dir string) (sqldb.Database, error) {
	scheme, path, _ := strings.Cut(url, ":")
	path = strings.TrimPrefix(path, "//")
	if !strings.EqualFold(scheme, "sqlite") || path == "" || strings.Contains(path, "?") {
		return nil, &sqldb.Error{Message: "the SQLite URL is malformed", Hint: "write sqlite:FILE or sqlite::memory:, with no options"}
	}
	d := &database{writer: make(chan struct{}, 1)}
	if d.memory = strings.TrimPrefix(path, "/") == ":memory:"; d.memory {
		d.name = fmt.Sprintf("file:/memory-%d?vfs=memdb", memories.Add(1))
		return d, nil
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	var err error
	d.name, err = filepath.Abs(path)
	return d, err
}

func (d *database) Connect(ctx context.Context) (sqldb.Session, error) {
	c, ok := d.idle.Get()
	if ok {
		return &session{database: d, conn: c}, nil
	}
	c, err := d.connect(ctx)
	switch {
	case err == nil:
		return &session{database: d, conn: c}, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	default:
		return nil, &sqldb.Error{
			Message: fmt.Sprintf("cannot open the SQLite database %s: %v", d.name, err),
			Hint:    "check that the folder exists and can be written, and that the file is a database",
		}
	}
}

func (d *database) connect(ctx context.Context) (*conn, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case !d.memory:
		return d.connectFile(ctx)
	case d.closed:
		return nil, errors.New("it has been closed")
	case d.anchor == nil:
		anchor, err := openConn(d.name, lib.SQLITE_OPEN_URI)
		if err != nil {
			return nil, err
		}
		d.anchor = anchor
	}
	return openConn(d.name, lib.SQLITE_OPEN_URI)
}

// connectFile gives a new file a write-ahead log, with which readers and the
// writer never wait for each other. A file that exists keeps its own mode.
func (d *database) connectFile(ctx context.Context) (*conn, error) {
	_, missing := os.Stat(d.name)
	c, err := openConn(d.name, 0)
	if err != nil || missing == nil {
		return c, err
	}
	release := c.watch(ctx)
	err = c.exec("PRAGMA journal_mode = WAL")
	release()
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (d *database) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := d.idle.Close()
	if d.anchor != nil {
		err = errors.Join(err, d.anchor.Close())
	}
	d.anchor, d.closed = nil, true
	return err
}
