package server

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/plan"
)

// resourcesPerPage is how many definitions Azure puts on a page.
const resourcesPerPage = 50

type azureResourceJSON struct {
	ID         string         `json:"id"`
	Name       string         `json:"name"`
	Type       string         `json:"type"`
	ETag       string         `json:"etag"`
	Properties jsontext.Value `json:"properties"`
}

// azureResource wraps properties without secrets as one of a kind, such as "pipelines".
func azureResource(r *http.Request, kind, name string, properties []byte) azureResourceJSON {
	base, owner := "", "Microsoft.Synapse/workspaces/"
	if factory := r.PathValue("factory"); factory != "" {
		owner = "Microsoft.DataFactory/factories/"
		base = "/subscriptions/" + r.PathValue("subscription") + "/resourceGroups/" + r.PathValue("group") + "/providers/" + owner + factory
	}
	return azureResourceJSON{base + "/" + kind + "/" + name, name, owner + kind, digest(properties), properties}
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

func azurePipelineOf(r *http.Request, p *plan.Pipeline) azureResourceJSON {
	return azureResource(r, "pipelines", p.Name, azureProperties(p).AppendJSON(nil))
}

func (s *server) azurePipeline(w http.ResponseWriter, r *http.Request) error {
	p, err := findPipeline(s.Service.Workspace(), r.PathValue("name"))
	if err != nil {
		return err
	}
	return reply(w, azurePipelineOf(r, p))
}

func (s *server) azurePipelines(w http.ResponseWriter, r *http.Request) error {
	current := s.Service.Workspace()
	var page struct {
		Value []azureResourceJSON `json:"value"`
		Next  string              `json:"nextLink,omitzero"`
	}
	var resources model.Resources
	resources, page.Next = pageOfResources(r, current.Factory.Pipelines)
	for _, resource := range resources {
		page.Value = append(page.Value, azurePipelineOf(r, current.Engine.Plan.Compiled(resource)))
	}
	return reply(w, page)
}

// pageOfResources returns the page that a request asks for, and the link to the next if there is one.
func pageOfResources(r *http.Request, all model.Resources) (page model.Resources, next string) {
	options := r.URL.Query()
	from := options.Get("$skipToken")
	page = slices.DeleteFunc(byName(all), func(resource *model.Resource) bool { return compareFold(resource.Name, from) < 0 })
	size := min(len(page), resourcesPerPage)
	for size < len(page) && compareFold(page[size-1].Name, page[size].Name) == 0 { // the token cannot tell these apart
		size++
	}
	if size < len(page) {
		options.Set("$skipToken", page[size].Name)
		next = addressOf(r, r.URL.EscapedPath(), options)
	}
	return page[:size], next
}

// addressOf returns the full address of an escaped path, as the caller reaches this server.
func addressOf(r *http.Request, path string, options url.Values) string {
	scheme := "http://"
	if r.TLS != nil || strings.EqualFold(r.Header.Get("X-Forwarded-Proto"), "https") {
		scheme = "https://"
	}
	return strings.TrimSuffix(scheme+r.Host+path+"?"+options.Encode(), "?")
}
