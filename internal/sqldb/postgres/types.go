package postgres

import (
	"encoding/hex"
	"strconv"
	"time"

	"github.com/pipelark/pipelark/internal/dotnet"
	"github.com/pipelark/pipelark/internal/table"
)

// A pgType is one of PostgreSQL's built-in types, whose identifiers never change.
type pgType struct {
	oid, arrayOID uint32
	interim       table.Type
	decode        decoder
}

const (
	boolOID        = 16
	byteaOID       = 17
	oneCharOID     = 18
	nameOID        = 19
	int8OID        = 20
	int2OID        = 21
	int4OID        = 23
	textOID        = 25
	oidOID         = 26
	jsonOID        = 114
	float4OID      = 700
	float8OID      = 701
	moneyOID       = 790
	boxArrayOID    = 1020
	charOID        = 1042
	varcharOID     = 1043
	dateOID        = 1082
	timeOID        = 1083
	timestampOID   = 1114
	timestamptzOID = 1184
	intervalOID    = 1186
	numericOID     = 1700
	uuidOID        = 2950
	jsonbOID       = 3802
)

// A columnType is a type with its modifier, such as a length, which is -1 if there is none.
type columnType struct {
	oid      uint32
	modifier int32
}

// digits returns the precision and scale of a numeric that has them.
func (t columnType) digits() (precision, scale int) {
	modifier := t.modifier - 4
	if t.oid != numericOID || modifier < 0 {
		return 0, 0
	}
	// The scale is a signed field of 11 bits; a negative one adds zeros before the point.
	precision, scale = int(modifier>>16), int(modifier<<21>>21)
	return max(precision-min(scale, 0), scale), max(scale, 0)
}

// The first row of each interim type is the one that its parameters travel as.
var pgTypes = [...]pgType{
	{boolOID, 1000, table.Boolean, decodeBool},
	{int2OID, 1005, table.Int16, decodeInt},
	{int4OID, 1007, table.Int32, decodeInt},
	{int8OID, 1016, table.Int64, decodeInt},
	{oidOID, 1028, table.Int64, decodeInt},
	{float4OID, 1021, table.Single, decodeFloat},
	{float8OID, 1022, table.Double, decodeFloat},
	{numericOID, 1231, table.Decimal, decodeNumeric},
	{moneyOID, 791, table.Decimal, decodeMoney},
	{uuidOID, 2951, table.GUID, decodeText},
	{byteaOID, 1001, table.Bytes, decodeBytea},
	{dateOID, 1182, table.Date, decodeTimestamp},
	{timestamptzOID, 1185, table.DateTimeOffset, decodeTimestamp},
	{timestampOID, 1115, table.DateTime, decodeTimestamp},
	{intervalOID, 1187, table.Timespan, decodeInterval},
	{timeOID, 1183, table.Timespan, decodeInterval},
	{textOID, 1009, table.String, decodeText},
}

// isTextArray knows the built-in arrays whose elements are read as strings.
func isTextArray(oid uint32) bool {
	switch oid {
	case 1002, 1003, 1014, 1015, // "char", name, char, varchar
		143, 199, 3807, 4073, // xml, json, jsonb, jsonpath
		651, 775, 1040, 1041, // network addresses
		629, 719, 1017, 1018, 1019, boxArrayOID, 1027, // shapes
		3905, 3907, 3909, 3911, 3913, 3927, // ranges
		6150, 6151, 6152, 6153, 6155, 6157, // multiranges
		1270, 1561, 1563, 3643, 3645, // timetz, bits, text search
		1034, 2210, 2211, 2287, 3221: // aclitem, regclass, regtype, record, pg_lsn
		return true
	default:
		return false
	}
}

// resultType reads every type that it does not know as a String. The server
// describes a domain as its base type.
func resultType(oid uint32) (table.Type, decoder) {
	for _, t := range &pgTypes {
		switch oid {
		case t.oid:
			return t.interim, t.decode
		case t.arrayOID:
			return table.JSON, arrayOf(t, ',')
		}
	}
	text := pgType{interim: table.String, decode: decodeText}
	switch {
	case oid == boxArrayOID:
		return table.JSON, arrayOf(text, ';')
	case isTextArray(oid):
		return table.JSON, arrayOf(text, ',')
	default:
		return text.interim, text.decode
	}
}

// parameterOID is zero where the server should infer the type.
func parameterOID(interim table.Type) uint32 {
	if interim == table.DateTime {
		interim = table.DateTimeOffset // Azure's DateTime is an instant in UTC
	}
	for _, t := range &pgTypes {
		if t.interim == interim {
			return t.oid
		}
	}
	return 0
}

// encode returns a parameter's text, or nil for NULL.
func encode(c table.Cell) []byte {
	if c.IsNull() {
		return nil
	}
	return appendLiteral([]byte{}, c, 0)
}

// appendLiteral writes a value, for a type if that is known, in a form that
// means the same under every setting.
func appendLiteral(b []byte, c table.Cell, oid uint32) []byte {
	switch c.Type() {
	case table.DateTime, table.DateTimeOffset:
		return c.Time().UTC().AppendFormat(b, time.RFC3339Nano)
	case table.Date:
		return c.AppendWallClock(b, ' ')[:len(b)+len(time.DateOnly)]
	case table.Timespan:
		return appendSpan(b, c.Span(), oid)
	case table.Bytes:
		return hex.AppendEncode(append(b, `\x`...), []byte(c.Raw()))
	default:
		return c.AppendText(b)
	}
}

func appendSpan(b []byte, span time.Duration, oid uint32) []byte {
	const day = 24 * time.Hour
	switch {
	case oid == timeOID && span == day:
		return append(b, "24:00:00"...)
	case oid == timeOID && span >= 0 && span < day:
		return dotnet.AppendTimeSpan(b, span)
	}
	sign := byte('+')
	if span < 0 {
		sign, span = '-', span.Abs()
	}
	if span >= day {
		b = append(strconv.AppendInt(append(b, sign), int64(span/day), 10), " days "...)
	}
	return dotnet.AppendTimeSpan(append(b, sign), span%day)
}
