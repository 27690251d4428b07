// Package dotnet reads and writes dates, durations and time zone names the way
// the .NET services behind Azure's pipelines do.
package dotnet

import (
	"strconv"
	"strings"
	"time"
)

// The longest span that a [time.Duration] holds, about 292 years.
const maxSpanDays = 106_750

// ParseTimeSpan reads [-][d.]hh:mm[:ss[.fffffff]], or d:hh:mm:ss. Azure's own
// pattern admits 60 minutes and 60 seconds, and files have 24 hours.
func ParseTimeSpan(text string) (time.Duration, bool) {
	s := scanner{strings.TrimSpace(text)}
	negative := s.take('-')
	days, afterDays := 0, s
	if n, digits := afterDays.number(); 1 <= digits && digits <= 6 &&
		(afterDays.take('.') || (strings.Count(s.rest, ":") == 3 && afterDays.take(':'))) {
		days, s = n, afterDays
	}
	hours, ok := s.upTo(99)
	if !ok || !s.take(':') || days > maxSpanDays-5 {
		return 0, false
	}
	span, ok := s.minutesAndSeconds(60)
	if !ok || s.rest != "" {
		return 0, false
	}
	span += time.Duration(days*24+hours) * time.Hour
	if negative {
		span = -span
	}
	return span, true
}

// FormatTimeSpan writes [-][d.]hh:mm:ss[.fffffff].
func FormatTimeSpan(span time.Duration) string { return string(AppendTimeSpan(nil, span)) }

// AppendTimeSpan appends what [FormatTimeSpan] writes.
func AppendTimeSpan(dst []byte, span time.Duration) []byte {
	if span < 0 {
		dst, span = append(dst, '-'), -span
	}
	if days := span / (24 * time.Hour); days > 0 {
		dst = append(strconv.AppendInt(dst, int64(days), 10), '.')
	}
	h, m, s := byte(span/time.Hour%24), byte(span/time.Minute%60), byte(span/time.Second%60)
	dst = append(dst, '0'+h/10, '0'+h%10, ':', '0'+m/10, '0'+m%10, ':', '0'+s/10, '0'+s%10)
	if ticks := span % time.Second / tick; ticks > 0 {
		point := len(dst)
		dst = strconv.AppendInt(dst, 1e7+int64(ticks), 10) // the 1 keeps the zeros after it
		dst[point] = '.'
	}
	return dst
}
