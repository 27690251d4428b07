package connect

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/entra"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/filestore"
	"github.com/pipelark/pipelark/internal/filestore/blob"
	"github.com/pipelark/pipelark/internal/filestore/local"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/load"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/sqldb/mysql"
	"github.com/pipelark/pipelark/internal/sqldb/oracle"
	"github.com/pipelark/pipelark/internal/sqldb/postgres"
	"github.com/pipelark/pipelark/internal/sqldb/snowflake"
	"github.com/pipelark/pipelark/internal/sqldb/sqlite"
	"github.com/pipelark/pipelark/internal/sqldb/sqlserver"
	"github.com/pipelark/pipelark/internal/value"
)

// errReached is what every database and store of these tests gives in place of a connection.
type errReached struct {
	sqldb.Database
	filestore.Store
	url string
}

func (e errReached) Error() string                                  { return e.url }
func (e errReached) Connect(context.Context) (sqldb.Session, error) { return nil, e }

// An offlineDialect checks a URL as the real one does, and never connects.
type offlineDialect struct{ sqldb.Dialect }

func (o offlineDialect) Open(url, dir string) (sqldb.Database, error) {
	db, err := o.Dialect.Open(url, dir)
	return errReached{Database: db, url: url}, err
}

type offlineDriver struct{ filestore.Driver }

func (o offlineDriver) Open(url, dir string) (filestore.Store, error) {
	_, err := o.Driver.Open(url, dir)
	return errReached{url: url}, err
}

// A token names the identity and the scope that it was given for.
type token entra.Identity

func (id token) GetToken(_ context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: id.Auth + id.ClientSecret + "~" + strings.Split(options.Scopes[0], "/")[2]}, nil
}

type noNetwork struct{ *testing.T }

func (n noNetwork) RoundTrip(r *http.Request) (*http.Response, error) {
	n.Errorf("%s was requested", r.URL)
	return nil, http.ErrNotSupported
}

// newMap loads a factory from files, given by name and text in turn.
func newMap(t *testing.T, overrides map[string]string, files ...string) *Map {
	t.Helper()
	dir := t.TempDir()
	files = append(files, "pipeline/P.json", `{"name": "P", "properties": {"activities": []}}`)
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(files[i+1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	found, err := load.Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	source, loadErr := found.Load(load.Options{})
	settings, err := config.Load(dir, "", "")
	if err := errors.Join(loadErr, err); err != nil {
		t.Fatal(err)
	}
	options := Options{
		Factory: source.Factory, Config: settings, Overrides: overrides, WorkDir: dir, Transport: noNetwork{t},
		Stores: []filestore.Driver{offlineDriver{local.Driver{}}, offlineDriver{blob.Driver{}}},
		SignIn: func(id entra.Identity, _ azcore.ClientOptions) (azcore.TokenCredential, error) { return token(id), nil },
	}
	for _, dialect := range []sqldb.Dialect{postgres.Dialect{}, sqlserver.Dialect{}, mysql.Dialect{}, oracle.Dialect{}, snowflake.Dialect{}, sqlite.Dialect{}} {
		options.Dialects = append(options.Dialects, offlineDialect{dialect})
	}
	m := New(options)
	t.Cleanup(func() { _ = m.Close() })
	return m
}

// service writes a linked service named L with the parameter p. In settings, '
// stands for " and KV for a reference to the secret pw in the vault Kv.
func service(kind, settings string) string {
	settings = strings.NewReplacer("'", `"`, "KV", `{"type": "AzureKeyVaultSecret", "store": {"referenceName": "Kv"}, "secretName": "pw"}`).Replace(settings)
	return fmt.Sprintf(`{"name": "L", "properties": {"type": %q, "parameters": {"p": {"type": "String", "defaultValue": "usual"}}, "typeProperties": {%s}}}`, kind, settings)
}

func parse(t *testing.T, text string) jsontree.Node {
	t.Helper()
	n, err := jsontree.Parse(&diag.File{Name: "test", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// owner refers to L, with a value for p unless that is null.
func owner(p value.Value) jsontree.Node {
	reference := new(value.Builder).Set("referenceName", value.String("L"))
	if !p.IsNull() {
		reference.Set("parameters", new(value.Builder).Set("p", p).Value())
	}
	return jsontree.Of(reference.Value()).InObject("linkedServiceName")
}

// reach returns the URL that a connection leads to, or else its error.
func reach(t *testing.T, m *Map, owner jsontree.Node, asStore bool) (string, error) {
	var err error
	if asStore {
		var store *Store
		var files filestore.Store
		if store, err = m.Store(owner, &expr.Env{}); err == nil {
			if files, err = store.Files(t.Context()); err == nil {
				err = files.(errReached)
			}
		}
	} else {
		var db *Database
		if db, err = m.Database(owner, &expr.Env{}); err == nil {
			_, err = db.Connect(t.Context())
		}
	}
	if reached, ok := errors.AsType[errReached](err); ok {
		return reached.url, nil
	}
	return "", err
}

// outcome is a URL, or an error's code and text.
func outcome(url string, err error) string {
	if err != nil {
		return "[" + diag.From(err, diag.Pos{}, "")[0].Code + "] " + err.Error()
	}
	return url
}

// matches compares a URL exactly. For an error, want is its code in brackets and some of its words.
func matches(got, want string) bool {
	code, words, isError := strings.Cut(want, "] ")
	return got == want || isError && strings.HasPrefix(got, code+"]") && strings.Contains(got, words)
}
