// Package lookup is the Lookup activity: the first row, or all rows, of a source.
package lookup

import (
	"context"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/activity/source"
	"github.com/pipelark/pipelark/internal/format"
	"github.com/pipelark/pipelark/internal/table"
	"github.com/pipelark/pipelark/internal/value"
)

// Azure's error code for a lookup that failed.
const codeFailed = "2100"

// Stopping the read of a table costs its connection, and so about as much as this many rows.
const mostUnwanted = 10_000

type lookup struct {
	*source.Source
	env          *activity.Env
	firstRowOnly bool
	whole        bool // a row is one JSON document, which keeps its own shape

	shape activity.RowShape
	rows  value.List
	bytes int
	items int // rows, cells and what those hold

	unwanted int // rows
}

// Kind is the Lookup activity.
func Kind(env *activity.Env) activity.Task {
	dataset, ok := env.Dataset(env.Settings.Get("dataset").Or(env.Settings.Get("datasetSettings")))
	if !ok {
		return nil
	}
	l := &lookup{
		Source:       source.Prepare(env, env.Settings.Get("source"), dataset, codeFailed),
		env:          env,
		firstRowOnly: env.Bool(env.Settings.Get("firstRowOnly"), true),
	}
	if l.whole = l.Files != nil && l.Files.Format.Kind == format.JSON; l.whole {
		l.Files.Pick([]source.Path{{}}, nil)
	}
	if l.Files != nil && l.Files.Format.Kind == format.Binary {
		env.Errorf(dataset.Get("type"), "invalid-dataset", "a Binary dataset has no rows to look up").WithHint("use DelimitedText, Json, Parquet or Excel")
	}
	return l
}

func (l *lookup) Run(ctx context.Context) (value.Value, error) {
	started := time.Now()
	if err := l.Read(ctx, l); err != nil {
		return value.Null, err
	}
	if l.rows.Len() > activity.AzureRows || l.bytes > activity.AzureBytes {
		l.env.Warnf("the output is over Azure's limit of 5,000 rows or 4 MB; all of it is kept here, but Azure would cut it or fail")
	}
	var output value.Builder
	if !l.firstRowOnly {
		output.Set("count", value.Int(l.rows.Len())).Set("value", l.rows.Value())
	} else if l.rows.Len() > 0 {
		output.Set("firstRow", l.rows.Value().At(0))
	}
	return activity.AddBookkeeping(&output, started), nil
}

func (l *lookup) Columns(columns []table.Column) error {
	if !l.whole {
		l.shape = activity.NewRowShape(l.env, columns)
	}
	return nil
}

// Row lets a query's unwanted rows go by, since stopping would undo SQL that also writes.
func (l *lookup) Row(cells []table.Cell) error {
	if l.hasEnough() {
		if l.unwanted++; l.Table != "" && l.unwanted > mostUnwanted {
			return format.ErrStop
		}
		return nil
	}
	row, size := l.object(cells)
	l.rows.Add(row)
	l.items += row.Count()
	switch l.bytes += size; {
	case l.env.AzureLimits && l.bytes > activity.AzureBytes:
		return activity.ErrOverAzureLimit
	case l.bytes > value.MaxBytes || l.items > value.MaxItems:
		return activity.ErrOutputTooLarge
	case l.Files != nil && l.hasEnough():
		return format.ErrStop
	}
	return nil
}

func (l *lookup) hasEnough() bool {
	return (l.firstRowOnly && l.rows.Len() == 1) || (l.env.AzureLimits && l.rows.Len() == activity.AzureRows)
}

func (l *lookup) object(cells []table.Cell) (row value.Value, size int) {
	if l.whole {
		return cells[0].Value(), cells[0].Size()
	}
	return l.shape.Object(cells)
}
