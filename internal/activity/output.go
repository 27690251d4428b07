package activity

import (
	"time"

	"github.com/pipelark/pipelark/internal/table"
	"github.com/pipelark/pipelark/internal/value"
)

// Azure's limits on an activity's output.
const (
	AzureRows  = 5000
	AzureBytes = 4 << 20
)

// CodeOutputTooLarge is Azure's error code for an output over its limit.
const CodeOutputTooLarge = "2001"

// ErrOutputTooLarge is the failure of an output over [value.MaxBytes].
var ErrOutputTooLarge = &Failure{
	Code:    CodeOutputTooLarge,
	Message: "the output is over the limit of 256 MiB; select fewer rows, or move them with a Copy activity",
}

// ErrOverAzureLimit is Azure's own failure of an output over [AzureBytes].
var ErrOverAzureLimit = &Failure{Code: CodeOutputTooLarge, Message: "The length of execution output is over limit (around 4MB currently)"}

// CheckOutputSize applies the limits to an output of about this many bytes.
func (e *Env) CheckOutputSize(bytes int) error {
	switch {
	case bytes > value.MaxBytes:
		return ErrOutputTooLarge
	case bytes > AzureBytes && e.AzureLimits:
		return ErrOverAzureLimit
	case bytes > AzureBytes:
		e.Warnf("the output is over Azure's limit of 4 MB; all of it is kept here, but Azure would fail")
	}
	return nil
}

// AddBookkeeping adds the members that end the output of Azure's data activities.
func AddBookkeeping(output *value.Builder, started time.Time) value.Value {
	queue := value.Object([]string{"integrationRuntimeQueue"}, []value.Value{value.Int(0)})
	return output.
		Set("effectiveIntegrationRuntime", value.String("Pipelark")).
		Set("executionDuration", value.Int(int64(time.Since(started).Seconds()))).
		Set("durationInQueue", queue).
		Set("billingReference", value.Object(nil, nil)).
		Value()
}

// A RowShape turns the rows of one result into objects.
type RowShape struct {
	keys     []string
	keyBytes int
}

// NewRowShape returns the shape of rows with these columns, and warns of
// names that cannot be keys.
func NewRowShape(env *Env, columns []table.Column) RowShape {
	keys, warnings := table.Keys(columns)
	for _, warning := range warnings {
		env.Warnf("%s", warning)
	}
	shape := RowShape{keys: keys}
	for _, key := range keys {
		shape.keyBytes += len(key) + len(`"":,`)
	}
	return shape
}

// Object returns a row as an object, and about how long its JSON is.
func (s RowShape) Object(row []table.Cell) (object value.Value, size int) {
	items := make([]value.Value, len(row))
	size = s.keyBytes + len("{}")
	for i, cell := range row {
		items[i] = cell.Value()
		if items[i].Kind() == value.KindString {
			size += len(items[i].Text()) + len(`""`)
		} else {
			var scratch [32]byte
			size += len(items[i].AppendJSON(scratch[:0]))
		}
	}
	return value.Object(s.keys, items), size
}
