package edit

import (
	"cmp"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/workspace"
)

// A Connection is a linked service or a mapped name. It never has the URL.
type Connection struct {
	Name    string `json:"name"`
	Kind    string `json:"kind"`             // database, store or other
	Product string `json:"product"`          // such as PostgreSQL, or else the linked service's type
	Dialect string `json:"dialect,omitzero"` // a database's URL scheme
	Mapped  bool   `json:"mapped"`
}

// Connections lists the factory's connections by name.
func (e *Editor) Connections() []Connection {
	w := e.workspace()
	links, all := w.Engine.Connections, config.Named[bool]{}
	for _, name := range slices.Concat(links.MappedNames(), w.Factory.LinkedServices.Names()) {
		if name != connect.EveryDatabase && name != connect.EveryStore {
			all.Set(name, true)
		}
	}
	list := []Connection{}
	for _, name := range all.Names() {
		c := Connection{Name: name, Kind: "other", Mapped: links.IsMapped(name)}
		if service := w.Factory.LinkedServices.Find(name); service != nil {
			c.Product = service.Properties.Get("type").Text()
		}
		if dialect, store := links.KindOf(name); dialect != nil {
			c.Kind, c.Product, c.Dialect = "database", dialect.Info().Name, dialect.Info().Schemes[0]
			c.Mapped = c.Mapped || links.IsMapped(connect.EveryDatabase)
		} else if store != nil {
			c.Kind, c.Product = "store", store.Info().Name
		}
		list = append(list, c)
	}
	return list
}

// A Mapping says where a connection leads.
type Mapping struct {
	Name    string `json:"name"`
	URL     string `json:"url"`
	Replace bool   `json:"replace"` // the name may be mapped already
}

// The linked service that stands in Azure for each kind of URL. Of the
// types that a Script activity takes, PostgreSQL is the nearest to SQLite.
var linkedServiceTypes = [][2]string{
	{"postgres", "AzurePostgreSql"}, {"postgresql", "AzurePostgreSql"}, {"sqlite", "AzurePostgreSql"},
	{"sqlserver", "SqlServer"}, {"mysql", "MySql"}, {"mariadb", "MariaDB"}, {"oracle", "Oracle"}, {"snowflake", "SnowflakeV2"},
	{"file", "AzureBlobStorage"}, {"azblob", "AzureBlobStorage"},
}

// MapConnection writes a mapping to the configuration. For a new name it also
// writes a linked service, so that Azure can resolve the references to it.
func (e *Editor) MapConnection(m Mapping) error {
	m.URL = strings.TrimSpace(m.URL)
	scheme, serviceType, err := checkURL(m.URL)
	if err != nil {
		return err
	}
	return e.change(func(w *workspace.Workspace) error {
		settings, err := openSettings(w)
		if err != nil {
			return err
		}
		at := settings.pathOf("connections", m.Name)
		switch old := settings.Get(at...); {
		case old.Exists() && !m.Replace:
			return refuse(NameTaken, "a connection is named '%s' already", m.Name)
		case holdsCredential(old.Text()):
			return refuse(NotEditable, "the mapping of '%s' holds a credential, which would be lost; edit %s itself", m.Name, config.FileName)
		}
		created, err := createLinkedService(w, m.Name, scheme, serviceType)
		if err != nil {
			return err
		}
		if err = settings.save(change{at, value.String(m.URL)}); err != nil && created != "" {
			_ = os.Remove(created)
		}
		return err
	})
}

// checkURL returns a URL's scheme and the type of linked service that suits it. No message repeats the URL.
func checkURL(address string) (scheme, serviceType string, _ error) {
	expanded := config.Expand(jsontree.Of(value.String(address)).InObject("url"))
	scheme, _, _ = strings.Cut(expanded.Get("url").Text(), ":")
	i := slices.IndexFunc(linkedServiceTypes, func(pair [2]string) bool { return strings.EqualFold(pair[0], scheme) })
	switch {
	case holdsCredential(address):
		return "", "", refuse(Invalid, "this URL holds a password or a key, and %s is meant for git; "+
			"write ${VAR} in its place, as in postgres://etl:${DB_PASSWORD}@host/db, and start the server with that variable set", config.FileName)
	case i < 0:
		return "", "", refuse(Invalid, "the URL must start with postgres://, sqlserver://, mysql://, oracle://, snowflake://, sqlite:, file: or azblob://, "+
			"or be a ${VAR} that is set to one")
	}
	return linkedServiceTypes[i][0], linkedServiceTypes[i][1], nil
}

// holdsCredential lets a variable stand in a credential's place.
func holdsCredential(address string) bool {
	address = regexp.MustCompile(`@\{[^}]*\}`).ReplaceAllString(address, "field")
	address = regexp.MustCompile(`:\$\{\w+\}(@)|[^?&;]*=\$\{\w+\}([&;]|$)`).ReplaceAllString(address, "$1$2")
	unescaped, _ := url.QueryUnescape(address) // empty if it has a stray %
	return connect.HoldsCredential(address) || connect.HoldsCredential(unescaped)
}

// createLinkedService returns the file that it has made, if the factory needs one.
func createLinkedService(w *workspace.Workspace, name, scheme, serviceType string) (string, error) {
	if w.Factory.LinkedServices.Find(name) != nil || w.Engine.Connections.IsMapped(name) && name != "" {
		return "", nil
	}
	place, err := placeOf(w)
	if err = cmp.Or(err, checkName(name, plan.AzurePipelineName)); err != nil || place.Fabric || place.Export {
		return "", err
	}
	if strings.Contains(name, "-") {
		return "", refuse(Invalid, "Azure allows no dash in the name of a linked service; use an underscore")
	}
	var annotations []value.Value
	if scheme == "sqlite" {
		annotations = append(annotations, value.String(connect.WrittenFor+"SQLite"))
	}
	properties := object("type", serviceType, "annotations", value.Array(annotations...),
		"description", "Pipelark maps this in "+config.FileName+". Fill in its settings before you deploy it.", "typeProperties", object())
	path := place.LinkedService(name)
	return path, createFile(path, newFileText(w, object("name", name, "properties", properties)))
}
