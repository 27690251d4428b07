package postgres

import (
	"fmt"
	"strings"

	"github.com/pipelark/pipelark/internal/sqldb"
)

const (
	legacyStrings     = "a string has a backslash before a quote, which cannot be read safely while standard_conforming_strings is off"
	legacyStringsHint = "write the string as E'...', or leave the setting on"
	encodingHint      = "leave client_encoding alone: scripts are sent as UTF-8, and the server converts them"

	// How deep code is followed into strings that are executed.
	maxBodyDepth = 8
)

// check refuses a statement that would hang, lose its data or run wrongly.
func (b *batch) check(s sqldb.Statement) error {
	if err := checkLooseSigns(s); err != nil {
		return err
	}
	switch {
	case s.First.Is("COPY"):
		return checkCopy(s)
	case s.First.Is("SET"):
		return b.checkSet(s)
	case s.First.IsAny("DO", "CREATE") && strings.Contains(s.Text, "@"):
		return checkBody(s)
	default:
		return nil
	}
}

func checkCopy(s sqldb.Statement) error {
	scanner, depth := syntax.Scan(s.Text), 0
	for token := scanner.Next(); token.Kind != sqldb.End; token = scanner.Next() {
		switch {
		case token.Is("("):
			depth++
		case token.Is(")"):
			depth--
		case depth > 0:
		case token.Is("FROM") && scanner.Accept("STDIN", "STDOUT"):
			return s.Refuse(s.Offset, "COPY FROM STDIN has no data to read in a script", "use INSERT or a Copy activity")
		case token.Is("TO") && scanner.Accept("STDIN", "STDOUT"):
			return s.Refuse(s.Offset, "COPY TO STDOUT has nowhere to write in a script", "use SELECT or a Copy activity")
		}
	}
	return nil
}

func (b *batch) checkSet(s sqldb.Statement) error {
	scanner := syntax.Scan(s.Text)
	scanner.Next()
	scanner.Accept("SESSION", "LOCAL")
	name := scanner.Next()
	scanner.Accept("=", "TO")
	switch to := strings.ToLower(scanner.Next().Unquoted()); {
	case name.IsAny("client_encoding", "NAMES") && to != "" && to != "default" && !isUTF8(to):
		return s.Refuse(s.Offset, fmt.Sprintf("client_encoding '%s' would garble text", to), encodingHint)
	case name.Is("standard_conforming_strings") && to != "on" && b.needsStandardStrings:
		return s.Refuse(s.Offset, legacyStrings, legacyStringsHint)
	default:
		return nil
	}
}

func isUTF8(encoding string) bool {
	name := strings.ToLower(strings.ReplaceAll(encoding, "-", ""))
	return name == "utf8" || name == "unicode"
}

// isAbsoluteValue reports whether a placeholder left in the text would be the @
// operator, or part of an unknown one such as =@. It is harmless as the end of
// <@, ^@ or @-@, which are not defined for numbers.
func isAbsoluteValue(text string, token sqldb.Token) bool {
	before := text[:token.Offset]
	return token.Text[0] == '@' &&
		!strings.HasSuffix(before, "<") && !strings.HasSuffix(before, "^") && !strings.HasSuffix(before, "@-")
}

// looseName returns the name after an @ that stands where a value belongs, as in
// id = @ id or id = @"id". Between two values, @ is an operator of PostGIS.
func looseName(previous, token sqldb.Token, scanner *sqldb.Scanner) string {
	if !token.Is("@") || !previous.IsAny("=", "<", ">", "(", ",") || !isAbsoluteValue(scanner.Source, token) {
		return ""
	}
	if next := scanner.Peek(); next.Kind == sqldb.QuotedName || next.Kind == sqldb.Word && next.Text[0] > '9' {
		return next.Text
	}
	return ""
}

func checkLooseSigns(s sqldb.Statement) error {
	if !strings.Contains(s.Text, "@") {
		return nil
	}
	scanner := syntax.Scan(s.Text)
	for previous, token := scanner.Next(), scanner.Next(); token.Kind != sqldb.End; previous, token = token, scanner.Next() {
		if name := looseName(previous, token, scanner); name != "" {
			return s.Refuse(s.Offset+token.Offset, fmt.Sprintf("the @ before %s makes no parameter, and PostgreSQL would read it as absolute value", name),
				fmt.Sprintf("write a parameter without a space or quotes, or write abs(%s)", name))
		}
	}
	return nil
}

func undeclared(s sqldb.Statement, token sqldb.Token) error {
	return s.Refuse(token.Offset,
		fmt.Sprintf("%s is not a declared parameter, and PostgreSQL would read @ as absolute value", token.Text),
		fmt.Sprintf("declare a parameter named '%s' in this block, or write abs(%[1]s)", token.Unquoted()))
}

// checkDefinition refuses names in a statement in which nothing can be bound.
func (b *batch) checkDefinition(s sqldb.Statement) error {
	for _, token := range s.Placeholders {
		switch {
		case token.Kind != sqldb.Named:
		case b.parameters.Find(token.Unquoted()) != sqldb.Undeclared:
			return s.Refuse(token.Offset, fmt.Sprintf("%s cannot be bound inside a definition", token.Text), "make it an argument, and bind that in the call")
		case isAbsoluteValue(b.text, token):
			return undeclared(s, token)
		}
	}
	return nil
}

// checkBody looks into the quoted body of a DO or a routine, where nothing is
// bound. Languages other than SQL and PL/pgSQL have their own uses for @.
func checkBody(s sqldb.Statement) error {
	scanner := syntax.Scan(s.Text)
	isDo := s.First.Is("DO")
	if !isDo && !acceptCreateRoutine(scanner) {
		return nil
	}
	var body, previous sqldb.Token
	language := "plpgsql"
	for token := scanner.Next(); token.Kind != sqldb.End; previous, token = token, scanner.Next() {
		switch {
		case token.Is("("):
			skipParentheses(scanner)
		case previous.Is("LANGUAGE"):
			language = strings.ToLower(token.Unquoted())
		case token.Kind == sqldb.String && (isDo || previous.Is("AS")):
			body = token
		}
	}
	if language != "plpgsql" && language != "sql" {
		return nil
	}
	name, lines := unboundName(body.Unquoted(), maxBodyDepth)
	if name == "" {
		return nil
	}
	err := s.Refuse(s.Offset+body.Offset,
		fmt.Sprintf("@%s is inside a DO or function body, where no parameter is bound, and PostgreSQL would read @ as absolute value", name),
		fmt.Sprintf("declare it and use it outside the body, as a procedure's argument or through set_config(), or write abs(%s)", name))
	err.Line += lines
	return err
}

func skipParentheses(scanner *sqldb.Scanner) {
	for depth := 1; depth > 0; {
		switch token := scanner.Next(); {
		case token.Is("("):
			depth++
		case token.Is(")") || token.Kind == sqldb.End:
			depth--
		}
	}
}

// unboundName returns the first @name in code or in a string that it executes
// directly, and the number of line breaks before it.
func unboundName(code string, depth int) (name string, lines int) {
	scanner, executed := syntax.Scan(code), false
	var previous sqldb.Token
	for token := scanner.Next(); token.Kind != sqldb.End; previous, token = token, scanner.Next() {
		switch {
		case token.Kind == sqldb.Symbol:
			name = looseName(previous, token, scanner)
		case token.Kind == sqldb.Named && isAbsoluteValue(code, token):
			name = token.Unquoted()
		case token.Kind == sqldb.String && executed && depth > 0:
			name, lines = unboundName(token.Unquoted(), depth-1)
		}
		if name != "" {
			return name, lines + sqldb.LineAt(code, token.Offset) - 1
		}
		executed = token.Is("EXECUTE") || executed && token.IsAny("format", "(")
	}
	return "", 0
}
