package pipetest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/activity/script"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/value"
)

const (
	filesFolder   = "files"
	scratchPrefix = "pipelark_test_"

	// A server may need a moment to notice that a database's sessions have ended.
	dropAttempts = 20
	dropPause    = 100 * time.Millisecond
)

// A sandbox is one case's databases and folder.
type sandbox struct {
	*Suite
	dir         string
	servers     *connect.Map // lead to the servers themselves
	connections *connect.Map // lead into the sandbox
	drops       []statement
}

// newSandbox returns a sandbox that must be removed, also after an error.
func (s *Suite) newSandbox(ctx context.Context, c *Case) (*sandbox, error) {
	box := &sandbox{Suite: s}
	dir, err := os.MkdirTemp("", "pipelark-test-")
	if err != nil {
		return box, err
	}
	box.dir = dir
	servers := map[string]string{}
	for name, server := range c.servers {
		if err := server.Problems.Err(); err != nil {
			return box, err
		}
		servers[name] = server.Text()
	}
	box.servers = box.newMap(c, servers)

	mapping := map[string]string{connect.EveryStore: "file:" + filesFolder}
	for _, name := range c.servers.Names() {
		if mapping[name], err = box.createDatabase(ctx, name, c.servers[name]); err != nil {
			return box, err
		}
	}
	box.connections = box.newMap(c, mapping)
	for _, name := range c.servers.Names() {
		if err := box.verify(ctx, name, c.servers[name]); err != nil {
			return box, err
		}
	}
	return box, os.Mkdir(filepath.Join(dir, filesFolder), 0o700)
}

func (b *sandbox) newMap(c *Case, urls map[string]string) *connect.Map {
	return connect.New(connect.Options{
		Factory: b.Plan.Factory, Config: c.config, Dialects: confine(b.Dialects), Stores: b.Stores, Overrides: urls, WorkDir: b.dir,
	})
}

// scratcher returns the dialect of a server that can make databases, or nil.
func (b *sandbox) scratcher(server config.Setting) sqldb.Scratcher {
	scheme, _, _ := strings.Cut(strings.ToLower(server.Text()), ":")
	for _, dialect := range b.Dialects {
		if scratcher, ok := dialect.(sqldb.Scratcher); ok && slices.Contains(dialect.Info().Schemes, scheme) {
			return scratcher
		}
	}
	return nil
}

// createDatabase returns the URL of a new, empty database.
func (b *sandbox) createDatabase(ctx context.Context, connection string, server config.Setting) (string, error) {
	name := scratchPrefix + strings.ToLower(rand.Text())
	kind := strings.ToLower(server.Text())
	scratcher := b.scratcher(server)
	switch {
	case server.IsNull() || kind == "sqlite" || strings.HasPrefix(kind, "sqlite:"):
		return "sqlite:" + name + ".db", nil
	case kind == "none":
		return kind, nil
	case scratcher == nil:
		return "", diag.Errorf(server.Pos(), "invalid-connection", "a throwaway database cannot be made there").
			WithHint("give sqlite, none, or the URL of a PostgreSQL, MySQL or SQL Server server")
	}
	url, err := sqldb.WithDatabase(server.Text(), name)
	if err != nil {
		return "", err
	}
	scratch := scratcher.Scratch(name)
	// Noted first, since a cancelled CREATE may still have happened.
	b.drops = append(b.drops, statement{connection, jsontree.Of(value.String(scratch.Drop))})
	if err := b.administer(ctx, statement{connection, jsontree.Of(value.String(scratch.Create))}); err != nil {
		if ctx.Err() == nil {
			b.drops = b.drops[:len(b.drops)-1]
		}
		return "", fmt.Errorf("making a throwaway database: %w", err)
	}
	return url, nil
}

// administer creates or drops a database. Cases take turns, since some servers
// fail when two do that at once.
func (b *sandbox) administer(ctx context.Context, s statement) error {
	b.administering.Lock()
	defer b.administering.Unlock()
	_, err := b.query(ctx, b.servers, s)
	return err
}

// verify makes sure that no option of a URL leads past the throwaway database.
func (b *sandbox) verify(ctx context.Context, connection string, server config.Setting) error {
	scratcher := b.scratcher(server)
	if scratcher == nil {
		return nil
	}
	rows, err := b.query(ctx, b.connections, statement{connection, jsontree.Of(value.String(scratcher.Scratch("").Current))})
	if err == nil && !strings.HasPrefix(rows.At(0).At(0).Text(), scratchPrefix) {
		err = errors.New("the server's URL does not lead to the throwaway database; take the database's name out of it")
	}
	return err
}

// query runs SQL as a Script activity, and returns the rows of its last result, or null.
func (b *sandbox) query(ctx context.Context, connections *connect.Map, s statement) (value.Value, error) {
	block := new(value.Builder).Set("text", s.text.Value).Value()
	env := &activity.Env{
		Definition:  s.text.With(new(value.Builder).Set("linkedServiceName", value.String(s.connection)).Value()),
		Settings:    s.text.With(new(value.Builder).Set("scripts", value.Array(block)).Value()),
		Connections: connections, Expressions: &expr.Env{}, Warn: func(string) {},
	}
	task := script.Kind(env)
	if env.Failed() {
		return value.Null, env.Problems
	}
	output, err := task.Run(ctx)
	if sets := output.Get("resultSets"); sets.Len() > 0 {
		return sets.At(sets.Len() - 1).Get("rows"), err
	}
	return value.Null, err
}

// fill carries out a case's set-up.
func (b *sandbox) fill(ctx context.Context, c *Case) error {
	for _, file := range c.setUpDocs {
		path := b.path(file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, file.content, 0o600), os.Chtimes(path, c.now, c.now)); err != nil {
			return err
		}
	}
	for _, s := range c.setUpSQL {
		if _, err := b.query(ctx, b.connections, s); err != nil {
			return fmt.Errorf("%s: the set-up failed: %w", s.text.Pos(), err)
		}
	}
	return nil
}

func (b *sandbox) path(file document) string {
	return filepath.Join(b.dir, filesFolder, portable(file.path.Key()))
}

func (b *sandbox) remove(ctx context.Context) error {
	var errs []error
	if b.connections != nil {
		errs = append(errs, b.connections.Close())
	}
	for _, drop := range b.drops {
		err := b.administer(ctx, drop)
		for attempt := 1; err != nil && attempt < dropAttempts; attempt++ {
			time.Sleep(dropPause)
			err = b.administer(ctx, drop)
		}
		errs = append(errs, err)
	}
	if b.servers != nil {
		errs = append(errs, b.servers.Close())
	}
	return errors.Join(append(errs, os.RemoveAll(b.dir))...)
}
