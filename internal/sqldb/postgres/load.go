package postgres

import (
	"context"
	"fmt"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

// ColumnName implements [sqldb.BulkDialect].
func (Dialect) ColumnName(name string) string { return quote(name) }

type loadSQL struct{ Dialect }

func (*session) LoadSQL() sqldb.LoadSQL { return loadSQL{} }

func (s *session) Begin(ctx context.Context, next sqldb.Batch) error {
	s.bulk = true
	b, ok := next.(*batch)
	if s.inTransaction || ok && len(b.statements) == 1 && b.statements[0].First.Is("VACUUM") {
		return nil
	}
	if next == nil { // the catalog is next
		s.opening = "BEGIN"
		return nil
	}
	return s.exec(ctx, "BEGIN")
}

func (s *session) exec(ctx context.Context, statements ...string) error {
	return sqldb.Exec(ctx, Dialect{}, s, statements...)
}

func (loadSQL) ColumnType(c table.Column) string {
	const maxPrecision = 1000
	if c.Type == table.Decimal && c.Precision > 0 && c.Precision <= maxPrecision {
		return fmt.Sprintf("numeric(%d,%d)", c.Precision, c.Scale)
	}
	return [...]string{
		table.Null: "text", table.String: "text", table.Boolean: "boolean",
		table.Int16: "smallint", table.Int32: "integer", table.Int64: "bigint",
		table.Single: "real", table.Double: "double precision", table.Decimal: "numeric",
		table.DateTime: "timestamp", table.DateTimeOffset: "timestamptz", table.Date: "date", table.Timespan: "interval",
		table.GUID: "uuid", table.Bytes: "bytea", table.JSON: "jsonb",
	}[c.Type]
}

func (loadSQL) CreateSchema(name string) []string {
	return []string{"CREATE SCHEMA IF NOT EXISTS " + quote(name)}
}

func (l loadSQL) Interim(name, source string, columns []sqldb.TableColumn, number string) sqldb.Interim {
	const create = "CREATE TEMP TABLE %s ON COMMIT DROP AS SELECT %s, 0::int8 AS %s FROM %s WITH NO DATA"
	name = quote(name)
	return sqldb.Interim{
		Name:   name,
		Create: []string{fmt.Sprintf(create, name, sqldb.ColumnList(l, columns), number, source)},
		Filled: []string{"ANALYZE " + name},
	}
}

func (loadSQL) Update(target, source, match string, columns []string) string {
	return sqldb.UpdateFrom(target, source, match, columns)
}

func (loadSQL) Insert(target, columns, query string, _ bool) string {
	return fmt.Sprintf("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE %s", target, columns, query)
}
