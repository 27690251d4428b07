package oracle

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strconv"
	"strings"

	goora "github.com/sijms/go-ora/v2"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

const (
	rowsPerInsert = 5000
	maxPrecision  = 38
)

// ColumnName implements [sqldb.BulkDialect].
func (Dialect) ColumnName(name string) string { return quote(name) }

// Read implements [sqldb.BulkDialect].
func (Dialect) Read(r sqldb.Read) (sqldb.Batch, error) {
	level := sqldb.Serializable
	if r.Isolation == sqldb.ReadUncommitted || r.Isolation == sqldb.ReadCommitted {
		level = sqldb.ReadCommitted
	}
	return sqldb.PlainRead{Read: r, Catalog: tables(), Isolate: "ALTER SESSION SET ISOLATION_LEVEL = " + string(level)}, nil
}

type loadSQL struct{ Dialect }

func (*session) LoadSQL() sqldb.LoadSQL { return loadSQL{} }

// Begin only keeps blocks from committing: Oracle begins a transaction by itself.
func (s *session) Begin(context.Context, sqldb.Batch) error {
	s.explicit = true
	return nil
}

func (loadSQL) ColumnType(c table.Column) string {
	if c.Type == table.Decimal && c.Precision > 0 && c.Precision <= maxPrecision {
		return fmt.Sprintf("NUMBER(%d,%d)", c.Precision, c.Scale)
	}
	return [...]string{
		table.Null: "VARCHAR2(4000 CHAR)", table.String: "VARCHAR2(4000 CHAR)", table.GUID: "VARCHAR2(36)", table.JSON: "CLOB", table.Bytes: "BLOB",
		table.Boolean: "NUMBER(1)", table.Int16: "NUMBER(5)", table.Int32: "NUMBER(10)", table.Int64: "NUMBER(19)", table.Decimal: "NUMBER",
		table.Single: "BINARY_FLOAT", table.Double: "BINARY_DOUBLE", table.Timespan: "INTERVAL DAY(9) TO SECOND(9)",
		table.Date: "DATE", table.DateTime: "TIMESTAMP(9)", table.DateTimeOffset: "TIMESTAMP(9) WITH TIME ZONE",
	}[c.Type]
}

// CreateSchema makes none, since on Oracle a schema is a user.
func (loadSQL) CreateSchema(string) []string { return nil }

// Interim is a private temporary table, the only kind whose creation commits nothing.
func (l loadSQL) Interim(name, source string, columns []sqldb.TableColumn, number string) sqldb.Interim {
	const create = "CREATE PRIVATE TEMPORARY TABLE %s ON COMMIT DROP DEFINITION AS SELECT %s, CAST(0 AS NUMBER(19)) AS %s FROM %s WHERE 1 = 0"
	name = "ORA$PTT_" + name
	return sqldb.Interim{Name: name, Create: []string{fmt.Sprintf(create, name, sqldb.ColumnList(l, columns), number, source)}}
}

func (loadSQL) Update(target, source, match string, columns []string) string {
	return fmt.Sprintf("MERGE INTO %s t USING %s s ON (%s) WHEN MATCHED THEN UPDATE SET %s",
		target, source, match, sqldb.JoinEach(columns, "t.%[1]s = s.%[1]s", ", "))
}

func (loadSQL) Insert(target, columns, query string, _ bool) string {
	return sqldb.InsertInto(target, columns, query)
}

// OpenRows binds an array for each column, of the same texts that parameters travel as.
func (s *session) OpenRows(ctx context.Context, name string, columns []sqldb.TableColumn) (sqldb.RowWriter, error) {
	binds := make([]string, len(columns))
	for i, column := range columns {
		if binds[i] = ":" + strconv.Itoa(i+1); column.Native != "BLOB" {
			binds[i] = declare(sqldb.Parameter{Type: column.Type}).read(binds[i])
		}
	}
	insert := sqldb.InsertInto(name, sqldb.ColumnList(Dialect{}, columns), "VALUES ("+strings.Join(binds, ", ")+")")
	return &sqldb.Batcher[driver.Value]{
		Columns: columns, MaxRows: rowsPerInsert,
		Value: func(i int, c table.Cell) (driver.Value, error) { return loadValue(columns[i].Native, c), nil },
		Send: func(values []driver.Value) error {
			st := statement{kind: other, text: insert}
			for _, array := range sqldb.ByColumn(values, len(columns)) {
				st.arrays = append(st.arrays, goora.NewBatch(array))
			}
			_, err := s.Run(ctx, &script{statements: []statement{st}}, sqldb.Discard{})
			return err
		},
	}, nil
}

// loadValue gives all of a column's values one type, as an array needs.
func loadValue(native string, c table.Cell) driver.Value {
	switch native {
	case "BLOB":
		return goora.Blob{Data: []byte(c.Raw()), Valid: !c.IsNull()}
	case "CLOB":
		return goora.Clob{String: c.Raw(), Valid: !c.IsNull()}
	case "NCLOB":
		return goora.NClob{String: c.Raw(), Valid: !c.IsNull()}
	case "NCHAR", "NVARCHAR2":
		return goora.NVarChar(c.Raw())
	default:
		return encode(c)
	}
}
