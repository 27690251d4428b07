package connect

import (
	"context"
	"fmt"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/expr"
)

// An opener gives a database or a store, and may ask a vault first. It is nil for
// a connection that is mapped to none, or is not known before the run.
type opener[T any] func(context.Context) (T, error)

// open resolves a connection that is mapped to a URL.
func open[T any](m *Map, opened shelf[T], t *target, l *link, env *expr.Env, driver func(url, dir string) (T, error)) (opener[T], error) {
	url, err := t.url(l, env)
	if err != nil || url.IsPending() {
		return nil, err
	}
	shared, err := share(m, opened, t, l, url.Text(), driver)
	return func(context.Context) (T, error) { return shared, nil }, err
}

// openDefined resolves a connection that is mapped to as-defined.
func openDefined[T any](m *Map, opened shelf[T], t *target, l *link, env *expr.Env, read func(*definition) string, driver func(url, dir string) (T, error)) (opener[T], error) {
	final, draft, err := m.asDefined(l, t, env, read)
	if err == nil && draft != "" {
		_, err = share(m, opened, t, l, draft, driver) // so that the driver checks it before the run
	}
	if err != nil || final == nil {
		return nil, err
	}
	return func(ctx context.Context) (nothing T, _ error) {
		url, err := final(ctx)
		if err != nil {
			return nothing, err
		}
		return share(m, opened, t, l, url, driver)
	}, nil
}

// share returns what a URL leads to: the same for all that use the same URL.
func share[T any](m *Map, opened shelf[T], t *target, l *link, url string, driver func(url, dir string) (T, error)) (nothing T, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	shared, err := opened.get(location{url, t.dir}, driver)
	if err != nil {
		return nothing, diag.Errorf(t.Pos(), "invalid-connection", "the connection '%s': %v", l.label(), err)
	}
	return shared, nil
}

func (l *link) errNotDefinable(what string) error {
	switch {
	case l.pending:
		return nil
	case l.kind == "":
		return l.errUndefined()
	}
	return diag.Errorf(l.pos, "unsupported-setting", "the connection '%s' is of type %s, which Pipelark cannot reach as %s", l.label(), l.kind, what).
		WithHint("map it to a URL in place of as-defined")
}

func (l *link) errUndefined() error {
	return diag.Errorf(l.pos, "undefined-connection", "the connection '%s' is mapped to as-defined, but the files do not define it", l.label()).
		WithHint("map it to a URL")
}

// asDefined reads a linked service into a URL, without I/O. It returns a draft,
// in which stand-ins take the place of what has to be fetched, and a function
// that gives the real URL. Both are zero while a part is pending.
func (m *Map) asDefined(l *link, t *target, env *expr.Env, read func(*definition) string) (final func(context.Context) (string, error), draft string, _ error) {
	d, err := m.define(l, t, env)
	if err != nil {
		return nil, "", err
	}
	draft = read(d)
	if err := d.err(); err != nil || d.pending {
		return nil, "", err
	}
	return func(ctx context.Context) (string, error) {
		if !d.deferred {
			return draft, nil
		}
		online, err := m.define(l, t, env)
		if err != nil {
			return "", err
		}
		online.ctx = ctx
		address := read(online)
		if online.failure != nil {
			return "", fmt.Errorf("the connection '%s': %w", l.label(), online.failure)
		}
		return address, online.err()
	}, draft, nil
}
