package jsontree

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/value"
)

// MaxFileBytes is the stated limit on a definition file.
const MaxFileBytes = 64 << 20

// A real definition of that size has fewer values, and each takes some 200 bytes in memory.
const mostValues = 4_000_000

// DecodeText reads UTF-8, or UTF-16 with a byte-order mark, as UTF-8 without one.
func DecodeText(r io.Reader) io.Reader {
	return transform.NewReader(r, textDecoder())
}

func textDecoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// ReadFile reads a definition as text: UTF-8, or UTF-16 with a byte-order mark.
func ReadFile(name string, r io.Reader) (*diag.File, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	if len(data) > MaxFileBytes {
		return nil, diag.Errorf(diag.Pos{File: &diag.File{Name: name}}, "file-too-large",
			"the file is over the limit of %d MiB for a definition", MaxFileBytes>>20)
	}
	text, _, err := transform.Bytes(textDecoder(), data)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return &diag.File{Name: name, Text: string(text)}, nil
}

// OpenFile is [ReadFile] for a path.
func OpenFile(path string) (*diag.File, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return ReadFile(path, opened)
}

// Parse reads a JSON file. Comments and trailing commas, which hand-edited
// definitions have, are allowed. Its error is a [*diag.Diagnostic].
func Parse(file *diag.File) (Node, error) {
	data := blankCommentsAndTrailingCommas([]byte(file.Text))
	if value.HasMoreItems(data, mostValues) {
		return Node{}, diag.Errorf(diag.Pos{File: &diag.File{Name: file.Name}}, "file-too-large", "the file is over the limit of %d values for a definition", mostValues)
	}
	v, err := value.Parse(data)
	if syntax, ok := errors.AsType[*value.SyntaxError](err); ok {
		return Node{}, diag.Errorf(diag.Pos{File: file, Offset: syntax.Offset}, "invalid-json", "%s", syntax.Cause).
			WithHint("the file must be JSON, saved as UTF-8; look for a missing comma, quote or bracket just before this place")
	}
	root := locate(file, data, value.NewDecoder(bytes.NewBuffer(data)))
	return Node{Value: v, place: &root}, nil
}

// locate finds the places of the next value in data, which is valid JSON.
func locate(file *diag.File, data []byte, dec *jsontext.Decoder) place {
	rest := bytes.TrimLeft(data[dec.InputOffset():], " \t\r\n,:")
	p := place{pos: diag.Pos{File: file, Offset: len(data) - len(rest)}}
	isObject, isArray := rest[0] == '{', rest[0] == '['
	token, _ := dec.ReadToken()
	if container, read := dec.StackIndex(dec.StackDepth()); container == '{' && read%2 == 1 {
		p.key = token.String()
	}
	for isArray && dec.PeekKind() != ']' {
		p.children = append(p.children, locate(file, data, dec))
	}
	for isObject && dec.PeekKind() != '}' {
		name := locate(file, data, dec)
		member := locate(file, data, dec)
		member.key, member.keyPos = name.key, name.pos
		p.children = append(p.children, member)
	}
	if isObject || isArray {
		_, _ = dec.ReadToken()
	}
	if isObject {
		p.indexMembers()
	}
	p.pos.Length = int(dec.InputOffset()) - p.pos.Offset
	return p
}

// blankCommentsAndTrailingCommas overwrites them with spaces, so offsets hold.
func blankCommentsAndTrailingCommas(data []byte) []byte {
	last, beforeLast := -1, -1 // the latest bytes that are neither space nor comment
	for i := 0; i < len(data); i++ {
		if n := commentLength(data[i:]); n > 0 {
			copy(data[i:], bytes.Repeat([]byte{' '}, n))
		}
		switch data[i] {
		case ' ', '\t', '\r', '\n':
			continue
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '}', ']':
			if beforeLast >= 0 && data[last] == ',' && bytes.IndexByte([]byte("[{,"), data[beforeLast]) < 0 {
				data[last] = ' '
			}
		}
		last, beforeLast = i, last
	}
	return data
}

// commentLength measures the comment that data starts with, if any. One that
// is never closed takes the rest of the file.
func commentLength(data []byte) int {
	if len(data) < 2 || data[0] != '/' || (data[1] != '/' && data[1] != '*') {
		return 0
	}
	closer := "\n"
	if data[1] == '*' {
		closer = "*/"
	}
	_, rest, _ := bytes.Cut(data[2:], []byte(closer))
	return len(data) - len(rest)
}
