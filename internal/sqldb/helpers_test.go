package sqldb

import (
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pipelark/pipelark/internal/table"
)

func TestParseName(t *testing.T) {
	for in, want := range map[string]string{
		"p": `"p"`, " [dbo].[a]]b] ": `"dbo"."a]b"`, `"a.b" . c`: `"a.b"."c"`, "`x`.p$1": `"x"."p$1"`, `[a"; DROP]`: `"a""; DROP"`,
		"": "", "a.b.c": "", "a.": "", "a..b": "", "a b": "", "p; DROP TABLE t": "", "p --": "", "[a": "", "[]": "", "p()": "", "[a\x00]": "",
	} {
		parts, err := ParseName(in, 2)
		texts := make([]string, len(parts))
		for i, part := range parts {
			texts[i] = part.Text
		}
		if got := QuoteName(`""`, texts...); got != want || (err != nil) != (want == "") {
			t.Errorf("ParseName(%q) = %s, %v; want %s", in, got, err, want)
		}
	}
}

func TestQuotedNamesReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 1000 {
		schema, name := noise(random)+"s", "n"+noise(random)
		quoted := QuoteName([]string{`""`, "[]", "``"}[i%3], schema, name)
		if parts, err := ParseName(quoted, 2); err != nil || len(parts) != 2 || parts[0].Text != schema || parts[1].Text != name {
			t.Fatalf("ParseName(%q) = %v, %v", quoted, parts, err)
		}
	}
}

func TestOutputsGoByNameAndThenInOrder(t *testing.T) {
	p, err := CheckParameters([]Parameter{
		{Name: "in"}, {Name: "x", Direction: Output}, {Name: "B", Direction: InputOutput}, {Name: "y", Direction: Output}, {Name: "z", Direction: Output},
	})
	if err != nil {
		t.Fatal(err)
	}
	cell := func(n int64) table.Cell { return table.IntCell(table.Int32, n) }
	got := p.Outputs([]table.Column{{Name: "b"}, {Name: "in"}, {Name: "b"}}, []table.Cell{cell(1), cell(2), cell(3)})
	if len(got) != 3 || got[2] != cell(1) || got[1] != cell(2) || got[3] != cell(3) {
		t.Errorf("outputs = %v, want B=1, x=2 and y=3", got)
	}
}

type fakeConn chan struct{}

func (c fakeConn) Close() error {
	close(c)
	return nil
}

func (c fakeConn) closed() bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func TestPool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pool Pool[fakeConn]
		idle, busy, late := make(fakeConn), make(fakeConn), make(fakeConn)
		pool.Put(idle)
		pool.Put(busy)
		for range 5 {
			time.Sleep(sweepInterval * 2 / 3)
			if got, _ := pool.Get(); got != busy {
				t.Fatal("the pool did not give the connection used last")
			}
			pool.Put(busy)
		}
		if !idle.closed() || busy.closed() {
			t.Errorf("closed: idle %t, busy %t; want only the idle one", idle.closed(), busy.closed())
		}
		err := pool.Close()
		if pool.Put(late); err != nil || !busy.closed() || !late.closed() {
			t.Errorf("Close() = %v and left a connection open", err)
		}
	})
}

func TestPoolDoubtsWhatHasRestedAndKeepsTheNewest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pool Pool[fakeConn]
		defer pool.Close()
		first := make(fakeConn)
		for _, rest := range []time.Duration{0, 2 * trustedFor} {
			pool.Put(first)
			time.Sleep(rest)
			pool.Put(make(fakeConn))
			if got, doubtful, _ := pool.Find(func(c fakeConn) bool { return c == first }); got != first || doubtful != (rest > 0) {
				t.Errorf("after %s: found %t, doubtful %t", rest, got == first, doubtful)
			}
		}
		pool.Put(first)
		for range maxIdle {
			pool.Put(make(fakeConn))
		}
		if !first.closed() {
			t.Error("a full pool kept its oldest connection")
		}
	})
}
