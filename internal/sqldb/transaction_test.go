package sqldb_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/sqldb/mysql"
	"github.com/pipelark/pipelark/internal/sqldb/oracle"
	"github.com/pipelark/pipelark/internal/sqldb/postgres"
	"github.com/pipelark/pipelark/internal/sqldb/sqlite"
	"github.com/pipelark/pipelark/internal/sqldb/sqlserver"
)

func TestWithoutCommits(t *testing.T) {
	const same = ""
	for _, tc := range []struct {
		dialect  sqldb.Splitter
		in, want string
	}{
		{postgres.Dialect{}, "BEGIN; DELETE FROM a;\ncommit work;\nSTART TRANSACTION; DELETE FROM b; END", "; DELETE FROM a; ; ; DELETE FROM b;"},
		{postgres.Dialect{}, "DELETE FROM a WHERE commit = 'x; COMMIT;'; -- COMMIT", same},
		{postgres.Dialect{}, "CREATE TEMP TABLE a (n int) ON COMMIT DROP; SAVEPOINT s; ROLLBACK TO s", same},
		{postgres.Dialect{}, "DELETE FROM a;\nCOMMIT AND CHAIN", "refused at line 2"},
		{postgres.Dialect{}, "DELETE FROM a; COMMIT;\nDELETE FROM b;\nROLLBACK", "refused at line 3"},
		{sqlite.Dialect{}, "BEGIN IMMEDIATE TRANSACTION; DELETE FROM a; END TRANSACTION; DELETE FROM b", "; DELETE FROM a; ; DELETE FROM b"},
		{mysql.Dialect{}, "DELETE FROM a; START TRANSACTION READ WRITE", "refused at line 1"},
		{mysql.Dialect{}, "CREATE PROCEDURE p() BEGIN DELETE FROM a; COMMIT; END", same},
		{oracle.Dialect{}, "DELETE FROM a; COMMIT; DELETE FROM b; COMMIT;", "DELETE FROM a; ; DELETE FROM b; ;"},
		{oracle.Dialect{}, "BEGIN DELETE FROM a; END;", same},
		{oracle.Dialect{}, "BEGIN DELETE FROM a;\nCOMMIT; END;", "refused at line 2"},
		{sqlserver.Dialect{}, "BEGIN TRY BEGIN TRAN DELETE a COMMIT END TRY BEGIN CATCH ROLLBACK; THROW END CATCH", same},
		{sqlserver.Dialect{}, "DELETE a\nIF @@TRANCOUNT > 0 COMMIT", "refused at line 2"},
	} {
		got, err := tc.dialect.Syntax().WithoutCommits(tc.in)
		if strings.Count(got, "\n") != strings.Count(tc.in, "\n") {
			t.Errorf("%q became %q, whose lines have other numbers", tc.in, got)
		}
		if refusal, ok := errors.AsType[*sqldb.Error](err); ok {
			got = fmt.Sprint("refused at line ", refusal.Line)
		} else if got == tc.in {
			got = same
		}
		if got = strings.Join(strings.Fields(got), " "); got != tc.want {
			t.Errorf("%q: got %q, want %q", tc.in, got, tc.want)
		}
	}
}
