//go:build unix

package edit

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner stops a server in a container from making a user's files root's.
func keepOwner(successor *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && successor.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = successor.Chown(-1, int(stat.Gid)) // only root may give a file away
	}
}
