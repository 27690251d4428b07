package copydata

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/dotnet"
	"github.com/pipelark/pipelark/internal/format"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/table"
)

// A conversion is a translator's typeConversionSettings.
type conversion struct {
	truncates bool
	layouts   map[table.Type]string // .NET formats
	culture   *culture
	spell     func(table.Cell) string
}

func readConversion(env *activity.Env, translator jsontree.Node) conversion {
	settings := translator.Get("typeConversionSettings")
	c := conversion{
		truncates: env.Bool(settings.Get("allowDataTruncation"), true), culture: readCulture(env, settings.Get("culture")),
		spell: format.NewSpeller(&env.Reader, settings), layouts: map[table.Type]string{},
	}
	for t, key := range map[table.Type]string{
		table.Date: "dateFormat", table.DateTime: "dateTimeFormat", table.DateTimeOffset: "dateTimeOffsetFormat", table.Timespan: "timeSpanFormat",
	} {
		c.layouts[t] = settings.Get(key).Text()
	}
	// A file does not say which of its times will meet which kind of column.
	c.layouts[table.Date] = cmp.Or(c.layouts[table.Date], c.layouts[table.DateTime])
	c.layouts[table.DateTimeOffset] = cmp.Or(c.layouts[table.DateTimeOffset], c.layouts[table.DateTime])
	return c
}

func readLayout(env *activity.Env, n jsontree.Node) string {
	if _, err := (dotnet.Timestamp{}).Format(env.String(n)); err != nil && !n.IsPending() {
		env.Errorf(n, "invalid-setting", "'format' is not a .NET format of dates: %v", err)
	}
	return n.Text()
}

// A converter brings the cells of one column to the sink's type.
type converter struct {
	conversion
	target
	index int          // in the sink's rows
	into  table.Column // there
	cut   int64        // values that lost something
}

// converterOf returns nil if the sink can take a column's cells as they come.
func (c conversion) converterOf(t target, index int, into table.Column) *converter {
	from := t.source.Type
	switch {
	case t.pick < 0:
		return nil
	case t.from.layout != "" || t.to.layout != "" || t.from.culture != nil || t.to.culture != nil:
	case t.from.Type != table.Null && t.from.Type != table.String && t.from.Type != from:
	case into.Type == table.Decimal && !c.truncates:
	case into.Type == table.Null || into.Type == from:
		return nil
	case from == table.String && c.culture == nil && c.layouts[into.Type] == "" && into.Type != table.Date:
		return nil
	}
	return &converter{conversion: c, target: t, index: index, into: into}
}

// convert leaves a cell of another type where the sink's own exact conversion will do.
func (c *converter) convert(cell table.Cell) (_ table.Cell, err error) {
	if cell.Type() == table.String {
		if cell, err = c.read(cell); err != nil {
			return cell, err
		}
	}
	switch t := cell.Type(); {
	case t == table.Null || t == table.String:
		return cell, nil
	case c.into.Type == table.String || (c.to.layout != "" && t.IsTime() && c.into.Type == table.Null):
		return table.TextCell(table.String, c.write(cell)), nil
	}
	narrow, lost := c.narrow(cell)
	switch {
	case lost == "":
	case !c.truncates:
		return cell, fmt.Errorf("it would lose %s; set allowDataTruncation to let it", lost)
	case c.into.Type != table.Decimal:
		c.cut++
	}
	return narrow, nil
}

// read parses text as the mapping's source type, or else as the sink's.
func (c *converter) read(cell table.Cell) (table.Cell, error) {
	t, text, culture := c.from.Type, cell.Raw(), cmp.Or(c.from.culture, c.culture)
	if t == table.Null || t == table.String {
		t = c.into.Type
	}
	var err error
	switch layout := cmp.Or(c.from.layout, c.layouts[t]); {
	case t.IsTime() && layout != "":
		stamp, ok := dotnet.ParseExact(text, layout)
		if !ok {
			return cell, errors.New("it is not a date in the format " + layout)
		}
		return c.timeOf(stamp, t), nil
	case t.IsTime():
		if stamp, ok := dotnet.ParseTimestamp(culture.date(text)); ok {
			return c.timeOf(stamp, t), nil
		} else if culture != nil {
			return cell, errors.New("it is not a date as " + culture.name + " writes them in digits")
		}
	case t == table.Timespan && c.layouts[t] != "" && !strings.HasPrefix(c.layouts[t], `hh\:mm`) && c.layouts[t] != "c":
		return cell, errors.New(`Pipelark reads spans only in the formats c and hh\:mm\:ss; remove timeSpanFormat`) //nolint:staticcheck // a name
	case table.Int16 <= t && t <= table.Decimal:
		if text, err = culture.number(text); err != nil {
			return cell, err
		}
	}
	parsed, err := table.Parse(text, t)
	if err != nil && t == c.into.Type {
		return cell, nil // the sink refuses it, unless it is a special value such as infinity
	}
	return parsed, err
}

// timeOf keeps a time of day for now, even if t is Date.
func (c *converter) timeOf(stamp dotnet.Timestamp, t table.Type) table.Cell {
	switch {
	case t == table.DateTimeOffset || (c.into.Type == table.DateTimeOffset && stamp.Kind != dotnet.Unspecified):
		return table.TimeCell(table.DateTimeOffset, stamp.Time)
	case c.into.Type == table.Date:
		return table.TimeCell(table.DateTime, stamp.Time)
	}
	return table.TimeCell(table.DateTime, stamp.Time.UTC())
}

func (c *converter) write(cell table.Cell) string {
	switch t, culture := cell.Type(), cmp.Or(c.to.culture, c.culture); {
	case t.IsTime() && c.to.layout != "":
		stamp := dotnet.Timestamp{Time: cell.Time()}
		if t == table.DateTimeOffset {
			stamp.Kind = dotnet.Offset
		}
		text, _ := stamp.Format(c.to.layout) // it has been tried
		return text
	case table.Single <= t && t <= table.Decimal && culture != nil && culture.decimalComma:
		return strings.Replace(cell.Text(), ".", ",", 1)
	}
	return c.spell(cell)
}

// narrow drops what the sink's type cannot hold, and says what that was.
func (c *converter) narrow(cell table.Cell) (_ table.Cell, lost string) {
	from, into := cell.Type(), c.into.Type
	switch whole := table.Int16 <= into && into <= table.Int64; {
	case whole && (from == table.Single || from == table.Double):
		if f := cell.Float(); f != math.Trunc(f) && !math.IsNaN(f) {
			return table.FloatCell(table.Double, math.Trunc(f)), "its fraction"
		}
	case whole && from == table.Decimal:
		if digits, fraction, _ := strings.Cut(cell.Raw(), "."); strings.Trim(fraction, "0") != "" {
			return table.TextCell(table.String, digits), "its fraction"
		}
	case into == table.Decimal && c.into.Precision > 0 && !c.truncates:
		exact, err := cell.Convert(table.Decimal)
		if _, fraction, _ := strings.Cut(exact.Raw(), "."); err == nil && len(strings.TrimRight(fraction, "0")) > c.into.Scale {
			return cell, "digits of its fraction"
		}
	case into == table.Date && from.IsTime():
		year, month, day := cell.Time().Date()
		date := table.TimeCell(into, time.Date(year, month, day, 0, 0, 0, 0, time.UTC))
		if date != table.TimeCell(into, cell.Time()) {
			lost = "its time of day"
		}
		return date, lost
	case into == table.DateTime && from == table.DateTimeOffset:
		if _, offset := cell.Time().Zone(); offset != 0 {
			return table.TimeCell(into, cell.Time()), "its offset"
		}
	}
	return cell, ""
}
