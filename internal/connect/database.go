package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/value"
)

// A Database is where an activity's SQL goes.
type Database struct {
	sqldb.Dialect
	Name string // of the connection

	// Untranslated is a warning, if the SQL was written for another kind of database.
	Untranslated string

	// These are set only by an offline map, and are nil if there is none.
	Written sqldb.Dialect // the dialect that the linked service names
	Mapped  *Database     // where the connection really leads

	pool      opener[sqldb.Database]
	asDefined bool
}

// Database resolves the connection of an activity or a dataset, whose
// expressions have been evaluated. Its error holds diagnostics.
func (m *Map) Database(owner jsontree.Node, env *expr.Env) (*Database, error) {
	l := m.link(owner)
	t, overridden := m.find(l)
	if every := m.overrides[EveryDatabase]; every != nil && !overridden && !t.isNone() {
		t = every
	}
	db := &Database{Dialect: noDialect{}, Name: l.label()}
	if m.real != nil {
		db.Written, db.Mapped = cmp.Or(m.annotatedDialect(l), m.dialectOf(l)), m.real.reachable(owner, env)
	}
	reachable, err := l.check(t, m.exampleURL(l))
	if !reachable {
		return db, err
	}
	if db.asDefined = t.isAsDefined(); db.asDefined {
		return db, m.definedDatabase(db, l, t, env)
	}
	if db.Dialect, err = byScheme(t, l, "a database", m.Dialects, func(d sqldb.Dialect) []string { return d.Info().Schemes }); err != nil {
		return nil, err
	}
	if info := db.Info(); l.kind != "" && value.IndexFold(info.LinkedServices, l.kind) < 0 && !l.isWrittenFor(info) {
		db.Untranslated = fmt.Sprintf("'%s' is of type %s and is mapped to %s; its SQL goes there untranslated", l.name, l.kind, info.Name)
	}
	opened := m.databases
	if t.inMemory() {
		if opened = m.memories; m.memoryLost {
			return db, fmt.Errorf("the connection '%s' is a database in memory, and was lost with the process that began this run; rerun it from the start", db.Name)
		}
	}
	db.pool, err = open(m, opened, t, l, env, db.Open)
	return db, err
}

func (m *Map) definedDatabase(db *Database, l *link, t *target, env *expr.Env) (err error) {
	dialect := m.dialectOf(l)
	if dialect == nil || databaseReaders[dialect.Info().Schemes[0]] == nil {
		return l.errNotDefinable("a database")
	}
	read := func(d *definition) string { return d.databaseURL(dialect.Info().Schemes[0]) }
	db.Dialect = dialect
	db.pool, err = openDefined(m, m.databases, t, l, env, read, dialect.Open)
	return err
}

// dialectOf returns the dialect of a link's own SQL, or nil.
func (m *Map) dialectOf(l *link) sqldb.Dialect {
	for _, dialect := range m.Dialects {
		if isAny(l.kind, dialect.Info().LinkedServices...) {
			return dialect
		}
	}
	return nil
}

// WrittenFor starts the annotation by which a linked service says that its SQL
// is in another dialect than its type's. Azure has no type for SQLite.
const WrittenFor = "Written for "

func (l *link) isWrittenFor(dialect sqldb.Info) bool {
	if l.service == nil {
		return false
	}
	for annotation := range l.service.Properties.Get("annotations").Children() {
		if isAny(annotation.Text(), WrittenFor+dialect.Name) {
			return true
		}
	}
	return false
}

func (m *Map) annotatedDialect(l *link) sqldb.Dialect {
	for _, dialect := range m.Dialects {
		if l.isWrittenFor(dialect.Info()) {
			return dialect
		}
	}
	return nil
}

func (m *Map) exampleURL(l *link) string {
	if dialect := m.dialectOf(l); dialect != nil {
		return dialect.Info().Schemes[0] + "://user@localhost/database"
	}
	return "sqlite:scratch.db"
}

// Connect returns a session. Its error names the connection.
func (db *Database) Connect(ctx context.Context) (sqldb.Session, error) {
	if db.pool == nil {
		return nil, errMappedToNone(db.Name)
	}
	pool, err := db.pool(ctx)
	if err != nil {
		return nil, err
	}
	session, err := pool.Connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("the connection '%s': %w%s", db.Name, err, db.whereOptionsGo(err))
	}
	return session, nil
}

// whereOptionsGo completes a dialect's advice to add an option to a URL that
// the user has never seen.
func (db *Database) whereOptionsGo(err error) string {
	failure, ok := errors.AsType[*sqldb.Error](err)
	if !db.asDefined || !ok {
		return ""
	}
	advised := regexp.MustCompile(`\badd (\w+=[\w-]+)`).FindStringSubmatch(failure.Hint)
	if advised == nil {
		return ""
	}
	return fmt.Sprintf("; here the option goes in the mapping, as in '%s: as-defined?%s'", db.Name, advised[1])
}

// noDialect accepts any SQL, for a database that will never be reached.
type noDialect struct{ sqldb.Dialect }

func (noDialect) Info() sqldb.Info { return sqldb.Info{Name: "no database"} }

func (noDialect) Compile(block sqldb.Block) (sqldb.Batch, error) {
	return sqldb.Uncompiled(block.Text), nil
}

func (noDialect) Call(procedure string, _ []sqldb.Parameter) (sqldb.Batch, error) {
	return sqldb.Uncompiled("CALL " + procedure), nil
}

func (noDialect) TableName(schema, name string) string {
	return strings.TrimPrefix(schema+"."+name, ".")
}
