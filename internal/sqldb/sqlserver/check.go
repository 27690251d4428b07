package sqlserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sqlc-dev/teesql/parser"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

// Parse implements [sqldb.Parser].
func (Dialect) Parse(block sqldb.Block) *sqldb.Fault {
	parameters, _ := sqldb.CheckParameters(block.Parameters) // Compile has accepted it
	for _, sql := range batchesOf(block) {
		tokens := tokensOf(sql)
		if fault := cmp.Or(misplacedToken(tokens), joinedColumns(tokens)); fault != nil {
			return fault
		}
		if fault := unreadable(sql, tokens); fault != nil {
			return fault
		}
		if fault := undeclaredVariable(tokens, parameters); fault != nil && !inspect(sql.Text).defines {
			return fault
		}
	}
	return nil
}

func batchesOf(block sqldb.Block) (batches []sqldb.Statement) {
	pieces, _ := syntax().Split(block.Text)
	for _, piece := range pieces {
		if _, isGo := goLine(block.Text, piece.First); !isGo {
			batches = append(batches, piece)
		}
	}
	return batches
}

// tokensOf returns a batch's tokens, at their offsets in the block, and then an End.
func tokensOf(sql sqldb.Statement) (tokens []sqldb.Token) {
	for scanner := syntax().Scan(sql.Text); len(tokens) == 0 || tokens[len(tokens)-1].Kind != sqldb.End; {
		token := scanner.Next()
		token.Offset += sql.Offset
		tokens = append(tokens, token)
	}
	return tokens
}

func faultNear(token sqldb.Token, kind sqldb.FaultKind, hint string) *sqldb.Fault {
	message := fmt.Sprintf("incorrect syntax near '%s'", token.Text)
	switch token.Kind {
	case sqldb.End:
		message = "incorrect syntax at the end of the batch"
	case sqldb.String: // it may be a password
		message = "incorrect syntax near a string"
	}
	return &sqldb.Fault{Kind: kind, Message: message, Hint: hint, Offset: token.Offset, Length: len(token.Text)}
}

// misplacedToken finds the slips that are wrong in every edition of T-SQL, many
// of which the parser lets pass.
func misplacedToken(tokens []sqldb.Token) *sqldb.Fault {
	var open []sqldb.Token
	for i, token := range tokens[:len(tokens)-1] {
		next := tokens[i+1]
		ends := next.Kind == sqldb.End || next.IsAny(";", "FROM", "WHERE")
		switch {
		case token.Is("("):
			open = append(open, token)
		case token.Is(")") && len(open) == 0:
			return faultNear(token, sqldb.BadSyntax, "this closes no parenthesis")
		case token.Is(")"):
			open = open[:len(open)-1]
		case token.IsAny(",", "FROM", "WHERE", "AND", "OR", "=", "JOIN") && ends,
			token.Is(",") && next.Is(","),
			token.Is("SELECT") && (next.Kind == sqldb.End || next.Is("FROM")) && (i == 0 || !tokens[i-1].IsAny("GRANT", "REVOKE", "DENY", "FOR", ",")):
			return faultNear(next, sqldb.BadSyntax, fmt.Sprintf("something is missing after '%s'", token.Text))
		}
	}
	if len(open) > 0 {
		return &sqldb.Fault{Message: "this parenthesis is never closed", Offset: open[0].Offset}
	}
	return nil
}

// joinedColumns finds a name and a type in the middle of a column of CREATE TABLE.
func joinedColumns(tokens []sqldb.Token) *sqldb.Fault {
	depth := -1 // outside the statement
	for i := 1; i < len(tokens)-1; i++ {
		switch before, token := tokens[i-1], tokens[i]; {
		case before.Is("CREATE") && token.Is("TABLE"):
			depth = 0
		case depth < 0:
		case token.Is("("):
			depth++
		case token.Is(")") && depth == 1, depth == 0 && token.IsAny("AS", "WITH", "TO", "FROM", ";"):
			depth = -1
		case token.Is(")"):
			depth--
		case depth == 1 && !before.IsAny("(", ",", "AS", ".", "#") && isPlainType(tokens[i+1]) && isColumnName(token):
			return faultNear(token, sqldb.BadSyntax, "a comma is missing before this column")
		}
	}
	return nil
}

// isPlainType leaves out the types whose names are often those of columns.
func isPlainType(token sqldb.Token) bool {
	return token.IsAny("INT", "BIGINT", "SMALLINT", "TINYINT", "BIT", "DECIMAL", "NUMERIC", "FLOAT", "VARCHAR", "NVARCHAR", "DATETIME", "DATETIME2", "UNIQUEIDENTIFIER")
}

func isColumnName(token sqldb.Token) bool {
	return token.Kind == sqldb.QuotedName || token.Kind == sqldb.Word && !token.IsAny("AS", "CONSTRAINT", "REFERENCES", "INDEX")
}

// unreadable asks the parser, whose errors have no place. The place is the end
// of the shortest start of the batch that gets the same error.
func unreadable(sql sqldb.Statement, tokens []sqldb.Token) *sqldb.Fault {
	if !syntax().SuitsParser(sql.Text) {
		return nil
	}
	complaint := complaintAbout(sql.Text)
	if complaint == "" {
		return nil
	}
	low, high := 0, len(tokens)-1
	for low < high {
		if middle := (low + high) / 2; complaintAbout(sql.Text[:tokens[middle].End()-sql.Offset]) == complaint {
			high = middle
		} else {
			low = middle + 1
		}
	}
	expected, _, _ := strings.Cut(complaint, ", got")
	if !strings.HasPrefix(expected, "expected ") {
		expected = ""
	}
	if strings.HasSuffix(complaint, "got ") {
		low = len(tokens) - 1
	}
	return faultNear(tokens[low], sqldb.DoubtfulSyntax, expected)
}

// parserPatience ends the wait for a parser that loops.
const parserPatience = 2 * time.Second

// complaintAbout is empty if the parser accepts a text, or breaks down on it.
func complaintAbout(text string) string {
	answer := make(chan string, 1)
	go func() {
		complaint := ""
		defer func() {
			_ = recover()
			answer <- complaint
		}()
		if _, err := parser.Parse(context.Background(), strings.NewReader(text)); err != nil {
			complaint = err.Error()
		}
	}()
	select {
	case complaint := <-answer:
		return complaint
	case <-time.After(parserPatience):
		return ""
	}
}

// undeclaredVariable passes over a name before =, which may be a procedure's parameter.
func undeclaredVariable(tokens []sqldb.Token, parameters sqldb.Parameters) *sqldb.Fault {
	declared, declares := map[string]bool{}, false
	for i, token := range tokens {
		declares = declares || token.Is("DECLARE")
		if token.Kind != sqldb.Named || i == 0 || parameters.Find(token.Unquoted()) != sqldb.Undeclared {
			continue
		}
		name, before := strings.ToLower(token.Text), tokens[i-1]
		switch {
		case before.Is("DECLARE") || (declares && before.Is(",")):
			declared[name] = true
		case declared[name]:
		case before.Kind != sqldb.Symbol && before.End() == token.Offset: // the rest of a name such as a@b
		case tokens[i+1].Is("=") && !before.IsAny("SET", "SELECT", "WHERE", "AND", "OR"):
		default:
			return &sqldb.Fault{
				Kind: sqldb.Unbound, Message: token.Text + " is neither a parameter of the block nor declared in it",
				Hint: undeclaredHint, Offset: token.Offset, Length: len(token.Text),
			}
		}
	}
	return nil
}

var errExecutes = errors.New("the server does not obey SET PARSEONLY, so no SQL was sent to it")

// Validate implements [sqldb.Validator] with SET PARSEONLY, which finds faults of
// syntax only. NOEXEC and FMTONLY would find more, but some servers accept them
// and execute all the same.
func (s *session) Validate(ctx context.Context, block sqldb.Block) (faults []sqldb.Fault, _ error) {
	if strings.Contains(strings.ToUpper(block.Text), "PARSEONLY") {
		return nil, errors.New("the SQL mentions PARSEONLY, and so could make the server execute it")
	}
	parameters, _ := declareAll(block.Parameters) // Compile has accepted it
	list, _ := sqldb.CheckParameters(block.Parameters)
	defer func() { // no later session may get this connection
		_ = s.conn.Close()
		s.conn = nil
	}()
	for _, sql := range batchesOf(block) {
		if err := s.parseOnly(ctx); err != nil {
			return faults, err
		}
		b := newBatch(sql, sql.Text, sql.Line, list)
		for _, i := range b.uses {
			b.text = "DECLARE " + strings.TrimSuffix(parameters[i].declaration, " OUTPUT") + "; " + b.text
		}
		b.uses = nil
		r, err := s.conn.exchange(ctx, &b, nil, sqldb.Discard{})
		if err != nil {
			return faults, err
		}
		if len(r.failures) > 0 {
			e := b.failure(r)
			faults = append(faults, sqldb.Fault{Message: e.Message, Hint: e.Hint, Offset: sqldb.LineStart(block.Text, max(e.Line, sql.Line))})
		}
	}
	return faults, nil
}

// parseOnly turns the setting on, and makes sure that a query then gives no row.
func (s *session) parseOnly(ctx context.Context) error {
	executed := false
	for _, text := range []string{"SET PARSEONLY ON", "SELECT 1"} {
		r, err := s.conn.exchange(ctx, &batch{text: text}, nil, sqldb.EachRow(func([]table.Cell) error {
			executed = true
			return nil
		}))
		if err != nil {
			return err
		}
		if executed || len(r.failures) > 0 {
			return errExecutes
		}
	}
	return nil
}
