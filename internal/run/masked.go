package run

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// notKept stands for a secret of the earlier run. Nothing that reads it can start.
func notKept() value.Value { return value.Pending("secret").AsSecret() }

// keptOutput returns an earlier output, in which what history masked is not kept.
func keptOutput(end *record.AttemptEnd) value.Value {
	if !end.Masked {
		return maskedOutput(end)
	}
	return withoutMasks(maskedOutput(end))
}

func maskedOutput(end *record.AttemptEnd) value.Value {
	if end.Masked && bytes.Equal(end.Output, secureOutput) {
		return value.String(value.Mask)
	}
	output, _ := value.Parse(end.Output) // null if there was none
	return output
}

func withoutMasks(v value.Value) value.Value {
	if v.Kind() == value.KindString && strings.Contains(v.Text(), value.Mask) {
		return notKept()
	}
	return v.Map(withoutMasks)
}

// lacks reports whether reading a path in any of some outputs may come upon
// what was not kept.
func lacks(outputs []value.Value, path []string) bool {
	return slices.ContainsFunc(outputs, func(v value.Value) bool {
		for _, key := range path {
			if !v.IsPending() {
				v = v.Get(key)
			}
		}
		return v.HasPending()
	})
}
