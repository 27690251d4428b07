package format

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/pipelark/pipelark/internal/value"
)

// A documentScanner finds where the documents of a JSON file start and end.
// Checking what is between is left to package jsontext.
type documentScanner struct {
	window
	inArray   bool
	wantComma bool

	checker *jsontext.Decoder
	checked bytes.Buffer
}

// eachDocument gives the text of each document, with the cursor at its first
// line. A file that has been read before needs no check.
func (j jsonSource) eachDocument(in io.Reader, at *Cursor, check bool, each func(text string) error) error {
	w, err := openWindow(in, j.charset)
	if err != nil {
		return err
	}
	s := documentScanner{window: w}
	for {
		if found, err := s.findDocument(); !found {
			return err
		}
		end, err := s.findEnd()
		if err == nil && check {
			err = s.check(s.text[:end], true)
		}
		if err != nil {
			return err
		}
		at.Place = Place{"line", s.line}
		if err := each(s.text[:end]); err != nil {
			return err
		}
		s.advance(end)
		s.wantComma = s.inArray
	}
}

// findDocument moves past spaces and the punctuation of an array at the top.
func (s *documentScanner) findDocument() (bool, error) {
	for {
		s.advance(skipSpace(s.text, 0))
		switch {
		case s.text == "" && !s.last:
			if err := s.extend(); err != nil {
				return false, err
			}
			continue
		case s.text == "" && s.inArray:
			return false, fmt.Errorf("line %d: the file ends before its array is closed; check that it was written whole", s.line)
		case s.text == "":
			return false, nil
		case s.text[0] == '[' && !s.inArray, s.text[0] == ']' && s.inArray:
			s.inArray = !s.inArray
		case s.text[0] == ',' && s.wantComma:
		case s.wantComma:
			return false, fmt.Errorf("line %d: this is not JSON: a comma is missing between the elements of the array", s.line)
		default:
			return true, nil
		}
		s.text, s.wantComma = s.text[1:], false
	}
}

func (s *documentScanner) findEnd() (int, error) {
	for {
		end, deepest := skipValue(s.text, 0)
		switch {
		case deepest > value.MaxDepth:
			return 0, fmt.Errorf("line %d: the JSON is nested more than %d deep", s.line, value.MaxDepth)
		case end < len(s.text) || s.last:
			return end, nil
		}
		// A missing bracket would otherwise take in the rest of the file.
		if err := s.check(s.text, false); err != nil {
			return 0, err
		}
		if err := s.extend(); errors.Is(err, errTooLong) {
			return 0, fmt.Errorf("line %d: the document is %w; write its records as JSON lines, or as an array at the top", s.line, err)
		} else if err != nil {
			return 0, err
		}
	}
}

// check reports a mistake in a document, or in the start of one, that begins the window.
func (s *documentScanner) check(text string, whole bool) error {
	s.checked.Reset()
	s.checked.WriteString(text)
	if s.checker == nil {
		s.checker = value.NewDecoder(&s.checked)
	} else {
		s.checker.Reset(&s.checked, jsontext.AllowDuplicateNames(true))
	}
	valid, err := s.checker.ReadValue()
	switch syntax, _ := errors.AsType[*jsontext.SyntacticError](err); {
	case err == nil && (len(valid) == len(text) || !whole), errors.Is(err, io.ErrUnexpectedEOF) && !whole:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("line %d: the file ends before this JSON is complete; check that it was written whole", s.line)
	case syntax != nil:
		return fmt.Errorf("line %d: this is not JSON: %w", s.lineAt(int(syntax.ByteOffset)), syntax.Err)
	}
	return fmt.Errorf("line %d: this is not JSON; check the dataset's type", s.line)
}

func skipSpace(text string, i int) int {
	for i < len(text) && (text[i] == ' ' || text[i] == '\n' || text[i] == '\r' || text[i] == '\t') {
		i++
	}
	return i
}

// skipValue returns where the value at text[i] ends if it is valid, and else somewhere after i.
func skipValue(text string, i int) (end, deepest int) {
	if text[i] != '{' && text[i] != '[' {
		return skipScalar(text, i), 0
	}
	for depth := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = skipString(text, i) - 1
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1, deepest
			}
		}
	}
	return i, deepest
}

func skipScalar(text string, i int) int {
	if text[i] == '"' {
		return skipString(text, i)
	}
	for i++; i < len(text); i++ {
		if c := text[i]; c <= ' ' || c == ',' || c == '}' || c == ']' {
			break
		}
	}
	return i
}

func skipString(text string, i int) int {
	for {
		n := strings.IndexByte(text[i+1:], '"')
		if n < 0 {
			return len(text)
		}
		i += 1 + n
		backslashes := 0
		for text[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}

// nextMember returns the quoted key and the value of the member that follows
// object[i], a brace or a comma, and the index of the next such. After the last, key is empty.
func nextMember(object string, i int) (key, member string, next int) {
	if i = skipSpace(object, i+1); i >= len(object) || object[i] != '"' {
		return "", "", i
	}
	keyEnd := skipString(object, i)
	start := skipSpace(object, skipSpace(object, keyEnd)+1)
	if start >= len(object) {
		return "", "", start
	}
	end, _ := skipValue(object, start)
	return object[i:keyEnd], object[start:end], skipSpace(object, end)
}

func unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 && len(quoted) >= 2 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // it has been checked
	return string(text)
}
