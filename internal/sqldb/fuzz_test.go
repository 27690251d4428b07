package sqldb

import (
	"strings"
	"testing"
)

func FuzzURLErrorsKeepThePassword(f *testing.F) {
	f.Add("me", "localhost:1/db?a=1&B=%20")
	f.Add("me", "[::1/?a=;")
	f.Fuzz(func(t *testing.T, user, rest string) {
		const password = "Zq9hunter"
		_, err := ParseURL("db://"+user+":"+password+"@"+rest, "", "db://HOST", "a", "b")
		if err != nil && !strings.ContainsAny(user, "/?#") && !strings.Contains(user+rest, password) && strings.Contains(err.Error(), password) {
			t.Error(err)
		}
	})
}

func FuzzName(f *testing.F) {
	f.Add(`[a]]b]."c""d".e`)
	f.Fuzz(func(t *testing.T, text string) {
		if parts, err := ParseName(text, 3); err == nil && len(parts) > 3 {
			t.Errorf("%q has %d parts", text, len(parts))
		}
	})
}
