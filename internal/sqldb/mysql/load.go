package mysql

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

// ColumnName implements [sqldb.BulkDialect].
func (Dialect) ColumnName(name string) string { return quote(name) }

// Read implements [sqldb.BulkDialect].
func (Dialect) Read(r sqldb.Read) (sqldb.Batch, error) {
	level := r.Isolation
	if level == sqldb.Snapshot {
		level = sqldb.RepeatableRead
	}
	return sqldb.PlainRead{Read: r, Catalog: tables(), Isolate: "SET SESSION TRANSACTION ISOLATION LEVEL " + string(level)}, nil
}

type loadSQL struct{ Dialect }

func (*session) LoadSQL() sqldb.LoadSQL { return loadSQL{} }

// Begin has a transaction follow any that TRUNCATE or CREATE TABLE commits.
func (s *session) Begin(ctx context.Context, _ sqldb.Batch) error {
	return sqldb.Exec(ctx, Dialect{}, s, "SET autocommit = 0")
}

func (loadSQL) ColumnType(c table.Column) string {
	if c.Type == table.Decimal {
		precision, scale := sqldb.DecimalWithin(c, maxPrecision)
		return fmt.Sprintf("DECIMAL(%d,%d)", precision, min(scale, maxScale))
	}
	return cmp.Or([...]string{
		table.Boolean: "BOOLEAN", table.Int16: "SMALLINT", table.Int32: "INT", table.Int64: "BIGINT",
		table.Single: "FLOAT", table.Double: "DOUBLE", table.GUID: "CHAR(36)", table.Bytes: "LONGBLOB", table.JSON: "JSON",
		table.DateTime: "DATETIME(6)", table.DateTimeOffset: "DATETIME(6)", table.Date: "DATE", table.Timespan: "TIME(6)",
	}[c.Type], "LONGTEXT CHARACTER SET utf8mb4")
}

func (loadSQL) CreateSchema(name string) []string {
	return []string{"CREATE DATABASE IF NOT EXISTS " + quote(name)}
}

// Interim needs no Drop, since the end of a session drops its temporary tables.
func (l loadSQL) Interim(name, source string, columns []sqldb.TableColumn, number string) sqldb.Interim {
	name = quote(name)
	create := fmt.Sprintf("CREATE TEMPORARY TABLE %s (%s BIGINT NULL) SELECT %s FROM %s LIMIT 0", name, number, sqldb.ColumnList(l, columns), source)
	return sqldb.Interim{Name: name, Create: []string{create}}
}

func (loadSQL) Update(target, source, match string, columns []string) string {
	return fmt.Sprintf("UPDATE %s t JOIN %s s ON %s SET %s", target, source, match, sqldb.JoinEach(columns, "t.%[1]s = s.%[1]s", ", "))
}

func (loadSQL) Insert(target, columns, query string, _ bool) string {
	return sqldb.InsertInto(target, columns, query)
}
