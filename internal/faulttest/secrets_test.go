//go:build unix

package faulttest

import (
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
)

// Every secret of this test is such a word, whose end names its route.
var planted = regexp.MustCompile(`(?i)zq7x[a-z]+`)

// A search is a factory full of secrets, and a web server that hears them and says them back.
type search struct {
	*lab
	hooks chan string

	mu    sync.Mutex
	heard strings.Builder
	signs []string // of callbacks
}

func (s *search) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, password, _ := r.BasicAuth()
	said := fmt.Sprint(r.URL, r.Header, password, string(body))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard.WriteString(said)
	if address := regexp.MustCompile(`/callbacks/[^"]+`).Find(body); address != nil {
		s.signs = append(s.signs, filepath.Base(string(address)))
		s.hooks <- string(address)
	}
	if r.URL.Path == "/refuse" {
		w.WriteHeader(http.StatusBadRequest)
	}
	fmt.Fprintf(w, `{"said": %q}`, said)
}

func (s *search) wantClean(where, text string) {
	s.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := planted.FindStringIndex(text); at != nil {
		s.Errorf("%s holds %s: %q", where, text[at[0]:at[1]], text[max(0, at[0]-150):min(len(text), at[1]+50)])
	}
	for _, secret := range append([]string{s.token, base64.StdEncoding.EncodeToString([]byte("etl:zq7xBasic"))}, s.signs...) {
		if strings.Contains(text, secret) {
			s.Errorf("%s holds %s", where, secret)
		}
	}
}

func (s *search) command(status int, args ...string) {
	s.Helper()
	p := s.launch(args...)
	p.wantExit(status, "")
	s.wantClean(fmt.Sprint("the output of ", args[:min(2, len(args))]), p.log())
}

// searchFiles looks into all that Pipelark has written, and counts the files.
func (s *search) searchFiles() (files int) {
	s.Helper()
	for _, folder := range []string{".pipelark", "written"} {
		s.must(filepath.WalkDir(filepath.Join(s.factory, folder), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				text, _ := os.ReadFile(path) // a lock may have gone
				s.wantClean(path, string(text))
				files++
			}
			return err
		}))
	}
	return files
}

func (s *search) reply(p *process, method, path, body string) string {
	s.Helper()
	status, text := p.call(s.Context(), method, path, body)
	if s.wantClean("the reply to "+path, text); status/100 != 2 {
		s.Errorf("%s answered %d: %s", path, status, text)
	}
	return text
}

func newSearch(t *testing.T) (_ *search, database string) {
	s := &search{lab: newLab(t), hooks: make(chan string, 10)}
	s.factory = t.TempDir()
	web := httptest.NewServer(s)
	t.Cleanup(web.Close)
	server, err := url.Parse(sqltest.PostgresDatabase(t))
	s.must(err)
	if _, has := server.User.Password(); has {
		t.Skip("the test plants passwords, so its PostgreSQL must ask for none")
	}
	archive, err := txtar.ParseFile("testdata/secrets.txtar")
	s.must(err)
	fill := strings.NewReplacer("{WEB}", web.URL, "{HOST}", server.Hostname(), "{PORT}", server.Port(), "{DATABASE}", server.Path[1:], "{USER}", server.User.Username())
	for _, file := range archive.Files {
		s.write(file.Name, fill.Replace(string(file.Data)))
	}
	s.env = append(s.env, "VAULTED=zq7xVault", "DB_PASSWORD=zq7xMapping")
	server.User = url.UserPassword(server.User.Username(), "zq7xFlag")
	return s, server.String()
}

func TestSecretsShowNowhere(t *testing.T) {
	t.Parallel()
	s, database := newSearch(t)
	given := []string{"--connect", "Flagged=" + database, "-p", "argument=zq7xArgument", "--params", "arguments.params"}
	with := func(args ...string) []string { return append(args, given...) }

	for _, format := range []string{"text", "json", "sarif", "github"} {
		s.command(0, "check", "--format", format)
	}
	s.command(0, "check", "--online", "--connect", "Flagged="+database)
	s.command(0, with("run", "Main", "--dry-run")...)
	s.command(0, with("run", "Main", "--dry-run", "--json")...)
	s.command(1, with("run", "Main")...)
	s.command(1, with("rerun", "last", "--json")...)
	s.command(2, "run", "Main", "--connect", "Flagged=postgres://etl:zq7xMistyped@localhost:port/x", "-p", "argument=zq7xArgument")
	s.command(1, "test", "--junit", "written/junit.xml", "--db", database)
	s.command(0, "triggers")
	s.command(1, "backfill", "Hourly", "--connect", "Flagged="+database)
	s.command(1, "sql", "--db", database, "-c", "SELECT nothing")
	s.searchAPI(database)

	history := s.history()
	for _, run := range history.list(record.Filter{}) {
		for _, form := range []string{"--state=.pipelark", "--json", "--definitions"} {
			s.command(0, "runs", "show", run.ID, form)
		}
	}
	s.command(0, "runs", "--children", "--json")
	if files := s.searchFiles(); files < 3 {
		t.Errorf("only %d files were searched, want the history, a script's log and a report", files)
	}
	for route := range strings.FieldsSeq("Argument File Default Trigger Api Vault Basic Header Signature Input Output Child") {
		if !strings.Contains(s.heard.String(), "zq7x"+route) {
			t.Errorf("the secret zq7x%s was never sent, so its route is untested", route)
		}
	}
}

func (s *search) searchAPI(database string) {
	const factory = "/subscriptions/s/resourceGroups/g/providers/Microsoft.DataFactory/factories/f"
	p := s.serve("--connect", "Flagged="+database)
	s.reply(p, http.MethodPost, factory+"/pipelines/Hooked/createRun", `{"argument": "zq7xApi"}`)
	var hook string
	select {
	case hook = <-s.hooks:
	case <-time.After(patience):
		s.Fatal("no WebHook was posted")
	}
	s.searchFiles() // while the run's secrets are sealed in them
	p.crash()
	s.wantClean("the first server's log", p.log())

	p = s.serve("--connect", "Flagged="+database)
	s.reply(p, http.MethodPost, hook, `{"password": "zq7xCallback"}`)
	history := s.history()
	history.awaitEnd(strings.Split(hook, "/")[2])
	for _, path := range []string{"/metrics", "/api/session", "/api/pipelines", "/api/runs", "/api/triggers", "/api/triggers/Hourly/firings", "/api/connections",
		"/api/outputs/Published", factory + "/pipelines", factory + "/triggers", factory + "/triggers/Hourly", "/v1/workspaces/w/items"} {
		s.reply(p, http.MethodGet, path, "")
	}
	for _, name := range []string{"Main", "Child", "Hooked"} {
		for _, path := range []string{"/api/pipelines/" + name, "/api/pipelines/" + name + "/source", factory + "/pipelines/" + name} {
			s.reply(p, http.MethodGet, path, "")
		}
	}
	const always = `{"lastUpdatedAfter": "2000-01-01T00:00:00Z", "lastUpdatedBefore": "2100-01-01T00:00:00Z"}`
	s.reply(p, http.MethodPost, factory+"/queryPipelineRuns", always)
	s.reply(p, http.MethodPost, factory+"/queryTriggerRuns", always)
	for _, run := range history.list(record.Filter{}) {
		s.reply(p, http.MethodPost, factory+"/pipelineruns/"+run.ID+"/queryActivityruns", always)
		s.reply(p, http.MethodGet, factory+"/pipelineruns/"+run.ID, "")
		for _, path := range []string{"", "/definition", "/record"} {
			s.reply(p, http.MethodGet, "/api/runs/"+run.ID+path, "")
		}
		for _, a := range history.read(run.ID).Attempts {
			s.reply(p, http.MethodGet, "/api/runs/"+run.ID+"/activities/"+a.ActivityRunID(run.ID), "")
		}
	}
	p.stop()
	s.wantClean("the second server's log", p.log())
}
