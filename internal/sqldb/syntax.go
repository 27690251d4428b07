package sqldb

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Syntax tells the scanner how a dialect writes SQL. The zero Syntax knows
// 'strings', "names", -- and /* */ comments, and no placeholders.
type Syntax struct {
	Brackets            bool // [name]
	Backticks           bool // `name`
	DoubleQuotedStrings bool // "text" is a string, not a name
	BackslashStrings    bool // a backslash escapes in every string
	EscapeStrings       bool // a backslash escapes in E'text'
	AlternativeQuotes   bool // q'[text]' and nq'[text]'
	DollarQuotes        bool // $$text$$
	DollarTags          bool // $tag$text$tag$

	NestedComments     bool // /* /* */ */
	ExecutableComments bool // /*! */ and /*M! */ hold SQL, so they yield tokens
	HashComments       bool // # to the end of the line
	SlashComments      bool // // to the end of the line
	DashesNeedSpace    bool // 1--1 is a subtraction
	ReturnEndsComments bool // a carriage return ends a line comment, as a line feed does

	// WordSigns lists what may follow a word's first character besides letters, digits and _.
	WordSigns string

	// NamedSigns lists the signs that start a named placeholder, such as "@:".
	// A doubled sign starts none, which spares x::int and @@ROWCOUNT.
	NamedSigns    string
	NumberedSigns string // the signs that start a numbered placeholder, such as "$"
	QuestionMarks bool   // ? alone is a placeholder
	DottedNames   bool   // @a.b is one placeholder

	// NestedTransactions means that a COMMIT only undoes the count of its own BEGIN TRAN.
	NestedTransactions bool

	// ReadStatement consumes one statement and its terminator, at least one
	// token in all, and returns the offset at which the statement's text ends.
	// Nil means [Scanner.ToSemicolon].
	ReadStatement func(*Scanner) (end int)
}

// TokenKind is the class of a [Token].
type TokenKind uint8

// The kinds. Comments and white space yield no token.
const (
	End          TokenKind = iota // of the text
	Word                          // a keyword, a bare name, or a run of digits
	QuotedName                    // with its quotes
	String                        // with its quotes, and its prefix if that changes how it is read
	Symbol                        // any other single byte
	Named                         // @name
	Numbered                      // $1
	QuestionMark                  // ?
)

// A Token is one piece of SQL.
type Token struct {
	Kind   TokenKind
	Offset int // in the scanned text
	Text   string
}

// End returns the offset just past the token.
func (t Token) End() int { return t.Offset + len(t.Text) }

// Is reports whether the token is the given keyword, in any case, or symbol.
func (t Token) Is(text string) bool {
	return len(t.Text) == len(text) && (t.Kind == Word || t.Kind == Symbol) && strings.EqualFold(t.Text, text)
}

// IsAny reports whether [Token.Is] holds for one of the texts.
func (t Token) IsAny(texts ...string) bool {
	return slices.ContainsFunc(texts, t.Is)
}

// Unquoted returns a placeholder without its sign, and a name or string without
// its quotes, doubled ones made single. Backslashes stay as they are.
func (t Token) Unquoted() string {
	switch t.Kind {
	case Named, Numbered:
		return t.Text[1:]
	case QuotedName, String:
	default:
		return t.Text
	}
	if t.Text[0] == '$' {
		tag := strings.IndexByte(t.Text[1:], '$') + 2
		return t.Text[tag : len(t.Text)-tag]
	}
	open, closer := strings.IndexAny(t.Text, "'\"`["), t.Text[len(t.Text)-1:]
	if open > 0 && t.Text[open-1]|lowerCase == 'q' {
		_, size := utf8.DecodeRuneInString(t.Text[open+1:])
		return t.Text[open+1+size : len(t.Text)-1-size]
	}
	return strings.ReplaceAll(t.Text[open+1:len(t.Text)-1], closer+closer, closer)
}

// lowerCase is the bit that makes an ASCII letter lower case.
const lowerCase = 0x20

func isDigit(c byte) bool { return c-'0' <= 9 }

// isWordByte counts every byte outside ASCII as a letter, as databases do.
func isWordByte(c byte) bool {
	return (c|lowerCase)-'a' < 26 || isDigit(c) || c == '_' || c >= 0x80
}

func isSpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

func among(c byte, signs string) bool {
	for i := range len(signs) {
		if signs[i] == c {
			return true
		}
	}
	return false
}
