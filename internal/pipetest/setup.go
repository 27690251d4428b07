package pipetest

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/value"
)

// A statement is SQL that sets a case up, or asks what it has left.
type statement struct {
	connection string
	text       jsontree.Node
}

// A document is a file in a case's folder.
type document struct {
	path    jsontree.Node // its key is the path
	content []byte
}

func (r *reader) readSetUp(c *Case, n jsontree.Node) {
	r.Only(n, "sql", "files")
	if sql := n.Get("sql"); sql.Kind() == value.KindArray {
		for entry := range sql.Children() {
			c.setUpSQL = append(c.setUpSQL, r.readStatement(entry))
		}
	} else if !sql.IsNull() {
		c.setUpSQL = append(c.setUpSQL, r.readStatement(sql))
	}
	for file := range r.Object(n.Get("files")) {
		c.setUpDocs = append(c.setUpDocs, r.readDocument(file))
	}
}

// readStatement reads SQL as text, or as {sql or file, connection} with some other keys.
func (r *reader) readStatement(n jsontree.Node, otherKeys ...string) statement {
	if n.Kind() != value.KindObject {
		return statement{text: n.With(value.String(r.String(r.Require(n))))}
	}
	r.Only(n, append(otherKeys, "sql", "file", "connection")...)
	s := statement{connection: r.String(n.Get("connection")), text: n.Get("sql")}
	r.checkConnection(s.connection, n.Get("connection").Pos())
	switch file := n.Get("file"); {
	case file.Exists() && s.text.Exists():
		r.Errorf(file, "invalid-setting", "both 'sql' and 'file' are given").WithHint("make them two entries")
	case file.Exists():
		text := asText(r.readFile(file))
		if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			r.Errorf(file, "unreadable-file", "%s is not UTF-8 text", file.Text()).WithHint("save it as UTF-8")
		}
		s.text = file.With(value.String(sqldb.FileText(text)))
	default:
		r.String(r.Require(s.text))
	}
	return s
}

// readDocument reads a file's content as text, or as {file: PATH}.
func (r *reader) readDocument(n jsontree.Node) document {
	if !filepath.IsLocal(portable(n.Key())) {
		r.Problems.Errorf(n.KeyPos(), "invalid-setting", "'%s' is not a path inside the case's folder", n.Key()).
			WithHint("start it with the container's name, as in raw/orders.csv")
	}
	if n.Kind() != value.KindObject {
		return document{n, []byte(r.String(n))}
	}
	r.Only(n, "file")
	return document{n, r.readFile(r.Require(n.Get("file")))}
}

func (r *reader) readFile(path jsontree.Node) []byte {
	content, err := os.ReadFile(filepath.Join(filepath.Dir(r.path), portable(r.String(path))))
	if err != nil && !path.IsNull() {
		r.Errorf(path, "unreadable-file", "%v", err).WithHint("the path starts at the test file's folder")
	}
	return content
}

// portable lets a test that was written on Windows run anywhere.
func portable(path string) string { return strings.ReplaceAll(path, `\`, "/") }

func asText(content []byte) string {
	text, _ := io.ReadAll(jsontree.DecodeText(bytes.NewReader(content))) // reading from memory cannot fail
	return string(text)
}
