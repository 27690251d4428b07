package sqljournal

import (
	"context"
	"database/sql"
	"encoding/base64"
	"encoding/json/v2"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/record"
)

// A query gathers the parameters and conditions of one statement.
type query struct {
	dialect    *Dialect
	gone       []string // owners
	args       []any
	conditions []string
}

func (j *Journal) newQuery(gone []string) *query { return &query{dialect: &j.dialect, gone: gone} }

// arg returns the placeholder of a new parameter.
func (q *query) arg(v any) string {
	q.args = append(q.args, v)
	return "$" + strconv.Itoa(len(q.args))
}

// where adds a condition, in which each %s stands for a value.
func (q *query) where(condition string, values ...any) {
	for _, v := range values {
		condition = strings.Replace(condition, "%s", q.arg(v), 1)
	}
	q.require(condition)
}

func (q *query) require(condition string) { q.conditions = append(q.conditions, condition) }

func (q *query) whereClause() string {
	if len(q.conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(q.conditions, " AND ")
}

func (q *query) among(column string, values []string) string {
	if len(values) == 1 { // which lets an index give the order
		return column + " = " + q.arg(values[0])
	}
	return column + " " + fmt.Sprintf(q.dialect.Among, q.arg(q.dialect.List(convert(values, storableText))))
}

// abandoned is the condition that a run's process has died before it ended.
func (q *query) abandoned() string {
	if len(q.gone) == 0 {
		return "false"
	}
	return "(runs.ended IS NULL AND " + q.among("owner", q.gone) + ")"
}

// status is a run's status as it is shown.
func (q *query) status() string {
	if len(q.gone) == 0 {
		return "runs.status"
	}
	return "CASE WHEN " + q.abandoned() + " THEN 'Interrupted' ELSE runs.status END"
}

func (q *query) within(column string, span record.Span, number func(time.Time) int64) {
	if !span.From.IsZero() {
		q.where(column+" >= %s", number(span.From))
	}
	if !span.To.IsZero() {
		q.where(column+" <= %s", number(span.To))
	}
}

// page ends a statement that lists rows by some columns, from after the values of those, if any.
func (q *query) page(columns []string, after []any, ascending bool, limit int) string {
	beyond, direction := " < ", " DESC"
	if ascending {
		beyond, direction = " > ", " ASC"
	}
	if after != nil {
		q.require("(" + strings.Join(columns, ", ") + ")" + beyond + "(" + strings.Join(convert(after, q.arg), ", ") + ")")
	}
	text := q.whereClause() + " ORDER BY " + strings.Join(columns, direction+", ") + direction
	if limit > 0 {
		text += " LIMIT " + strconv.Itoa(limit)
	}
	return text
}

// A cursor is the place of a row in one order of a list.
type cursor struct {
	Order  string `json:"o"`
	Text   string `json:"s,omitzero"`
	Time   int64  `json:"t"`
	Number int64  `json:"n"`
}

func (c cursor) String() string {
	c.Text = storableText(c.Text)
	text, _ := json.Marshal(c) // it holds nothing that could fail
	return base64.RawURLEncoding.EncodeToString(text)
}

func readCursor(text, order string) (c cursor, err error) {
	decoded, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || json.Unmarshal(decoded, &c) != nil || c.Order != order {
		return c, record.ErrCursor
	}
	return c, nil
}

// storableText replaces what a database may refuse in text, and a server's message may well hold.
func storableText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

func storable(args []any) []any {
	for i, arg := range args {
		if text, ok := arg.(string); ok && storableText(text) != text {
			args[i] = storableText(text)
		}
	}
	return args
}

func convert[From, To any](all []From, one func(From) To) []To {
	converted := make([]To, len(all))
	for i, v := range all {
		converted[i] = one(v)
	}
	return converted
}

func statusText(s record.Status) string { return string(s) }

func (j *Journal) each(ctx context.Context, take func(*sql.Rows) error, text string, args ...any) error {
	rows, err := j.reader.rows(ctx, text, storable(args))
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := take(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (j *Journal) row(ctx context.Context, text string, args ...any) *sql.Row {
	return j.reader.row(ctx, text, storable(args))
}

func (j *Journal) texts(ctx context.Context, text string, args ...any) (all []string, err error) {
	err = j.each(ctx, func(rows *sql.Rows) error {
		all = append(all, "")
		return rows.Scan(&all[len(all)-1])
	}, text, args...)
	return all, err
}

// distinct defines the table names(name) as the values of an indexed column, and
// one null. It steps from each to the next, where DISTINCT would read every row.
func distinct(column, table string) string {
	return fmt.Sprintf(`WITH RECURSIVE names (name) AS (SELECT min(%[1]s) FROM %[2]s
		UNION ALL SELECT (SELECT min(%[1]s) FROM %[2]s WHERE %[1]s > names.name) FROM names WHERE name IS NOT NULL) `, column, table)
}

func fromMicros(n sql.NullInt64) time.Time {
	if !n.Valid {
		return time.Time{}
	}
	return time.UnixMicro(n.Int64).UTC()
}
