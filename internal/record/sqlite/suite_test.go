package sqlite_test

import (
	"testing"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/record/journaltest"
	"github.com/pipelark/pipelark/internal/record/sqlite"
)

func place(t testing.TB) func() (record.Store, error) {
	dir := t.TempDir()
	return func() (record.Store, error) { return sqlite.Open(t.Context(), dir) }
}

func TestSuite(t *testing.T) { journaltest.Run(t, place) }

func BenchmarkWrites(b *testing.B) { journaltest.BenchmarkWrites(b, place) }

func BenchmarkLists(b *testing.B) { journaltest.BenchmarkLists(b, place, func() {}) }
