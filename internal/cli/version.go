package cli

import (
	"cmp"
	"runtime/debug"
)

// release is set by the linker in a release build.
var release string

// version falls back on what `go install` records.
func version() string {
	recorded := ""
	if build, ok := debug.ReadBuildInfo(); ok {
		recorded = build.Main.Version
	}
	return cmp.Or(release, recorded, "(devel)")
}
