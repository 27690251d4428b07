package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

// A conn is one physical connection. Its calls take no context, because the
// driver would answer one by hanging up and leave the statement running.
type conn struct {
	driver   driver.Conn
	hangUp   context.CancelFunc
	settings *gomysql.Config // the driver's own copy

	tinyAsBoolean bool
	id, server    string // what KILL needs

	owner    *database
	socket   net.Conn // nil if the connection cannot be reset
	standing string   // at the login
}

func (c *conn) Close() error {
	_ = c.driver.Close() // only a goodbye, which keeps the server from counting an abort
	c.hangUp()
	return nil
}

// exec runs a statement that returns no rows, and returns how many it wrote.
func (c *conn) exec(text string, values ...driver.Value) (written int64, err error) {
	var result driver.Result
	if len(values) == 0 {
		result, err = c.driver.(driver.ExecerContext).ExecContext(context.Background(), text, nil)
	} else {
		var prepared driver.Stmt
		if prepared, err = c.driver.Prepare(text); err != nil {
			return 0, err
		}
		defer prepared.Close()
		result, err = prepared.(driver.StmtExecContext).ExecContext(context.Background(), sqldb.Arguments(values))
	}
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// query runs a statement and passes on its result sets. Rows of a prepared
// statement come in binary, which alone keeps every digit of a FLOAT.
func (c *conn) query(to *relay, prepare bool, text string, values ...driver.Value) (err error) {
	var rows driver.Rows
	if !prepare && len(values) == 0 {
		rows, err = c.driver.(driver.QueryerContext).QueryContext(context.Background(), text, nil)
	} else {
		var prepared driver.Stmt
		if prepared, err = c.driver.Prepare(text); err != nil {
			return err
		}
		defer prepared.Close()
		rows, err = prepared.(driver.StmtQueryContext).QueryContext(context.Background(), sqldb.Arguments(values))
	}
	if err != nil {
		return err
	}
	defer rows.Close() // after a refusal this reads on until the server stops
	for err == nil {
		if err = c.readSet(rows, to); err == nil {
			err = rows.(driver.RowsNextResultSet).NextResultSet()
		}
	}
	if errors.Is(err, io.EOF) && to.refusal == nil {
		return nil
	}
	return err
}

func (c *conn) readSet(rows driver.Rows, to *relay) error {
	// Only with this setting does the driver tell a TINYINT(1), but it would also read 2 as true.
	_ = c.settings.Apply(gomysql.TinyInt1IsBool(c.tinyAsBoolean))
	fields := describe(rows)
	_ = c.settings.Apply(gomysql.TinyInt1IsBool(false))

	columns := make([]table.Column, len(fields))
	for i, f := range fields {
		columns[i] = f.Column
	}
	return sqldb.ReadRows(rows, columns, to, func(i int, v driver.Value) (table.Cell, error) { return fields[i].cell(v), nil })
}

// ask runs a query of our own and returns its rows.
func (c *conn) ask(text string, values ...driver.Value) ([][]table.Cell, error) {
	var answer sqldb.Answer
	err := c.query(&relay{Receiver: &answer, stop: func(error) {}}, false, text, values...)
	return answer.Rows, err
}

// askRow is like ask for a query that gives one row.
func (c *conn) askRow(selectList string) ([]table.Cell, error) {
	rows, err := c.ask("SELECT " + selectList + " LIMIT 1") // whatever sql_select_limit says
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, gomysql.ErrMalformPkt
	}
	return rows[0], nil
}

// A relay stops the statement when its receiver refuses something.
type relay struct {
	sqldb.Receiver
	stop       context.CancelCauseFunc
	refusal    error
	sets, rows int64
}

func (r *relay) Columns(columns []table.Column) error {
	r.sets++
	return r.check(r.Receiver.Columns(columns))
}

func (r *relay) Row(row []table.Cell) error {
	r.rows++
	return r.check(r.Receiver.Row(row))
}

func (r *relay) check(err error) error {
	if err != nil {
		r.refusal = err
		r.stop(err)
	}
	return err
}
