package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const usage = `usage: go run ./tools/test [flags] [go test arguments]

  -lint           also lint all code, and check that the console's build is current
  -race           test with the race detector
  -servers LIST   start only these of postgres,mysql,blob,duckdb,temporal; or none

Without a package among the arguments, it tests ./... and ./console.

  go run ./tools/test -servers postgres -run Timeout ./internal/sqldb/...
`

type options struct {
	help, lint bool
	console    bool
	servers    []string
	goTest     []string // empty if no Go package is to be tested
}

// parseOptions takes this command's flags and leaves the rest, -race included,
// to go test. Package flag would refuse what it does not know.
func parseOptions(args []string) (options, error) {
	o := options{servers: slices.Sorted(maps.Keys(starters))}
	for i := 0; i < len(args); i++ {
		name, list, hasValue := strings.Cut(args[i], "=")
		switch name {
		case "-h", "-help", "--help":
			o.help = true
		case "-lint", "--lint":
			o.lint = true
		case consoleFolder, consoleFolder + "/":
			o.console = true
		case "-servers", "--servers":
			if !hasValue {
				if i++; i == len(args) {
					return o, errors.New("-servers needs a list, such as postgres,mysql")
				}
				list = args[i]
			}
			var err error
			if o.servers, err = parseServers(list); err != nil {
				return o, err
			}
		default:
			o.goTest = append(o.goTest, args[i])
		}
	}
	switch {
	case slices.ContainsFunc(o.goTest, isPackage):
	case o.console:
		o.goTest = nil
	default:
		o.console, o.goTest = true, slices.Insert(o.goTest, 0, "./...")
	}
	return o, nil
}

func parseServers(list string) ([]string, error) {
	if list == "none" || list == "" {
		return nil, nil
	}
	names := strings.Split(list, ",")
	for _, name := range names {
		if starters[name] == nil {
			return nil, fmt.Errorf("there is no server '%s'; choose from %v, or none", name, slices.Sorted(maps.Keys(starters)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func isPackage(arg string) bool {
	return strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, "github.com/")
}
