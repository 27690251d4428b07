package expr

import (
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/pipelark/pipelark/internal/value"
)

func textFunctions() []function {
	return []function{{
		signature:  "concat(value... Any) String",
		summary:    "The text of each value, joined. Arrays become JSON and are not merged.",
		examples:   []example{{`concat('part', 1, '.csv')`, `"part1.csv"`}},
		keepsMarks: true,
		body:       func(in *invocation) (value.Value, error) { return concat(in.args) },
	}, {
		signature: "substring(text String, start Integer, length? Integer) String",
		summary:   "The characters from `start`, counted from 0. A range that passes the end is an error.",
		examples:  []example{{`substring('2024-03-05', 5, 2)`, `"03"`}},
		body:      substring,
	}, {
		signature: "replace(text String, old String, new String) String",
		summary:   "The text with every `old` replaced. Case counts.",
		examples:  []example{{`replace('a-b-c', '-', '_')`, `"a_b_c"`}},
		body:      replace,
	}, {
		signature: "split(text String, separator String) Array",
		summary:   "The pieces between separators, empty ones included. Case counts.",
		examples:  []example{{`split('a,,b', ',')`, `["a","","b"]`}},
		body:      split,
	}, {
		signature: "indexOf(text String, part String) Integer",
		summary:   "The first position of `part`, or -1. Case is ignored.",
		examples:  []example{{`indexOf('a.b.CSV', '.csv')`, `3`}},
		body:      position(strings.Index),
	}, {
		signature: "lastIndexOf(text String, part String) Integer",
		summary:   "The last position of `part`, or -1. Case is ignored.",
		examples:  []example{{`lastIndexOf('a/b/c', '/')`, `3`}},
		body:      position(strings.LastIndex),
	}, {
		signature: "startsWith(text String, part String) Boolean",
		summary:   "Whether the text starts with `part`. Case is ignored.",
		examples:  []example{{`startsWith('Orders', 'ord')`, `true`}},
		body:      testFold(strings.HasPrefix),
	}, {
		signature: "endsWith(text String, part String) Boolean",
		summary:   "Whether the text ends with `part`. Case is ignored.",
		examples:  []example{{`endsWith('a.CSV', '.csv')`, `true`}},
		body:      testFold(strings.HasSuffix),
	}, {
		signature: "toLower(text String) String",
		summary:   "The text in lower case.",
		examples:  []example{{`toLower('Größe')`, `"größe"`}},
		body:      mapText(strings.ToLower),
	}, {
		signature: "toUpper(text String) String",
		summary:   "The text in upper case, one character for one.",
		examples:  []example{{`toUpper('Größe')`, `"GRÖßE"`}},
		body:      mapText(strings.ToUpper),
	}, {
		signature: "trim(text String) String",
		summary:   "The text without white space at either end.",
		examples:  []example{{`trim('  a b ')`, `"a b"`}},
		body:      mapText(strings.TrimSpace),
	}, {
		signature: "guid(format? String) String",
		summary:   "A random GUID. The formats are `D` (the default), `N` (no hyphens), `B` (braces), `P` (round brackets) and `X` (hexadecimal fields).",
		examples:  []example{{`length(guid('N'))`, `32`}},
		readsRand: true,
		body:      guid,
	}}
}

func mapText(change func(string) string) body {
	return func(in *invocation) (value.Value, error) { return value.String(change(in.text(0))), nil }
}

func testFold(test func(text, part string) bool) body {
	return func(in *invocation) (value.Value, error) {
		return value.Bool(test(strings.ToUpper(in.text(0)), strings.ToUpper(in.text(1)))), nil
	}
}

func position(find func(text, part string) int) body {
	return func(in *invocation) (value.Value, error) {
		text := strings.ToUpper(in.text(0))
		i := find(text, strings.ToUpper(in.text(1)))
		switch {
		case i <= 0:
			return value.Int(i), nil
		case i == len(text): // .NET finds empty text at the last character
			return value.Int(unitCount(text) - 1), nil
		}
		return value.Int(unitCount(text[:i])), nil
	}
}

func substring(in *invocation) (value.Value, error) {
	text, start := in.text(0), in.integer(1)
	size := int64(unitCount(text))
	length := size - start
	if len(in.args) > 2 {
		length = in.integer(2)
	}
	if start < 0 || start >= size || length < 0 || length > size-start {
		return value.Null, in.outOfRange("'start index' and 'length' must be non-negative integers, " +
			"the start must lie inside the string, and their sum must be no larger than the length of the string")
	}
	return value.String(unitSlice(text, int(start), int(start+length))), nil
}

func replace(in *invocation) (value.Value, error) {
	text, old, replacement := in.text(0), in.text(1), in.text(2)
	if old == "" {
		return value.Null, in.outOfRange("the text to replace must not be empty")
	}
	if growth := len(replacement) - len(old); growth > 0 && strings.Count(text, old) > (value.MaxBytes-len(text))/growth {
		return value.Null, value.ErrTooLarge
	}
	return value.String(strings.ReplaceAll(text, old, replacement)), nil
}

func split(in *invocation) (value.Value, error) {
	text, separator := in.text(0), in.text(1)
	if separator == "" {
		return value.Array(value.String(text)), nil
	}
	cuts := strings.Count(text, separator)
	if len(text)-cuts*len(separator)+(cuts+1)*value.ItemBytes > value.MaxBytes {
		return value.Null, value.ErrTooLarge
	}
	pieces := make([]value.Value, 0, cuts+1)
	for piece := range strings.SplitSeq(text, separator) {
		pieces = append(pieces, value.String(piece))
	}
	return value.Array(pieces...), nil
}

func guid(in *invocation) (value.Value, error) {
	id, err := uuid.NewRandomFromReader(in.Rand)
	if err != nil {
		return value.Null, err
	}
	switch strings.ToUpper(in.text(0)) {
	case "", "D":
		return value.String(id.String()), nil
	case "N":
		return value.String(fmt.Sprintf("%x", id[:])), nil
	case "B":
		return value.String("{" + id.String() + "}"), nil
	case "P":
		return value.String("(" + id.String() + ")"), nil
	case "X":
		last := strings.ReplaceAll(fmt.Sprintf("% #x", id[8:]), " ", ",")
		return value.String(fmt.Sprintf("{%#x,%#x,%#x,{%s}}", id[:4], id[4:6], id[6:8], last)), nil
	}
	return value.Null, errorf("The function 'guid' expects the format 'N', 'D', 'B', 'P' or 'X'. The provided value is '%s'.", shown(in.args[0]))
}
