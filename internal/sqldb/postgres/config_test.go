package postgres

import (
	"context"
	"net"
	"strings"
	"testing"
)

func TestOnlyLocalHostsStartUnchecked(t *testing.T) {
	t.Setenv("PGSSLMODE", "disable")
	for address, checked := range map[string]bool{
		"postgres://db.invalid/x":                 true,
		"POSTGRESQL://u:a?b@db.invalid":           true,
		"postgres://localhost,db.invalid/x":       true,
		"postgres://localhost/x?host=db.invalid":  true,
		"postgres://db.invalid/x?sslmode=require": false,
		"postgres://localhost/x":                  false,
		"postgres://[::1]:5433/x":                 false,
		"postgres:///x?host=/run/postgresql":      false,
	} {
		config, err := ParseURL(address, ".")
		if err != nil {
			t.Fatalf("%s: %v", address, err)
		}
		got := config.TLSConfig != nil && !config.TLSConfig.InsecureSkipVerify
		for _, fallback := range config.Fallbacks {
			got = got && fallback.TLSConfig != nil && !fallback.TLSConfig.InsecureSkipVerify
		}
		if got != checked || config.ConnectTimeout != defaultConnectTimeout {
			t.Errorf("%s: certificate checked %t, want %t; timeout %s", address, got, checked, config.ConnectTimeout)
		}
	}
}

func TestUnknownHostIsNamed(t *testing.T) {
	config, err := ParseURL("postgres://u:secret@db.invalid/x", ".")
	if err != nil {
		t.Fatal(err)
	}
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) {
		return nil, &net.DNSError{Err: "no such host", Name: host}
	}
	_, err = (&database{config: config}).Connect(t.Context())
	if err == nil || !strings.Contains(err.Error(), "db.invalid:5432: the host was not found") {
		t.Errorf("got %v, want the host's name", err)
	}
}

func TestConnectTimeoutHasTheOtherDialectsName(t *testing.T) {
	config, err := ParseURL("postgres://localhost/x?connecttimeout=3", ".")
	if err != nil || config.ConnectTimeout.Seconds() != 3 || config.RuntimeParams["connecttimeout"] != "" {
		t.Errorf("got %+v, %v; want a timeout of 3 s", config, err)
	}
}
