package sqljournal

import (
	"context"
	"database/sql"
	"sync"
)

// A reader keeps the first queries that it sees prepared, since planning one costs more than
// running it. A server's routine is among those. They are closed with the database.
type reader struct {
	db   *sql.DB
	most int

	mu   sync.Mutex
	kept map[string]*sql.Stmt
}

func (r *reader) rows(ctx context.Context, text string, args []any) (*sql.Rows, error) {
	if statement := r.prepared(ctx, text); statement != nil {
		return statement.QueryContext(ctx, args...)
	}
	return r.db.QueryContext(ctx, text, args...)
}

func (r *reader) row(ctx context.Context, text string, args []any) *sql.Row {
	if statement := r.prepared(ctx, text); statement != nil {
		return statement.QueryRowContext(ctx, args...)
	}
	return r.db.QueryRowContext(ctx, text, args...)
}

// prepared returns nil if the query is to be run as it is, which also reports any error.
func (r *reader) prepared(ctx context.Context, text string) *sql.Stmt {
	r.mu.Lock()
	statement, room := r.kept[text], len(r.kept) < r.most
	r.mu.Unlock()
	if statement != nil || !room {
		return statement
	}
	statement, err := r.db.PrepareContext(ctx, text) // without the lock, as it may wait for a connection
	if err != nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.kept[text] != nil {
		statement.Close()
	} else {
		r.kept[text] = statement
	}
	return r.kept[text]
}
