package servers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

// A program is something to find on the machine or to install.
type program struct {
	title   string
	names   []string // of its executable, best first
	folders []string // patterns of folders that packages use and PATH may lack
	conda   string   // its package on conda-forge, if any
	debian  []string // its packages on Debian

	refusesRoot bool // so another user must be able to reach it
}

// ensure returns the program's real path, installing it if it is missing.
func (p program) ensure(ctx context.Context, o Options) (string, error) {
	unlock, err := o.lock()
	if err != nil {
		return "", err
	}
	defer unlock()

	prefix := filepath.Join(o.Tools, p.conda)
	if path, ok := p.find(prefix); ok {
		return path, nil
	}
	switch {
	case p.conda != "" && onPath("micromamba") && (!p.refusesRoot || reachableByServer(o.Tools)):
		fmt.Fprintf(o.Log, "%s is missing: installing it from conda-forge into %s\n", p.title, prefix)
		err = installInto(prefix, exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet",
			"--prefix", prefix, "--override-channels", "--channel", "conda-forge", p.conda))
	case onPath("apt-get"):
		fmt.Fprintf(o.Log, "%s is missing: installing %v on this machine with apt-get\n", p.title, p.debian)
		if err = aptGet(ctx, "update"); err == nil {
			err = aptGet(ctx, append([]string{"install", "--yes", "--no-install-recommends"}, p.debian...)...)
		}
	default:
		err = errors.New("neither micromamba nor apt-get can do it here; install it yourself and put it on PATH")
	}
	if err != nil {
		return "", fmt.Errorf("install %s: %w", p.title, err)
	}
	if path, ok := p.find(prefix); ok {
		return path, nil
	}
	return "", fmt.Errorf("%s was installed, but %s is not on PATH", p.title, p.names[0])
}

// find follows links, because a program's companions lie beside the real file.
func (p program) find(prefix string) (string, bool) {
	folders := []string{""} // PATH
	for _, pattern := range p.folders {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches) // the latest version first
		folders = append(folders, matches...)
	}
	for _, folder := range append(folders, filepath.Join(prefix, "bin")) {
		for _, name := range p.names {
			if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
				path, err = filepath.EvalSymlinks(path)
				return path, err == nil
			}
		}
	}
	return "", false
}

// lock keeps two installations, of this process or another, from overlapping.
func (o Options) lock() (unlock func(), err error) {
	if err := os.MkdirAll(o.Tools, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(o.Tools, "lock"))
	return func() { _ = lock.Unlock() }, lock.Lock()
}

// installInto runs an installer, and removes its folder if it does not finish.
func installInto(folder string, installer *exec.Cmd) error {
	if err := quietly(installer); err != nil {
		return errors.Join(err, os.RemoveAll(folder))
	}
	return nil
}

func aptGet(ctx context.Context, args ...string) error {
	line := append([]string{"env", "DEBIAN_FRONTEND=noninteractive", "apt-get"}, args...)
	if os.Geteuid() != 0 {
		line = append([]string{"sudo"}, line...)
	}
	return quietly(exec.CommandContext(ctx, line[0], line[1:]...))
}

func onPath(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}
