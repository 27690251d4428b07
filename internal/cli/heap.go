package cli

import (
	"runtime/debug"
	"time"

	"github.com/pipelark/pipelark/internal/heap"
)

const (
	startUpTime  = 50 * time.Millisecond
	ballastBytes = 16 << 20
)

// ballast is never touched, so it takes no memory.
var ballast []byte //nolint:unused // the collector counts it

// easeCollector spares a small heap from being collected over and over. A short
// command ends before any collection, and a long one gets a ballast.
func easeCollector() {
	time.AfterFunc(startUpTime, func() {
		ballast = make([]byte, ballastBytes)
		debug.SetGCPercent(heap.UsualPercent)
	})
}
