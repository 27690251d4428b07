package snowflake

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

// valuesPerInsert stays below the 65,280 at which the driver creates a stage,
// since that would commit the load.
const valuesPerInsert = 65_000

// ColumnName implements [sqldb.BulkDialect].
func (Dialect) ColumnName(name string) string { return quote(name) }

// Read implements [sqldb.BulkDialect].
func (Dialect) Read(r sqldb.Read) (sqldb.Batch, error) {
	if !slices.Contains([]sqldb.Isolation{sqldb.DefaultIsolation, sqldb.ReadUncommitted, sqldb.ReadCommitted}, r.Isolation) {
		return nil, &sqldb.Error{Message: fmt.Sprintf("Snowflake has no isolation level %s", r.Isolation), Hint: "remove isolationLevel"}
	}
	r.Isolation = sqldb.DefaultIsolation
	return sqldb.PlainRead{Read: r, Catalog: tables()}, nil
}

type loadSQL struct{ Dialect }

func (*session) LoadSQL() sqldb.LoadSQL { return loadSQL{} }

// Begin may be repeated: Snowflake ignores a BEGIN inside a transaction.
func (s *session) Begin(ctx context.Context, _ sqldb.Batch) error {
	return sqldb.Exec(ctx, Dialect{}, s, "BEGIN")
}

func (loadSQL) ColumnType(c table.Column) string {
	if c.Type == table.Decimal {
		precision, scale := sqldb.DecimalWithin(c, mostDigits)
		return fmt.Sprintf("NUMBER(%d,%d)", precision, min(scale, mostDigits-1))
	}
	return cmp.Or([...]string{
		table.Boolean: "BOOLEAN", table.Int16: "NUMBER(5)", table.Int32: "NUMBER(10)", table.Int64: "NUMBER(19)",
		table.Single: "FLOAT", table.Double: "FLOAT", table.Bytes: "BINARY", table.JSON: "VARCHAR",
		table.DateTime: "TIMESTAMP_NTZ", table.DateTimeOffset: "TIMESTAMP_TZ", table.Date: "DATE", table.Timespan: "TIME",
	}[c.Type], "VARCHAR")
}

func (loadSQL) CreateSchema(name string) []string {
	return []string{"CREATE SCHEMA IF NOT EXISTS " + quote(name)}
}

// Interim needs no Drop, since the table ends with its session.
func (l loadSQL) Interim(name, source string, columns []sqldb.TableColumn, number string) sqldb.Interim {
	name = quote(name)
	create := fmt.Sprintf("CREATE TEMPORARY TABLE %s AS SELECT %s, 0::BIGINT AS %s FROM %s LIMIT 0", name, sqldb.ColumnList(l, columns), number, source)
	return sqldb.Interim{Name: name, Create: []string{create}}
}

func (loadSQL) Update(target, source, match string, columns []string) string {
	return sqldb.UpdateFrom(target, source, match, columns)
}

func (loadSQL) Insert(target, columns, query string, _ bool) string {
	return sqldb.InsertInto(target, columns, query)
}

// OpenRows begins again, because creating a table commits.
func (s *session) OpenRows(ctx context.Context, name string, columns []sqldb.TableColumn) (sqldb.RowWriter, error) {
	for _, column := range columns {
		if slices.Contains([]string{"VARIANT", "OBJECT", "ARRAY", "MAP"}, column.Native) {
			return nil, &sqldb.Error{
				Message: fmt.Sprintf("copying into column '%s', of type %s, is not supported", column.Name, column.Native),
				Hint:    "copy into a VARCHAR, and convert it with PARSE_JSON in a script",
			}
		}
	}
	return &sqldb.Batcher[any]{
		Columns: columns, MaxRows: valuesPerInsert / len(columns),
		Value: func(_ int, c table.Cell) (any, error) { return loadValue(c), nil },
		Send:  func(values []any) error { return s.insert(ctx, name, columns, values) },
	}, s.Begin(ctx, nil)
}

func (s *session) insert(ctx context.Context, name string, columns []sqldb.TableColumn, values []any) error {
	st, binds := statement{hidden: true}, make([]string, len(columns))
	for i, array := range sqldb.ByColumn(values, len(columns)) {
		// The driver calls an array of NULLs numbers, which few types take. One array must stay, to count the rows.
		if binds[i] = "NULL"; slices.ContainsFunc(array, func(v any) bool { return v != nil }) || i == len(columns)-1 && len(st.arguments) == 0 {
			bound, err := gosnowflake.Array(array)
			if err != nil {
				return err
			}
			binds[i], st.arguments = "?", append(st.arguments, driver.NamedValue{Ordinal: len(st.arguments) + 1, Value: bound})
		}
	}
	st.text = sqldb.InsertInto(name, sqldb.ColumnList(Dialect{}, columns), "VALUES ("+strings.Join(binds, ", ")+")")
	_, err := s.Run(ctx, &script{statements: []statement{st}}, sqldb.Discard{})
	return err
}

// loadValue is text for the server to convert, since the driver has no decimals.
func loadValue(c table.Cell) any {
	const clock = "15:04:05.999999999"
	switch c.Type() {
	case table.Null:
		return nil
	case table.Bytes:
		return []byte(c.Raw())
	case table.Single, table.Double:
		return strings.Replace(c.Text(), "Infinity", "inf", 1)
	case table.Date:
		return c.Time().Format(time.DateOnly)
	case table.DateTime:
		return c.Time().Format(time.DateOnly + " " + clock)
	case table.DateTimeOffset:
		return c.Time().Format(time.DateOnly + " " + clock + " -07:00")
	case table.Timespan:
		return time.Time{}.Add(c.Span()).Format(clock)
	default:
		return c.Text()
	}
}
