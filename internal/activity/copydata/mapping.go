package copydata

import (
	"math"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/activity/source"
	"github.com/pipelark/pipelark/internal/format"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/table"
	"github.com/pipelark/pipelark/internal/value"
)

// A mapping is a copy's translator. Without pairs, every column keeps its name.
type mapping struct {
	env        *activity.Env
	pairs      []pair
	collection jsontree.Node
	conversion conversion
	loose      bool // the source is JSON, whose files may each lack some columns
	untyped    bool // the source gives every value as text
	hasHeader  bool
}

type pair struct{ from, to field }

// A field is one side of a pair.
type field struct {
	table.Column
	at      jsontree.Node
	ordinal int          // from 1; 0 if it goes by name
	path    *source.Path // in JSON
	layout  string       // the .NET format of its dates
	culture *culture
}

func readMapping(env *activity.Env, translator jsontree.Node) *mapping {
	if !translator.IsNull() && !translator.IsPending() && translator.Kind() != value.KindObject {
		env.Mismatch(translator, "an object")
	}
	m := &mapping{env: env, collection: translator.Get("collectionReference"), conversion: readConversion(env, translator)}
	for n := range env.Array(parsed(env, translator.Get("mappings"))) {
		if !n.IsPending() {
			m.pairs = append(m.pairs, pair{readField(env, n.Get("source")), readField(env, n.Get("sink"))})
		}
	}
	m.readColumnMappings(translator.Get("columnMappings"))
	for n := range env.Object(parsed(env, translator.Get("schemaMapping"))) {
		from, to := source.ReadPath(env, n.With(value.String(n.Key()))), source.ReadPath(env, n)
		m.pairs = append(m.pairs, pair{pathField(n, from), pathField(n, to)})
	}
	if translator.HasPending() {
		m.collection = jsontree.Node{}
	}
	return m
}

// parsed reads a setting that an expression has given as JSON text.
func parsed(env *activity.Env, n jsontree.Node) jsontree.Node {
	if n.Kind() != value.KindString || n.IsPending() {
		return n
	}
	v, err := value.Parse([]byte(n.Text()))
	if err != nil && strings.TrimSpace(n.Text()) != "" {
		env.Errorf(n, "invalid-setting", "'%s' is text that is not JSON: %v", n.Key(), err).WithHint("give it an object, or JSON text")
	}
	return n.With(v)
}

func readField(env *activity.Env, n jsontree.Node) field {
	f := field{
		Name: env.String(n.Get("name")), at: n, ordinal: env.Int(n.Get("ordinal"), 0, 1, math.MaxInt16),
		layout: readLayout(env, n.Get("format")), culture: readCulture(env, n.Get("culture")),
	}
	if written := n.Get("path"); written.Text() != "" {
		path := source.ReadPath(env, written)
		f.path, f.Name = &path, path.Name()
	}
	if f.Name == "" && f.ordinal == 0 && !n.HasPending() {
		env.Errorf(n, "missing-setting", "the %s of this mapping has no name, ordinal or path", n.Key()).WithHint(`add "name"`)
	}
	// The editor also writes types that convert nothing, such as Object.
	if named, ok := table.TypeNamed(n.Get("type").Text()); ok {
		f.Type = named
	}
	f.Precision, f.Scale = env.Int(n.Get("precision"), 0, 0, 1000), env.Int(n.Get("scale"), 0, -1000, 1000)
	return f
}

func pathField(at jsontree.Node, path source.Path) field {
	return field{Name: path.Name(), at: at, path: &path}
}

// readColumnMappings reads the older {"a": "b"} and "a: b, c: d".
func (m *mapping) readColumnMappings(n jsontree.Node) {
	named := func(name string) field { return field{Name: strings.TrimSpace(name), at: n} }
	if n.IsPending() {
		return
	}
	if text := strings.TrimSpace(n.Text()); n.Kind() == value.KindString && text != "" && text[0] != '{' {
		for written := range strings.SplitSeq(strings.TrimSuffix(text, ","), ",") {
			from, to, found := strings.Cut(written, ":")
			if !found {
				m.env.Mismatch(n, `pairs of names, as in "a: b, c: d"`)
				return
			}
			m.pairs = append(m.pairs, pair{named(from), named(to)})
		}
		return
	}
	for member := range m.env.Object(parsed(m.env, n)) {
		m.pairs = append(m.pairs, pair{named(member.Key()), named(m.env.String(member))})
	}
}

// fit suits the mapping to a source, which is nil for a database, and to a
// sink, which is too.
func (m *mapping) fit(files *source.Files, sink *fileSink) {
	toJSON := sink != nil && sink.format.Kind == format.JSON
	fromJSON := files != nil && files.Format.Kind == format.JSON
	m.untyped = files != nil && (files.Format.Kind == format.DelimitedText || files.Format.Kind == format.Excel)
	for i := range m.pairs {
		from, to := &m.pairs[i].from, &m.pairs[i].to
		if files == nil {
			from.Type = table.Null // the database knows better
		}
		if !fromJSON && from.path != nil && len(from.path.Steps) != 1 {
			m.env.Unsupported(from.at, "a path into a source that is not JSON")
		}
		if to.path != nil && !toJSON && len(to.path.Steps) > 1 {
			to.Name = to.path.Text // a column's name that has a dot
		}
		if !toJSON || (to.path != nil && len(to.path.Steps) == 1) {
			to.path = nil
		}
		if to.path != nil && slices.ContainsFunc(to.path.Steps, func(s source.Step) bool { return s.IsIndex }) {
			m.env.Unsupported(to.at, "a mapping into an array of a JSON sink")
		}
	}
	if m.loose = fromJSON; fromJSON {
		m.pickPaths(files, toJSON && !sink.asText)
	}
}

// pickPaths has a JSON source give one column for each pair.
func (m *mapping) pickPaths(files *source.Files, keepsShape bool) {
	var collection *source.Path
	if m.collection.Text() != "" {
		collection = new(source.ReadPath(m.env, m.collection))
	}
	switch {
	case len(m.pairs) > 0:
	case collection != nil:
		m.env.Unsupported(m.collection, "a collectionReference without mappings")
		return
	case keepsShape: // each document as it is
		whole := pathField(m.collection, source.Path{})
		m.pairs = []pair{{whole, whole}}
	default:
		return
	}
	paths := make([]source.Path, len(m.pairs))
	for i := range m.pairs {
		from := &m.pairs[i].from
		if paths[i] = source.KeyPath(from.Name); from.path != nil {
			paths[i] = *from.path
		} else if from.Name == "" && !from.at.HasPending() {
			m.env.Errorf(from.at, "invalid-setting", "a JSON source has no ordinals").WithHint(`give the mapping a "path"`)
		}
		from.ordinal = i + 1
	}
	files.Pick(paths, collection)
}
