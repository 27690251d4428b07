package postgres

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pipelark/pipelark/internal/sqldb"
)

// serverError words an error as Npgsql does. It came after so many statements had finished.
func (b *batch) serverError(e *pgproto3.ErrorResponse, finished int) error {
	var extras []string
	if e.Position > 0 {
		extras = append(extras, fmt.Sprintf("POSITION: %d", e.Position))
	}
	if e.Detail != "" {
		extras = append(extras, "DETAIL: "+e.Detail)
	}
	message := e.Code + ": " + e.Message
	if len(extras) > 0 {
		message += "\n\n" + strings.Join(extras, "\n")
	}
	return &sqldb.Error{Message: message, Hint: e.Hint, Line: b.errorLine(e, finished)}
}

func (b *batch) errorLine(e *pgproto3.ErrorResponse, finished int) int {
	switch line := b.statementLine(finished); {
	case line == 0:
		return 0
	case e.Position == 0:
		return line + linesIntoDo(b.statements[finished], e.Where)
	case len(b.queries) == 0:
		return lineOfCharacter(b.text, int(e.Position))
	default:
		return line - 1 + lineOfCharacter(b.queries[finished].sql, int(e.Position))
	}
}

// statementLine is zero past the last statement, where only the commit can fail.
func (b *batch) statementLine(index int) int {
	if index >= len(b.statements) {
		return 0
	}
	return b.statements[index].Line
}

// lineOfCharacter takes a position as the server counts: in characters, from 1.
func lineOfCharacter(text string, position int) int {
	for offset := range text {
		if position--; position == 0 {
			return sqldb.LineAt(text, offset)
		}
	}
	return sqldb.LineAt(text, len(strings.TrimRight(text, " \t\r\n")))
}

// linesIntoDo reads from an error's context how far into a DO statement it arose.
func linesIntoDo(s sqldb.Statement, where string) int {
	_, after, found := strings.CutLast(where, "inline_code_block line ")
	if !found || !s.First.Is("DO") {
		return 0
	}
	rest := cursor(after)
	line, _ := rest.number()
	scanner := syntax.Scan(s.Text)
	scanner.Next()
	if scanner.Accept("LANGUAGE") {
		scanner.Next()
	}
	return sqldb.LineAt(s.Text, scanner.Next().Offset) - 1 + max(int(line)-1, 0)
}
