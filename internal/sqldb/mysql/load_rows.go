package mysql

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

const (
	valuesPerInsert = 30_000
	rowsPerLoad     = 50_000
)

// strictSQL makes the server speak up about a value that it would change, and keep an id of 0.
const strictSQL = `SET sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO'),
	NAMES utf8mb4, sql_notes = 0, max_error_count = 64`

// A loadValue is a text, or NULL.
type loadValue struct {
	text  string
	valid bool
}

// A loader sends rows as text, with LOAD DATA or else with INSERT.
type loader struct {
	session  *session
	ctx      context.Context
	name     string
	columns  []sqldb.TableColumn
	readings []string // for each column, the SQL that turns the text ? into its value
	file     []byte
}

func (s *session) OpenRows(ctx context.Context, name string, columns []sqldb.TableColumn) (sqldb.RowWriter, error) {
	rows, err := sqldb.Select(ctx, Dialect{}, s, strictSQL+"; SELECT @@local_infile LIMIT 1")
	if err != nil {
		return nil, err
	}
	l := &loader{session: s, ctx: ctx, name: name, columns: columns}
	for _, column := range columns {
		l.readings = append(l.readings, reading(column))
	}
	b := &sqldb.Batcher[loadValue]{Columns: columns, Value: l.value, MaxRows: rowsPerLoad, Send: l.load}
	if len(rows) == 0 || sqldb.Number(rows[0][0]) == 0 {
		b.MaxRows, b.Send = valuesPerInsert/strings.Count(strings.Join(l.readings, ""), "?"), l.insert
	}
	return b, nil
}

func reading(c sqldb.TableColumn) string {
	switch {
	case c.Type == table.Bytes:
		return "UNHEX(?)"
	case c.Detail == "BIT":
		return "CAST(? AS UNSIGNED)"
	case c.Zoned:
		return "IF(? LIKE '%Z', CONVERT_TZ(CAST(REPLACE(?, 'Z', '') AS DATETIME(6)), '+00:00', @@time_zone), ?)"
	default:
		return "?"
	}
}

func (l *loader) value(i int, c table.Cell) (loadValue, error) {
	text, column := c.Raw(), &l.columns[i]
	switch c.Type() {
	case table.Boolean, table.Int16, table.Int32, table.Int64:
		text = strconv.FormatInt(c.Int(), 10)
	case table.Single, table.Double:
		text = strconv.FormatFloat(c.Float(), 'g', -1, 64)
	case table.Date:
		text = c.Time().Format(time.DateOnly)
	case table.DateTime:
		text = c.Time().Format(dateTimeLayout)
	case table.DateTimeOffset:
		text = c.Time().UTC().Format(dateTimeLayout) + "Z"
	case table.Timespan:
		text = formatTime(c.Span())
	case table.Bytes:
		text = hex.EncodeToString([]byte(text))
	case table.Decimal:
		if whole, fraction, _ := strings.Cut(text, "."); column.Precision == 0 && strings.Trim(fraction, "0") != "" {
			return loadValue{}, errors.New("it is not a whole number")
		} else if column.Precision == 0 {
			text = whole
		}
	case table.String:
		if (column.Detail == "ENUM" || column.Detail == "SET") && isPosition(text, column.Native) {
			return loadValue{}, errors.New("it is not one of the column's labels")
		}
	default:
	}
	return loadValue{text, !c.IsNull()}, nil
}

// isPosition reports whether the server would take a text for a label's number.
func isPosition(text, definition string) bool {
	_, err := strconv.Atoi(strings.TrimSpace(text))
	return err == nil && !strings.Contains(definition, "'"+text+"'")
}

// load offers the server one reader, under a name that no other can guess.
func (l *loader) load(values []loadValue) error {
	l.file = l.file[:0]
	for i, v := range values {
		separator := byte('\t')
		if (i+1)%len(l.columns) == 0 {
			separator = '\n'
		}
		if v.valid {
			l.file = append(sqldb.AppendEscaped(l.file, v.text), separator)
		} else {
			l.file = append(l.file, '\\', 'N', separator)
		}
	}
	reader := rand.Text()
	gomysql.RegisterReaderHandler(reader, func() io.Reader { return bytes.NewReader(l.file) })
	defer gomysql.DeregisterReaderHandler(reader)

	fields, set := sqldb.ColumnNames(Dialect{}, l.columns), ""
	for i, reading := range l.readings {
		if variable := fmt.Sprint("@pipelark_", i); reading != "?" {
			set += ", " + fields[i] + " = " + strings.ReplaceAll(reading, "?", variable)
			fields[i] = variable
		}
	}
	const load = "LOAD DATA LOCAL INFILE 'Reader::%s' INTO TABLE %s CHARACTER SET utf8mb4 " +
		"FIELDS TERMINATED BY X'09' ESCAPED BY X'5C' LINES TERMINATED BY X'0A' (%s)%s"
	return l.send(fmt.Sprintf(load, reader, l.name, strings.Join(fields, ", "), strings.Replace(set, ",", " SET", 1)))
}

// insert writes the values into the statement, which the server reads three
// times as fast as it prepares one with so many placeholders.
func (l *loader) insert(values []loadValue) error {
	b := fmt.Appendf(l.file[:0], "INSERT INTO %s (%s) VALUES ", l.name, sqldb.ColumnList(Dialect{}, l.columns))
	for row := range slices.Chunk(values, len(l.columns)) {
		b = append(b, '(')
		for i, v := range row {
			for rest, more := l.readings[i], true; more; {
				var sql string
				sql, rest, more = strings.Cut(rest, "?")
				if b = append(b, sql...); more {
					b = v.appendLiteral(b)
				}
			}
			b = append(b, ',')
		}
		b = append(b[:len(b)-1], "),"...)
	}
	l.file = b
	return l.send(string(b[:len(b)-1]))
}

// appendLiteral never writes a backslash, whose meaning depends on the session's settings.
func (v loadValue) appendLiteral(b []byte) []byte {
	switch {
	case !v.valid:
		return append(b, "NULL"...)
	case strings.Contains(v.text, `\`) || strings.Contains(v.text, "\x00"):
		return append(hex.AppendEncode(append(b, "_utf8mb4 X'"...), []byte(v.text)), '\'')
	default:
		return append(append(append(b, '\''), strings.ReplaceAll(v.text, "'", "''")...), '\'')
	}
}

// send fails on a warning: LOAD DATA LOCAL gives no more for a row that it drops or changes.
func (l *loader) send(statement string) error {
	_, err := l.session.execute(l.ctx, nil, func(_ context.Context, r *execution) error {
		if _, err := r.conn.exec(statement); err != nil {
			return err
		}
		warnings, err := r.conn.ask("SHOW WARNINGS LIMIT 1")
		if len(warnings) > 0 {
			return &gomysql.MySQLError{Number: uint16(sqldb.Number(warnings[0][1])), Message: warnings[0][2].Text()}
		}
		return err
	})
	refusal, ok := errors.AsType[*sqldb.Error](err)
	if !ok {
		return err
	}
	// The server counts within the statement, which would mislead.
	if at := regexp.MustCompile(` at row (\d+) \(error \d+\)$`).FindStringSubmatchIndex(refusal.Message); at != nil {
		row, _ := strconv.ParseInt(refusal.Message[at[2]:at[3]], 10, 64) // only digits
		refusal.Message = refusal.Message[:at[0]] + refusal.Message[at[3]:]
		return &sqldb.RowError{Row: row, Err: refusal}
	}
	return err
}
