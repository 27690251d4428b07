package postgres

import (
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pipelark/pipelark/internal/loopback"
	"github.com/pipelark/pipelark/internal/sqldb"
)

const defaultConnectTimeout = 15 * time.Second

// ParseURL reads a libpq URL and adds the defaults that it leaves open.
func ParseURL(address, dir string) (*pgconn.Config, error) {
	base, settings, err := splitURL(address)
	if err != nil {
		return nil, err
	}
	for _, key := range []string{"sslrootcert", "sslcert", "sslkey", "passfile", "servicefile"} {
		if path := settings.Get(key); path != "" && path != "system" && !filepath.IsAbs(path) {
			settings.Set(key, filepath.Join(dir, path))
		}
	}
	if seconds, ok := settings["connecttimeout"]; ok { // its name in the other dialects' URLs
		settings["connect_timeout"] = seconds
		settings.Del("connecttimeout")
	}
	if settings.Get("sslmode") == "" && settings.Get("ssl") != "true" {
		// "allow" starts in the clear, and turns to TLS only if the server insists.
		settings.Set("sslmode", "allow")
		config, err := parseConfig(base, settings)
		if err != nil || isLocal(config) && !settings.Has("sslrootcert") {
			return config, err
		}
		settings.Set("sslmode", "verify-full")
	}
	return parseConfig(base, settings)
}

func malformedURL() error {
	return &sqldb.Error{
		Message: "the PostgreSQL URL is malformed",
		Hint:    "write postgres://user:password@host:5432/database, with any @ / ? or % inside a part as %40 %2F %3F or %25",
	}
}

// splitURL cuts off the settings. It refuses a stray @, since a piece of the
// password would then be taken for the host or database and show up in errors.
func splitURL(address string) (base string, settings url.Values, err error) {
	scheme, rest, _ := strings.Cut(address, "://")
	scheme = strings.ToLower(scheme)
	var user string
	if at := strings.IndexAny(rest, "@/"); at >= 0 && rest[at] == '@' {
		user, rest = rest[:at+1], rest[at+1:]
	}
	location, query, _ := strings.Cut(rest, "?")
	// To libpq, a plus and a semicolon are ordinary characters.
	settings, err = url.ParseQuery(strings.NewReplacer("+", "%2B", ";", "%3B").Replace(query))
	if err != nil || strings.Contains(location, "@") || !slices.Contains(Dialect{}.Info().Schemes, scheme) {
		return "", nil, malformedURL()
	}
	for key := range settings {
		if strings.Contains(key, "@") {
			return "", nil, malformedURL()
		}
	}
	return scheme + "://" + user + location, settings, nil
}

func parseConfig(base string, settings url.Values) (*pgconn.Config, error) {
	config, err := pgconn.ParseConfig(base + "?" + strings.ReplaceAll(settings.Encode(), "+", "%20"))
	if parseErr, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		parseErr.ConnString = ""
		if _, reason, _ := strings.Cut(parseErr.Error(), ": "); !strings.HasPrefix(reason, "failed to parse") {
			return nil, &sqldb.Error{Message: "the PostgreSQL URL cannot be used: " + reason}
		}
	}
	if err != nil {
		return nil, malformedURL()
	}
	if config.ConnectTimeout == 0 && !settings.Has("connect_timeout") {
		config.ConnectTimeout = defaultConnectTimeout
	}
	delete(config.RuntimeParams, "timezone") // PGTZ would make results differ between machines
	zone := "UTC"
	for key := range settings {
		switch strings.ToLower(key) {
		case "timezone":
			zone = settings.Get(key)
			delete(config.RuntimeParams, key)
		case "client_encoding":
			delete(config.RuntimeParams, key)
		}
	}
	if !strings.Contains(strings.ToLower(settings.Get("options")), "timezone=") {
		config.RuntimeParams["timezone"] = zone
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "pipelark"
	}
	return config, nil
}

// isLocal reports whether every host is a socket or on loopback.
func isLocal(config *pgconn.Config) bool {
	for _, target := range append([]*pgconn.FallbackConfig{{Host: config.Host}}, config.Fallbacks...) {
		network, _ := pgconn.NetworkAddress(target.Host, 0)
		if network != "unix" && !loopback.Is(target.Host) {
			return false
		}
	}
	return true
}
