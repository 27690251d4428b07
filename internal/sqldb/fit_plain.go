package sqldb

import (
	"encoding/json/jsontext"
	"strconv"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/table"
	"github.com/pipelark/pipelark/internal/value"
)

// convertPlain converts a String that is spelled as programs write it, several
// times faster than [table.Parse] and with the same result. It leaves every
// other spelling, and every error, to that.
func convertPlain(c *table.Cell, t table.Type) bool {
	switch text := c.Raw(); t {
	case table.Boolean:
		switch text {
		case "t", "true", "True", "1":
			*c = table.BoolCell(true)
		case "f", "false", "False", "0":
			*c = table.BoolCell(false)
		}
	case table.Int16, table.Int32, table.Int64:
		if n, ok := plainInt(text); ok && (t == table.Int64 || t == table.Int32 && n == int64(int32(n)) || n == int64(int16(n))) {
			*c = table.IntCell(t, n)
		}
	case table.Double:
		if isPlainDecimal(text) && len(text) < 40 {
			f, _ := strconv.ParseFloat(text, 64) // so few digits are in range
			*c = table.FloatCell(t, f)
		}
	case table.Decimal:
		if isPlainDecimal(text) {
			*c = table.TextCell(t, text)
		}
	case table.GUID:
		if isPlainGUID(text) {
			*c = table.TextCell(t, text)
		}
	case table.DateTime, table.DateTimeOffset:
		if when, ok := plainTime(text); ok {
			*c = table.TimeCell(t, when)
		}
	case table.Date:
		if when, ok := plainDate(text); ok {
			*c = table.TimeCell(t, when)
		}
	case table.JSON:
		if strings.Count(text, "[")+strings.Count(text, "{") <= value.MaxDepth && jsontext.Value(text).IsValid() {
			*c = table.TextCell(t, strings.TrimSpace(text))
		}
	default:
	}
	return c.Type() == t
}

// digitRun reads the digits at the start of a text.
func digitRun(text string) (n int64, length int) {
	for ; length < len(text) && isDigit(text[length]); length++ {
		n = n*10 + int64(text[length]-'0')
	}
	return n, length
}

func plainInt(text string) (int64, bool) {
	const safeDigits = 18
	sign := int64(1)
	if text != "" && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	n, length := digitRun(text)
	return sign * n, length == len(text) && length > 0 && length <= safeDigits
}

// isPlainDecimal accepts no sign on a number below one, which might be a zero.
func isPlainDecimal(text string) bool {
	if len(text) > 1 && text[0] == '-' && text[1] != '0' {
		text = text[1:]
	}
	_, whole := digitRun(text)
	if whole == 0 || whole > 1 && text[0] == '0' || whole == len(text)-1 {
		return false
	}
	if whole == len(text) {
		return true
	}
	_, fraction := digitRun(text[whole+1:])
	return text[whole] == '.' && whole+1+fraction == len(text)
}

// hexDigits is 1 for a hexadecimal digit in lower case.
var hexDigits = [256]uint8{
	'0': 1, '1': 1, '2': 1, '3': 1, '4': 1, '5': 1, '6': 1, '7': 1, '8': 1, '9': 1,
	'a': 1, 'b': 1, 'c': 1, 'd': 1, 'e': 1, 'f': 1,
}

func isPlainGUID(text string) bool {
	if len(text) != 36 || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return false
	}
	var digits uint8
	for i := 0; i < 36; i += 4 {
		digits += hexDigits[text[i]] + hexDigits[text[i+1]] + hexDigits[text[i+2]] + hexDigits[text[i+3]]
	}
	return digits == 32
}

// plainDate reads a date alone, or with the midnight that Copy writes after it.
func plainDate(text string) (time.Time, bool) {
	if text = strings.TrimSuffix(text, " 00:00:00.0000000"); len(text) != len(time.DateOnly) {
		return time.Time{}, false
	}
	return plainTime(text + " 00:00:00")
}

// plainTime reads 2024-12-31 23:59:59.1234567 in UTC, with or without a T, a fraction and a zone.
func plainTime(text string) (when time.Time, ok bool) {
	if len(text) < 19 || text[4] != '-' || text[7] != '-' || text[10] != ' ' && text[10] != 'T' || text[13] != ':' || text[16] != ':' {
		return when, false
	}
	pair := func(at int) int {
		if !isDigit(text[at]) || !isDigit(text[at+1]) {
			return 1e4 // out of every range
		}
		return int(text[at]-'0')*10 + int(text[at+1]-'0')
	}
	year, month, day, hour, minute, second := pair(0)*100+pair(2), pair(5), pair(8), pair(11), pair(14), pair(17)
	zone, nanos := text[19:], int64(0)
	if len(zone) > 1 && zone[0] == '.' {
		fraction, length := digitRun(zone[1:])
		if length == 0 || length > 7 {
			return when, false
		}
		zone, nanos = zone[1+length:], fraction*int64(secondUnits[length])
	}
	when = time.Date(year, time.Month(month), day, hour, minute, second, int(nanos), time.UTC)
	return when, (zone == "" || zone == "Z" || zone == "+00" || zone == "+00:00" || zone == " +00:00") &&
		year >= 1 && year <= 9999 && month >= 1 && month <= 12 && hour < 24 && minute < 60 && second < 60 &&
		day >= 1 && (day <= 28 || when.Day() == day)
}
