// Package heap spares a small heap from being collected over and over. A short
// command ends before any collection, and a long one gets a ballast.
//
// The linked libraries allocate enough while they are initialised to set off a
// collection. Go initialises packages in the order of their paths, each as soon
// as its imports are ready, so this one comes before most of that.
package heap

import (
	"runtime/debug"
	"time"
)

const (
	startUpTime  = 50 * time.Millisecond
	ballastBytes = 16 << 20
)

var usualPercent = debug.SetGCPercent(400)

// ballast is never touched, so it takes no memory.
var ballast []byte //nolint:unused // the collector counts it

// Settle gives the collector its usual pace back once the start-up is over.
func Settle() {
	time.AfterFunc(startUpTime, func() {
		ballast = make([]byte, ballastBytes)
		debug.SetGCPercent(usualPercent)
	})
}
