package mysql_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/sqldb/mysql"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
	"github.com/pipelark/pipelark/internal/table"
)

// bothWays runs a test with LOAD DATA and with INSERT, by a setting of the test server.
func bothWays(t *testing.T, test func(*testing.T)) {
	c := sqltest.Open(t, mysql.Dialect{}, sqltest.URL(t, "MYSQL"))
	defer c.Run("SET GLOBAL local_infile = " + c.Run("SELECT @@local_infile").Sets[0].Rows[0][0].Text())
	for name, setting := range map[string]string{"LOAD DATA": "1", "INSERT": "0"} {
		c.Run("SET GLOBAL local_infile = " + setting)
		t.Run(name, test)
	}
}

func TestLoadSuite(t *testing.T) {
	bothWays(t, func(t *testing.T) {
		sqltest.LoadSuite{
			Dialect:   mysql.Dialect{},
			URL:       sqltest.MySQLDatabase(t, mysql.Dialect{}),
			Identity:  "INT AUTO_INCREMENT PRIMARY KEY",
			Generated: "INT AS (n * 2)",
			Lengths:   true,
			Schemas:   "DROP DATABASE %s",
			Lacks: func(c table.Cell) bool {
				return c.Type() == table.Double && (math.IsNaN(c.Float()) || math.IsInf(c.Float(), 0)) ||
					c.Type() == table.Timespan && c.Span() > 839*time.Hour
			},
		}.Run(t)
	})
}

func TestLoadChangesNoValue(t *testing.T) {
	bothWays(t, func(t *testing.T) {
		c := open(t)
		for _, tc := range []struct {
			kind, given, want string
			refused           []string
		}{
			{"TINYINT", "-128", "-128", []string{"128"}},
			{"BOOLEAN", "2", "2", []string{"yes"}},
			{"MEDIUMINT UNSIGNED", "16777215", "16777215", []string{"-1", "16777216"}},
			{"BIGINT UNSIGNED", "18446744073709551615", "18446744073709551615", []string{"18446744073709551616", "1.5"}},
			{"BIT(4)", "15", "15", []string{"16"}},
			{"YEAR", "2024", "2024", []string{"24"}},
			{"ENUM('a', '7')", "7", "7", []string{"1"}},
			{"VARCHAR(2) CHARACTER SET latin1", `é\`, `é\`, []string{"ab "}},
			{"TIME(1)", "02:03:04.5", "02:03:04.5000000", []string{"40.00:00:00", "02:03:04.55"}},
			{"TIMESTAMP", "2024-03-05 13:00:00+01:00", "2024-03-05T12:00:00Z", nil},
			{"TIMESTAMP", "2024-03-05 17:00:00", "2024-03-05T12:00:00Z", nil},
		} {
			c.Run("DROP TABLE IF EXISTS t; CREATE TABLE t (v " + tc.kind + " NULL)")
			l := c.BeginLoad(sqldb.Table{Name: "t"}, "SET time_zone = '+05:00', sql_mode = 'NO_BACKSLASH_ESCAPES'").MustStart(sqldb.LoadOptions{})
			for _, text := range tc.refused {
				l.Refuse(text, 0, "column 'v'")
			}
			l.Add(tc.given, "NULL").MustCommit(2)
			c.Want("["+tc.want+"; NULL]", "SET time_zone = '+00:00'; SELECT v FROM t ORDER BY v IS NULL")
		}
	})
}

func TestAWarningFailsTheLoadAndNamesItsRow(t *testing.T) {
	bothWays(t, func(t *testing.T) {
		c := open(t)
		c.Run("CREATE TABLE t (v VARCHAR(5) CHARACTER SET latin1)")
		l := c.BeginLoad(sqldb.Table{Name: "t"}, "SET sql_mode = '', max_error_count = 0").MustStart(sqldb.LoadOptions{})
		for range 70_000 {
			l.Add("a")
		}
		_, err := l.Add("世", "b").Commit(t.Context())
		if failed, ok := errors.AsType[*sqldb.RowError](err); !ok || failed.Row != 70_001 {
			t.Errorf("got %#v (%[1]v), want an error about row 70001", err)
		}
		l.Close()
		c.Want("[0]", "SELECT COUNT(*) FROM t")
	})
}

func TestTextStaysTextInEveryMode(t *testing.T) {
	bothWays(t, func(t *testing.T) {
		c := open(t)
		texts := []string{`'), ('`, `\'), (1) -- `, `a\`, "?", "世\\'", "世'", "\x00\x1a\r\n", `"`, "''"}
		for _, setting := range []string{"sql_mode = ''", "sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES'", "NAMES gbk"} {
			c.Run("DROP TABLE IF EXISTS t; CREATE TABLE t (v TEXT)")
			c.BeginLoad(sqldb.Table{Name: "t"}, "SET "+setting).MustStart(sqldb.LoadOptions{}).Add(texts...).MustCommit(int64(len(texts)))
			c.Want("["+strings.Join(texts, "; ")+"]", "SELECT v FROM t")
		}
	})
}
