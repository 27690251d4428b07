package cli

import (
	"errors"
	"time"

	"github.com/pipelark/pipelark/internal/dotnet"
)

// A timeFlag is an instant, which is zero until it is given.
type timeFlag struct{ time.Time }

func (f *timeFlag) Set(text string) error {
	stamp, ok := dotnet.ParseTimestamp(text)
	if !ok {
		return errors.New("write a time as 2027-01-31T06:00:00+01:00, or in UTC as 2027-01-31 or 2027-01-31T06:00")
	}
	f.Time = stamp.Time.UTC()
	return nil
}

func (f *timeFlag) String() string {
	if f.IsZero() {
		return ""
	}
	return f.Format(time.RFC3339)
}

func (*timeFlag) Type() string { return "time" }
