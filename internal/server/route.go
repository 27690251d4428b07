package server

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// factoryPath is where Data Factory's API starts. Any names will do, as a server has one factory.
const factoryPath = "/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.DataFactory/factories/{factory}"

// A handler either replies or returns an error, for which see [refusalFor].
// If it does neither, the reply is an empty 200.
type handler func(http.ResponseWriter, *http.Request) error

// A route is matched here and not by [http.ServeMux], since Azure's clients
// spell the fixed words of a path in any case.
type route struct {
	method, path string
	words        []string // nil in the stand-in for a route that does not exist
	needs        access
	handler      handler
}

// handle adds a route, such as "GET /api/runs/{id}". Each {name} stands for one
// segment, which [http.Request.PathValue] gives. The first route that fits is taken.
func (s *server) handle(pattern string, needs access, h handler) {
	method, path, _ := strings.Cut(pattern, " ")
	s.routes = append(s.routes, &route{method, path, strings.Split(path, "/"), needs, h})
}

// handleAzure adds a route under Data Factory's path, and at the root, where Synapse has it.
func (s *server) handleAzure(pattern string, needs access, h handler) {
	s.handle(strings.Replace(pattern, " ", " "+factoryPath, 1), needs, h)
	s.handle(pattern, needs, h)
}

// route finds a request's route and sets its path values. If there is none, it returns one that says so.
func (s *server) route(r *http.Request) *route {
	segments := strings.Split(strings.TrimSuffix(r.URL.EscapedPath(), "/"), "/")
	for i, segment := range segments {
		segments[i], _ = url.PathUnescape(segment) // an escaped path is valid
	}
	var allowed []string
	for _, route := range s.routes {
		switch {
		case !slices.EqualFunc(route.words, segments, fits):
		case route.method == r.Method || route.method == http.MethodGet && r.Method == http.MethodHead:
			for i, word := range route.words {
				if isWildcard(word) {
					r.SetPathValue(word[1:len(word)-1], segments[i])
				}
			}
			return route
		case !slices.Contains(allowed, route.method):
			allowed = append(allowed, route.method)
		}
	}
	return noRoute(strings.Join(allowed, ", "))
}

// checkAddress refuses a malformed query, in which an option would be passed
// over, and what is not text, which PostgreSQL would fail on.
func checkAddress(address *url.URL) error {
	if _, err := url.ParseQuery(address.RawQuery); err != nil {
		return badRequest("the query in the address is malformed: %v", err)
	}
	if options, _ := url.QueryUnescape(address.RawQuery); !isText(address.Path + options) {
		return badRequest("the address must be UTF-8 without NUL")
	}
	return nil
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }

func isWildcard(word string) bool { return strings.HasPrefix(word, "{") }

func fits(word, segment string) bool {
	return isWildcard(word) && segment != "" || strings.EqualFold(word, segment)
}

func noRoute(allowed string) *route {
	return &route{path: "unknown", needs: toRead, handler: func(w http.ResponseWriter, _ *http.Request) error {
		if allowed == "" {
			return refuse(http.StatusNotFound, "NotFound", "Pipelark has no call at this path")
		}
		w.Header().Set("Allow", allowed)
		return refuse(http.StatusMethodNotAllowed, "MethodNotAllowed", "this path takes only %s", allowed)
	}}
}
