package mysql

import (
	"context"
	"errors"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/pipelark/pipelark/internal/sqldb"
)

const (
	errUnknownTable   = 1146
	errUnknownRoutine = 1305
)

// Validate implements [sqldb.Validator] by preparing each statement.
func (s *session) Validate(ctx context.Context, block sqldb.Block) (faults []sqldb.Fault, _ error) {
	p, err := compile(block, quoting{})
	if err != nil {
		return nil, err
	}
	_, err = s.execute(ctx, sqldb.Discard{}, func(context.Context, *execution) error {
		for _, statement := range p.statements {
			prepared, err := s.conn.driver.Prepare(statement.text)
			if err == nil {
				err = prepared.Close()
			}
			refusal, refused := errors.AsType[*gomysql.MySQLError](err)
			if err != nil && (!refused || ctx.Err() != nil) {
				return err
			}
			if refused && refusal.Number != errNotPreparable {
				e := failure(err, &statement)
				faults = append(faults, sqldb.Fault{Kind: faultKind(refusal.Number), Message: e.Message, Hint: e.Hint, Offset: sqldb.LineStart(block.Text, e.Line)})
			}
		}
		return nil
	})
	return faults, err
}

func faultKind(number uint16) sqldb.FaultKind {
	switch number {
	case errSyntax:
		return sqldb.BadSyntax
	case errUnknownTable, errUnknownRoutine, errUnknownDatabase:
		return sqldb.MissingObject
	}
	return sqldb.Rejected
}
