package sqldb

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/table"
)

// The columns that staging adds: a row's number, and its place among those with its keys.
const (
	numberColumn = "pipelark_row"
	rankColumn   = "pipelark_rank"
)

// staging is the interim table of an upsert, or of an insert that skips
// duplicates or is [Description.Indirect].
type staging struct {
	Interim
	target  string
	columns []TableColumn // the load's, then the row's number
	names   []string      // the load's columns, quoted
	keys    []string      // quoted
}

// stage makes an interim table if the load needs one.
func (l *Load) stage(ctx context.Context, target string) (*staging, error) {
	keys, err := l.keys()
	if err != nil || len(keys) == 0 && !l.found.Indirect {
		return nil, err
	}
	number := TableColumn{Name: numberColumn, Type: table.Int64}
	number.Native = l.sql.ColumnType(number.Column)
	s := &staging{target: target, keys: keys, columns: append(slices.Clone(l.options.Columns), number)}
	s.names = ColumnNames(l.sql, l.options.Columns)
	s.Interim = l.sql.Interim("pipelark_"+strings.ToLower(rand.Text()[:16]), target, l.options.Columns, l.sql.ColumnName(numberColumn))
	return s, l.exec(ctx, s.Create...)
}

// keys returns the quoted columns that identify a row, or none if no row needs finding.
func (l *Load) keys() ([]string, error) {
	if !l.options.Upsert && l.options.Duplicate == nil {
		return nil, nil
	}
	names := l.options.Keys
	if !l.options.Upsert || len(names) == 0 {
		names = nil
		for _, column := range l.found.Columns {
			if column.PrimaryKey {
				names = append(names, column.Name)
			}
		}
	}
	if l.options.Upsert && len(names) == 0 {
		return nil, &Error{Message: fmt.Sprintf("table %s has no primary key to upsert by", l.found.Table), Hint: "list the columns that identify a row in upsertSettings.keys"}
	}
	keys := make([]string, len(names))
	for i, name := range names {
		at := FindColumn(l.options.Columns, name)
		switch {
		case at >= 0:
			keys[i] = l.sql.ColumnName(l.options.Columns[at].Name)
		case l.options.Upsert:
			return nil, &Error{Message: fmt.Sprintf("the upsert's key '%s' is not among the columns that are copied", name), Hint: "map a source column to it, or change upsertSettings.keys"}
		default:
			return nil, nil // the database supplies the key
		}
	}
	return keys, nil
}

// FindColumn returns the index of the column of that name, in its own letter
// case if there is one, or -1.
func FindColumn(columns []TableColumn, name string) int {
	if i := slices.IndexFunc(columns, func(c TableColumn) bool { return c.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(columns, func(c TableColumn) bool { return strings.EqualFold(c.Name, name) })
}

// merge moves the interim rows to the table.
func (l *Load) merge(ctx context.Context) (skipped int64, err error) {
	s, source := l.staging, l.staging.Name+" s"
	if len(s.keys) > 0 {
		if err := l.exec(ctx, s.Filled...); err != nil {
			return 0, err
		}
		if source, skipped, err = l.matchKeys(ctx); err != nil {
			return 0, err
		}
	}
	rows := fmt.Sprintf("SELECT %s FROM %s ORDER BY s.%s", JoinEach(s.names, "s.%s", ", "), source, l.sql.ColumnName(numberColumn))
	identity := slices.ContainsFunc(s.columns, func(c TableColumn) bool { return c.Identity })
	return skipped, l.exec(ctx, l.sql.Insert(s.target, strings.Join(s.names, ", "), rows, identity))
}

// matchKeys updates or reports the rows whose keys are taken, and returns what
// follows FROM to select the rest. No statement names the interim table twice,
// which MySQL cannot do.
func (l *Load) matchKeys(ctx context.Context) (rest string, skipped int64, err error) {
	s, number, rank := l.staging, l.sql.ColumnName(numberColumn), l.sql.ColumnName(rankColumn)
	list, order := strings.Join(s.names, ", "), "ASC"
	if l.options.Upsert {
		order = "DESC"
	}
	ranked := fmt.Sprintf("(SELECT %s, %s, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY %[2]s %[4]s) AS %s FROM %s)",
		list, number, strings.Join(s.keys, ", "), order, rank, s.Name)
	match := JoinEach(s.keys, "t.%[1]s = s.%[1]s", " AND ")
	// For NOT EXISTS, SQLite would scan the table once for each row, unless the keys have an index.
	joined := fmt.Sprintf("%s s LEFT JOIN %s t ON %s", ranked, s.target, match)
	fresh := fmt.Sprintf("(s.%s = 1 OR %s) AND t.%s IS NULL", rank, JoinEach(s.keys, "s.%s IS NULL", " OR "), s.keys[0])

	if updated := l.updatedColumns(); len(updated) > 0 {
		err = l.exec(ctx, l.sql.Update(s.target, fmt.Sprintf("(SELECT * FROM %s r WHERE %s = 1)", ranked, rank), match, updated))
	} else if !l.options.Upsert {
		duplicates := fmt.Sprintf("SELECT s.%s, %s FROM %s WHERE NOT (%s) ORDER BY s.%[1]s", number, JoinEach(s.names, "s.%s", ", "), joined, fresh)
		err = Query(ctx, l.sql, l.session, Block{Text: duplicates}, func(row []table.Cell) error {
			skipped++
			return l.options.Duplicate(int64(Number(row[0])), row[1:])
		})
	}
	return joined + " WHERE " + fresh, skipped, err
}

// updatedColumns are those that an upsert sets. A row keeps the number that the database gave it.
func (l *Load) updatedColumns() (names []string) {
	for i, name := range l.staging.names {
		if l.options.Upsert && !l.options.Columns[i].Identity && !slices.Contains(l.staging.keys, name) {
			names = append(names, name)
		}
	}
	return names
}

// JoinEach formats each name and joins the results.
func JoinEach(names []string, format, separator string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = fmt.Sprintf(format, name)
	}
	return strings.Join(parts, separator)
}

// UpdateFrom is [LoadSQL.Update] for the dialects that have UPDATE ... FROM.
func UpdateFrom(target, source, match string, columns []string) string {
	return fmt.Sprintf("UPDATE %s AS t SET %s FROM %s s WHERE %s", target, JoinEach(columns, "%[1]s = s.%[1]s", ", "), source, match)
}

// InsertInto is [LoadSQL.Insert] for the dialects that keep given identities unasked.
func InsertInto(target, columns, query string) string {
	return fmt.Sprintf("INSERT INTO %s (%s) %s", target, columns, query)
}
