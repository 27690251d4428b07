package format

import (
	"bufio"
	"fmt"
	"io"
	"os"
)

// How much is read or written at a time: enough to hide the cost of a call,
// and little enough to stay in the processor's cache.
const blockSize = 256 << 10

// inBlocks reads ahead, since each small read of a remote file would be a request.
func inBlocks(in io.Reader) io.Reader { return bufio.NewReaderSize(in, blockSize) }

// blockFor spares a small file most of a block, which thousands of them would
// take longer to clear than to read. There is room for its text in UTF-8, and to see its end.
func blockFor(in io.Reader) int {
	if file, ok := in.(interface{ Size() int64 }); ok && file.Size() > 0 {
		return int(min(4*file.Size()+4, blockSize))
	}
	return blockSize
}

// withRandomAccess lends use the whole of in, from a temporary file if in is only a stream.
func withRandomAccess(in io.Reader, use func(*io.SectionReader) error) error {
	if file, ok := in.(interface {
		io.ReaderAt
		Size() int64
	}); ok {
		return use(io.NewSectionReader(file, 0, file.Size()))
	}
	file, err := NewTempFile()
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.Copy(file, in); err != nil {
		return err
	}
	content, err := file.content()
	if err != nil {
		return err
	}
	return use(content)
}

// A TempFile is gone once it is closed.
type TempFile struct {
	*os.File
	named bool
}

// NewTempFile returns an empty file that only this user can read.
func NewTempFile() (*TempFile, error) {
	file, err := os.CreateTemp("", "pipelark-*")
	if err != nil {
		return nil, fmt.Errorf("making a temporary file: %w", err)
	}
	// Where an open file can lose its name, not even a killed process leaves data behind.
	return &TempFile{file, os.Remove(file.Name()) != nil}, nil
}

// content returns what has been written.
func (t *TempFile) content() (*io.SectionReader, error) {
	size, err := t.Seek(0, io.SeekCurrent)
	return io.NewSectionReader(t, 0, size), err
}

// Close closes and removes the file.
func (t *TempFile) Close() error {
	if t.named {
		defer os.Remove(t.Name())
	}
	return t.File.Close()
}
