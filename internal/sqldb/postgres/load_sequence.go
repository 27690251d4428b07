package postgres

import (
	"context"
	"fmt"

	"github.com/pipelark/pipelark/internal/sqldb"
)

// sequenceSQL takes a lock that keeps two loads from setting a sequence at once,
// when the lower number could win.
const sequenceSQL = `
SELECT seqincrement > 0, seqmin, seqmax,
  pg_catalog.has_sequence_privilege(seqrelid, 'SELECT') AND pg_catalog.has_sequence_privilege(seqrelid, 'UPDATE')
    AND pg_catalog.has_column_privilege(@a2::text, @a3::text, 'SELECT'),
  pg_catalog.pg_advisory_xact_lock(tableoid::int4, seqrelid::int4)
FROM pg_catalog.pg_sequence WHERE seqrelid = @a1::regclass`

// advanceSQL takes the sequence, max or min, the column, the table, the sequence's range, and >= or <=.
const advanceSQL = `
SELECT pg_catalog.setval(@a1::regclass, t.edge)
FROM %s s, (SELECT %s(%s) AS edge FROM %s WHERE %[3]s BETWEEN %[5]d AND %d) t WHERE t.edge %s s.last_value`

// NumberPast implements [sqldb.Numberer]. As on SQL Server, numbering never goes back.
func (s *session) NumberPast(ctx context.Context, t sqldb.Table, columns []sqldb.TableColumn) (warnings []string, _ error) {
	for _, column := range columns {
		detail, _ := column.Detail.(sinkType)
		if detail.sequence == "" {
			continue
		}
		name := quote(t.Schema, t.Name)
		rows, err := sqldb.Select(ctx, Dialect{}, s, sequenceSQL, detail.sequence, name, column.Name)
		if err != nil {
			return nil, err
		}
		if len(rows) == 0 || !rows[0][3].Bool() {
			warnings = append(warnings, fmt.Sprintf("the sequence %s was not moved past the values of column '%s', so it may give them again; "+
				"grant SELECT and UPDATE on it, and SELECT on the column", detail.sequence, column.Name))
			continue
		}
		edge, reaches := "max", ">="
		if ascending := rows[0][0].Bool(); !ascending {
			edge, reaches = "min", "<="
		}
		advance := fmt.Sprintf(advanceSQL, detail.sequence, edge, quote(column.Name), name, rows[0][1].Int(), rows[0][2].Int(), reaches)
		if _, err := sqldb.Select(ctx, Dialect{}, s, advance, detail.sequence); err != nil {
			return nil, err
		}
	}
	return warnings, nil
}
