package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

const (
	// chunkSize is about how many bytes of rows travel together.
	chunkSize = 64 << 10

	copyDataHead = "d\x00\x00\x00\x00" // with room for the length
	binaryHead   = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	binaryTail   = "\xff\xff"
	nullLength   = math.MaxUint32
)

// A copyIn is a COPY FROM STDIN. It starts with its first chunk, by when it is
// known whether the rows come raw. Its format is binary unless a column's type
// is one that only the server can read.
type copyIn struct {
	session *session
	ctx     context.Context
	cancel  context.CancelFunc
	target  string
	columns []sqldb.TableColumn
	types   []sinkType
	binary  bool
	text    textEncoder
	chunk   []byte // a CopyData message

	reply *reply        // nil before the start
	done  chan struct{} // closed when the reply has been read
}

func (s *session) OpenRows(ctx context.Context, name string, columns []sqldb.TableColumn) (sqldb.RowWriter, error) {
	w := &copyIn{session: s, columns: columns, binary: true, done: make(chan struct{})}
	w.ctx, w.cancel = context.WithCancel(ctx)
	w.chunk = append(make([]byte, 0, 2*chunkSize), copyDataHead...)
	for _, column := range columns {
		t, described := column.Detail.(sinkType)
		if !described {
			t.oid = parameterOID(column.Type)
		}
		w.types = append(w.types, t)
		w.binary = w.binary && (hasBinary(t.oid) || t.labels != nil)
	}
	w.target = name + " (" + sqldb.ColumnList(Dialect{}, columns) + ")"
	return w, nil
}

func (w *copyIn) Row(row []table.Cell) (err error) {
	b := w.chunk
	if w.binary {
		b = be.AppendUint16(b, uint16(len(row)))
	}
	for i := range row {
		if b, err = w.appendField(b, &w.types[i], &row[i]); err != nil {
			return &sqldb.ValueError{Index: i, Column: w.columns[i], Reason: err}
		}
	}
	if !w.binary {
		b[len(b)-1] = '\n'
	}
	if w.chunk = b; len(b) < chunkSize {
		return nil
	}
	return w.flush()
}

func (w *copyIn) appendField(b []byte, t *sinkType, c *table.Cell) (_ []byte, err error) {
	if c.Type() == table.String {
		if err := t.checkText(c.Raw()); err != nil {
			return b, err
		}
	}
	switch {
	case w.binary && c.IsNull():
		return be.AppendUint32(b, nullLength), nil
	case w.binary:
		return appendBinary(b, t.oid, c)
	case c.IsNull():
		return append(b, "\\N\t"...), nil
	default:
		b, err = w.text.append(b, t, c)
		return append(b, '\t'), err
	}
}

func (t *sinkType) checkText(text string) error {
	switch {
	case strings.IndexByte(text, 0) >= 0:
		return errors.New("it holds a NUL character, which PostgreSQL cannot store in text")
	case t.labels != nil && !t.labels[text]:
		return errors.New("it is not one of the enum's labels")
	case (t.oid == jsonOID || t.oid == jsonbOID) && !json.Valid([]byte(text)):
		return errors.New("it is not JSON")
	default:
		return nil
	}
}

// AcceptsRaw takes the rows of a source whose values the server would store
// unchanged, or rounded as a decimal may be.
func (w *copyIn) AcceptsRaw(format string) bool {
	fields := strings.Fields(format)
	if len(fields) != len(w.types)+1 || fields[0] != rawPrefix {
		return false
	}
	for i, t := range w.types {
		if t.labels != nil { // an enum's binary form is its label
			t.oid = textOID
		}
		kind, modifier, _ := strings.Cut(t.rawFormat(), "/")
		given, givenModifier, _ := strings.Cut(fields[i+1], "/")
		if kind == "" || given != kind || givenModifier != modifier && t.modifier >= 0 && t.oid != numericOID {
			return false
		}
	}
	w.binary = true
	return true
}

func (w *copyIn) RawRows(data []byte, _ int) error {
	w.chunk = append(w.chunk, data...)
	return w.flush()
}

func (w *copyIn) start() {
	format, copying := "text", make(chan struct{})
	if w.binary {
		format, w.chunk = "binary", slices.Insert(w.chunk, len(copyDataHead), []byte(binaryHead)...)
	}
	var out request
	out.addCommands(fmt.Sprintf("COPY %s FROM STDIN (FORMAT %s)", w.target, format))
	w.reply = &reply{session: w.session, batch: &batch{}, to: sqldb.Discard{}, copying: copying}
	go func() {
		defer close(w.done)
		w.session.exchange(w.ctx, out, w.reply)
	}()
	select {
	case <-copying:
	case <-w.done:
	}
}

func (w *copyIn) flush() error {
	if w.reply == nil {
		w.start()
	}
	if w.ctx.Err() != nil || w.isDone() {
		w.Abort()
		return w.failure()
	}
	be.PutUint32(w.chunk[1:], uint32(len(w.chunk)-1))
	w.write(w.chunk)
	w.chunk = w.chunk[:len(copyDataHead)]
	return nil
}

// write leaves a failure for the reader to find, along with the server's last words.
func (w *copyIn) write(message []byte) {
	socket := w.session.conn.pg.Conn()
	if _, err := socket.Write(message); err != nil {
		_ = socket.SetReadDeadline(time.Now().Add(time.Second))
	}
}

func (w *copyIn) isDone() bool {
	select {
	case <-w.done:
		return true
	default:
		return false
	}
}

func (w *copyIn) Finish() error {
	if w.binary {
		w.chunk = append(w.chunk, binaryTail...)
	}
	if err := w.flush(); err != nil {
		return err
	}
	defer w.cancel()
	w.end(&pgproto3.CopyDone{})
	return w.failure()
}

func (w *copyIn) Abort() {
	if w.reply != nil && !w.isDone() {
		w.cancel() // the server may be waiting for a lock, and not reading
		w.end(&pgproto3.CopyFail{Message: "the copy was stopped"})
	}
}

func (w *copyIn) end(message pgproto3.FrontendMessage) {
	var out request
	out.add(message)
	w.write(out.bytes)
	<-w.done
}

// failure is the outcome of a COPY that has ended.
func (w *copyIn) failure() error {
	_, err := w.reply.result(w.ctx)
	if err == nil {
		return nil
	}
	w.session.failed = true
	if _, byServer := errors.AsType[*sqldb.Error](err); byServer && w.reply.readErr == nil {
		// The word for "line" is in the server's language.
		if found := regexp.MustCompile(`(?m)^COPY .*?, \pL+ (\d+)`).FindStringSubmatch(w.reply.refusal.Where); found != nil {
			row, _ := strconv.ParseInt(found[1], 10, 64) // only digits
			return &sqldb.RowError{Row: row, Err: err}
		}
	}
	return err
}
