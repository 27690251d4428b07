package dotnet

import "testing"

func FuzzSpansAndExactFormats(f *testing.F) {
	f.Add("-1.02:03:04.5", "")
	f.Add("0:0:0,00000001", "") // finer than a tick
	f.Add("31 January 2027 10:00:00.123 PM +01:00", "dd MMMM yyyy hh:mm:ss.fff tt zzz")
	f.Fuzz(func(t *testing.T, text, format string) {
		if span, ok := ParseTimeSpan(text); ok {
			if again, _ := ParseTimeSpan(FormatTimeSpan(span)); again != span.Truncate(tick) { // .NET writes no finer
				t.Errorf("%q is %v, and reads back as %v", text, span, again)
			}
		}
		if when, ok := ParseExact(text, format); ok && !when.InRange() {
			t.Errorf("%q as %q is out of range", text, format)
		}
	})
}
