package script

import (
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/table"
	"github.com/pipelark/pipelark/internal/value"
)

// An output gathers what the blocks return into Azure's shape.
//
// Under Azure's limits, each block spends what room is left on its rows first,
// then on its output parameters, then on its logs.
type output struct {
	env *activity.Env
	log *log

	sets       []resultSet
	parameters value.Builder
	logs       []string
	affected   int64

	rows, bytes int
	items       int // rows, cells and what those hold
	truncated   bool
	rowsCut     bool // once a row is dropped, so are all after it
}

type resultSet struct {
	shape activity.RowShape
	rows  value.List
}

func (o *output) Columns(columns []table.Column) error {
	o.sets = append(o.sets, resultSet{shape: activity.NewRowShape(o.env, columns)})
	return nil
}

func (o *output) Row(cells []table.Cell) error {
	if o.rowsCut {
		return nil
	}
	set := &o.sets[len(o.sets)-1]
	row, size := set.shape.Object(cells)
	if (o.env.AzureLimits && o.rows == activity.AzureRows) || !o.spend(size) {
		o.truncated, o.rowsCut = true, true
		return nil
	}
	set.rows.Add(row)
	o.rows, o.items = o.rows+1, o.items+row.Count()
	return o.checkSize()
}

func (o *output) Notice(text string) { o.log.add(text) }

func (o *output) EndBlock(rowsAffected int64, outputs value.Value) error {
	o.affected += rowsAffected
	for name, v := range outputs.Members() {
		if o.spend(len(name) + len(v.JSON())) {
			o.parameters.Set(name, v)
		}
	}
	o.keepLogs()
	return o.checkSize()
}

func (o *output) keepLogs() {
	for _, line := range o.log.take() {
		if !o.spend(len(line) + 1) {
			break
		}
		o.logs = append(o.logs, line)
	}
}

// spend reports whether there is room for more bytes.
func (o *output) spend(size int) bool {
	if o.env.AzureLimits && o.bytes+size > activity.AzureBytes {
		o.truncated = true
		return false
	}
	o.bytes += size
	return true
}

func (o *output) checkSize() error {
	if o.bytes > value.MaxBytes || o.items > value.MaxItems {
		return activity.ErrOutputTooLarge
	}
	return nil
}

var resultSetKeys = []string{"rowCount", "rows"}

// finish returns the output. That of a failed script has its logs and no results.
func (o *output) finish(started time.Time, err error) (value.Value, error) {
	if err != nil {
		o.sets, o.parameters = nil, value.Builder{}
		if o.keepLogs(); o.checkSize() != nil {
			o.logs = nil
		}
	} else if o.rows > activity.AzureRows || o.bytes > activity.AzureBytes {
		o.env.Warnf("the output is over Azure's limit of 5,000 rows or 4 MB; all of it is kept here, but Azure would cut it")
	}
	sets := make([]value.Value, len(o.sets))
	for i, set := range o.sets {
		sets[i] = value.Object(resultSetKeys, []value.Value{value.Int(set.rows.Len()), set.rows.Value()})
	}
	result := new(value.Builder).
		Set("resultSetCount", value.Int(len(sets))).
		Set("recordsAffected", value.Int(o.affected)).
		Set("resultSets", value.Array(sets...)).
		Set("outputParameters", o.parameters.Value()).
		Set("outputLogs", value.String(strings.Join(o.logs, "\n"))).
		Set("outputLogsLocation", value.String(o.log.close())).
		Set("outputTruncated", value.Bool(o.truncated))
	return activity.AddBookkeeping(result, started), err
}
