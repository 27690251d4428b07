package record

import (
	"errors"
	"time"
)

// ErrFired means that a run was refused, since its firing has another run than
// the one that it meant to replace.
var ErrFired = errors.New("another run has taken this run's window or firing")

// A Firing is one moment or window of a trigger. The journal holds the latest
// run of each, also after that run has been pruned.
type Firing struct {
	Key   string    `json:"key"`            // names the trigger
	Time  time.Time `json:"time"`           // when it was due, or where its window starts
	Until time.Time `json:"until,omitzero"` // where its window ends

	// Replaces is the firing's latest run as the caller last saw it, or empty.
	// If that is no longer so, the start of the run fails with [ErrFired].
	Replaces string `json:"replaces,omitzero"`

	// Most, unless 0, is how many unfinished runs may hold firings of the key.
	// If that many do, the start of the run fails with [ErrBusy].
	Most int `json:"-"`

	// Unasked makes the start fail with [ErrFired] if the firing stands as [Cancelled].
	Unasked bool `json:"-"`
}

// Missed is the status of a firing that was due while no server ran.
const Missed Status = "Missed"

// Fired is the latest run of a firing.
type Fired struct {
	Key         string
	Time, Until time.Time
	Run         string // empty if it has had none
	Tries       int    // how many runs it has had
	Pipeline    string // empty if it has had no run
	Status      Status
	Message     string
	Ended       time.Time // zero if the run has not ended, or was interrupted
	Cursor      string    // for [FiringFilter.After]
}

// A FiringFilter selects firings, which are ordered by time and then by key.
// Empty fields select all.
//
// A key's latest firing is the first in descending order. That, and a list of
// statuses without Succeeded, cost little however many firings a key has had.
type FiringFilter struct {
	Keys       []string
	KeyPrefix  string // selects keys beside those
	Statuses   []Status
	From, To   time.Time // inclusive bounds on [Fired.Time]
	Active     Span      // it was due by the end, and was due, running or ended since the start
	Descending bool
	After      string // the cursor of the last firing of the page before
	Limit      int
}

// Unsuccessful lists every status of a firing but Succeeded.
func Unsuccessful() []Status {
	return []Status{Queued, InProgress, Failed, TimedOut, Cancelled, Interrupted, Missed}
}

// A Switch is the state that a trigger has been put in.
type Switch struct {
	Started bool
	Since   time.Time
}
