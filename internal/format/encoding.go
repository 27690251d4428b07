package format

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\uFEFF"

// A charset is a dataset's encodingName.
type charset struct {
	name     string
	encoding encoding.Encoding // nil for UTF-8
	wide     bool              // UTF-16 or UTF-32
	marked   bool              // written with a byte-order mark
}

func (s settings) charset() charset {
	n := s.property("encodingName")
	name := cmp.Or(strings.ToUpper(strings.TrimSpace(s.text(n, ""))), "UTF-8")
	wide := func(e encoding.Encoding) charset { return charset{name, e, true, true} }
	registered := name
	switch name {
	case "UTF-8", "UTF8":
		return charset{name: name, marked: true}
	case "UTF-8 WITHOUT BOM":
		return charset{name: "UTF-8"}
	case "UTF-16", "UTF-16LE": // .NET's default order, not IANA's
		return wide(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM))
	case "UTF-16BE":
		return wide(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM))
	case "UTF-32", "UTF-32LE":
		return wide(utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM))
	case "UTF-32BE":
		return wide(utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM))
	case "SHIFT-JIS":
		registered = "Shift_JIS"
	case "GB2312":
		registered = "GBK"
	}
	found, err := ianaindex.IANA.Encoding(registered)
	if err != nil || found == nil {
		s.unsupported(n, "the encoding '"+n.Text()+"'").WithHint("use a name such as UTF-8, UTF-16, ISO-8859-1 or WINDOWS-1252")
	}
	return charset{name: name, encoding: found}
}

// decode returns in as UTF-8, without a byte-order mark, which outranks the
// stated encoding. If replaces, each byte that did not decode becomes U+FFFD.
func (c charset) decode(in io.Reader) (text io.Reader, replaces bool, _ error) {
	buffered := bufio.NewReaderSize(in, blockFor(in)/4)
	head, err := buffered.Peek(buffered.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, false, err
	}
	starts := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	switch {
	case starts(byteOrderMark):
		_, err := buffered.Discard(len(byteOrderMark))
		return buffered, false, err
	case starts("\xFF\xFE\x00\x00") || starts("\x00\x00\xFE\xFF"):
		return transform.NewReader(buffered, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder()), false, nil
	case starts("\xFF\xFE") || starts("\xFE\xFF"):
		return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)), false, nil
	case starts("\x1F\x8B") || starts("PK\x03\x04") || starts("PAR1\x15"):
		return nil, false, errors.New("the file is not text, but compressed, a workbook or Parquet; set the dataset's compression, or change its type")
	}
	if err := c.contradiction(head); err != nil || c.encoding == nil {
		return buffered, false, err
	}
	return transform.NewReader(buffered, c.encoding.NewDecoder()), true, nil
}

// contradiction catches the wrong encodings that would decode without an error.
func (c charset) contradiction(head []byte) error {
	_, oneByte := c.encoding.(*charmap.Charmap)
	head = head[:wholeRunes(head)]
	switch {
	case len(head) >= 4 && !c.wide && (head[0]|head[2] == 0) != (head[1]|head[3] == 0):
		return fmt.Errorf("line 1: the text looks like UTF-16, not %s; set encodingName to UTF-16 or UTF-16BE", c.name)
	case len(head) > 0 && c.wide && bytes.IndexByte(head, 0) < 0:
		return c.mismatch(1)
	case oneByte && utf8.Valid(head):
		if i := bytes.IndexFunc(head, func(r rune) bool { return r >= utf8.RuneSelf }); i >= 0 {
			return fmt.Errorf("line %d: the text is UTF-8, not %s; set encodingName to UTF-8", 1+bytes.Count(head[:i], []byte("\n")), c.name)
		}
	}
	return nil
}

func (c charset) mismatch(line int64) error {
	return fmt.Errorf("line %d: the text is not %s; set encodingName to the file's encoding (Excel in Western Europe and the Americas saves WINDOWS-1252)", line, c.name)
}

// wholeRunes returns the length of text less a last character that is cut short.
func wholeRunes(text []byte) int {
	for i := len(text) - 1; i >= 0 && i > len(text)-utf8.UTFMax; i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}

// A textOutput collects UTF-8, and writes it in blocks in another encoding.
type textOutput struct {
	pending []byte
	out     io.Writer
	charset charset
	encoded []byte
	lines   int // counted only when encoding
}

func newTextOutput(out io.Writer, c charset) textOutput {
	t := textOutput{out: out, charset: c}
	if c.marked {
		t.pending = []byte(byteOrderMark)
	}
	return t
}

func (t *textOutput) flushIfFull() error {
	if len(t.pending) < blockSize {
		return nil
	}
	return t.flush()
}

func (t *textOutput) flush() error {
	block := t.pending
	t.pending = t.pending[:0]
	if t.charset.encoding != nil {
		encoded, n, err := transform.Append(t.charset.encoding.NewEncoder(), t.encoded[:0], block)
		if t.lines += bytes.Count(block[:n], []byte("\n")); err != nil {
			r, _ := utf8.DecodeRune(block[n:])
			return fmt.Errorf("line %d of the output: %s has no character %#U; set the sink's encodingName to UTF-8", t.lines+1, t.charset.name, r)
		}
		block, t.encoded = encoded, encoded
	}
	_, err := t.out.Write(block)
	return err
}
