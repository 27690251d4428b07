package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const consoleLicences = "internal/console/dist/assets/licenses.txt"

// The one module that is known to lack a licence file. Any other stops a release.
const unlicensed = "github.com/nexus-rpc/nexus-proto-annotations v0.1.0"

var licenceName = regexp.MustCompile(`(?i)^(?:.*[-_.])?(?:licen[cs]e|copying|notice|patents)s?(?:[-_].*)?(?:\.txt|\.md)?$`)

// notices returns the licence files of every module that the program has on any
// system, of Go itself, and of the console's packages.
func notices(project string) ([]byte, error) {
	folders, err := linkedFolders(project)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	out.WriteString("Pipelark contains the following software. The source of each Go module is served under its name and version by the Go module system.\n")
	section := func(title, path string) error {
		text, err := os.ReadFile(path)
		fmt.Fprintf(&out, "\n%s\n%s\n\n%s\n", title, strings.Repeat("=", len(title)), bytes.TrimSpace(text))
		return err
	}
	for _, module := range slices.Sorted(maps.Keys(folders)) {
		files := licenceFiles(folders[module])
		if module == unlicensed {
			fmt.Fprintf(&out, "\n%s, which comes with go.temporal.io/api, has no licence file.\n", module)
		} else if len(files) == 0 {
			return nil, fmt.Errorf("%s has no licence file", module)
		}
		for _, path := range files {
			if err := section(module+": "+filepath.Base(path), path); err != nil {
				return nil, err
			}
		}
	}
	err = section("The console", filepath.Join(project, consoleLicences))
	return out.Bytes(), err
}

// linkedFolders returns, by module, its top folder and those of its linked packages,
// since a package may have been copied in under a licence of its own.
func linkedFolders(project string) (map[string][]string, error) {
	root, err := goTool(project, nil, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	folders := map[string][]string{"Go": {strings.TrimSpace(string(root))}}
	for _, system := range []string{"linux", "darwin", "windows"} {
		list, err := goTool(project, []string{"CGO_ENABLED=0", "GOOS=" + system}, "list", "-deps", "-f",
			"{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}", "./cmd/pipelark")
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(list)) {
			fields := strings.Split(strings.TrimSpace(line), "\t")
			folders[fields[0]] = append(folders[fields[0]], fields[1:]...)
		}
	}
	return folders, nil
}

func licenceFiles(folders []string) (paths []string) {
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		entries, _ := os.ReadDir(folder) // the caller reports a module without any
		for _, entry := range entries {
			if !entry.IsDir() && licenceName.MatchString(entry.Name()) && filepath.Ext(entry.Name()) != ".go" {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return paths
}
