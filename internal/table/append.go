package table

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json/jsontext"
	"strconv"
	"time"

	"github.com/pipelark/pipelark/internal/dotnet"
	"github.com/pipelark/pipelark/internal/value"
)

// AppendText appends [Cell.Text], without allocating for the common types.
func (c Cell) AppendText(dst []byte) []byte {
	switch c.typ {
	case Boolean:
		return strconv.AppendBool(dst, c.Bool())
	case Int16, Int32, Int64:
		return strconv.AppendInt(dst, c.number, 10)
	case Single:
		return value.AppendFloat(dst, c.Float(), 32)
	case Double:
		return value.AppendFloat(dst, c.Float(), 64)
	case DateTime, DateTimeOffset, Date:
		dst = bytes.TrimSuffix(bytes.TrimRight(c.AppendWallClock(dst, 'T'), "0"), []byte("."))
		if c.offset == 0 {
			return append(dst, 'Z')
		}
		return c.AppendOffset(dst)
	case Timespan:
		return dotnet.AppendTimeSpan(dst, c.Span())
	case Bytes:
		return base64.StdEncoding.AppendEncode(dst, []byte(c.text))
	default:
		return append(dst, c.text...)
	}
}

// AppendWallClock appends a time's date, a separator and HH:mm:ss with nine
// digits of fraction, in half the time that package time takes.
func (c Cell) AppendWallClock(dst []byte, separator byte) []byte {
	wall := time.Unix(c.number+int64(c.offset)*60, int64(c.nanos)).UTC()
	year, month, day := wall.Date()
	if year < 0 || year > 9999 {
		return wall.AppendFormat(dst, "2006-01-02"+string(separator)+"15:04:05.000000000")
	}
	hour, minute, second := wall.Clock()
	dst = append(dst, "0000-00-00 00:00:00.000000000"...)
	text, nanos := (*[29]byte)(dst[len(dst)-29:]), int(c.nanos)
	put := func(at, n int) { text[at], text[at+1] = '0'+byte(n)/10, '0'+byte(n)%10 }
	put(0, year/100)
	put(2, year%100)
	put(5, int(month))
	put(8, day)
	text[10] = separator
	put(11, hour)
	put(14, minute)
	put(17, second)
	put(20, nanos/1e7)
	put(22, nanos/1e5%100)
	put(24, nanos/1e3%100)
	put(26, nanos/10%100)
	text[28] += byte(nanos % 10)
	return dst
}

// AppendOffset appends a time's offset as +hh:mm.
func (c Cell) AppendOffset(dst []byte) []byte {
	sign, minutes := byte('+'), c.offset
	if minutes < 0 {
		sign, minutes = '-', -minutes
	}
	return append(dst, sign, '0'+byte(minutes/600), '0'+byte(minutes/60%10), ':', '0'+byte(minutes%60/10), '0'+byte(minutes%10))
}

// AppendJSON appends the JSON of [Cell.Value], without allocating for the common types.
func (c Cell) AppendJSON(dst []byte) []byte {
	switch c.typ {
	case Null:
		return append(dst, "null"...)
	case Decimal:
		return append(dst, c.text...)
	case Boolean, Int16, Int32, Int64:
		return c.AppendText(dst)
	case Double:
		return value.Float(c.Float()).AppendJSON(dst)
	case String:
		if needsNoEscape(c.text) {
			return append(append(append(dst, '"'), c.text...), '"')
		}
		return value.AppendQuoted(dst, c.text)
	case GUID, DateTime, DateTimeOffset, Date, Timespan, Bytes: // nothing in these needs an escape
		return append(c.AppendText(append(dst, '"')), '"')
	case JSON:
		if compact, err := jsontext.AppendFormat(dst, []byte(c.text)); err == nil {
			return compact
		}
	default:
	}
	return c.Value().AppendJSON(dst)
}

// needsNoEscape reports whether text is ASCII without a control character, quote
// or backslash. It looks at eight bytes at a time, and so says no to shorter text.
func needsNoEscape(text string) bool {
	const width, ones = 8, 0x0101010101010101
	var flags uint64 // a byte's top bit is set if it had it, or if a subtraction borrowed
	for i := 0; i < len(text) && len(text) >= width; i += width {
		word := binary.LittleEndian.Uint64([]byte(text[min(i, len(text)-width):][:width]))
		flags |= word | (word - ' '*ones) | ((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones)
	}
	return len(text) >= width && flags&(0x80*ones) == 0
}
