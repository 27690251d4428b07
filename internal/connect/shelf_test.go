package connect

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

type counted struct{ open map[string]int }

type countedURL struct {
	counted
	url string
}

func (c counted) opener(url, _ string) (countedURL, error) {
	c.open[url]++
	return countedURL{c, url}, nil
}

func (c countedURL) Close() error {
	delete(c.open, c.url)
	return nil
}

func TestShelfKeepsWhatWasAskedForLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := shelf[countedURL]{}, counted{map[string]int{}}
		for tenant := range 3 * shelfSize {
			for _, url := range []string{"main", fmt.Sprint("tenant", tenant)} {
				if got, err := s.get(location{url: url}, c.opener); got.url != url || err != nil {
					t.Fatalf("asked for %s, got %s, %v", url, got.url, err)
				}
				time.Sleep(time.Millisecond)
			}
			if tenant == 0 {
				c.open["main"] = 7 // which a reopening would lose
			}
		}
		if len(c.open) != shelfSize || len(s) != shelfSize || c.open["main"] != 7 || c.open["tenant0"] != 0 {
			t.Errorf("%d are open and %d kept, want %d; main %d, tenant0 %d", len(c.open), len(s), shelfSize, c.open["main"], c.open["tenant0"])
		}
		if err := s.clear(); err != nil || len(c.open) > 0 {
			t.Errorf("clear() = %v and left %d open", err, len(c.open))
		}
	})
}
