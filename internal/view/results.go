package view

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// How much of a result a summary shows.
const (
	shownRows  = 20
	widestCell = 60
)

// outputHead reads an output, keeping only the start of each array in it.
func outputHead(a *record.Attempt) value.Value {
	v, _ := decodeHead(value.NewDecoder(bytes.NewBuffer(a.Result.Output))) // null if there is none
	return v
}

func decodeHead(dec *jsontext.Decoder) (value.Value, error) {
	kind := dec.PeekKind()
	if kind != '[' && kind != '{' {
		return value.Decode(dec)
	}
	var keys []string
	var items []value.Value
	_, err := dec.ReadToken()
	for err == nil && dec.PeekKind() != ']' && dec.PeekKind() != '}' {
		if kind == '[' && len(items) == shownRows {
			err = dec.SkipValue()
			continue
		}
		var item value.Value
		if item, err = decodeHead(dec); kind == '{' && len(keys) == len(items) {
			keys = append(keys, item.Text())
		} else {
			items = append(items, item)
		}
	}
	if err != nil {
		return value.Null, err
	}
	if _, err = dec.ReadToken(); kind == '[' {
		return value.Array(items...), err
	}
	return value.Object(keys, items), err
}

// A rowSet is the start of a result, and its full length.
type rowSet struct {
	rows  value.Value
	count int64
}

func rowSets(output value.Value) (sets []rowSet) {
	for _, set := range output.Get("resultSets").Items() {
		sets = append(sets, rowSet{set.Get("rows"), set.Get("rowCount").Int()})
	}
	if row, ok := output.Lookup("firstRow"); ok {
		sets = append(sets, rowSet{value.Array(row), 1})
	}
	if count, ok := output.Lookup("count"); ok {
		sets = append(sets, rowSet{output.Get("value"), count.Int()})
	}
	return sets
}

// gist says in a few words what an activity did.
func gist(output value.Value) string {
	var parts []string
	for _, set := range rowSets(output) {
		parts = append(parts, diag.Count(set.count, "row"))
	}
	if copied := copyGist(output); copied != "" {
		parts = append(parts, copied)
	}
	if affected := output.Get("recordsAffected").Int(); affected > 0 {
		parts = append(parts, diag.Count(affected, "row")+" affected")
	}
	if name, ok := output.Lookup("name"); ok && output.Len() == 2 {
		parts = append(parts, name.Text()+": "+runewidth.Truncate(output.Get("value").JSON(), widestCell, "…"))
	}
	if kept, ok := output.Lookup("FilteredItemsCount"); ok {
		parts = append(parts, "kept "+kept.Text()+" of "+output.Get("ItemsCount").Text())
	}
	return strings.Join(parts, ", ")
}

// results shows an output's rows, parameters and logs.
func results(style Style, output value.Value) string {
	var text strings.Builder
	for _, set := range rowSets(output) {
		if set.rows.Len() == 0 || len(set.rows.At(0).Keys()) == 0 {
			continue
		}
		header := set.rows.At(0).Keys()
		var rows [][]value.Value
		for _, object := range set.rows.Items() {
			row := make([]value.Value, len(header))
			for i, key := range header {
				row[i] = object.Get(key)
			}
			rows = append(rows, row)
		}
		if text.Len() > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(newGrid(style, "  ", widestCell, header, rows).all(rows))
		if more := set.count - int64(len(rows)); more > 0 {
			fmt.Fprintf(&text, "  %s\n", style.paint(faint, "… and "+diag.Count(more, "more row")+"; --json has all"))
		}
	}
	for name, v := range output.Get("outputParameters").Members() {
		fmt.Fprintf(&text, "  %s = %s\n", oneLine(name), oneLine(jsontree.Describe(v)))
	}
	shown := 0
	for line := range strings.Lines(diag.Printable(output.Get("outputLogs").Text())) {
		if shown++; shown > shownRows {
			fmt.Fprintf(&text, "  %s\n", style.paint(faint, "… and more of the log; --json has all"))
			break
		}
		fmt.Fprintf(&text, "  log: %s\n", strings.TrimSuffix(line, "\n"))
	}
	if location := output.Get("outputLogsLocation").Text(); location != "" {
		fmt.Fprintf(&text, "  log stored at %s\n", oneLine(location))
	}
	return text.String()
}
