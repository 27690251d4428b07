package table

import "testing"

func FuzzACellReadsBack(f *testing.F) {
	for _, seed := range []string{"-5.59E-05", "true", "2027-01-31 10:00:00.5 +01:00", "1.02:03:04.5", "{00112233-4455-6677-8899-aabbccddeeff}", "9223372036854775807"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for kind := Boolean; kind <= Timespan; kind++ {
			cell, err := Parse(text, kind)
			if err != nil {
				continue
			}
			if again, err := Parse(cell.Text(), kind); err != nil || again.Text() != cell.Text() {
				t.Errorf("%q as %v is %q, which reads back as %q (%v)", text, kind, cell.Text(), again.Text(), err)
			}
		}
	})
}
