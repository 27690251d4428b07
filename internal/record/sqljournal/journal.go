// Package sqljournal is a journal in SQL, written once for every database that can keep one.
//
// A [Backend] brings the tables, runs transactions, and knows which processes live.
// A transaction is a list of [Step]s that is complete before it starts, so a
// backend may send it as one message. Reads write nothing and take no lock.
package sqljournal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/record"
)

// A Backend is what differs between databases, beside their [Dialect].
type Backend interface {
	// Write runs steps in order, durably and as one transaction.
	Write(context.Context, []Step) error

	// Own returns this process's name as the owner of runs, and from then on shows others that it lives.
	Own(context.Context) (string, error)

	// Gone returns those of some owners that no longer live.
	Gone(ctx context.Context, owners []string) ([]string, error)

	// Explain says in an error which history it is about, and what to do next.
	Explain(error) error
}

// A Dialect is where the SQL of databases differs.
type Dialect struct {
	// Among follows a value to test whether it is in a list. %s stands for
	// the parameter that holds the list, as List gives it.
	Among string
	List  func([]string) any

	// Turn, where transactions write side by side, is a statement that waits until
	// every other that has run it has ended. Whatever a transaction checks, and
	// whatever it changes that others check, comes after it.
	Turn string

	// NamesIndexes is for a planner without statistics, which is told the index to use.
	NamesIndexes bool

	// KeptQueries is how many queries to keep prepared, for a driver that keeps none itself.
	KeptQueries int

	// Shrink, if set, gives back the room that deleted rows took.
	Shrink string
}

// A Step is one statement of a transaction, with parameters from $1.
type Step struct {
	SQL  string
	Args []any

	// Refusal, if set, is the error of the whole transaction in case the statement
	// finds or changes no row, or breaks a constraint.
	Refusal error
}

// Reads reports whether the step is a query.
func (s Step) Reads() bool { return strings.HasPrefix(s.SQL, "SELECT") }

func step(text string, args ...any) Step { return Step{SQL: text, Args: storable(args)} }

func (s Step) orElse(refusal error) Step {
	s.Refusal = refusal
	return s
}

// ErrDamaged is what a [Backend] is asked to explain when a run does not add up.
var ErrDamaged = errors.New("some of its events are missing or changed")

// A Journal is a [record.Store], but for Claim, Ping and Close.
type Journal struct {
	reader  reader
	dialect Dialect
	backend Backend
	digests digests
}

// New returns a journal that reads from db and writes through the backend.
func New(db *sql.DB, dialect Dialect, backend Backend) *Journal {
	return &Journal{reader: reader{db: db, most: dialect.KeptQueries, kept: map[string]*sql.Stmt{}}, dialect: dialect, backend: backend}
}

// writeInTurn runs steps while no other transaction checks or changes the state of runs.
func (j *Journal) writeInTurn(ctx context.Context, steps ...Step) error {
	return j.backend.Write(ctx, j.inTurn(steps))
}

func (j *Journal) inTurn(steps []Step) []Step {
	if j.dialect.Turn == "" || len(steps) == 0 {
		return steps
	}
	return slices.Insert(steps, 0, step(j.dialect.Turn))
}

// explain leaves alone the refusals that callers act on.
func (j *Journal) explain(err error) error {
	if err == nil || record.IsRefusal(err) || errors.Is(err, record.ErrNoRun) || errors.Is(err, record.ErrCursor) {
		return err
	}
	return j.backend.Explain(err)
}

// Fold gives the form of a name in which it is stored for lookups in any case.
func Fold(name string) string { return strings.ToLower(name) }

// A run's owner is the process that carries it. A served run has none.
const owned = `ended IS NULL AND owner <> ''`

// goneOwners returns the processes that died with runs unfinished. Those runs stay as they
// are and only read as interrupted, so that history can be read on a full disk.
func (j *Journal) goneOwners(ctx context.Context) ([]string, error) {
	owners, err := j.texts(ctx, `SELECT DISTINCT owner FROM runs`+j.using("owned_runs")+` WHERE `+owned)
	if err != nil || len(owners) == 0 {
		return nil, err
	}
	return j.backend.Gone(ctx, owners)
}

func (j *Journal) using(index string) string {
	if !j.dialect.NamesIndexes || index == "" {
		return ""
	}
	return fmt.Sprintf(" INDEXED BY %s", index)
}
