package sqldb

import (
	"database/sql/driver"
	"io"

	"github.com/pipelark/pipelark/internal/table"
)

// Arguments numbers values for a driver.
func Arguments(values []driver.Value) []driver.NamedValue {
	arguments := make([]driver.NamedValue, len(values))
	for i, v := range values {
		arguments[i] = driver.NamedValue{Ordinal: i + 1, Value: v}
	}
	return arguments
}

// ReadRows passes on a driver's current result set, unless it has no columns.
func ReadRows(rows driver.Rows, columns []table.Column, to Receiver, convert func(column int, v driver.Value) (table.Cell, error)) error {
	if len(columns) == 0 {
		return nil
	}
	values, cells := make([]driver.Value, len(columns)), make([]table.Cell, len(columns))
	err := to.Columns(columns)
	for err == nil {
		if err = rows.Next(values); err == io.EOF { //nolint:errorlint // a wrapped one comes from a broken socket
			return nil
		}
		for i := 0; i < len(values) && err == nil; i++ {
			cells[i], err = convert(i, values[i])
		}
		if err == nil {
			err = to.Row(cells)
		}
	}
	return err
}
