package format

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/pipelark/pipelark/internal/value"
)

var errTooLong = errors.New("over the limit of 256 MiB")

// A window is the unread text of a file, a block at a time. Values are slices
// of a block, so they cost no allocation. A scanner that comes to the window's
// end calls extend and starts its record again.
type window struct {
	text string
	line int64 // of the start of text
	last bool  // text reaches the end of the file

	in        io.Reader
	block     int // the fewest bytes to ask for
	charset   charset
	replaces  bool
	unchecked int // bytes at the end of text that are part of a character
}

func openWindow(in io.Reader, c charset) (window, error) {
	decoded, replaces, err := c.decode(in)
	w := window{line: 1, in: decoded, block: blockFor(in), charset: c, replaces: replaces}
	if err == nil {
		err = w.extend()
	}
	return w, err
}

// extend at least doubles the text, which keeps a long record's rescans linear.
func (w *window) extend() error {
	const slack = 1 << 10 // for what a scanner must see after a record
	kept := len(w.text)
	if kept >= value.MaxBytes+slack {
		return errTooLong
	}
	block := make([]byte, min(max(w.block, 2*kept), value.MaxBytes+slack))
	size := copy(block, w.text)
	for size < len(block) && !w.last { // io.ReadFull would hide a stream that was cut short
		n, err := w.in.Read(block[size:])
		size += n
		if w.last = errors.Is(err, io.EOF); err != nil && !w.last {
			return err
		}
	}
	block = block[:size]
	from, to := kept-w.unchecked, size
	if !w.last {
		to = wholeRunes(block)
	}
	if fresh := block[from:to]; !utf8.Valid(fresh) || (w.replaces && bytes.ContainsRune(fresh, utf8.RuneError)) {
		before := block[:from+bytes.IndexRune(fresh, utf8.RuneError)]
		return w.charset.mismatch(w.line + int64(bytes.Count(before, []byte("\n"))))
	}
	// The block is never written again.
	w.text, w.unchecked = unsafe.String(unsafe.SliceData(block), size), size-to
	return nil
}

// lineAt returns the line of a byte of the text.
func (w *window) lineAt(offset int) int64 {
	return w.line + int64(strings.Count(w.text[:offset], "\n"))
}

func (w *window) advance(n int) { w.text, w.line = w.text[n:], w.lineAt(n) }
