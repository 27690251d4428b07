package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
)

// rawPrefix starts the format of raw rows, which are those of binary COPY.
const rawPrefix = "postgres"

// A read asks for the binary form of each column whose type we know. Such rows
// are byte for byte those of binary COPY, but come from any query.
type read sqldb.Read

// Read implements [sqldb.BulkDialect].
func (Dialect) Read(r sqldb.Read) (sqldb.Batch, error) { return read(r), nil }

func (r read) SQL() string { return sqldb.Read(r).SQL(Dialect{}) }

func (s *session) read(ctx context.Context, r read, to sqldb.Receiver) (outcome sqldb.Outcome, err error) {
	s.bulk = true
	if r.Query, err = tables().Query(ctx, s, sqldb.Read(r)); err != nil {
		return outcome, err
	}
	b, isBlock := r.Query.(*batch)
	single := isBlock && len(b.statements) == 1 && !b.needsStandardStrings && !b.parameters.HasOutputs() &&
		b.statements[0].First.IsAny("SELECT", "WITH", "TABLE", "VALUES", "(")
	if (!single || r.Small) && r.Isolation == sqldb.DefaultIsolation {
		s.bulk = false
		return s.Run(ctx, r.Query, to)
	}
	if single {
		// The transaction also keeps a pooler from changing servers between the two steps of stream.
		s.opening = begin(r.Isolation)
		err = s.stream(ctx, b, to)
	} else if err = s.exec(ctx, begin(r.Isolation)); err == nil {
		outcome, err = s.Run(ctx, r.Query, to)
	}
	if err != nil {
		return outcome, err
	}
	return outcome, sqldb.Query(ctx, Dialect{}, s, sqldb.Block{Text: commit, Last: true}, nil)
}

func begin(level sqldb.Isolation) string {
	switch level {
	case sqldb.DefaultIsolation:
		return "BEGIN"
	case sqldb.Snapshot:
		level = sqldb.RepeatableRead
	default:
	}
	return "BEGIN ISOLATION LEVEL " + string(level)
}

// stream learns a query's columns, then runs it.
func (s *session) stream(ctx context.Context, b *batch, to sqldb.Receiver) error {
	q := query{sql: b.text}
	if len(b.queries) > 0 {
		q = b.queries[0]
	}
	b = new(*b)
	b.last = false
	described := &reply{session: s, batch: b, to: to}
	if err := s.step(ctx, described, &pgproto3.Parse{Query: q.sql, ParameterOIDs: q.types}, &pgproto3.Describe{ObjectType: 'S'}); err != nil {
		return err
	}
	r := &reply{session: s, batch: b, to: to}
	format, formats := rawFormats(described)
	var passed *rawRows
	if raw, ok := to.(sqldb.RawReceiver); ok && format != "" && raw.AcceptsRaw(format) {
		passed = &rawRows{to: raw}
		r.take = passed.take
	} else {
		rows := newBinaryRows(described)
		r.take, formats = rows.take, rows.formats
	}
	err := s.step(ctx, r, &pgproto3.Bind{Parameters: q.values, ResultFormatCodes: formats}, &pgproto3.Execute{})
	if err == nil && passed != nil {
		err = passed.flush()
	}
	return err
}

func (s *session) step(ctx context.Context, r *reply, messages ...pgproto3.FrontendMessage) error {
	out := s.newRequest()
	for _, message := range append(messages, &pgproto3.Sync{}) {
		out.add(message)
	}
	if out.err != nil {
		return &sqldb.Error{Message: "the query cannot be sent: " + out.err.Error()}
	}
	s.exchange(ctx, out, r)
	_, err := r.result(ctx)
	return err
}

// rawFormats returns the format of raw rows, if there is one, and how to ask for
// each column. One that is read as a String, such as an enum, passes for text.
func rawFormats(described *reply) (format string, codes []int16) {
	for i, t := range described.types {
		code := int16(pgproto3.BinaryFormat)
		if t.rawFormat() == "" && described.columns[i].Type != table.String {
			return "", nil
		} else if t.rawFormat() == "" {
			t, code = columnType{textOID, -1}, pgproto3.TextFormat
		}
		format, codes = cmp.Or(format, rawPrefix)+" "+t.rawFormat(), append(codes, code)
	}
	return format, codes
}

// rawFormat is empty unless the type's binary form means the same on every server.
func (t columnType) rawFormat() string {
	const varcharArrayOID, inetOID = 1015, 869
	isKnown := func(known pgType) bool {
		return known.oid != moneyOID && (t.oid == known.oid || t.oid == known.arrayOID)
	}
	switch {
	case t.oid == varcharOID:
		t.oid = textOID
	case !hasBinary(t.oid) && t.oid != varcharArrayOID && t.oid != inetOID && !slices.ContainsFunc(pgTypes[:], isKnown):
		return ""
	}
	return fmt.Sprintf("%d/%d", t.oid, t.modifier)
}

// rawRows gathers rows into chunks.
type rawRows struct {
	to    sqldb.RawReceiver
	chunk []byte
	rows  int
}

func (r *rawRows) take(values [][]byte) error {
	b := be.AppendUint16(r.chunk, uint16(len(values)))
	for _, field := range values {
		if field == nil {
			b = be.AppendUint32(b, nullLength)
		} else {
			b = append(be.AppendUint32(b, uint32(len(field))), field...)
		}
	}
	if r.chunk, r.rows = b, r.rows+1; len(b) < chunkSize {
		return nil
	}
	return r.flush()
}

func (r *rawRows) flush() error {
	chunk, rows := r.chunk, r.rows
	if r.chunk, r.rows = chunk[:0], 0; rows == 0 {
		return nil
	}
	return r.to.RawRows(chunk, rows)
}
