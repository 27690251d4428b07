package edit

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
)

// A file is a user's text file as it was when it was read.
type file struct {
	*diag.File
	data   []byte
	exists bool
}

// readFile takes a file that is not there for an empty one.
func readFile(path string) (*file, error) {
	opened, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &file{File: &diag.File{Name: path}}, nil
	} else if err != nil {
		return nil, err
	}
	defer opened.Close()
	var data bytes.Buffer
	text, err := jsontree.ReadFile(path, io.TeeReader(opened, &data))
	return &file{File: text, data: data.Bytes(), exists: true}, err
}

// createFile writes a file that must not be there yet.
func createFile(path, text string) error {
	if _, err := os.Lstat(path); err == nil {
		return refuse(NameTaken, "%s is there already; choose another name", path)
	}
	return (&file{File: &diag.File{Name: path}}).write(text)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// encode gives text the file's encoding and byte-order mark.
func (f *file) encode(text string) []byte {
	for _, e := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)} {
		if letter, _ := e.NewEncoder().Bytes([]byte("x")); bytes.HasPrefix(f.data, letter[:2]) {
			data, _ := e.NewEncoder().Bytes([]byte(text)) // each of them has every character
			return data
		}
	}
	return []byte(text)
}

// newline returns the line ending of a text's first line.
func newline(text string) string {
	if line, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(line, "\r") && line != text {
		return "\r\n"
	}
	return "\n"
}

// write replaces the file whole or not at all, unless it has changed since it was read.
func (f *file) write(text string) error {
	data := f.encode(text)
	switch {
	case f.exists && text == f.Text:
		return nil
	case f.Text != "" && !bytes.Equal(f.encode(f.Text), f.data):
		return refuse(NotEditable, "%s has bytes that are not text in its encoding, and saving would change them", f.Name)
	case len(data) > jsontree.MaxFileBytes:
		return refuse(Invalid, "%s would be over the limit of %d MiB", f.Name, jsontree.MaxFileBytes>>20)
	}
	target, old, err := f.target()
	if err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(target), ".pipelark-"+rand.Text()+".draft")
	defer os.Remove(temporary)
	if err := writeLike(temporary, old, data); err != nil {
		return refuse(NotEditable, "%s cannot be written: %v", f.Name, cmp.Or(errors.Unwrap(err), err))
	}
	if now, err := readFile(f.Name); err != nil || now.exists != f.exists || !bytes.Equal(now.data, f.data) {
		return cmp.Or(err, errChanged(f.Name))
	}
	// On Windows it tries again while another program has the file open.
	return robustio.Rename(temporary, target)
}

// target returns the file behind any links, and what it is like if it exists.
func (f *file) target() (path string, _ fs.FileInfo, err error) {
	if !f.exists {
		if _, err := os.Readlink(f.Name); err == nil {
			return "", nil, refuse(NotEditable, "%s is a link to a file that is not there", f.Name)
		}
		return f.Name, nil, os.MkdirAll(filepath.Dir(f.Name), 0o777)
	}
	if path, err = filepath.EvalSymlinks(f.Name); err != nil {
		return "", nil, err
	}
	info, err := os.Stat(path)
	if err == nil && info.Mode().Perm()&0o222 == 0 {
		err = refuse(NotEditable, "%s is read-only", f.Name)
	}
	return path, info, err
}

// writeLike makes a new file with the mode and owner of old, which may be nil.
func writeLike(path string, old fs.FileInfo, data []byte) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if old != nil {
		keepOwner(out, old)
		_ = out.Chmod(mode) // undoes the umask; some file systems have no modes
	}
	_, err = out.Write(data)
	return cmp.Or(err, out.Sync(), out.Close())
}
