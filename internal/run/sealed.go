package run

import (
	"context"
	"errors"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// Events hold no secret, yet a served run must be able to go on in another
// process. So its secrets are kept beside the events, encrypted, until it ends.

const startBox = "start"

var errOtherKey = errors.New("its secrets were sealed with another key; give every server and worker the same PIPELARK_TOKEN or PIPELARK_SECRETS_KEY, and rerun it")

// startEvent returns a job's first event, with the secrets of its parameters and definitions.
func (h *Host) startEvent(job *Job) record.Event {
	var secrets value.Builder
	if job.parameters.HasSecret() {
		secrets.Set("parameters", secretParts(job.parameters))
	}
	if definitions := job.Pipeline.Complete(); definitions.HasSecret() {
		secrets.Set("definitions", definitions)
	}
	event := record.Event{Started: job.start}
	if all := secrets.Value(); all.Len() > 0 {
		event.Sealed = h.seal(job.id, startBox, all)
	}
	return event
}

// seal returns nil outside a service.
func (h *Host) seal(run, name string, v value.Value) *record.Sealed {
	if h.Key == nil {
		return nil
	}
	return &record.Sealed{Name: name, Box: h.Key.Seal(run+"/"+name, v.AppendJSON(nil))}
}

// unseal returns null if nothing is kept under the name.
func (h *Host) unseal(ctx context.Context, run, name string) (value.Value, error) {
	box, err := h.Store.Kept(ctx, run, name)
	if box == nil || err != nil {
		return value.Null, err
	}
	text, err := h.Key.Open(run+"/"+name, box)
	if err != nil {
		return value.Null, hindrance{errOtherKey}
	}
	return value.Parse(text)
}

// secretParts returns a value in the shape of v's masked form. Where that has a mask,
// it has an array of the real value, which is empty if even v lacks it; elsewhere null.
func secretParts(v value.Value) value.Value {
	switch {
	case !v.HasSecret():
		return value.Null
	case v.Redacted().Kind() != value.KindString && !v.IsPending():
		return v.Map(secretParts)
	case v.HasPending():
		return value.Array()
	}
	return value.Array(v)
}

// withSecrets undoes the masking of a value, given its [secretParts].
func withSecrets(masked, parts value.Value) value.Value {
	if parts.IsNull() {
		return withoutMasks(masked)
	}
	if masked.Kind() == value.KindString {
		if parts.Len() == 0 {
			return notKept()
		}
		return parts.At(0).AsSecret()
	}
	return masked.MapIndexed(func(i int, item value.Value) value.Value {
		if parts.At(i).IsNull() {
			return item
		}
		return withSecrets(item, parts.At(i))
	})
}
