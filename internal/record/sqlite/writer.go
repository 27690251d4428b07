package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/pipelark/pipelark/internal/record/sqljournal"
)

// A writer keeps one connection with its prepared statements, so it never waits for readers.
type writer struct {
	db *sql.DB

	writing  sync.Mutex
	conn     *sql.Conn // nil until the first write
	prepared map[string]*sql.Stmt
}

// Write implements [sqljournal.Backend].
func (w *writer) Write(ctx context.Context, steps []sqljournal.Step) (err error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	if w.conn == nil {
		if w.conn, err = w.db.Conn(ctx); err != nil {
			return err
		}
		w.prepared = map[string]*sql.Stmt{}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // or a commit that was made could be reported as cancelled

	if len(steps) == 1 { // as in the middle of a run
		return w.run(ctx, steps...)
	}
	if err := w.run(ctx, sqljournal.Step{SQL: `BEGIN IMMEDIATE`}); err != nil {
		return err
	}
	if err = w.run(ctx, append(steps, sqljournal.Step{SQL: `COMMIT`})...); err != nil {
		_ = w.run(ctx, sqljournal.Step{SQL: `ROLLBACK`}) // the first error says more
	}
	return err
}

func (w *writer) run(ctx context.Context, steps ...sqljournal.Step) error {
	for _, step := range steps {
		rows, err := w.count(ctx, step)
		if step.Refusal != nil && (err == nil && rows == 0 || resultCode(err) == sqlite3.SQLITE_CONSTRAINT) {
			return step.Refusal
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// count runs a step, and returns 0 if it found or changed no row.
func (w *writer) count(ctx context.Context, step sqljournal.Step) (rows int64, err error) {
	statement := w.prepared[step.SQL]
	if statement == nil {
		if statement, err = w.conn.PrepareContext(ctx, step.SQL); err != nil { //nolint:sqlclosecheck // kept until close
			return 0, err
		}
		w.prepared[step.SQL] = statement
	}
	if step.Reads() {
		if err = statement.QueryRowContext(ctx, step.Args...).Scan(&rows); errors.Is(err, sql.ErrNoRows) {
			return 0, nil
		}
		return rows, err
	}
	result, err := statement.ExecContext(ctx, step.Args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (w *writer) close() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	for _, statement := range w.prepared {
		statement.Close()
	}
	if w.conn != nil {
		w.conn.Close()
	}
	w.conn, w.prepared = nil, nil
	return w.db.Close()
}
