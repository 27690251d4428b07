package mysql

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/pipelark/pipelark/internal/sqldb"
)

// The server's numbers for errors.
const (
	errTooManyOfUser      = 1203
	errUserLimit          = 1226
	errTooManyConnections = 1040
	errDatabaseDenied     = 1044
	errAccessDenied       = 1045
	errNoDatabaseChosen   = 1046
	errUnknownDatabase    = 1049
	errShutdown           = 1053
	errSyntax             = 1064
	errNoSuchConnection   = 1094
	errPacketTooLarge     = 1153
	errNotPreparable      = 1295
	errInTransaction      = 1568
	errAccountDenied      = 1698
	errConnectionKilled   = 1927
	errInsecureTransport  = 3159
)

// failure describes an error of the driver. The statement is nil if it was one of our own.
func failure(err error, s *statement) *sqldb.Error {
	if refusal, ok := errors.AsType[*sqldb.Error](err); ok {
		copied := *refusal // a batch may be run again
		return &copied
	}
	e := sqldb.Lost(product, err)
	server, ok := errors.AsType[*gomysql.MySQLError](err)
	if ok && server.Number != errShutdown && server.Number != errConnectionKilled {
		e = &sqldb.Error{Message: describeError(server), Hint: hint(server.Number, s != nil && len(s.binds) > 0)}
	}
	if s == nil || s.Line == 0 {
		return e
	}
	if e.Line = s.Line; ok && server.Number == errSyntax {
		// The message ends in "at line 2".
		if line, err := strconv.Atoi(server.Message[strings.LastIndexByte(server.Message, ' ')+1:]); err == nil {
			e.Line += line - 1
		}
	}
	return e
}

func describeError(e *gomysql.MySQLError) string {
	return fmt.Sprintf("%s (error %d)", e.Message, e.Number)
}

func hint(number uint16, hasBinds bool) string {
	switch {
	case number == errNoDatabaseChosen:
		return "name a database in the connection's URL"
	case number == errPacketTooLarge:
		return "send less at once, or raise max_allowed_packet on the server"
	case (number == errSyntax || number == errNotPreparable) && hasBinds:
		return "a parameter can stand only for a value, and not in most definitions of tables"
	default:
		return ""
	}
}
