package server

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var wildcard = regexp.MustCompile(`\{\w+\}`)

// eachRoute gives every route with a path that fits it.
func (h *harness) eachRoute(visit func(route *route, path string)) {
	for _, route := range h.server.routes {
		visit(route, wildcard.ReplaceAllString(route.path, "x"))
	}
}

func TestOnlyProbesAndCallbacksAreOpen(t *testing.T) {
	h := newHarness(t, factoryFiles)
	var opened []string
	h.eachRoute(func(route *route, path string) {
		if route.needs == open {
			opened = append(opened, route.path)
			return
		}
		for _, header := range []string{"", "Bearer", "Bearer wrong", "Bearer " + fullToken + "x", "Basic " + fullToken, fullToken} {
			got := h.call(route.method, path+"?access_token="+fullToken, "{}", "Authorization", header)
			if got.refused(http.StatusUnauthorized); got.header.Get("WWW-Authenticate") != "Bearer" {
				t.Errorf("%s %s does not ask for a token", route.method, path)
			}
		}
	})
	slices.Sort(opened)
	if want := []string{"/callbacks/{run}/{attempt}/{signature}", "/healthz", "/readyz"}; !slices.Equal(opened, want) {
		t.Errorf("the open routes are %v, want %v", opened, want)
	}
}

func TestTheReadOnlyTokenOnlyReads(t *testing.T) {
	h := newHarness(t, factoryFiles)
	h.eachRoute(func(route *route, path string) {
		got := h.call(route.method, path, "{}", "Authorization", "Bearer "+readToken)
		reads := route.method == http.MethodGet || strings.Contains(strings.ToLower(path), "/query")
		switch {
		case route.needs == open, route.needs == toEdit: // the files hold secrets, so even reading them may be refused
		case reads == (got.status == http.StatusForbidden):
			t.Errorf("%s %s answers the read-only token with %d", route.method, path, got.status)
		}
		if route.needs == toEdit {
			got.refused(http.StatusForbidden)
		}
	})
	h.call("GET", "/api/session", "", "Authorization", "bearer "+readToken).has("canRun", "false").has("canEdit", "false")
}

func TestEditingNeedsToBeAllowed(t *testing.T) {
	h := newHarness(t, factoryFiles)
	h.get("/api/session").has("canRun", "true").has("canEdit", "true")
	h = newHarness(t, factoryFiles, func(o *Options) { o.AllowEdit = false })
	h.get("/api/session").has("canRun", "true").has("canEdit", "false")
	h.eachRoute(func(route *route, path string) {
		if route.needs == toEdit {
			h.call(route.method, path, "{}").refused(http.StatusForbidden)
		}
	})
}

func TestAnUnsetTokenAdmitsNobody(t *testing.T) {
	h := newHarness(t, factoryFiles, func(o *Options) { o.Token, o.ReadToken = "", "" })
	for _, header := range []string{"", "Bearer", "Bearer ", "Bearer  "} {
		h.call("GET", "/api/session", "", "Authorization", header).refused(http.StatusUnauthorized)
	}
}

func TestOtherOriginsAreRefused(t *testing.T) {
	h := newHarness(t, factoryFiles)
	h.eachRoute(func(route *route, path string) {
		for _, header := range [][]string{{"Origin", "https://elsewhere.example"}, {"Sec-Fetch-Site", "same-site"}} {
			got := h.call(route.method, path, "{}", header...)
			if route.method != http.MethodGet {
				got.refused(http.StatusForbidden)
			}
			if got.header.Get("Access-Control-Allow-Origin") != "" || got.header.Get("X-Content-Type-Options") != "nosniff" || got.header.Get("Cache-Control") != "no-store" {
				t.Errorf("%s %s has the headers %v", route.method, path, got.header)
			}
		}
	})
	h.call("POST", "/api/runs", `{"pipelineName": "Quick"}`, "Sec-Fetch-Site", "same-origin").is(http.StatusOK)
}

func TestUnknownPathsAndMethods(t *testing.T) {
	h := newHarness(t, factoryFiles)
	for _, path := range []string{"/nothing", "/api", "/api//runs", "/api/runs/a/b/c/d", azure + "/datasets", fabric + "/lakehouses", "/api/../api/runs"} {
		h.call("GET", path, "").refused(http.StatusNotFound)
		h.call("GET", path, "", "Authorization", "").refused(http.StatusUnauthorized)
	}
	h.eachRoute(func(route *route, path string) {
		if got := h.call("TRACE", path, "").refused(http.StatusMethodNotAllowed); !strings.Contains(got.header.Get("Allow"), route.method) {
			t.Errorf("%s allows %q", path, got.header.Get("Allow"))
		}
	})
}

func TestEveryRouteCanBeReached(t *testing.T) {
	h := newHarness(t, factoryFiles)
	h.eachRoute(func(route *route, path string) {
		request, _ := http.NewRequest(route.method, strings.ToUpper(path), nil)
		if found := h.server.route(request); found != route {
			t.Errorf("%s %s leads to %s", route.method, route.path, found.path)
		}
	})
}

func TestTheConsoleNeedsNoToken(t *testing.T) {
	h := newHarness(t, factoryFiles)
	h.call("GET", "/", "", "Authorization", "").is(http.StatusFound)
	for _, path := range []string{"/console/", "/console/runs/x"} {
		if got := h.call("GET", path, "", "Authorization", "").is(http.StatusOK); !strings.Contains(got.text, "<html") {
			t.Errorf("%s gives %s", path, got.text)
		}
	}
}
