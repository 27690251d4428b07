// Package record is the history of runs: the events that a run writes, the
// [Journal] that keeps them, and the fold from events to a [Run].
//
// Events arrive here with their secrets already masked. Their JSON is the
// stored format, so a field may be added but never renamed or given a new
// meaning; any other change needs a new format version and a migration.
package record

import (
	"encoding/json/jsontext"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Status is the state of a run, an attempt or an iteration.
type Status string

// The statuses. Interrupted is Pipelark's own: the process died.
const (
	Queued      Status = "Queued"
	InProgress  Status = "InProgress"
	Succeeded   Status = "Succeeded"
	Failed      Status = "Failed"
	TimedOut    Status = "TimedOut"
	Cancelled   Status = "Cancelled"
	Skipped     Status = "Skipped"
	Inactive    Status = "Inactive"
	Interrupted Status = "Interrupted"
)

// Unfinished reports whether more is to come.
func (s Status) Unfinished() bool { return s == Queued || s == InProgress }

// OutcomeUnknown is the error code of an attempt that may or may not have taken effect.
const OutcomeUnknown = "OutcomeUnknown"

// An Event is one thing that happened in a run. Exactly one pointer is set.
type Event struct {
	At        time.Time     `json:"at"`
	Started   *RunStart     `json:"runStarted,omitzero"`
	Taken     *Take         `json:"runTaken,omitzero"`
	Began     *AttemptStart `json:"attemptStarted,omitzero"`
	Finished  *AttemptEnd   `json:"attemptEnded,omitzero"`
	Iteration *Iteration    `json:"iteration,omitzero"`
	Warning   *string       `json:"warning,omitzero"`
	Ended     *RunEnd       `json:"runEnded,omitzero"`

	// Sealed is stored with the event but apart from it, as by [Journal.Keep].
	Sealed *Sealed `json:"-"`
}

// Size returns about how many bytes the event takes.
func (e Event) Size() int {
	const overhead = 200
	switch {
	case e.Began != nil:
		return overhead + len(e.Began.Input)
	case e.Finished != nil:
		return overhead + len(e.Finished.Output)
	}
	return overhead
}

// Sealed is an encrypted secret that a run needs if another process is to go on with it.
type Sealed struct {
	Name string
	Box  []byte
}

// RunStart is the first event of every run.
type RunStart struct {
	Pipeline   string         `json:"pipelineName"`
	GroupID    string         `json:"runGroupId"` // shared by a run and its reruns
	RerunOf    string         `json:"rerunOf,omitzero"`
	Resumes    bool           `json:"resumes,omitzero"` // it goes on from the failures of that run
	From       string         `json:"from,omitzero"`    // or from this activity of that run
	Parent     string         `json:"parentRunId,omitzero"`
	Caller     string         `json:"parentPipelineName,omitzero"`
	Depth      int            `json:"depth,omitzero"`       // how many runs are above it
	Limit      int            `json:"concurrency,omitzero"` // how many runs of the pipeline may be in progress
	Server     string         `json:"server,omitzero"`      // the address of the service that accepted it
	Queued     bool           `json:"queued,omitzero"`      // it waits until it is taken
	Served     bool           `json:"served,omitzero"`      // a service goes on with it if its process dies
	Detached   bool           `json:"detached,omitzero"`    // a served child that its parent does not carry
	Trigger    Trigger        `json:"invokedBy"`
	Firing     *Firing        `json:"firing,omitzero"`
	Part       string         `json:"part,omitzero"` // the one activity of a version 1 pipeline that runs
	Parameters jsontext.Value `json:"parameters"`
	Masked     []string       `json:"maskedParameters,omitempty"` // arguments that were secret
	Origin     Origin         `json:"origin,omitzero"`

	// Definitions are the pipeline and its datasets as the run found them.
	// The journal keeps each distinct text once, apart from the events.
	Definitions []byte `json:"-"`
}

// Take is written when a process starts to carry a run: one that was queued,
// or one that another process has left. It takes the place of that process's
// next event, and so fences it off.
type Take struct {
	Host string `json:"host,omitzero"`

	// Limit, unless 0, is how many runs of the pipeline may be in progress. If that
	// many are, a queued run is refused with [ErrBusy]. With InOrder, the pipeline's
	// earlier queued runs count too.
	Limit   int  `json:"-"`
	InOrder bool `json:"-"`
}

// Trigger is what started a run.
type Trigger struct {
	Type string    `json:"invokedByType"`
	Name string    `json:"name"`
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
}

// Origin is how a command found its factory and databases, so that a rerun
// reaches the same ones. Paths start at the state folder, so that a factory
// can be moved with its history. A URL that held a credential is empty.
type Origin struct {
	WorkDir       string            `json:"workDir,omitzero"`
	Path          string            `json:"path,omitzero"`
	Config        string            `json:"config,omitzero"`
	Environment   string            `json:"environment,omitzero"`
	Limits        string            `json:"limits,omitzero"`
	ARMParameters string            `json:"armParameters,omitzero"`
	Connections   map[string]string `json:"connections,omitempty"` // from flags, by name; "" names that of --db
	Scope         string            `json:"scope,omitzero"`        // where the environment and those connections lead
}

// AttemptID names one attempt of one iteration of an activity.
type AttemptID struct {
	Path  string `json:"path"` // such as Each[2]/Get
	Retry int    `json:"retryAttempt"`
}

// ActivityRunID returns the attempt's GUID within a run.
func (id AttemptID) ActivityRunID(run string) string {
	return uuid.NewSHA1(uuid.Nil, fmt.Appendf(nil, "%s/%s#%d", run, id.Path, id.Retry)).String()
}

// AttemptStart is written before an attempt does anything.
type AttemptStart struct {
	AttemptID
	Name    string         `json:"activityName"`
	Type    string         `json:"activityType"`
	Input   jsontext.Value `json:"input,omitzero"`
	Effects bool           `json:"effects,omitzero"` // it reaches outside the run
	Stubbed bool           `json:"stubbed,omitzero"`
	Reused  bool           `json:"reused,omitzero"`  // a rerun took it from the earlier run
	Resumes bool           `json:"resumes,omitzero"` // the earlier run's results inside it still count
	Child   string         `json:"childRunId,omitzero"`
}

// AttemptEnd is how an attempt ended.
type AttemptEnd struct {
	AttemptID
	Status Status         `json:"status"`
	Output jsontext.Value `json:"output,omitzero"`
	Masked bool           `json:"masked,omitzero"` // some of the output was secret
	Error  *Failure       `json:"error,omitzero"`
	Redone bool           `json:"redone,omitzero"` // a rerun did work inside it anew

	RetryAt time.Time `json:"retryAt,omitzero"` // when the next attempt is due, if there is one
}

// Failure is an activity's error, in Azure's shape.
type Failure struct {
	Code    string `json:"errorCode"`
	Message string `json:"message"`
	Type    string `json:"failureType"`
	Target  string `json:"target"`
}

// Iteration is written when one round of a loop starts and when it ends.
type Iteration struct {
	Path   string `json:"path"`          // such as Each[2]
	Item   string `json:"item,omitzero"` // a digest, by which a rerun knows the item again
	Of     int    `json:"of,omitzero"`   // how many items the loop has
	Status Status `json:"status"`
}

// Loop returns the path of the iteration's loop.
func (it Iteration) Loop() string { return it.Path[:strings.LastIndexByte(it.Path, '[')] }

// RunEnd is the last event of a run.
type RunEnd struct {
	Status      Status         `json:"status"`
	Message     string         `json:"message,omitzero"`
	Code        string         `json:"errorCode,omitzero"` // of the activity that failed it
	Variables   jsontext.Value `json:"variables,omitzero"`
	ReturnValue jsontext.Value `json:"returnValue,omitzero"`
}
