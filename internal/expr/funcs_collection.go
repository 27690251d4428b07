package expr

import (
	"math"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/value"
)

const maxRangeCount = 100_000

func collectionFunctions() []function {
	return []function{{
		signature: "contains(collection Array|Object|String, sought Any) Boolean",
		summary:   "Whether an array has an element, a string a part, or an object a key. Case counts, except in keys.",
		examples:  []example{{`contains(createArray(1, 2), 2)`, `true`}, {`contains('Orders', 'ord')`, `false`}},
		body:      contains,
	}, {
		signature: "empty(collection Array|Object|String|Null) Boolean",
		summary:   "Whether it is null or holds nothing.",
		examples:  []example{{`empty(json('[]'))`, `true`}},
		body: func(in *invocation) (value.Value, error) {
			c := in.args[0]
			return value.Bool(c.Len() == 0 && (c.Kind() != value.KindString || c.Text() == "")), nil
		},
	}, {
		signature: "length(collection Array|String) Integer",
		summary:   "The number of elements or characters.",
		examples:  []example{{`length('café')`, `4`}},
		body:      func(in *invocation) (value.Value, error) { return value.Int(length(in.args[0])), nil },
	}, {
		signature: "first(collection Array|String) Any",
		summary:   "The first element or character, or null if there is none.",
		examples:  []example{{`first(split('a.b', '.'))`, `"a"`}},
		body:      func(in *invocation) (value.Value, error) { return element(in.args[0], 0), nil },
	}, {
		signature: "last(collection Array|String) Any",
		summary:   "The last element or character, or null if there is none.",
		examples:  []example{{`last('abc')`, `"c"`}},
		body:      func(in *invocation) (value.Value, error) { return element(in.args[0], length(in.args[0])-1), nil },
	}, {
		signature: "take(collection Array|String, count Integer) Array|String",
		summary:   "The first `count` elements or characters, or all if there are fewer.",
		examples:  []example{{`take('abc', 2)`, `"ab"`}},
		body:      cutAt(func(c value.Value, count int) value.Value { return section(c, 0, count) }),
	}, {
		signature: "skip(collection Array|String, count Integer) Array|String",
		summary:   "What is left after the first `count` elements or characters.",
		examples:  []example{{`skip(range(1, 3), 1)`, `[2,3]`}},
		body:      cutAt(func(c value.Value, count int) value.Value { return section(c, count, length(c)) }),
	}, {
		signature: "join(array Array, separator String) String",
		summary:   "The text of the elements, with the separator between them.",
		examples:  []example{{`join(range(1, 3), ', ')`, `"1, 2, 3"`}},
		body:      join,
	}, {
		signature: "union(collection Array|Object, other... Array|Object) Array|Object",
		summary:   "The distinct elements of arrays, in order; or the members of objects, where the last value of a key wins.",
		examples:  []example{{`union(createArray(2, 1, 2), createArray(3))`, `[2,1,3]`}, {`union(json('{"a":1}'), json('{"a":2,"b":3}'))`, `{"a":2,"b":3}`}},
		grows:     true,
		body:      ofOneKind(union),
	}, {
		signature: "intersection(collection Array|Object, other... Array|Object) Array|Object",
		summary:   "The distinct elements, or the members, that all have, in the order of the first.",
		examples:  []example{{`intersection(range(1, 3), range(2, 3))`, `[2,3]`}},
		body:      ofOneKind(intersection),
	}, {
		signature: "array(value Any) Array",
		summary:   "An array of one element.",
		examples:  []example{{`array('a')`, `["a"]`}},
		grows:     true,
		body:      createArray,
	}, {
		signature: "createArray(value... Any) Array",
		summary:   "An array of the arguments. Write `json('[]')` for an empty one.",
		examples:  []example{{`createArray(1, 'a', null)`, `[1,"a",null]`}},
		grows:     true,
		body:      createArray,
	}, {
		signature: "range(start Integer, count Integer) Array",
		summary:   "`count` integers in a row, at most 100,000.",
		examples:  []example{{`range(5, 3)`, `[5,6,7]`}},
		body:      integers,
	}}
}

func contains(in *invocation) (value.Value, error) {
	c, sought := in.args[0], in.args[1]
	switch {
	case c.Kind() == value.KindArray:
		return value.Bool(hasElement(c, sought)), nil
	case sought.Kind() != value.KindString:
		return value.Null, wrongType(in.name, "its second parameter", "a string, unless the first is an array", sought)
	case c.Kind() == value.KindObject:
		_, found := c.Lookup(sought.Text())
		return value.Bool(found), nil
	}
	return value.Bool(strings.Contains(c.Text(), sought.Text())), nil
}

func hasElement(array, sought value.Value) bool {
	for _, item := range array.Items() {
		if equal(item, sought) {
			return true
		}
	}
	return false
}

func length(c value.Value) int {
	if c.Kind() == value.KindString {
		return unitCount(c.Text())
	}
	return c.Len()
}

func element(c value.Value, i int) value.Value {
	switch {
	case i < 0 || i >= length(c):
		return value.Null
	case c.Kind() == value.KindString:
		return section(c, i, i+1)
	}
	return c.At(i)
}

func section(c value.Value, start, end int) value.Value {
	if c.Kind() == value.KindString {
		return value.String(unitSlice(c.Text(), start, end))
	}
	items := make([]value.Value, end-start)
	for i := range items {
		items[i] = c.At(start + i)
	}
	return value.Array(items...)
}

func cutAt(part func(c value.Value, count int) value.Value) body {
	return func(in *invocation) (value.Value, error) {
		if in.integer(1) < 0 {
			return value.Null, in.outOfRange("'count' must not be negative")
		}
		return part(in.args[0], int(min(in.integer(1), int64(length(in.args[0]))))), nil
	}
}

func join(in *invocation) (value.Value, error) {
	array, separator := in.args[0], in.text(1)
	if _, err := value.Spend(value.MaxBytes-max(array.Len()-1, 0)*len(separator), array, 0); err != nil {
		return value.Null, err
	}
	texts := make([]string, array.Len())
	for i, item := range array.Items() {
		texts[i] = item.Text()
	}
	return value.String(strings.Join(texts, separator)), nil
}

func ofOneKind(combine func(collections []value.Value) value.Value) body {
	return func(in *invocation) (value.Value, error) {
		for _, other := range in.args[1:] {
			if other.Kind() != in.args[0].Kind() {
				return value.Null, in.mismatched(in.args[0], other)
			}
		}
		return combine(in.args), nil
	}
}

func union(collections []value.Value) value.Value {
	if collections[0].Kind() == value.KindObject {
		var merged value.Builder
		for _, object := range collections {
			merged.Merge(object)
		}
		return merged.Value()
	}
	var distinct value.List
	seen := make(map[string]bool, collections[0].Len())
	for _, array := range collections {
		for _, item := range array.Items() {
			if id := identity(item); !seen[id] {
				seen[id] = true
				distinct.Add(item)
			}
		}
	}
	return distinct.Value()
}

func intersection(collections []value.Value) value.Value {
	first, others := collections[0], collections[1:]
	streak := make(map[string]int) // how many of the others, in a row, have an item
	for n, c := range others {
		for i := range c.Len() {
			if id := itemIdentity(c, i); streak[id] == n {
				streak[id]++
			}
		}
	}
	var keys []string
	var items []value.Value
	for i, item := range first.Items() {
		if id := itemIdentity(first, i); streak[id] == len(others) {
			delete(streak, id)
			items = append(items, item)
			if first.Kind() == value.KindObject {
				keys = append(keys, first.Keys()[i])
			}
		}
	}
	if first.Kind() == value.KindObject {
		return value.Object(keys, items)
	}
	return value.Array(items...)
}

// itemIdentity tells apart elements, or members with their keys.
func itemIdentity(c value.Value, i int) string {
	if c.Kind() == value.KindObject {
		return identity(c.At(i)) + c.Keys()[i]
	}
	return identity(c.At(i))
}

func createArray(in *invocation) (value.Value, error) {
	return value.Array(slices.Clone(in.args)...), nil
}

func integers(in *invocation) (value.Value, error) {
	start, count := in.integer(0), in.integer(1)
	if count < 0 || count > maxRangeCount || start < math.MinInt32 || start > math.MaxInt32-count {
		return value.Null, in.outOfRange("'count' must be from 0 to 100000, and every integer must fit 32 bits")
	}
	items := make([]value.Value, count)
	for i := range items {
		items[i] = value.Int(start + int64(i))
	}
	return value.Array(items...), nil
}
