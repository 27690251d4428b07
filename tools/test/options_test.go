package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseOptions(t *testing.T) {
	for _, tc := range []struct{ name, in, want string }{
		{"everything by default", "", "false [blob duckdb mysql postgres temporal] [./...] true"},
		{"flags of go test pass through", "-lint -race -run X", "true [blob duckdb mysql postgres temporal] [./... -race -run X] true"},
		{"a package replaces the default", "-servers postgres -v ./internal/value", "false [postgres] [-v ./internal/value] false"},
		{"a server starts once", "--servers=mysql,blob,mysql", "false [blob mysql] [./...] true"},
		{"no servers", "-servers none", "false [] [./...] true"},
		{"only the console", "-servers none -race ./console", "false [] [] true"},
		{"the console and a package", "-servers none ./console ./tools/...", "false [] [./tools/...] true"},
		{"an unknown server", "-servers pg", "there is no server 'pg'; choose from [blob duckdb mysql postgres temporal], or none"},
		{"no list", "-servers", "-servers needs a list, such as postgres,mysql"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			o, err := parseOptions(strings.Fields(tc.in))
			got := fmt.Sprint(o.lint, o.servers, o.goTest, o.console)
			if err != nil {
				got = err.Error()
			}
			if got != tc.want {
				t.Errorf("parseOptions(%s) = %s, want %s", tc.in, got, tc.want)
			}
		})
	}
}
