// Package console serves the browser console: the files that Vite builds from
// the source in /console into dist. They hold no data and need no token; the
// page gets everything else from the API.
package console

import (
	"bytes"
	"crypto/rand"
	"embed"
	"io/fs"
	"net/http"
	"strings"
)

// prefix keeps the console's addresses apart from Synapse's API, which answers
// at /pipelines and /triggers. It is Vite's base too.
const prefix = "/console/"

// nonceMark stands in the built page where each reply gets its own nonce, with
// which the SQL editor adds its style sheet.
const nonceMark = "STYLE_NONCE"

const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-" + nonceMark + "'; " +
	"img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

//go:embed dist
var built embed.FS

// Handler serves the console under /console/, and leads there from /.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", http.RedirectHandler(prefix, http.StatusFound)) // a browser keeps the link's #token
	mux.HandleFunc("GET "+prefix+"assets/{name}", serveAsset)
	mux.HandleFunc("GET "+prefix, servePage)
	return mux
}

// servePage answers every address of the console, since the page does the routing.
func servePage(w http.ResponseWriter, _ *http.Request) {
	page, err := built.ReadFile("dist/index.html")
	if err != nil {
		http.Error(w, "this binary was built without its console", http.StatusInternalServerError)
		return
	}
	nonce := rand.Text()
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", strings.Replace(policy, nonceMark, nonce, 1))
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")
	_, _ = w.Write(bytes.ReplaceAll(page, []byte(nonceMark), []byte(nonce)))
}

// serveAsset lets browsers keep a file for good, as its name holds a hash of it.
func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := "dist/assets/" + r.PathValue("name")
	if info, err := fs.Stat(built, name); err != nil || info.IsDir() {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	http.ServeFileFS(w, r, built, name)
}
