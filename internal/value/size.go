package value

import (
	"errors"
	"fmt"
)

// ItemBytes is what an element or a member counts for, apart from its text.
const ItemBytes = 16

// Why a value is over the limits.
var (
	ErrTooLarge = errors.New("over the limit of 256 MiB for one value")
	ErrTooDeep  = fmt.Errorf("nested more than %d deep", MaxDepth)
)

// Spend takes the size of v, placed at some depth, from a budget of bytes. It
// stops when that runs out: values share their parts, so one that is small in
// memory can be vast when written. Text in a container counts as its JSON.
func Spend(budget int, v Value, depth int) (left int, err error) {
	if budget -= len(v.text); depth > 0 {
		budget -= escapeBytes(v.text)
	}
	if v.kind == KindArray || v.kind == KindObject {
		if depth >= MaxDepth {
			return 0, ErrTooDeep
		}
		for _, key := range v.parts.keys {
			budget -= len(key) + escapeBytes(key)
		}
		for _, item := range v.parts.items {
			if budget, err = Spend(budget-ItemBytes, item, depth+1); err != nil {
				return 0, err
			}
		}
	}
	if budget < 0 {
		return 0, ErrTooLarge
	}
	return budget, nil
}

// Count returns how many values v is made of, itself included.
func (v Value) Count() int {
	count := 1
	for i := range v.Len() {
		count += v.parts.items[i].Count()
	}
	return count
}

// escapeBytes says about how much longer text gets in JSON.
func escapeBytes(text string) (n int) {
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\' || c == '\n' || c == '\r' || c == '\t':
			n++
		case c < ' ':
			n += len("u0000")
		}
	}
	return n
}

// HasMoreItems reports whether JSON text holds more than so many elements and
// members. Two bytes of text take forty in memory, so they are counted first.
func HasMoreItems(data []byte, most int) bool {
	if len(data) <= most {
		return false
	}
	quoted := false
	for i := 0; i < len(data) && most >= 0; i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case !quoted && (c == ',' || c == '[' || c == '{'):
			most--
		}
	}
	return most < 0
}
