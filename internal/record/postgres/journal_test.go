package postgres_test

import (
	"crypto/rand"
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/record/journaltest"
	"github.com/pipelark/pipelark/internal/record/postgres"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
)

// schemas gives each history a schema of its own in one database.
func schemas(database string) journaltest.Place {
	return func(t testing.TB) func() (record.Store, error) {
		address := withSetting(t, database, "search_path", "s"+strings.ToLower(rand.Text()))
		return func() (record.Store, error) { return postgres.Open(t.Context(), address) }
	}
}

func TestSuite(t *testing.T) { journaltest.Run(t, schemas(sqltest.PostgresDatabase(t))) }

func BenchmarkWrites(b *testing.B) {
	journaltest.BenchmarkWrites(b, schemas(sqltest.PostgresDatabase(b)))
}

func BenchmarkLists(b *testing.B) {
	database := sqltest.PostgresDatabase(b)
	journaltest.BenchmarkLists(b, schemas(database), func() { execute(b, database, `ANALYZE`) })
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func withSetting(t testing.TB, address, name, value string) string {
	parsed, err := url.Parse(address)
	must(t, err)
	settings := parsed.Query()
	settings.Set(name, value)
	parsed.RawQuery = settings.Encode()
	return parsed.String()
}

func open(t *testing.T, address string) *postgres.Journal {
	t.Helper()
	journal, err := postgres.Open(t.Context(), address)
	must(t, err)
	t.Cleanup(func() { journal.Close() })
	return journal
}

func execute(t testing.TB, address, statement string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	must(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), statement)
	must(t, err)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came about that", what)
		}
	}
}

func start(id string) []record.Batch {
	return []record.Batch{{Run: id, Events: []record.Event{{At: time.Now(), Started: &record.RunStart{Pipeline: "Load 🙂"}}}}}
}

func TestItHasASchemaOfItsOwn(t *testing.T) {
	address := sqltest.PostgresDatabase(t)
	execute(t, address, `CREATE TABLE runs (theirs int)`)
	if _, err := postgres.OpenExisting(t.Context(), address); !errors.As(err, new(postgres.Absent)) {
		t.Errorf("before there is a history: %v", err)
	}
	journal := open(t, address)
	must(t, journal.Append(t.Context(), start("a")))
	must(t, journal.Claim(t.Context(), false))
	execute(t, address, `SELECT 1 / count(*) FROM pipelark.runs; SELECT theirs FROM runs`)

	other := open(t, withSetting(t, address, "search_path", `"Other",pipelark`))
	must(t, other.Append(t.Context(), start("a")))
	must(t, other.Claim(t.Context(), false))
	execute(t, address, `SELECT 1 / count(*) FROM "Other".runs`)

	if _, err := postgres.Open(t.Context(), withSetting(t, address, "search_path", "public")); err == nil || !strings.Contains(err.Error(), `"runs" already exists`) {
		t.Errorf("a schema with another's table gave %v", err)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	address := sqltest.PostgresDatabase(t)
	running := open(t, address)
	execute(t, address, `UPDATE pipelark.pipelark_format SET version = 99`)
	_, err := postgres.Open(t.Context(), address)
	for _, err := range []error{err, running.Ping(t.Context())} {
		if err == nil || !strings.Contains(err.Error(), "newer Pipelark") {
			t.Errorf("got %v", err)
		}
	}
}

// To its clients, a restart of the server is the end of all their sessions.
func TestItRecoversWhenItsSessionsEnd(t *testing.T) {
	address := sqltest.PostgresDatabase(t)
	journal := open(t, address)
	must(t, journal.Claim(t.Context(), false))
	must(t, journal.Append(t.Context(), start("a")))
	execute(t, address, `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
		WHERE datname = current_database() AND application_name = 'pipelark'`)

	must(t, journal.Append(t.Context(), start("b")))
	other := open(t, address)
	eventually(t, "the run lives again", func() bool {
		run, err := record.Read(t.Context(), other, "a")
		return err == nil && run.Status == record.InProgress
	})
	eventually(t, "it has its claim again", func() bool { return journal.Ping(t.Context()) == nil })
	if err := other.Claim(t.Context(), true); !errors.Is(err, record.ErrClaimed) {
		t.Errorf("a second claim gave %v", err)
	}
}

func TestErrorsHoldNoPassword(t *testing.T) {
	server, err := url.Parse(sqltest.URL(t, "POSTGRES"))
	must(t, err)
	for _, address := range []string{
		"postgres://nobody:hunter2@HOST/none",
		"postgres://nobody@HOST/none?password=hunter2",
		"postgres://nobody:hunter2@HOST/none?sslmode=odd",
		"postgres://nobody:hunter2%zz@HOST/none",
		"postgres://nobody:x@hunter2@HOST/none",
		"postgres://nobody:1/hunter2@HOST/none",
		"mysql://nobody:hunter2@HOST/none",
	} {
		_, err := postgres.Open(t.Context(), strings.Replace(address, "HOST", server.Host, 1))
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", address, err)
		}
	}
}
