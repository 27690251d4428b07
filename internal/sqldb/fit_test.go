package sqldb

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/table"
)

var plainRow = []struct {
	column TableColumn
	text   string
}{
	{TableColumn{Type: table.Int64}, "-1234567"},
	{TableColumn{Type: table.Int32}, "2147483647"},
	{TableColumn{Type: table.Decimal, Precision: 12, Scale: 2}, "-10234.50"},
	{TableColumn{Type: table.Double}, "10234.571428571428"},
	{TableColumn{Type: table.Boolean}, "t"},
	{TableColumn{Type: table.DateTimeOffset, SecondDigits: 6}, "2024-02-29 23:59:59.123456+00"},
	{TableColumn{Type: table.DateTime, SecondDigits: 6}, "0001-10-31T00:00:00.5 +00:00"},
	{TableColumn{Type: table.Int16}, "-32768"},
	{TableColumn{Type: table.Date}, "2024-02-29"},
	{TableColumn{Type: table.Date}, "0001-12-31 00:00:00.0000000"},
	{TableColumn{Type: table.JSON}, ` [1.5, {"a": "b"}]`},
	{TableColumn{Type: table.GUID}, "6f9619ff-8b86-d011-b42d-00c04fc964ff"},
}

func TestPlainSpellingsConvertAsParseDoes(t *testing.T) {
	const signs = "00112345678999-+.:eEfFT Z"
	r := rand.New(rand.NewPCG(1, 2))
	for _, tc := range plainRow {
		for i := range 30000 {
			text := tc.text
			for range min(i, 1+r.IntN(3)) {
				from, sign := r.IntN(len(text)+1), r.IntN(len(signs))
				text = text[:from] + signs[sign:sign+r.IntN(2)] + text[min(from+r.IntN(2)*(1+r.IntN(2)*r.IntN(9)), len(text)):]
			}
			got := table.TextCell(table.String, text)
			plain := convertPlain(&got, tc.column.Type)
			if want, err := table.Parse(text, tc.column.Type); plain && (err != nil || got != want) || !plain && text == tc.text {
				t.Fatalf("%q as %s: got %s (plain: %t), want %s (%v)", text, tc.column.Type, got.Text(), plain, want.Text(), err)
			}
		}
	}
}

func TestDecimalsRoundAndCompareExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	random := func() (table.Cell, *big.Rat) {
		text := []byte("-000.0000")[r.IntN(2):]
		for i := range text {
			if text[i] == '0' {
				text[i] = "004599"[r.IntN(6)]
			}
		}
		c, _ := table.Parse(string(text[:len(text)-r.IntN(5)]), table.Decimal)
		exact, _ := new(big.Rat).SetString(c.Raw())
		return c, exact
	}
	for range 20000 {
		a, exactA := random()
		b, exactB := random()
		if got, want := compare(a, b), exactA.Cmp(exactB); got != want {
			t.Fatalf("compare(%s, %s) = %d, want %d", a.Raw(), b.Raw(), got, want)
		}
		scale := r.IntN(4)
		column, got := TableColumn{Precision: 3 + scale, Scale: scale}, a
		want, _ := table.Parse(exactA.FloatString(scale), table.Decimal)
		err := column.fitDecimal(&got)
		if overflows := strings.Contains(want.Raw(), "1000"); (err != nil) != overflows || compare(got, want) != 0 {
			t.Fatalf("%s at scale %d gave %s (%v), want %s", a.Raw(), scale, got.Raw(), err, want.Raw())
		}
	}
}

func BenchmarkFitTexts(b *testing.B) {
	var options LoadOptions
	var row []table.Cell
	for _, field := range plainRow {
		options.Columns, row = append(options.Columns, field.column), append(row, table.TextCell(table.String, field.text))
	}
	f := newFitter(options)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := f.fit(row); err != nil {
			b.Fatal(err)
		}
	}
}
