package record

import (
	"context"
	"errors"
)

// ErrClaimed refuses a [Host.Claim].
var ErrClaimed = errors.New("another server uses this history")

// A Store is a [Journal] with all that a service needs beside it.
type Store interface {
	Journal
	Safe
	Host
	TriggerLog
	Overview
}

// A Safe keeps the sealed secrets of unfinished runs. They are deleted in the
// transaction that ends their run.
type Safe interface {
	// Keep stores a box, unless the run has one of that name. It fails with
	// [ErrNoRun] if the run is unknown or has ended. An [Event.Sealed] is
	// stored in the same place, and does replace an earlier box.
	Keep(ctx context.Context, run string, s Sealed) error

	// Kept returns a box, or nil if there is none.
	Kept(ctx context.Context, run, name string) ([]byte, error)
}

// A Host is the place of a journal, as a server sees it.
type Host interface {
	// Claim holds the journal for a server until Close, or until the process dies.
	// Any number may share it, or one may have it alone; else it fails with [ErrClaimed].
	Claim(ctx context.Context, shared bool) error

	// Ping fails if the journal cannot be reached.
	Ping(context.Context) error

	// Identity tells this journal from others, by whatever address it is reached. A copy has the same.
	Identity(context.Context) (string, error)
}

// A TriggerLog keeps the state of triggers, by their keys.
type TriggerLog interface {
	// Switches returns the triggers that have been started or stopped.
	Switches(context.Context) (map[string]Switch, error)

	// SetSwitch starts or stops a trigger. If it is in that state already, nothing changes.
	SetSwitch(ctx context.Context, key string, s Switch) error

	// Miss records firings that got no run, as [Missed], [Failed] or [Cancelled], and leaves
	// alone those that have an entry. A run that replaces none may take them later.
	Miss(ctx context.Context, firings []Firing, status Status, message string) error

	// TriggerRuns lists firings. It fails with [ErrCursor] if [FiringFilter.After] is malformed.
	TriggerRuns(context.Context, FiringFilter) ([]Fired, error)
}

// An Overview answers at little cost, however long the history is.
type Overview interface {
	// Latest returns the newest run of each pipeline, in the order of their names.
	Latest(context.Context) ([]Summary, error)

	// Unfinished counts the runs that are [Queued] and those [InProgress].
	Unfinished(context.Context) (map[Status]int, error)
}
