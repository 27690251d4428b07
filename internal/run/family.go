package run

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/pipelark/pipelark/internal/record"
)

var errUnrecorded = errors.New("the run was stopped, since it could not be recorded")

// A family is one requested run and the runs below it that the same process carries.
type family struct {
	host     *Host
	engine   *Engine
	ctx      context.Context // ends all of them
	abort    context.CancelCauseFunc
	log      *record.Log
	detached sync.WaitGroup

	working sync.RWMutex // read-locked by each attempt that is at work outside the run
	letGo   atomic.Bool  // nothing more is recorded

	recursing atomic.Int32           // runs under way that lie within a run of their own pipeline
	runaway   atomic.Pointer[string] // the limit that calls have passed, if any
}

func (h *Host) newFamily(ctx context.Context, e *Engine) *family {
	f := &family{host: h, engine: e, log: h.writer.NewLog(h.patience)}
	f.ctx, f.abort = context.WithCancelCause(ctx)
	return f
}

// record returns once all events so far are durable, or else stops the family.
func (f *family) record() error {
	err := f.log.Sync()
	if err != nil {
		f.release(errUnrecorded)
	}
	return err
}

// release stops the family and leaves its runs as the journal has them.
func (f *family) release(cause error) {
	f.letGo.Store(true)
	_ = f.log.Close() // whoever carries the family closes it again, and gets the error
	f.abort(cause)
}

// suspend releases the family once the work under way has ended, and lets none start.
func (f *family) suspend() {
	f.working.Lock()
	defer f.working.Unlock()
	f.release(ErrSuspended)
}
