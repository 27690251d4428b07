package value

import "slices"

// Up to this many keys, a scan is quicker than a map.
const scannedKeys = 16

// A Builder assembles an object. The zero Builder is empty.
type Builder struct {
	keys  []string
	items []Value
	index map[string]int
}

// Set adds a member, or replaces the one with exactly this key.
func (b *Builder) Set(key string, v Value) *Builder {
	if i := b.find(key); i >= 0 {
		b.items[i] = v
		return b
	}
	if b.keys == nil {
		b.keys, b.items = make([]string, 0, 4), make([]Value, 0, 4)
	}
	b.keys, b.items = append(b.keys, key), append(b.items, v)
	return b
}

// Merge sets every member of an object.
func (b *Builder) Merge(object Value) *Builder {
	for key, member := range object.Members() {
		b.Set(key, member)
	}
	return b
}

func (b *Builder) find(key string) int {
	if len(b.keys) <= scannedKeys {
		return slices.Index(b.keys, key)
	}
	if b.index == nil {
		b.index = make(map[string]int)
	}
	for i := len(b.index); i < len(b.keys); i++ {
		b.index[b.keys[i]] = i
	}
	if i, ok := b.index[key]; ok {
		return i
	}
	return -1
}

// Value returns the object. The Builder must not be used afterwards.
func (b *Builder) Value() Value { return Object(b.keys, b.items) }

// A List is an array that grows. The zero List is empty.
type List struct {
	items []Value
	marks marks
}

// Add appends an element.
func (l *List) Add(v Value) {
	l.items = append(l.items, v)
	l.marks |= v.marks.held()
}

// Len returns the number of elements.
func (l *List) Len() int { return len(l.items) }

// Value returns the elements so far, in constant time. Later calls of Add do
// not change it.
func (l *List) Value() Value {
	return Value{kind: KindArray, marks: l.marks, parts: &parts{items: slices.Clip(l.items)}}
}

// Map returns an array or object like v in which f has replaced every item.
// Any other value is returned as it is.
func (v Value) Map(f func(Value) Value) Value {
	return v.MapIndexed(func(_ int, item Value) Value { return f(item) })
}

// MapIndexed is [Value.Map] with each item's index.
func (v Value) MapIndexed(f func(int, Value) Value) Value {
	if v.Len() == 0 {
		return v
	}
	items := make([]Value, v.Len())
	for i := range items {
		items[i] = f(i, v.At(i))
	}
	return Value{kind: v.kind, marks: marksHeld(items) | v.marks&secret, parts: &parts{keys: v.parts.keys, items: items}}
}

// Without starts an object with the members of v, less those with these keys in any case.
func (v Value) Without(keys ...string) *Builder {
	var rest Builder
	for key, member := range v.Members() {
		if IndexFold(keys, key) < 0 {
			rest.Set(key, member)
		}
	}
	return &rest
}
