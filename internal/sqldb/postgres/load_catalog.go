package postgres

import (
	"context"
	"encoding/json"
	"math"
	"time"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

const schemasSQL = `SELECT nspname FROM pg_catalog.pg_namespace WHERE lower(nspname::text COLLATE "default") = lower(@a1)`

// tablesSQL looks in the schema a2, or on the search path.
const tablesSQL = `
SELECT c.relname FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE lower(c.relname::text COLLATE "default") = lower(@a1) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
  AND (n.nspname = @a2 OR @a2 = '' AND pg_catalog.pg_table_is_visible(c.oid))`

// columnsSQL follows domains to their base types. COPY cannot write through a
// view, a rule or row security.
const columnsSQL = `
WITH RECURSIVE base(position, type, modifier, required) AS (
  SELECT attnum, atttypid, atttypmod, attnotnull FROM pg_catalog.pg_attribute
  WHERE attrelid = pg_catalog.to_regclass(@a1) AND attnum > 0 AND NOT attisdropped
  UNION ALL
  SELECT b.position, t.typbasetype, greatest(b.modifier, t.typtypmod), b.required OR t.typnotnull
  FROM base b JOIN pg_catalog.pg_type t ON t.oid = b.type AND t.typtype = 'd')
SELECT a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod), b.type, b.modifier, b.required,
  a.attidentity <> '', a.attgenerated <> '',
  EXISTS (SELECT FROM pg_catalog.pg_constraint k WHERE k.conrelid = c.oid AND k.contype = 'p' AND a.attnum = ANY (k.conkey)),
  c.relkind = 'v' OR c.relhasrules OR pg_catalog.row_security_active(c.oid),
  CASE t.typtype WHEN 'e' THEN ARRAY(SELECT enumlabel FROM pg_catalog.pg_enum WHERE enumtypid = t.oid) END,
  CASE t.typcategory WHEN 'A' THEN t.typelem END,
  scale(1::money::numeric), 1.5::money::text LIKE '%1,5%',
  CASE WHEN b.type IN (20, 21, 23) THEN pg_catalog.pg_get_serial_sequence(@a1, a.attname) END
FROM base b
JOIN pg_catalog.pg_type t ON t.oid = b.type AND t.typtype <> 'd'
JOIN pg_catalog.pg_class c ON c.oid = pg_catalog.to_regclass(@a1)
JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum = b.position
ORDER BY b.position`

// A sinkType is the Detail of a column.
type sinkType struct {
	columnType
	labels       map[string]bool // of an enum
	element      uint32          // of an array
	decimalComma bool            // of money
	sequence     string          // of an identity or serial column, quoted
}

func tables() sqldb.Catalog {
	fold := func(name string) string { return folded(sqldb.NamePart{Text: name}) }
	return sqldb.Catalog{Dialect: Dialect{}, Schemas: schemasSQL, Tables: tablesSQL, Fold: fold}
}

func (s *session) Describe(ctx context.Context, t sqldb.Table) (sqldb.Description, error) {
	d, err := tables().Find(ctx, s, t)
	if err != nil {
		return d, err
	}
	rows, err := sqldb.Select(ctx, Dialect{}, s, columnsSQL, quote(d.Schema, d.Name))
	for _, row := range rows {
		column := sqldb.TableColumn{
			Native: row[1].Raw(), Nullable: !row[4].Bool(), Identity: row[5].Bool(), Generated: row[6].Bool(), PrimaryKey: row[7].Bool(),
		}
		detail := sinkType{columnType: columnType{uint32(row[2].Int()), int32(row[3].Int())}, element: uint32(row[10].Int())}
		column.Name, d.Indirect, detail.sequence = row[0].Raw(), row[8].Bool(), row[13].Raw()
		if detail.labels, err = labelSet(row[9]); err != nil {
			break
		}
		detail.limit(&column)
		if detail.oid == moneyOID {
			column.Precision, column.Scale, detail.decimalComma = 19, int(row[11].Int()), row[12].Bool()
		}
		column.Detail = detail
		d.Columns = append(d.Columns, column)
	}
	return d, err
}

func labelSet(list table.Cell) (map[string]bool, error) {
	if list.IsNull() {
		return nil, nil
	}
	var labels []string
	err := json.Unmarshal([]byte(list.Raw()), &labels)
	set := make(map[string]bool, len(labels))
	for _, label := range labels {
		set[label] = true
	}
	return set, err
}

// limit gives a column its interim type and says what it holds.
func (t sinkType) limit(c *sqldb.TableColumn) {
	c.Type, _ = resultType(t.oid)
	c.Precision, c.Scale = t.digits()
	if c.SecondDigits = 6; t.modifier >= 0 {
		c.SecondDigits = min(int(t.modifier&0xffff), 6)
	}
	switch t.oid {
	case charOID, varcharOID:
		c.Length = max(int(t.modifier)-4, 0)
	case oneCharOID:
		c.Length = 1
	case nameOID:
		c.Length = 63
	case oidOID:
		c.LimitInt(0, math.MaxUint32)
	case timeOID:
		c.Min, c.Max = table.SpanCell(0), table.SpanCell(24*time.Hour)
	case numericOID:
		c.Special = func(text string) bool { return specialNumeric(text) != 0 }
	case dateOID, timestampOID, timestamptzOID:
		c.Special = func(text string) bool { _, ok := specialTime(text, t.oid); return ok }
	case intervalOID:
		c.Special = func(string) bool { return true } // the server reads "1 mon"
	}
	if t.element != 0 {
		c.Type, c.Special = table.JSON, func(text string) bool { return text != "" && (text[0] == '{' || text[0] == '[') }
	}
}
