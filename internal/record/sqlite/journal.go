// Package sqlite keeps the journal of one machine in an embedded database.
//
// Any number of processes may share it. Each that carries runs of its own holds a
// file lock while it lives, which is how the others tell a killed run from a long one.
package sqlite

import (
	"context"
	"database/sql"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/pipelark/pipelark/internal/record/sqljournal"
)

// FileName is the name of the database in the state folder.
const FileName = "history.db"

const (
	busyTimeout     = 30 * time.Second
	mostConnections = 16
)

// A Journal is a [record.Store] in a folder.
type Journal struct {
	*sqljournal.Journal
	backend *backend
}

type backend struct {
	writer
	locks
}

// Open opens the journal in a folder, and creates both, for their owner alone,
// if need be.
func Open(ctx context.Context, dir string) (*Journal, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	b := &backend{dir: dir}
	if err := b.open(ctx); err != nil {
		if b.db != nil {
			b.db.Close()
		}
		return nil, b.Explain(err)
	}
	dialect := sqljournal.Dialect{
		Among: `IN (SELECT value FROM json_each(%s))`, List: jsonArray,
		NamesIndexes: true, KeptQueries: 128, Shrink: `PRAGMA incremental_vacuum`,
	}
	return &Journal{sqljournal.New(b.db, dialect, b), b}, nil
}

func jsonArray(texts []string) any {
	array, _ := json.Marshal(texts) // they are valid UTF-8
	return string(array)
}

func (b *backend) path() string { return filepath.Join(b.dir, FileName) }

func (b *backend) open(ctx context.Context) error {
	if err := b.createFiles(); err != nil {
		return err
	}
	_, _ = sqlite.Fdatasync(true) // as durable as fsync and quicker, where the system has it
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(b.path()), "/"), RawQuery: url.Values{
		"_txlock": {"immediate"},
		// A short log is soon written over, and that syncs twice as fast as growing it.
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", busyTimeout.Milliseconds()), "synchronous(FULL)", "wal_autocheckpoint(100)"},
	}.Encode()}
	connector, err := sqlite.NewConnector(dsn.String())
	if err != nil {
		return err
	}
	b.db = sql.OpenDB(connector)
	b.db.SetMaxOpenConns(mostConnections)
	b.db.SetMaxIdleConns(mostConnections)
	return b.migrate(ctx)
}

// createFiles makes the database file itself, since SQLite would let others
// read it; its side files copy the mode.
func (b *backend) createFiles() error {
	if _, err := os.Stat(b.dir); err != nil {
		if err := os.MkdirAll(b.dir, 0o700); err != nil {
			return err
		}
		// The default folder lies inside a factory's git checkout.
		if err := os.WriteFile(filepath.Join(b.dir, ".gitignore"), []byte("*\n"), 0o600); err != nil {
			return err
		}
	}
	// Closing an existing database here would drop this process's locks on it.
	file, err := os.OpenFile(b.path(), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// Claim implements [record.Host].
func (j *Journal) Claim(ctx context.Context, shared bool) error {
	err := j.backend.claim(shared)
	if err == nil {
		// A server's commits are large, and a short log would be copied back after each.
		err = j.backend.Write(ctx, []sqljournal.Step{{SQL: `PRAGMA wal_autocheckpoint = 4000; PRAGMA cache_size = -16000`}})
	}
	return j.backend.Explain(err)
}

// Ping implements [record.Host].
func (j *Journal) Ping(ctx context.Context) error {
	_, err := os.Stat(j.backend.path()) // an open file that has been removed still answers
	if err == nil {
		_, err = j.backend.version(ctx)
	}
	return j.backend.Explain(err)
}

// Close releases the database. Runs of this process that have not ended become interrupted, unless they are served.
func (j *Journal) Close() error { return errors.Join(j.backend.close(), j.backend.release()) }

func resultCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return sqlite3.SQLITE_OK
}

// Explain names the file in an error, and adds the next step.
func (b *backend) Explain(err error) error {
	switch code := resultCode(err); {
	case err == nil:
		return nil
	case code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || errors.Is(err, sqljournal.ErrDamaged):
		return fmt.Errorf("the history in %s is damaged: %w; restore it, or move it away to start a new one", b.path(), err)
	case code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR:
		return fmt.Errorf("the history in %s cannot be written: %w; free some disk space, or choose another folder with --state", b.path(), err)
	case errors.Is(err, os.ErrPermission) || code == sqlite3.SQLITE_READONLY || code == sqlite3.SQLITE_CANTOPEN:
		return fmt.Errorf("the history in %s cannot be opened: %w; choose a writable folder with --state", b.path(), err)
	}
	return fmt.Errorf("the history in %s: %w", b.path(), err)
}
