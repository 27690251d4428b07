package format

import (
	"io"
	"reflect"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/pipelark/pipelark/internal/table"
)

const (
	rowGroupBytes = 16 << 20 // a row group is held in memory until it is this large
	sampledRows   = 1000
)

type parquetSink struct{ codec compress.Codec }

func (s settings) parquetSink() parquetSink {
	n := s.Properties.Get("compressionCodec")
	switch s.optionalChoice(n, "snappy", "none", "uncompressed", "gzip", "zstd", "lz4", "brotli", "lzo", "lz4hadoop") {
	case "none", "uncompressed":
		return parquetSink{&parquet.Uncompressed}
	case "gzip":
		return parquetSink{&parquet.Gzip}
	case "zstd":
		return parquetSink{&parquet.Zstd}
	case "lz4":
		return parquetSink{&parquet.Lz4Raw}
	case "brotli":
		return parquetSink{&parquet.Brotli}
	case "lzo", "lz4hadoop":
		s.unsupported(n, "the Parquet codec '"+n.Text()+"'").WithHint("use snappy, gzip, zstd, lz4, brotli or none")
	}
	return parquetSink{quickSnappy{&parquet.Snappy}}
}

// quickSnappy compresses as hard as other writers of Snappy do. The library's own tries harder.
type quickSnappy struct{ compress.Codec }

func (quickSnappy) Encode(dst, src []byte) ([]byte, error) {
	return s2.EncodeSnappy(dst[:cap(dst)], src), nil
}

func (p parquetSink) writer(out io.Writer) Writer { return &parquetWriter{codec: p.codec, out: out} }

type parquetWriter struct {
	codec compress.Codec
	out   io.Writer

	file       *parquet.GenericWriter[any]
	columns    []parquetEncoder
	first      [][]table.Cell
	batch      []parquet.Row
	batchBytes int
	written    int64 // the size of the file before this row group
}

// orderedGroup keeps the order of columns, which a parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// GoType spares the library making a struct's fields of any names; rows never pass through one.
func (orderedGroup) GoType() reflect.Type { return reflect.TypeFor[map[string]any]() }

func (w *parquetWriter) Columns(columns []table.Column) error {
	names, _ := table.Keys(columns)
	for i, column := range columns {
		column.Name = names[i]
		w.columns = append(w.columns, newParquetEncoder(column))
	}
	return nil
}

func (w *parquetWriter) Row(cells []table.Cell) error {
	if w.file == nil {
		return w.holdBack(cells)
	}
	batch := w.batch[:len(w.batch)+1]
	row, err := w.encode(batch[len(w.batch)][:0], cells)
	if err != nil {
		return err
	}
	batch[len(w.batch)] = row
	if w.batch = batch; len(batch) < parquetBatch && w.batchBytes < blockSize {
		return nil
	}
	return w.writeBatch()
}

// holdBack keeps the first rows, which show how fine the times are in a column that does not say.
func (w *parquetWriter) holdBack(cells []table.Cell) error {
	for i, cell := range cells {
		w.columns[i].refine(cell)
	}
	if _, err := w.encode(nil, cells); err != nil {
		return err
	}
	if w.first = append(w.first, slices.Clone(cells)); len(w.first) < sampledRows && w.batchBytes < 4*blockSize {
		return nil
	}
	return w.start()
}

func (w *parquetWriter) start() error {
	pageBytes := perColumn(3*len(w.columns), blockSize) // a page is held in several forms
	// Version 1 pages of plain values are what every reader knows.
	options := []parquet.WriterOption{
		parquet.Compression(w.codec), parquet.DataPageVersion(1), parquet.DataPageStatistics(false),
		parquet.PageBufferSize(pageBytes), parquet.WriteBufferSize(blockSize),
	}
	var root orderedGroup
	for _, column := range w.columns {
		root.fields = append(root.fields, parquet.Group{column.Name: parquet.Optional(parquet.Encoded(column.node, &parquet.Plain))}.Fields()...)
		if column.standsIn {
			options = append(options, parquet.KeyValueMetadata(typeKey+column.Name, column.Type.String()))
		}
	}
	w.file = parquet.NewGenericWriter[any](w.out, append(options, parquet.NewSchema("schema", root))...)
	w.batch = make([]parquet.Row, 0, parquetBatch)
	for _, cells := range w.first {
		if err := w.Row(cells); err != nil {
			return err
		}
	}
	w.first = nil
	return nil
}

func (w *parquetWriter) encode(row parquet.Row, cells []table.Cell) (parquet.Row, error) {
	for i, cell := range cells {
		if w.batchBytes += cell.Size(); cell.IsNull() {
			row = append(row, parquet.NullValue().Level(0, 0, i))
			continue
		}
		v, err := w.columns[i].value(cell)
		if err != nil {
			return nil, &BadValue{Index: i, Column: w.columns[i].Name, Cause: err}
		}
		row = append(row, v.Level(0, 1, i))
	}
	return row, nil
}

func (w *parquetWriter) writeBatch() error {
	_, err := w.file.WriteRows(w.batch)
	w.batch, w.batchBytes = w.batch[:0], 0
	if err == nil && w.file.Size()-w.written >= rowGroupBytes {
		err = w.file.Flush()
		w.written = w.file.Size()
	}
	return err
}

func (w *parquetWriter) Close() error {
	if w.file == nil {
		if err := w.start(); err != nil {
			return err
		}
	}
	return closeInOrder(closerFunc(w.writeBatch), w.file)
}
