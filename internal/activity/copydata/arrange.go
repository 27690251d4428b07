package copydata

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/pipelark/pipelark/internal/table"
)

// A target is a column that goes to the sink, with where it comes from. Its
// name and type are those that a new table or file would give it.
type target struct {
	table.Column
	pair
	pick   int          // its index in the source's rows; -1 for NULL
	source table.Column // there
}

// arrange returns what goes to the sink from a set of rows with these columns.
func (m *mapping) arrange(columns []table.Column) ([]target, error) {
	if len(m.pairs) == 0 {
		targets := make([]target, len(columns))
		for i, column := range columns {
			targets[i] = target{Column: column, pick: i, source: column}
		}
		return targets, nil
	}
	targets := make([]target, len(m.pairs))
	for i, p := range m.pairs {
		t := target{pair: p, pick: -1}
		if len(columns) > 0 {
			var err error
			if t.pick, err = p.from.find(columns); err != nil {
				return nil, err
			}
			t.source = columns[t.pick]
		}
		t.Column = t.described()
		targets[i] = t
	}
	return targets, nil
}

func (f field) find(columns []table.Column) (int, error) {
	if f.ordinal > len(columns) {
		return 0, fmt.Errorf("the mapping reads column %d, but the source has %d; check the mapping and, for text, the dataset's columnDelimiter", f.ordinal, len(columns))
	}
	if f.ordinal > 0 {
		return f.ordinal - 1, nil
	}
	i, err := table.Find(columns, f.Name)
	switch {
	case err == nil:
		return i, nil
	case isUnnamed(columns[0], 0):
		return 0, fmt.Errorf("the mapping reads '%s', but the source's columns have no names; set firstRowAsHeader in its dataset, or map by ordinal", f.Name)
	}
	return 0, fmt.Errorf("the mapping does not fit the source: %w", err)
}

// isUnnamed reports whether column i is of a file without a header.
func isUnnamed(column table.Column, i int) bool { return column.Name == "Prop_"+strconv.Itoa(i) }

// described returns the column as the mapping's sink, its source or else the data describes it.
func (t target) described() table.Column {
	column := t.source
	for _, f := range []field{t.from, t.to} {
		if f.Type != table.Null && f.Type != column.Type && (f.Type != table.DateTime || column.Type != table.Date) {
			column = table.Column{Type: f.Type} // Azure calls a date a DateTime
		}
		if column.Type == table.Decimal && f.Precision > 0 && 0 <= f.Scale && f.Scale <= f.Precision {
			column.Precision, column.Scale = f.Precision, f.Scale
		}
	}
	column.Name = cmp.Or(t.to.Name, t.from.Name, t.source.Name)
	return column
}

// withoutUnnamed leaves out the columns that a header does not name, as when
// every line ends in a delimiter, and returns their places in the source.
func (m *mapping) withoutUnnamed(targets []target) (kept []target, unnamed []int) {
	for i, t := range targets {
		if len(m.pairs) == 0 && m.hasHeader && isUnnamed(t.source, i) {
			unnamed = append(unnamed, t.pick)
		} else {
			kept = append(kept, t)
		}
	}
	return kept, unnamed
}

// inPlace puts targets where their ordinals say, and the rest after them in order.
func inPlace(targets []target) ([]target, error) {
	var placed, rest []target
	for _, t := range targets {
		if t.to.ordinal == 0 {
			rest = append(rest, t)
			continue
		}
		for len(placed) < t.to.ordinal {
			placed = append(placed, target{Name: "Prop_" + strconv.Itoa(len(placed)), pick: -1})
		}
		if placed[t.to.ordinal-1].to.ordinal != 0 {
			return nil, fmt.Errorf("the mapping writes column %d of the sink twice", t.to.ordinal)
		}
		placed[t.to.ordinal-1] = t
	}
	return append(placed, rest...), nil
}

// align orders the columns of a later file as the first file's are.
func (m *mapping) align(first, later []target) ([]target, error) {
	if len(m.pairs) > 0 || slices.EqualFunc(first, later, func(a, b target) bool { return a.source.Name == b.source.Name }) {
		return later, nil
	}
	const hint = "list the columns in the translator's mappings, or copy the files apart"
	aligned, known := make([]target, len(first)), make([]table.Column, len(first))
	for i, t := range first {
		aligned[i], known[i] = target{Column: t.Column, pick: -1}, t.source
	}
	for _, t := range later {
		i, err := table.Find(known, t.source.Name)
		if err != nil || aligned[i].pick >= 0 {
			return nil, fmt.Errorf("it has a column '%s' that the first file lacks; %s", t.source.Name, hint)
		}
		aligned[i] = t
	}
	if i := slices.IndexFunc(aligned, func(t target) bool { return t.pick < 0 }); i >= 0 && !m.loose {
		return nil, fmt.Errorf("it lacks the first file's column '%s'; %s", known[i].Name, hint)
	}
	return aligned, nil
}

func columnsOf(targets []target) []table.Column {
	columns := make([]table.Column, len(targets))
	for i, t := range targets {
		columns[i] = t.Column
	}
	return columns
}
