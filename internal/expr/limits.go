package expr

import (
	"errors"
	"fmt"

	"github.com/pipelark/pipelark/internal/value"
)

// mostHeldBytes bounds all the arguments that an evaluation holds at one time.
const mostHeldBytes = 2 * value.MaxBytes

var errHoldsTooMuch = fmt.Errorf("its parts together are over the limit of %d MiB", mostHeldBytes>>20)

// reason completes the sentence "… cannot be evaluated because".
func reason(err error) string {
	if errors.Is(err, value.ErrTooLarge) || errors.Is(err, value.ErrTooDeep) {
		return "its result would be " + err.Error()
	}
	return err.Error()
}

// ownBytes is the size of v without that of its items, which takes no time to learn.
func ownBytes(v value.Value) int {
	if v.Kind() == value.KindString {
		return len(v.Text())
	}
	return v.Len() * value.ItemBytes
}

// withinLimits checks a result. A container is measured only if the function
// can make one that is larger than its arguments.
func (f *function) withinLimits(result value.Value) error {
	if result.Kind() != value.KindString && !f.grows {
		return nil
	}
	_, err := value.Spend(value.MaxBytes, result, 0)
	return err
}

// concat joins the text of values, unless there would be too much of it.
func concat(pieces []value.Value) (_ value.Value, err error) {
	budget := value.MaxBytes
	for _, piece := range pieces {
		if budget, err = value.Spend(budget, piece, 0); err != nil {
			return value.Null, err
		}
	}
	joined := value.Concat(pieces...)
	_, err = value.Spend(value.MaxBytes, joined, 0) // a number may be longer than was counted
	return joined, err
}
