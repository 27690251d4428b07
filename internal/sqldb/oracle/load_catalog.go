package oracle

import (
	"cmp"
	"context"
	"strings"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

const owner = "NVL(:a2, SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA'))"

func tables() sqldb.Catalog {
	return sqldb.Catalog{
		Dialect: Dialect{},
		Schemas: "SELECT username FROM all_users WHERE UPPER(username) = UPPER(:a1)",
		Tables: "SELECT object_name FROM all_objects WHERE UPPER(object_name) = UPPER(:a1) " +
			"AND object_type IN ('TABLE', 'VIEW', 'SYNONYM') AND owner = " + owner,
		Fold: strings.ToUpper,
	}
}

const columnsSQL = `
SELECT c.column_name, c.data_type, c.nullable, c.identity_column, c.virtual_column, c.data_precision, c.data_scale,
  CASE c.data_type WHEN 'RAW' THEN c.data_length ELSE c.char_length END,
  (SELECT COUNT(*) FROM all_constraints k JOIN all_cons_columns m ON m.owner = k.owner AND m.constraint_name = k.constraint_name
   WHERE k.owner = c.owner AND k.table_name = c.table_name AND k.constraint_type = 'P' AND m.column_name = c.column_name)
FROM all_tab_cols c WHERE c.table_name = :a1 AND c.hidden_column = 'NO' AND c.owner = ` + owner + ` ORDER BY c.column_id`

func (s *session) Describe(ctx context.Context, t sqldb.Table) (sqldb.Description, error) {
	d, err := tables().Find(ctx, s, t)
	if err != nil {
		return d, err
	}
	rows, err := sqldb.Select(ctx, Dialect{}, s, columnsSQL, d.Name, d.Schema)
	for _, row := range rows {
		c := sqldb.TableColumn{
			Name: row[0].Raw(), Type: typeNamed(row[1].Raw()), Native: row[1].Raw(),
			Nullable: row[2].Raw() == "Y", Identity: row[3].Raw() == "YES", Generated: row[4].Raw() == "YES",
			Length: sqldb.Number(row[7]), PrimaryKey: sqldb.Number(row[8]) > 0,
		}
		if scale := sqldb.Number(row[6]); c.Type != table.Decimal {
			c.SecondDigits = scale
		} else if !row[6].IsNull() && scale >= 0 {
			c.Precision, c.Scale = max(cmp.Or(sqldb.Number(row[5]), maxPrecision), scale), scale
		}
		d.Columns = append(d.Columns, c)
	}
	return d, err
}

// typeNamed goes by the dictionary's names.
func typeNamed(name string) table.Type {
	switch {
	case name == "NUMBER" || name == "FLOAT":
		return table.Decimal
	case name == "BINARY_FLOAT":
		return table.Single
	case name == "BINARY_DOUBLE":
		return table.Double
	case name == "BOOLEAN":
		return table.Boolean
	case name == "RAW" || name == "BLOB":
		return table.Bytes
	case strings.HasSuffix(name, "TIME ZONE"):
		return table.DateTimeOffset
	case name == "DATE" || strings.HasPrefix(name, "TIMESTAMP"):
		return table.DateTime
	case strings.HasPrefix(name, "INTERVAL DAY"):
		return table.Timespan
	default:
		return table.String
	}
}
