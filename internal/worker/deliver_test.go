package worker

import (
	"fmt"
	"testing"
	"testing/synctest"
)

func TestSweepsOfALongQueueCostLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const queued = 1000
		var r repeats
		running := map[string]bool{}
		sweep := func(when string, want int) {
			calls := 0
			for i := range queued {
				if id := fmt.Sprint(i); r.due(id) {
					r.note(id, running[id])
					running[id] = true
					calls++
				}
			}
			if calls != want || len(running) != queued {
				t.Errorf("%s: %d calls left %d workflows running, want %d and %d", when, calls, len(running), want, queued)
			}
			synctest.Sleep(needlessPeriod + 1)
		}
		sweep("at first", queued)
		sweep("again", mostNeedless)
		clear(running)
		sweep("after Temporal has lost all", queued)
		delete(running, "999")
		synctest.Sleep(memoryPeriod)
		sweep("after it has lost the last", queued)
	})
}
