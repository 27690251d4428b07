package copydata

import (
	"cmp"
	"context"
	"sync"

	"github.com/pipelark/pipelark/internal/format"
)

// copyRows reads on a goroutine of its own, and writes on this one.
func (t *task) copyRows(ctx context.Context) error {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	w := &writer{task: t, pipe: t.newPipe(reading), sink: t.files, cut: map[string]int64{}}
	if t.table != nil {
		w.sink, t.table.writer = t.table, w
	}
	defer w.sink.abort()

	var reader sync.WaitGroup
	var unread error
	reader.Go(func() { unread = w.pipe.close(t.source.Read(reading, w.pipe)) })
	err := w.pipe.drain(func(b *batch) error { return w.write(ctx, b) })
	stop()
	reader.Wait()
	w.pipe.discard()
	t.tally.rowsRead, t.tally.bytesRead = w.pipe.rows+t.skips.malformed, w.pipe.bytes
	if err = cmp.Or(err, unread); err == nil {
		err = w.finish(ctx)
	}
	return w.trail.locate(err)
}

func (t *task) newPipe(ctx context.Context) *pipe {
	files := t.source.Files
	p := newPipe(ctx, files)
	p.advance = func() { t.env.Advance(p.rows, p.bytes, 0) }
	if files != nil {
		p.advance = func() { t.env.Advance(p.rows, files.Bytes(), files.Share()) }
		if t.skips.incompatibleRows {
			files.Cursor.Skip = func(bad *format.BadRow) error { return t.skips.malformedRow(files.Current.Label, bad) }
		}
	} else if from := t.source.Database; t.table != nil && from.Info().Name == t.table.db.Info().Name {
		// Where a query can wait for the sink's locks in turn, the two must not run at once.
		p.mayBlock, p.spoolAll = true, !from.Info().SnapshotReads && t.env.Connections.MayShareServer(ctx, from, t.table.db)
	}
	return p
}
