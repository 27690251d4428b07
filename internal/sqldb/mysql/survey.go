package mysql

import (
	"strings"

	"github.com/pipelark/pipelark/internal/sqldb"
)

// A survey is what one pass over a statement's tokens tells.
type survey struct {
	sqldb.Statement
	verb       string // in upper case; for WITH, that of its main statement
	definition bool
	compound   bool
	returning  bool
	looksBack  bool // it asks about the statement before it
	localFile  bool
	procedure  []string // the name that a CALL gives
	uses       []use    // one for each placeholder
}

// A use says what a statement does with an @name.
type use struct {
	assigned bool
	host     bool // as in user@host
	argument int  // its position from 1, if it is a whole argument of a CALL
}

// A surveyor is the state of that pass.
type surveyor struct {
	survey
	previous      sqldb.Token
	depth, commas int
	clause        string // the last SET, INTO, DIAGNOSTICS or other word that ends their lists
}

func surveyOf(syntax *sqldb.Syntax, statement sqldb.Statement) survey {
	s := syntax.Scan(statement.Text)
	v := surveyor{Statement: statement, definition: isDefinition(*s), compound: isCompound(*s)}
	head := *s
	if v.verb = strings.ToUpper(nextWord(&head).Text); v.verb == "CALL" {
		for more := true; more; more = head.Accept(".") {
			v.procedure = append(v.procedure, head.Next().Unquoted())
		}
	}
	for token := s.Next(); token.Kind != sqldb.End; v.previous, token = token, s.Next() {
		switch {
		case token.Kind >= sqldb.Named:
			v.uses = append(v.uses, v.use(token, *s))
		case token.Kind == sqldb.Word && !v.definition:
			v.word(token, s)
		case token.Is("("):
			v.depth++
		case token.Is(")"):
			v.depth--
		case token.Is(",") && v.depth == 1:
			v.commas++
		case token.Is(";"):
			v.clause = ""
		}
	}
	return v.survey
}

func (v *surveyor) word(token sqldb.Token, s *sqldb.Scanner) {
	switch {
	case token.IsAny("SET", "INTO", "DIAGNOSTICS", "FROM", "VALUES", "VALUE", "SELECT", "WHERE", "CALL") && v.depth == 0:
		v.clause = strings.ToUpper(token.Text)
	case token.Is("RETURNING") && v.depth == 0:
		v.returning = true
	case token.Is("LOCAL") && v.verb == "LOAD" && s.Peek().Is("INFILE"):
		v.localFile = true
	}
	if v.verb == "WITH" && v.depth == 0 && token.IsAny("SELECT", "UPDATE", "DELETE") {
		v.verb = strings.ToUpper(token.Text)
	}
	v.looksBack = v.looksBack || !v.compound && (token.IsAny("ROW_COUNT", "FOUND_ROWS") && s.Peek().Is("(") ||
		v.verb == "GET" || v.verb == "SHOW" && token.IsAny("WARNINGS", "ERRORS") ||
		token.IsAny("warning_count", "error_count") && v.previous.Is("@"))
}

func (v *surveyor) use(token sqldb.Token, ahead sqldb.Scanner) use {
	next := ahead.Next()
	listed := v.depth == 0 && (v.previous.Is(",") || v.previous.Is(v.clause))
	wholeArgument := v.clause == "CALL" && v.depth == 1 && v.previous.IsAny("(", ",") && next.IsAny(",", ")")
	u := use{
		host: v.previous.End() == token.Offset && v.previous.Kind != sqldb.Symbol,
		assigned: next.Is(":") || v.verb == "LOAD" && v.clause != "SET" || wholeArgument && v.compound ||
			v.clause == "DIAGNOSTICS" && next.Is("=") || listed && (v.clause == "INTO" || v.clause == "SET" && next.Is("=")),
	}
	if wholeArgument && !v.compound {
		u.argument = v.commas + 1
	}
	return u
}

func (s *survey) writes() bool {
	switch s.verb {
	case "INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD":
		return true
	default:
		return false
	}
}

// runsOtherCode reports whether the statement may set variables that its text does not show.
func (s *survey) runsOtherCode() bool { return s.verb == "CALL" || s.verb == "EXECUTE" || s.compound }

// takesBinds reports whether the statement can be prepared with placeholders.
// Preparing one that looks back would change what it sees.
func (s *survey) takesBinds() bool {
	return !s.looksBack && !s.compound && s.verb != "PREPARE" && s.verb != "EXECUTE" && s.verb != "SIGNAL" && s.verb != "LOAD"
}
