package console_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/console"
)

func get(path string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	console.Handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
	return reply
}

func TestAddresses(t *testing.T) {
	for path, want := range map[string]int{
		"/":                               http.StatusFound,
		"/console/":                       http.StatusOK,
		"/console/pipelines/a%2Fb.json":   http.StatusOK,
		"/console/assets/index-gone.js":   http.StatusNotFound,
		"/console/assets/..%2Findex.html": http.StatusNotFound,
		"/pipelines":                      http.StatusNotFound,
	} {
		if got := get(path).Code; got != want {
			t.Errorf("GET %s = %d, want %d", path, got, want)
		}
	}
}

func TestEachPageHasItsOwnNonce(t *testing.T) {
	nonces := map[string]bool{}
	for range 2 {
		page := get("/console/runs")
		policy := page.Header().Get("Content-Security-Policy")
		nonce := regexp.MustCompile(`'nonce-(\w+)'`).FindStringSubmatch(policy)
		if nonce == nil || !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") {
			t.Fatalf("the policy is %q", policy)
		}
		if !strings.Contains(page.Body.String(), `nonce="`+nonce[1]+`"`) {
			t.Errorf("the page lacks its policy's nonce:\n%s", page.Body)
		}
		nonces[nonce[1]] = true
	}
	if len(nonces) != 2 {
		t.Error("two pages have the same nonce")
	}
}

func TestAssetsAreKeptAndThePageIsNot(t *testing.T) {
	page := get("/console/")
	if got := page.Header().Get("Cache-Control"); got != "no-store" {
		t.Errorf("the page has Cache-Control %q", got)
	}
	assets := regexp.MustCompile(`(?:src|href)="([^"]+)"`).FindAllStringSubmatch(page.Body.String(), -1)
	if len(assets) == 0 {
		t.Fatal("the page names no asset")
	}
	for _, match := range assets {
		if asset := get(match[1]); asset.Code != http.StatusOK || !strings.Contains(asset.Header().Get("Cache-Control"), "immutable") {
			t.Errorf("GET %s = %d %v", match[1], asset.Code, asset.Header())
		}
	}
}
