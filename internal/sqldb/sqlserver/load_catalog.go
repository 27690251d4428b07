package sqlserver

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

func tables() sqldb.Catalog {
	return sqldb.Catalog{
		Dialect: Dialect{},
		Schemas: "SELECT name FROM sys.schemas WHERE LOWER(name) = LOWER(@a1)",
		Tables: `SELECT name FROM sys.objects WHERE LOWER(name) = LOWER(@a1) AND type IN ('U', 'V')
			AND SCHEMA_NAME(schema_id) IN (@a2, CASE @a2 WHEN '' THEN SCHEMA_NAME() END, CASE @a2 WHEN '' THEN 'dbo' END)`,
		Fold: func(name string) string { return name },
	}
}

// columnsSQL gives the base of an alias type, and no name for that of a CLR type.
const columnsSQL = `
SELECT c.name, COALESCE(TYPE_NAME(c.system_type_id), ''), c.max_length, c.precision, c.scale, c.is_nullable, c.is_identity, c.is_computed,
  (SELECT COUNT(*) FROM sys.indexes i JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
   WHERE i.object_id = c.object_id AND i.is_primary_key = 1 AND k.column_id = c.column_id AND k.key_ordinal > 0),
  CAST(COLLATIONPROPERTY(c.collation_name, 'CodePage') AS int), CAST(SERVERPROPERTY('Babelfish') AS int)
FROM sys.columns c WHERE c.object_id = OBJECT_ID(@a1) ORDER BY c.column_id`

// A sinkType is the Detail of a column.
type sinkType struct {
	size     int    // the most bytes of a text; 0 for no limit
	codePage int    // of text that is not UTF-16
	carrier  string // the type in an interim table, if bulk copy cannot carry the column's own

	babelfish bool
}

func (s *session) Describe(ctx context.Context, t sqldb.Table) (sqldb.Description, error) {
	d, err := tables().Find(ctx, s, t)
	if err != nil {
		return d, err
	}
	rows, err := sqldb.Select(ctx, Dialect{}, s, columnsSQL, quote(d.Schema, d.Name))
	for _, row := range rows {
		c := sqldb.TableColumn{
			Native: row[1].Raw(), Nullable: row[5].Bool(), Identity: row[6].Bool(), Generated: row[7].Bool(), PrimaryKey: row[8].Bool(),

			Name: row[0].Raw()}
		detail := limit(&c, max(int(row[2].Int()), 0), int(row[3].Int()), int(row[4].Int()), int(row[9].Int()))
		// Without an error, Babelfish misreads the shorter forms of a decimal and drops a microsecond from some times.
		if detail.babelfish = row[10].Bool(); detail.babelfish && strings.HasPrefix(c.Native, "decimal") {
			detail.carrier = fmt.Sprintf("decimal(%d,%d)", maxPrecision, c.Scale)
		} else if detail.babelfish && c.Type == table.Timespan {
			detail.carrier = "nvarchar(16)"
		}
		c.Detail, d.Indirect = detail, d.Indirect || detail.carrier != ""
		d.Columns = append(d.Columns, c)
	}
	return d, err
}

// limit gives a column its interim type and says what it holds.
func limit(c *sqldb.TableColumn, size, precision, scale, codePage int) (detail sinkType) {
	decimal := func(text string) table.Cell { return table.TextCell(table.Decimal, text) }
	day := func(year int, month time.Month, day int, clock time.Duration) table.Cell {
		return table.TimeCell(table.DateTime, time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Add(clock))
	}
	c.Type, c.SecondDigits = interimType(strings.ToUpper(c.Native)), min(scale, 7)
	switch c.Native {
	case "tinyint":
		c.LimitInt(0, math.MaxUint8)
	case "real", "float":
		c.LimitFinite()
	case "decimal", "numeric":
		c.Type, c.Precision, c.Scale, c.Native = table.Decimal, precision, scale, fmt.Sprintf("decimal(%d,%d)", precision, scale)
	case "money":
		c.Precision, c.Scale, c.Min, c.Max = 19, 4, decimal("-922337203685477.5808"), decimal("922337203685477.5807")
	case "smallmoney":
		c.Precision, c.Scale, c.Min, c.Max = 10, 4, decimal("-214748.3648"), decimal("214748.3647")
	case "datetime":
		c.Floor, c.Min, c.Max = floorToTick, day(1753, 1, 1, 0), day(9999, 12, 31, 24*time.Hour-1)
	case "smalldatetime":
		c.Floor = func(when time.Time) time.Time { return when.Truncate(time.Minute) }
		c.Min, c.Max = day(1900, 1, 1, 0), day(2079, 6, 6, 24*time.Hour-time.Minute)
	case "time":
		c.Min, c.Max = table.SpanCell(0), table.SpanCell(24*time.Hour-100)
	case "char", "varchar":
		c.Length, detail = size, sinkType{size: size, codePage: max(codePage, 1)}
	case "text":
		detail.codePage = max(codePage, 1)
	case "nchar", "nvarchar":
		c.Length, detail.size = size/2, size
	case "binary", "varbinary":
		c.Length = size
	case "timestamp", "rowversion":
		c.Generated = true
	case "sql_variant", "json", "vector":
		c.Type, detail.carrier = table.String, "nvarchar(max)"
		if c.Native == "sql_variant" {
			c.Length, detail = shortString, sinkType{size: 2 * shortString, carrier: "nvarchar(4000)"}
		}
	}
	return detail
}

// floorToTick gives a time that datetime holds: its milliseconds end in 0, 3 or 7.
func floorToTick(when time.Time) time.Time {
	whole := when.Truncate(10 * time.Millisecond)
	switch rest := when.Sub(whole); {
	case rest >= 7*time.Millisecond:
		return whole.Add(7 * time.Millisecond)
	case rest >= 3*time.Millisecond:
		return whole.Add(3 * time.Millisecond)
	default:
		return whole
	}
}
