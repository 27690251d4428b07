package record

import (
	"encoding/json/jsontext"
	"errors"
	"time"
)

// ErrCursor means that a page was asked for after something that is no cursor of that list.
var ErrCursor = errors.New("the continuation token is not one that this query gave")

// A Filter selects runs. Empty fields select all, and the others must all hold.
type Filter struct {
	IDPrefix string
	Pipeline string // in any case
	Status   Status
	RerunOf  string
	Parent   string
	Trigger  string // the [Trigger.Name], in any case
	TopLevel bool   // leave out child runs

	Pipelines Choice[string] // in any case
	Statuses  Choice[Status]
	Groups    Choice[string]

	Started Span
	Ended   Span // any bound leaves out the runs without an end
	Updated Span // on [Summary.Updated]

	LatestOnly bool // leave out the runs whose group has a later one

	// Carried selects the runs that a service must see to: those unfinished and served
	// that have no parent or are detached. They come oldest first, whatever the order.
	Carried bool

	Order     Order
	Ascending bool
	After     string // the cursor of the last run of the page before, in the same order
	Limit     int
}

// A Choice selects what is in the first list, unless that is empty, and is not in the second.
type Choice[T any] struct{ In, NotIn []T }

// A Span is the times from one to another, both included. A zero time is no bound.
type Span struct{ From, To time.Time }

// An Order says what a list of runs is sorted by. It descends unless told otherwise.
type Order int

// The orders. A run without an end comes after all those with one.
const (
	ByStart Order = iota
	ByEnd
	ByPipeline
	ByStatus
)

// A Summary is one line of history.
type Summary struct {
	ID       string    `json:"runId"`
	Pipeline string    `json:"pipelineName"`
	Status   Status    `json:"status"`
	Message  string    `json:"message"`
	Start    time.Time `json:"runStart"`
	End      time.Time `json:"runEnd,omitzero"`
	Parent   string    `json:"parentRunId,omitzero"`
	RerunOf  string    `json:"rerunOf,omitzero"`

	GroupID    string         `json:"-"`
	Latest     bool           `json:"-"` // its group has no later run
	Trigger    Trigger        `json:"-"`
	Caller     string         `json:"-"` // the parent's pipeline
	Parameters jsontext.Value `json:"-"`
	Scope      string         `json:"-"` // its [Origin.Scope]
	Limited    bool           `json:"-"` // its pipeline has a concurrency
	Served     bool           `json:"-"`
	Cancelling bool           `json:"-"` // it is unfinished, and is to be cancelled
	Events     int64          `json:"-"` // how many it has so far, while it is unfinished
	Updated    time.Time      `json:"-"` // its end; now while it is unfinished; its start if it was interrupted
	Cursor     string         `json:"-"` // for [Filter.After]
}
