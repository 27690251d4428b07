package server

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

var description = sync.OnceValues(func() (*openapi3.T, error) {
	loader := openapi3.NewLoader()
	loader.IsExternalRefsAllowed, loader.ReadFromURIFunc = true, openapi3.ReadFromFile
	doc, err := loader.LoadFromFile("openapi/openapi.yaml")
	if err != nil {
		return nil, err
	}
	// Beside a $ref the validator falls back on the rules of 3.0, under which "any value" excludes null.
	return doc, doc.WalkSchemas(func(_ string, schema *openapi3.SchemaRef) error {
		if schema.Value.IsEmpty() {
			schema.Value.Type = &openapi3.Types{"object", "array", "string", "number", "boolean", "null"}
		}
		return nil
	})
})

func TestRoutesAreAsDescribed(t *testing.T) {
	doc, err := description()
	must(t, err)
	must(t, doc.Validate(t.Context()))
	var described, served []string
	for path, item := range doc.Paths.Map() {
		for method, operation := range item.Operations() {
			described = append(described, describeRoute(method, path, operation.Security != nil && len(*operation.Security) == 0))
		}
	}
	routes := newHarness(t, factoryFiles).server.routes
	for _, r := range routes {
		synapses := strings.HasPrefix(r.path, "/pipelines/") || slices.ContainsFunc(routes, func(other *route) bool { return other.path == factoryPath+r.path })
		if !synapses && !strings.HasPrefix(r.path, factoryPath) && !strings.HasPrefix(r.path, fabricRoot) {
			served = append(served, describeRoute(r.method, r.path, r.needs == open))
		}
	}
	slices.Sort(described)
	if slices.Sort(served); !slices.Equal(served, described) {
		t.Errorf("served:\n%s\n\ndescribed:\n%s", strings.Join(served, "\n"), strings.Join(described, "\n"))
	}
}

func describeRoute(method, path string, isOpen bool) string {
	if isOpen {
		path += " without a token"
	}
	return method + " " + path
}

// conforms checks a reply against the description, if that has its route.
func (a *answer) conforms() {
	a.t.Helper()
	doc, err := description()
	if err != nil {
		a.t.Fatal(err)
	}
	item := doc.Paths.Value(a.route.path)
	if item == nil || item.GetOperation(a.request.Method) == nil {
		return
	}
	described := &routers.Route{Spec: doc, Path: a.route.path, PathItem: item, Method: a.request.Method, Operation: item.GetOperation(a.request.Method)}
	err = openapi3filter.ValidateResponse(a.t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: a.request, Route: described},
		Status:                 a.status, Header: a.header, Body: io.NopCloser(strings.NewReader(a.text)),
		Options: &openapi3filter.Options{IncludeResponseStatus: a.status < http.StatusBadRequest},
	})
	if err != nil {
		a.t.Errorf("%s is not as described: %v", a, err)
	}
}
