package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/pipelark/pipelark/tools/internal/servers"
)

// required lists the servers whose tests fail, rather than skip, without them.
const required = "PIPELARK_TEST_REQUIRE"

var starters = map[string]func(context.Context, servers.Options) (*servers.Server, error){
	"postgres": servers.Postgres,
	"mysql":    servers.MySQL,
	"blob":     servers.Azurite,
	"temporal": servers.Temporal,
	"duckdb":   servers.DuckDB,
}

// startServers returns the variables that lead tests to the named servers.
// The caller calls stop after an error too.
func startServers(ctx context.Context, names []string, tools string) (env []string, stop func() error, err error) {
	env = make([]string, len(names))
	running := make([]*servers.Server, len(names))
	group, ctx := errgroup.WithContext(ctx)
	for i, name := range names {
		variable := "PIPELARK_TEST_" + strings.ToUpper(name) + "_URL"
		if url := os.Getenv(variable); url != "" {
			fmt.Fprintf(os.Stderr, "%s: using %s as it is set\n", name, variable)
			env[i] = variable + "=" + url
			continue
		}
		group.Go(func() error {
			server, err := starters[name](ctx, servers.Options{Tools: tools, Log: os.Stderr})
			if err == nil {
				running[i], env[i] = server, variable+"="+server.URL
				fmt.Fprintln(os.Stderr, env[i])
			}
			return err
		})
	}
	err = group.Wait()
	if _, set := os.LookupEnv(required); !set {
		env = append(env, required+"="+strings.ToUpper(strings.Join(names, ",")))
	}
	return env, func() (err error) {
		for _, server := range running {
			if server != nil {
				err = errors.Join(err, server.Stop())
			}
		}
		return err
	}, err
}
