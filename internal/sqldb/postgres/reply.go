package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

// A reply is what the server says about one batch.
type reply struct {
	session *session
	batch   *batch
	to      sqldb.Receiver
	abandon context.CancelFunc // stops the batch on the server

	take    func(values [][]byte) error // if set, takes the rows instead of the receiver
	copying chan struct{}               // if set, is closed when the server waits for COPY data

	columns  []table.Column
	types    []columnType
	decoders []decoder
	row      []table.Cell
	sawRow   bool
	finished int // statements
	outcome  sqldb.Outcome

	refusal *pgproto3.ErrorResponse
	ownErr  error // of the receiver, or of reading a value
	readErr error
}

// read consumes the reply, and reports whether the connection lasted to its end.
func (r *reply) read() bool {
	for {
		received, err := r.session.conn.pg.Frontend().Receive()
		if err != nil {
			r.readErr = err
			return false
		}
		switch message := received.(type) {
		case *pgproto3.DataRow:
			if r.ownErr == nil {
				r.fail(r.takeRow(message.Values))
			}
		case *pgproto3.RowDescription:
			if r.ownErr == nil {
				r.fail(r.takeColumns(message.Fields))
			}
		case *pgproto3.CommandComplete:
			r.finished++
			r.outcome.RowsAffected += rowsWritten(message.CommandTag)
		case *pgproto3.NoticeResponse:
			r.to.Notice(message.Message)
		case *pgproto3.ParameterStatus:
			r.takeSetting(message.Name, message.Value)
		case *pgproto3.ErrorResponse:
			r.takeRefusal(message)
		case *pgproto3.CopyInResponse, *pgproto3.CopyOutResponse, *pgproto3.CopyBothResponse:
			if r.copying != nil {
				close(r.copying)
				r.copying = nil
				continue
			}
			// Compile refuses what leads here. Should one slip through, hanging up ends it.
			r.readErr = errors.New("the server started a COPY, which a script cannot take part in")
			return false
		case *pgproto3.ReadyForQuery:
			r.session.inTransaction = message.TxStatus != noTransaction
			return true
		}
	}
}

// takeRefusal keeps the first error, unless a later one says why the connection ends.
func (r *reply) takeRefusal(message *pgproto3.ErrorResponse) {
	if r.refusal == nil || message.SeverityUnlocalized != "ERROR" {
		r.refusal = new(*message)
	}
}

func (r *reply) fail(err error) {
	if err != nil && r.ownErr == nil {
		r.ownErr = err
		r.abandon()
	}
}

func (r *reply) takeSetting(name, to string) {
	switch {
	case name == "standard_conforming_strings":
		r.session.standardStrings = to != "off"
	case name == "client_encoding" && !isUTF8(to):
		r.fail(&sqldb.Error{Message: fmt.Sprintf("the block ran, but set client_encoding to %s, which garbles text", to), Hint: encodingHint})
	}
}

func (r *reply) takeColumns(fields []pgproto3.FieldDescription) error {
	r.columns, r.decoders, r.row = make([]table.Column, len(fields)), make([]decoder, len(fields)), make([]table.Cell, len(fields))
	r.types = make([]columnType, len(fields))
	for i, field := range fields {
		column := &r.columns[i]
		column.Name = string(field.Name)
		column.Type, r.decoders[i] = resultType(field.DataTypeOID)
		r.types[i] = columnType{field.DataTypeOID, field.TypeModifier}
		column.Precision, column.Scale = r.types[i].digits()
		if field.Format != pgproto3.TextFormat {
			return r.unreadable(i, &sqldb.Error{Message: "a binary cursor cannot be read", Hint: "declare it without BINARY"})
		}
	}
	if len(fields) == 0 {
		return nil
	}
	return r.to.Columns(r.columns)
}

func (r *reply) takeRow(values [][]byte) (err error) {
	if r.take != nil {
		return r.take(values)
	}
	if len(values) != len(r.row) {
		return &sqldb.Error{Message: "the server sent a row that does not match its columns"}
	}
	if len(values) == 0 {
		return nil
	}
	for i, text := range values {
		if text == nil {
			r.row[i] = table.Cell{}
		} else if r.row[i], err = r.decoders[i](r.columns[i].Type, text); err != nil {
			return r.unreadable(i, err)
		}
	}
	if !r.sawRow {
		r.sawRow, r.outcome.Outputs = true, r.batch.parameters.Outputs(r.columns, r.row)
	}
	return r.to.Row(r.row)
}

func (r *reply) unreadable(column int, cause error) error {
	return &sqldb.Error{
		Message: fmt.Sprintf("column '%s' cannot be read, though the block may have taken effect: %v", r.columns[column].Name, cause),
		Line:    r.batch.statementLine(r.finished),
	}
}

// rowsWritten counts the commands that Npgsql counts.
func rowsWritten(tag []byte) int64 {
	command, _, _ := bytes.Cut(tag, []byte(" "))
	switch string(command) {
	case "INSERT", "UPDATE", "DELETE", "MERGE", "COPY", "MOVE":
		rows, _ := strconv.ParseInt(string(tag[bytes.LastIndexByte(tag, ' ')+1:]), 10, 64) // no number, no rows
		return rows
	default:
		return 0
	}
}

// result weighs what happened. A block that finished despite a cancel succeeded.
func (r *reply) result(ctx context.Context) (sqldb.Outcome, error) {
	const queryCanceled = "57014"
	var err error
	switch {
	case r.readErr != nil:
		err = r.connectionLost(ctx)
	case r.ownErr != nil:
		err = r.ownErr
	case r.refusal == nil:
		return r.outcome, nil
	case r.refusal.Code == queryCanceled && ctx.Err() != nil:
		err = context.Cause(ctx)
	default:
		err = r.batch.serverError(r.refusal, r.finished)
	}
	return sqldb.Outcome{}, err
}

func (r *reply) connectionLost(ctx context.Context) error {
	cause := r.readErr.Error()
	switch {
	case r.refusal != nil:
		cause = r.refusal.Code + ": " + r.refusal.Message
	case ctx.Err() != nil:
		cause = fmt.Sprintf("%v, and the server did not confirm the cancel", context.Cause(ctx))
	}
	return &sqldb.Error{
		Message:        fmt.Sprintf("the connection was lost after the SQL was sent (%s)", cause),
		Hint:           "check whether it took effect before running it again",
		OutcomeUnknown: true,
	}
}
