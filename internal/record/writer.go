package record

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// How long an event may wait for a Sync to take it along. The end of one
// activity and the start of the next then share a commit.
const lingerTime = 5 * time.Millisecond

// How far a run may get ahead of its journal, which would otherwise fill the memory.
const mostUnsyncedBytes = 16 << 20

// The pause before a patient log tries again.
const retryPause = 250 * time.Millisecond

var errClosed = errors.New("this process has let go of the run")

// A Writer gathers the events of all of a process's logs into group commits.
type Writer struct {
	journal Journal

	mu         sync.Mutex // also guards the logs
	committed  sync.Cond
	waiting    []*Log // those with events for the next commit
	committing bool
	lingering  bool
}

// NewWriter returns a writer to a journal.
func NewWriter(journal Journal) *Writer {
	w := &Writer{journal: journal}
	w.committed.L = &w.mu
	return w
}

// A Log takes the events of runs that belong together. They become durable in
// the order in which they are added, and the failure of one log spares the others.
type Log struct {
	w        *Writer
	patience time.Duration

	next           map[string]int64 // number of events, by unfinished run
	pending        []entry
	added, durable int64
	unsynced       int  // about the bytes added since the last sync
	listed         bool // it is among the writer's waiting logs
	closed         bool

	err          error // of the last write; nothing is written while it stands
	failingSince time.Time
}

type entry struct {
	run   string
	place int64
	Event
}

// NewLog returns a log whose Sync keeps trying a failing journal for some time.
func (w *Writer) NewLog(patience time.Duration) *Log {
	return &Log{w: w, patience: patience, next: map[string]int64{}}
}

// Continue says how many events a run has, before any is added here.
func (l *Log) Continue(run string, events int64) {
	l.w.mu.Lock()
	defer l.w.mu.Unlock()
	l.next[run] = events
}

// Add queues a run's next event, which becomes durable within milliseconds.
func (l *Log) Add(run string, e Event) {
	w := l.w
	w.mu.Lock()
	defer w.mu.Unlock()
	if l.closed || l.hopeless() {
		return
	}
	l.pending = append(l.pending, entry{run, l.next[run], e})
	l.added++
	if l.next[run]++; e.Ended != nil {
		delete(l.next, run)
	}
	if l.enlist(); !w.lingering {
		w.lingering = true
		time.AfterFunc(lingerTime, w.commitLingering)
	}
	if l.unsynced += e.Size(); l.unsynced > mostUnsyncedBytes {
		_ = l.sync() // the next Sync gets the error
	}
}

func (l *Log) enlist() {
	if !l.listed && l.err == nil && len(l.pending) > 0 {
		l.listed, l.w.waiting = true, append(l.w.waiting, l)
	}
}

func (l *Log) hopeless() bool {
	return l.err != nil && (time.Since(l.failingSince) >= l.patience || IsRefusal(l.err))
}

// Sync returns once every event added so far is durable. After it has failed, it always does.
func (l *Log) Sync() error {
	w := l.w
	w.mu.Lock()
	defer w.mu.Unlock()
	if l.closed {
		return errClosed
	}
	return l.sync()
}

// Empty reports whether no event has become durable.
func (l *Log) Empty() bool {
	l.w.mu.Lock()
	defer l.w.mu.Unlock()
	return l.durable == 0
}

// Close is a last [Log.Sync]. Later events are dropped.
func (l *Log) Close() error {
	l.w.mu.Lock()
	defer l.w.mu.Unlock()
	l.closed = true
	return l.sync()
}

func (l *Log) sync() error {
	w := l.w
	l.unsynced = 0
	for target := l.added; l.durable < target; {
		switch {
		case l.hopeless():
			return l.err
		case l.err != nil:
			w.mu.Unlock()
			time.Sleep(retryPause)
			if w.mu.Lock(); !l.hopeless() {
				l.err = nil
				l.enlist()
			}
		case w.committing:
			w.committed.Wait()
		default:
			w.commit()
		}
	}
	return nil
}

func (w *Writer) commitLingering() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.committing {
		w.committed.Wait()
	}
	if w.lingering = false; len(w.waiting) > 0 {
		w.commit()
	}
}

// commit writes all that is pending, and lets others add more meanwhile.
func (w *Writer) commit() {
	logs, taken := w.waiting, make([][]entry, len(w.waiting))
	for i, l := range logs {
		taken[i], l.pending = l.pending, nil
	}
	w.waiting, w.committing = nil, true

	w.mu.Unlock()
	errs := w.write(taken)
	w.mu.Lock()

	for i, l := range logs {
		switch l.err, l.listed = errs[i], false; {
		case l.err == nil:
			l.durable, l.failingSince = l.durable+int64(len(taken[i])), time.Time{}
			l.enlist()
		case l.failingSince.IsZero():
			l.failingSince = time.Now()
			fallthrough
		default:
			l.pending = append(taken[i], l.pending...)
		}
	}
	w.committing = false
	w.committed.Broadcast()
}

// write stores the entries of several logs together or, if that fails, apart.
func (w *Writer) write(logs [][]entry) []error {
	ctx := context.Background() // a cancelled run must still be recorded
	each, errs := make([][]Batch, len(logs)), make([]error, len(logs))
	for i, entries := range logs {
		each[i] = batchesOf(entries)
	}
	if errs[0] = w.journal.Append(ctx, slices.Concat(each...)); errs[0] != nil && len(logs) > 1 {
		for i, batches := range each {
			errs[i] = w.journal.Append(ctx, batches)
		}
	}
	return errs
}

func batchesOf(entries []entry) (batches []Batch) {
	index := map[string]int{}
	for _, e := range entries {
		i, known := index[e.run]
		if !known {
			i, index[e.run] = len(batches), len(batches)
			batches = append(batches, Batch{Run: e.run, Next: e.place})
		}
		batches[i].Events = append(batches[i].Events, e.Event)
	}
	return batches
}
