package cli

import (
	"path/filepath"

	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/record"
)

// storedOrigin returns what history may keep of how a run was started.
func (h *history) storedOrigin(origin record.Origin) record.Origin {
	stored := withPaths(origin, func(path string) string {
		base, _ := filepath.Abs(h.dir)
		absolute, _ := filepath.Abs(path)
		if relative, err := filepath.Rel(base, absolute); err == nil {
			return filepath.ToSlash(relative)
		}
		return absolute // on another drive
	})
	stored.Connections = map[string]string{}
	for name, url := range origin.Connections {
		if connect.HoldsCredential(url) {
			url = ""
		}
		stored.Connections[name] = url
	}
	return stored
}

// restoredOrigin undoes storedOrigin, as far as it can.
func (h *history) restoredOrigin(stored record.Origin) record.Origin {
	return withPaths(stored, func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(h.dir, path)
	})
}

func withPaths(origin record.Origin, change func(string) string) record.Origin {
	for _, path := range []*string{&origin.WorkDir, &origin.Path, &origin.Config, &origin.ARMParameters} {
		if *path != "" {
			*path = change(*path)
		}
	}
	return origin
}
