package sqldb

// WithoutCommits makes a script part of its caller's transaction. It blanks the
// statements that only begin or commit one, and refuses any other way to end it.
func (s *Syntax) WithoutCommits(script string) (string, error) {
	statements, err := s.Split(script)
	if err != nil || s.NestedTransactions && s.nestsTransaction(script) {
		return script, err
	}
	kept := []byte(script)
	for _, statement := range statements {
		if s.onlyBeginsOrCommits(statement) {
			for i := range len(statement.Text) {
				if !isSpace(statement.Text[i]) {
					kept[statement.Offset+i] = ' '
				}
			}
		} else if token, found := s.findEnding(statement); found {
			return script, statement.Refuse(statement.Offset+token.Offset,
				"this "+token.Text+" would end the transaction that undoes the script if the copy fails",
				"remove it, since the copy commits at its end, or move the SQL to a Script activity")
		}
	}
	return string(kept), nil
}

func (s *Syntax) nestsTransaction(script string) bool {
	scanner := s.Scan(script)
	for token := scanner.Next(); token.Kind != End; token = scanner.Next() {
		if token.Is("BEGIN") && scanner.Accept("TRAN", "TRANSACTION", "DISTRIBUTED") {
			return true
		}
	}
	return false
}

func (s *Syntax) onlyBeginsOrCommits(statement Statement) bool {
	scanner := s.Scan(statement.Text)
	if !scanner.Accept("BEGIN", "START", "COMMIT", "END") {
		return false
	}
	scanner.Accept("DEFERRED", "IMMEDIATE", "EXCLUSIVE")
	scanner.Accept("TRANSACTION", "TRAN", "WORK")
	scanner.Accept(";")
	return scanner.Next().Kind == End
}

// findEnding looks inside blocks of code too, but not at what a statement only defines.
func (s *Syntax) findEnding(statement Statement) (_ Token, found bool) {
	scanner := s.Scan(statement.Text)
	first := scanner.Next()
	switch {
	case first.IsAny("ROLLBACK", "ABORT"):
		scanner.Accept("TRANSACTION", "WORK")
		return first, !scanner.Accept("TO") && !s.NestedTransactions
	case first.IsAny("COMMIT", "END"), first.Is("START") && scanner.Accept("TRANSACTION"):
		return first, true
	case !s.NestedTransactions && !first.IsAny("BEGIN", "DECLARE"), first.IsAny("CREATE", "ALTER") && scanner.Accept("OR", "PROC", "PROCEDURE", "TRIGGER"):
		return first, false
	}
	for previous, token := first, scanner.Next(); token.Kind != End; previous, token = token, scanner.Next() {
		if token.Is("COMMIT") && (s.NestedTransactions || previous.IsAny(";", "BEGIN", "THEN", "ELSE", "LOOP")) {
			return token, true
		}
	}
	return first, false
}
