// Package heap holds the collector back from the start of the process. The linked
// libraries allocate enough while they are initialised to set off a collection,
// which would be a fifth of a short command's work.
//
// Go initialises packages in the order of their paths, each as soon as its imports
// are ready. This one has none to wait for. Through runtime/debug, it would come too late.
package heap

import _ "unsafe" // for go:linkname

// UsualPercent is the collector's setting that has been put aside.
var UsualPercent = int(setGCPercent(400))

//go:linkname setGCPercent runtime/debug.setGCPercent
func setGCPercent(percent int32) int32
