package expr

import (
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/dotnet"
	"github.com/pipelark/pipelark/internal/value"
)

func dateFunctions() []function {
	return []function{{
		signature:  "utcNow(format? String) String",
		summary:    "The present time in UTC.",
		examples:   []example{{`utcNow()`, `"2024-03-05T10:20:30.0000000Z"`}},
		readsClock: true,
		body:       func(in *invocation) (value.Value, error) { return in.format(in.now(), 0) },
	}, {
		signature: "formatDateTime(timestamp String, format? String, locale? String) String",
		summary:   "The timestamp in another format.",
		examples:  []example{{`formatDateTime('3/5/2024 2:07 PM', 'yyyyMMdd_HHmm')`, `"20240305_1407"`}},
		body: onTimestamp(func(in *invocation, t dotnet.Timestamp) (value.Value, error) {
			if err := in.checkLocale(2); err != nil {
				return value.Null, err
			}
			return in.format(t, 1)
		}),
	}, {
		signature: "addSeconds(timestamp String, count Integer, format? String) String",
		summary:   "The timestamp some seconds later, or earlier if `count` is negative.",
		examples:  []example{{`addSeconds('2024-03-05', -1, 's')`, `"2024-03-04T23:59:59"`}},
		body:      addUnits("second"),
	}, {
		signature: "addMinutes(timestamp String, count Integer, format? String) String",
		summary:   "The timestamp some minutes later.",
		examples:  []example{{`addMinutes('2024-03-05', 90, 'HH:mm')`, `"01:30"`}},
		body:      addUnits("minute"),
	}, {
		signature: "addHours(timestamp String, count Integer, format? String) String",
		summary:   "The timestamp some hours later.",
		examples:  []example{{`addHours('2024-03-05T23:00:00Z', 2, 'u')`, `"2024-03-06 01:00:00Z"`}},
		body:      addUnits("hour"),
	}, {
		signature: "addDays(timestamp String, count Integer, format? String) String",
		summary:   "The timestamp some days later.",
		examples:  []example{{`addDays('2024-03-01', -1, 'yyyy-MM-dd')`, `"2024-02-29"`}},
		body:      addUnits("day"),
	}, {
		signature: "addToTime(timestamp String, count Integer, unit String, format? String) String",
		summary:   "The timestamp some units later: `Second`, `Minute`, `Hour`, `Day`, `Week`, `Month` or `Year`. A day that the month lacks becomes its last.",
		examples:  []example{{`addToTime('2024-01-31', 1, 'Month', 'yyyy-MM-dd')`, `"2024-02-29"`}},
		body:      shiftTimestamp(1),
	}, {
		signature: "subtractFromTime(timestamp String, count Integer, unit String, format? String) String",
		summary:   "The timestamp some units earlier.",
		examples:  []example{{`subtractFromTime('2024-02-29', 1, 'Year', 'd')`, `"2/28/2023"`}},
		body:      shiftTimestamp(-1),
	}, {
		signature:  "getFutureTime(count Integer, unit String, format? String) String",
		summary:    "The time some units from now.",
		examples:   []example{{`getFutureTime(1, 'Week', 'yyyy-MM-dd')`, `"2024-03-12"`}},
		readsClock: true,
		body:       shiftNow(1),
	}, {
		signature:  "getPastTime(count Integer, unit String, format? String) String",
		summary:    "The time some units ago.",
		examples:   []example{{`getPastTime(2, 'Hour', 'T')`, `"8:20:30 AM"`}},
		readsClock: true,
		body:       shiftNow(-1),
	}, {
		signature: "startOfHour(timestamp String, format? String) String",
		summary:   "The start of the timestamp's hour.",
		examples:  []example{{`startOfHour('2024-03-05T10:20:30Z')`, `"2024-03-05T10:00:00.0000000Z"`}},
		body:      startOf(func(t time.Time) time.Time { return t.Truncate(time.Hour) }),
	}, {
		signature: "startOfDay(timestamp String, format? String) String",
		summary:   "The start of the timestamp's day.",
		examples:  []example{{`startOfDay('2024-03-05T10:20:30', 's')`, `"2024-03-05T00:00:00"`}},
		body:      startOf(func(t time.Time) time.Time { return t.Truncate(24 * time.Hour) }),
	}, {
		signature: "startOfMonth(timestamp String, format? String) String",
		summary:   "The start of the timestamp's month.",
		examples:  []example{{`startOfMonth('2024-03-05', 'D')`, `"Friday, March 1, 2024"`}},
		body:      startOf(func(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC) }),
	}, {
		signature: "dayOfMonth(timestamp String) Integer",
		summary:   "The day of the month.",
		examples:  []example{{`dayOfMonth('2024-03-05')`, `5`}},
		body:      dayNumber(time.Time.Day),
	}, {
		signature: "dayOfWeek(timestamp String) Integer",
		summary:   "The day of the week. Sunday is 0.",
		examples:  []example{{`dayOfWeek('2024-03-05')`, `2`}},
		body:      dayNumber(func(t time.Time) int { return int(t.Weekday()) }),
	}, {
		signature: "dayOfYear(timestamp String) Integer",
		summary:   "The day of the year. 1 January is 1.",
		examples:  []example{{`dayOfYear('2024-03-05')`, `65`}},
		body:      dayNumber(time.Time.YearDay),
	}, {
		signature: "ticks(timestamp String) Integer",
		summary:   "The time since the start of the year 1, in units of 100 ns.",
		examples:  []example{{`ticks('1970-01-01')`, `621355968000000000`}},
		body:      onTimestamp(func(_ *invocation, t dotnet.Timestamp) (value.Value, error) { return value.Int(t.Ticks()), nil }),
	}, {
		signature: "convertFromUtc(timestamp String, zone String, format? String) String",
		summary:   "What the clocks of a zone show at a time in UTC.",
		examples:  []example{{`convertFromUtc('2024-07-01T12:00:00Z', 'GMT Standard Time')`, `"2024-07-01T13:00:00.0000000"`}},
		body: onTimestamp(func(in *invocation, t dotnet.Timestamp) (value.Value, error) {
			return in.convertZone(t, value.String("UTC"), in.args[1], 2)
		}),
	}, {
		signature: "convertToUtc(timestamp String, zone String, format? String) String",
		summary:   "The time in UTC at which the clocks of a zone show the timestamp.",
		examples:  []example{{`convertToUtc('2024-07-01T09:00', 'Eastern Standard Time')`, `"2024-07-01T13:00:00.0000000Z"`}},
		body: onTimestamp(func(in *invocation, t dotnet.Timestamp) (value.Value, error) {
			return in.convertZone(t, in.args[1], value.String("UTC"), 2)
		}),
	}, {
		signature: "convertTimeZone(timestamp String, from String, to String, format? String) String",
		summary:   "What the clocks of one zone show when those of another show the timestamp.",
		examples:  []example{{`convertTimeZone('2024-01-01T09:00', 'Tokyo Standard Time', 'India Standard Time', 't')`, `"5:30 AM"`}},
		body: onTimestamp(func(in *invocation, t dotnet.Timestamp) (value.Value, error) {
			return in.convertZone(t, in.args[1], in.args[2], 3)
		}),
	}}
}

// onTimestamp reads the first argument for a body. One with an offset moves to
// UTC, which is the local zone of Azure's servers.
func onTimestamp(use func(*invocation, dotnet.Timestamp) (value.Value, error)) body {
	return func(in *invocation) (value.Value, error) {
		t, ok := dotnet.ParseTimestamp(in.text(0))
		if !ok {
			return value.Null, errorf("In function '%s', the value provided for date time string '%s' was not valid. The datetime string must match ISO 8601 format.",
				in.name, shown(in.args[0]))
		}
		t.Time = t.Time.UTC()
		return use(in, t)
	}
}

func (in *invocation) now() dotnet.Timestamp {
	return dotnet.Timestamp{Time: in.Now().UTC(), Kind: dotnet.UTC}
}

const yearRule = "the result must lie in the years 1 to 9999"

// format writes t in the format that argument i gives, if it is there.
func (in *invocation) format(t dotnet.Timestamp, i int) (value.Value, error) {
	if !t.InRange() {
		return value.Null, in.outOfRange(yearRule)
	}
	if len(in.text(i)) > value.MaxBytes/len("+01:00") { // what K stands for
		return value.Null, value.ErrTooLarge
	}
	text, err := t.Format(in.text(i))
	if err != nil {
		return value.Null, errorf("In function '%s', the value provided for date time format '%s' was not valid: %s.", in.name, shown(in.args[i]), err)
	}
	return value.String(text), nil
}

func addUnits(unit string) body {
	return onTimestamp(func(in *invocation, t dotnet.Timestamp) (value.Value, error) {
		return in.shift(t, in.integer(1), value.String(unit), 2)
	})
}

func shiftTimestamp(sign int64) body {
	return onTimestamp(func(in *invocation, t dotnet.Timestamp) (value.Value, error) {
		return in.shift(t, sign*in.integer(1), in.args[2], 3)
	})
}

func shiftNow(sign int64) body {
	return func(in *invocation) (value.Value, error) {
		return in.shift(in.now(), sign*in.integer(0), in.args[1], 2)
	}
}

var timeUnits = [...]struct {
	name            string
	seconds, months int64
}{{"Second", 1, 0}, {"Minute", 60, 0}, {"Hour", 3600, 0}, {"Day", 86400, 0}, {"Week", 7 * 86400, 0}, {"Month", 0, 1}, {"Year", 0, 12}}

func (in *invocation) shift(t dotnet.Timestamp, count int64, unit value.Value, formatArg int) (value.Value, error) {
	const mostMonths, mostSeconds = 10_000 * 12, 10_000 * 366 * 86400 // checked first, so that nothing overflows
	for _, u := range &timeUnits {
		if !strings.EqualFold(u.name, unit.Text()) {
			continue
		}
		if count < -mostSeconds || count > mostSeconds || max(count, -count)*u.months > mostMonths {
			return value.Null, in.outOfRange(yearRule)
		}
		if u.months > 0 {
			t.Time = dotnet.AddMonths(t.Time, int(count*u.months))
		} else {
			t.Time = time.Unix(t.Time.Unix()+count*u.seconds, int64(t.Time.Nanosecond())).UTC()
		}
		return in.format(t, formatArg)
	}
	return value.Null, errorf("In function '%s', the value provided for the time unit '%s' was not valid. It must be Second, Minute, Hour, Day, Week, Month or Year.",
		in.name, shown(unit))
}

func startOf(truncate func(time.Time) time.Time) body {
	return onTimestamp(func(in *invocation, t dotnet.Timestamp) (value.Value, error) {
		t.Time = truncate(t.Time)
		return in.format(t, 1)
	})
}

func dayNumber(day func(time.Time) int) body {
	return onTimestamp(func(_ *invocation, t dotnet.Timestamp) (value.Value, error) { return value.Int(day(t.Time)), nil })
}

func (in *invocation) convertZone(t dotnet.Timestamp, from, to value.Value, formatArg int) (value.Value, error) {
	var zones [2]*time.Location
	for i, name := range [...]value.Value{from, to} {
		var ok bool
		if zones[i], ok = dotnet.Location(name.Text()); !ok {
			return value.Null, errorf("In the function '%s', the value provided for the time zone id '%s' was not valid.", in.name, shown(name))
		}
	}
	instant, exists := dotnet.Instant(t.Time, zones[0])
	switch {
	case t.Kind != dotnet.Unspecified && zones[0] != time.UTC:
		return value.Null, errorf("In the function '%s', the timestamp '%s' has a zone of its own, so it cannot be read in the time zone '%s'. Convert it from 'UTC'.",
			in.name, shown(in.args[0]), shown(from))
	case !exists:
		return value.Null, errorf("In the function '%s', the time '%s' does not exist in the time zone '%s', whose clocks skip it.",
			in.name, shown(in.args[0]), shown(from))
	}
	converted := dotnet.Timestamp{Time: dotnet.WallClock(instant, zones[1])}
	if zones[1] == time.UTC {
		converted.Kind = dotnet.UTC
	}
	return in.format(converted, formatArg)
}
