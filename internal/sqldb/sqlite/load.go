package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

// ColumnName implements [sqldb.BulkDialect].
func (Dialect) ColumnName(name string) string { return quote(name) }

// Read implements [sqldb.BulkDialect]. Every read of SQLite is serializable.
func (d Dialect) Read(r sqldb.Read) (sqldb.Batch, error) {
	if r.Query != nil {
		return r.Query, nil
	}
	return d.Compile(sqldb.Block{Text: r.SQL(d)})
}

type loadSQL struct{ Dialect }

func (*session) LoadSQL() sqldb.LoadSQL { return loadSQL{} }

func (s *session) Begin(ctx context.Context, next sqldb.Batch) error {
	b, ok := next.(*batch)
	outside := ok && (b.controls || slices.ContainsFunc(b.steps, func(s step) bool { return s.alone }))
	if outside || s.conn != nil && s.conn.inTransaction() {
		return nil
	}
	return sqldb.Exec(ctx, Dialect{}, s, "BEGIN")
}

// columnsSQL leaves out the hidden columns of virtual tables. A lone INTEGER key numbers its rows.
const columnsSQL = `
SELECT name, type, "notnull", hidden > 1, pk > 0, pk > 0 AND upper(type) = 'INTEGER' AND max(pk) OVER () = 1
FROM pragma_table_xinfo(@a1) WHERE hidden <> 1 ORDER BY cid`

func (s *session) Describe(ctx context.Context, t sqldb.Table) (sqldb.Description, error) {
	d := sqldb.Description{Name: flatName(t)}
	rows, err := sqldb.Select(ctx, Dialect{}, s, columnsSQL, d.Name)
	for _, row := range rows {
		column := sqldb.TableColumn{
			Column: declared(row[1].Raw()), Native: row[1].Raw(), SecondDigits: 9,
			Nullable: !row[2].Bool() || row[5].Bool(), Generated: row[3].Bool(), PrimaryKey: row[4].Bool(), Identity: row[5].Bool(),
		}
		column.Name = row[0].Raw()
		d.Columns = append(d.Columns, column)
	}
	return d, err
}

// declared reads a column's type. The first cases are SQLite's own rules.
func declared(name string) (c table.Column) {
	name = strings.ToUpper(strings.ReplaceAll(name, " ", ""))
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	switch {
	case has("INTERVAL", "POINT"): // hold INT by accident
	case has("INT"):
		c.Type = table.Int64
	case has("CHAR", "CLOB", "TEXT"):
		c.Type = table.String
	case has("BLOB", "BINARY"):
		c.Type = table.Bytes
	case has("REAL", "FLOAT", "DOUBLE"):
		c.Type = table.Double
	case has("BOOL") || name == "BIT":
		c.Type = table.Boolean
	case has("DEC", "NUM", "MONEY"):
		c.Type = table.Decimal
		_, digits, _ := strings.Cut(name, "(")
		_, _ = fmt.Sscanf(digits, "%d,%d", &c.Precision, &c.Scale) // what is not written stays zero
		c.Scale = max(c.Scale, 0)
	case has("DATETIMEOFFSET", "TIMESTAMPTZ", "WITHTIMEZONE"):
		c.Type = table.DateTimeOffset
	case has("DATETIME", "TIMESTAMP"):
		c.Type = table.DateTime
	case name == "DATE":
		c.Type = table.Date
	}
	return c
}

// ColumnType gives no type to decimals that a double may not hold, so that
// each is kept as a number if that is exact, and else as text.
func (loadSQL) ColumnType(c table.Column) string {
	const exactDigits = 15
	if c.Type == table.Decimal && c.Precision > 0 && c.Precision <= exactDigits {
		return fmt.Sprintf("DECIMAL(%d,%d)", c.Precision, c.Scale)
	}
	return [...]string{
		table.Null: "", table.Decimal: "", table.Boolean: "BOOLEAN", table.Bytes: "BLOB",
		table.Int16: "INTEGER", table.Int32: "INTEGER", table.Int64: "INTEGER", table.Single: "REAL", table.Double: "REAL",
		table.DateTime: "DATETIME", table.DateTimeOffset: "DATETIMEOFFSET", table.Date: "DATE",
		table.String: "TEXT", table.GUID: "TEXT", table.Timespan: "TEXT", table.JSON: "TEXT",
	}[c.Type]
}

func (loadSQL) CreateSchema(string) []string { return nil }

// Interim needs no Drop: a connection with a temporary table is closed with its session.
func (l loadSQL) Interim(name, source string, columns []sqldb.TableColumn, number string) sqldb.Interim {
	name = quote("temp", name)
	create := fmt.Sprintf("CREATE TABLE %s AS SELECT %s, 0 AS %s FROM %s WHERE 0", name, sqldb.ColumnList(l, columns), number, source)
	return sqldb.Interim{Name: name, Create: []string{create}}
}

func (loadSQL) Update(target, source, match string, columns []string) string {
	return sqldb.UpdateFrom(target, source, match, columns)
}

func (loadSQL) Insert(target, columns, query string, _ bool) string {
	return sqldb.InsertInto(target, columns, query)
}
