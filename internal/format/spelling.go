package format

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/dotnet"
	"github.com/pipelark/pipelark/internal/table"
	"github.com/pipelark/pipelark/internal/value"
)

// A spelling is how Copy writes booleans, dates and times as text.
type spelling struct {
	numericBooleans bool
	// .NET formats, which have been tried; empty for the default
	date, dateTime, dateTimeOffset, timeSpan string
	custom                                   bool // any of them is set
}

func (s settings) spelling() *spelling {
	format := func(key string, try func(format string) error) string {
		n := s.Conversion.Get(key)
		text := s.text(n, "")
		if err := try(text); err != nil {
			s.Errorf(n, "invalid-setting", "'%s' is not a .NET format: %v", key, err)
			return ""
		}
		return text
	}
	ofDate := func(format string) error { _, err := dotnet.Timestamp{}.Format(format); return err }
	ofSpan := func(format string) error { _, err := appendSpan(nil, 0, format); return err }
	p := &spelling{
		numericBooleans: s.Bool(s.Conversion.Get("treatBooleanAsNumber"), false),
		date:            format("dateFormat", ofDate),
		dateTime:        format("dateTimeFormat", ofDate),
		dateTimeOffset:  format("dateTimeOffsetFormat", ofDate),
		timeSpan:        format("timeSpanFormat", ofSpan),
	}
	if p.date == "" {
		p.date = p.dateTime
	}
	p.custom = p.date+p.dateTimeOffset+p.timeSpan != ""
	if n := s.Conversion.Get("timeFormat"); s.text(n, "") != "" {
		s.unsupported(n, "'timeFormat'").WithHint("use timeSpanFormat, which also applies to times of day")
	}
	if n := s.Conversion.Get("culture"); value.IndexFold([]string{"", "en", "en-US"}, s.text(n, "")) < 0 {
		s.unsupported(n, "writing text in the culture '"+n.Text()+"'").WithHint("remove it, and set dateTimeFormat if dates need another order")
	}
	return p
}

// append appends the text of a cell. A nil spelling is that of an activity's output.
func (p *spelling) append(dst []byte, cell *table.Cell) []byte {
	if p == nil {
		return cell.AppendText(dst)
	}
	switch cell.Type() {
	case table.Boolean:
		if p.numericBooleans {
			return append(dst, '0'+byte(cell.Int()))
		}
		return append(dst, value.Bool(cell.Bool()).Text()...)
	case table.Date:
		return appendTimestamp(dst, cell, dotnet.Unspecified, p.date)
	case table.DateTime:
		return appendTimestamp(dst, cell, dotnet.Unspecified, p.dateTime)
	case table.DateTimeOffset:
		return appendTimestamp(dst, cell, dotnet.Offset, p.dateTimeOffset)
	case table.Timespan:
		dst, _ = appendSpan(dst, cell.Span(), p.timeSpan)
		return dst
	default:
		return cell.AppendText(dst)
	}
}

// appendTimestamp by default writes yyyy-MM-dd HH:mm:ss.fffffff and any offset,
// with two more digits for a time that is finer than .NET's.
func appendTimestamp(dst []byte, cell *table.Cell, kind dotnet.Kind, format string) []byte {
	if format != "" {
		text, _ := dotnet.Timestamp{Time: cell.Time(), Kind: kind}.Format(format)
		return append(dst, text...)
	}
	dst = bytes.TrimSuffix(cell.AppendWallClock(dst, ' '), []byte("00"))
	if kind == dotnet.Offset {
		dst = cell.AppendOffset(append(dst, ' '))
	}
	return dst
}

// appendSpan writes a span in a .NET format. Unlike .NET it keeps the sign under a custom one.
func appendSpan(dst []byte, span time.Duration, format string) ([]byte, error) {
	if format == "" || format == "c" || format == "t" || format == "T" {
		return dotnet.AppendTimeSpan(dst, span), nil
	}
	if span < 0 {
		dst, span = append(dst, '-'), -span
	}
	const day = 24 * time.Hour
	for format != "" {
		run := len(format) - len(strings.TrimLeft(format, format[:1]))
		switch c := format[0]; {
		case c == '%':
		case c == 'd':
			dst = fmt.Appendf(dst, "%0*d", run, span/day)
		case strings.IndexByte("hmsfF", c) >= 0:
			text, err := dotnet.Timestamp{Time: time.Time{}.Add(span % day)}.Format("''" + strings.ReplaceAll(format[:run], "h", "H"))
			if dst = append(dst, text...); err != nil {
				return nil, err
			}
		case c == '\\' && len(format) > 1:
			dst, run = append(dst, format[1]), 2
		case c == '\'' && strings.Contains(format[1:], "'"):
			literal, _, _ := strings.Cut(format[1:], "'")
			dst, run = append(dst, literal...), len(literal)+2
		default:
			return nil, errors.New(`it takes c, or d, h, m, s, f and F with other characters escaped, as in hh\:mm`)
		}
		format = format[run:]
	}
	return dst, nil
}
