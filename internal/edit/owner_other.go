//go:build !unix

package edit

import (
	"io/fs"
	"os"
)

// keepOwner leaves the new file with the rights of its folder.
func keepOwner(*os.File, fs.FileInfo) {}
