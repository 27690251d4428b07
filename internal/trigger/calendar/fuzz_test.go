package calendar_test

import (
	"testing"
	"time"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/trigger/calendar"
)

func FuzzFiringsMoveOn(f *testing.F) {
	for _, seed := range []string{
		`{"cron": "*/5 1-3 L JAN,feb mon", "timeZone": "Europe/London"}`,
		`{"cron": "TZ=UTC 0 6 * * *"}`,
		`{"frequency": "Month", "interval": 2, "startTime": "2027-01-31T09:00:00", "timeZone": "Eastern Standard Time",
			"schedule": {"hours": [2], "minutes": [30], "monthDays": [-1], "monthlyOccurrences": [{"day": "Friday", "occurrence": -1}]}}`,
		`{"frequency": "Week", "interval": 3, "startTime": "2027-01-01T00:00:00Z", "endTime": "2028-01-01", "schedule": {"weekDays": ["Monday"]}}`,
		`{"type": "Daily", "times": ["09:00"], "startDateTime": "2027-01-01T00:00:00", "endDateTime": "2028-01-01T00:00:00", "localTimeZoneId": "UTC"}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := jsontree.Parse(&diag.File{Text: text})
		if err != nil {
			return
		}
		for _, how := range []reading{cron, calendar.Recurrence, calendar.Fabric} {
			c, last := how(new(jsontree.Reader), n), time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
			for i := 0; c != nil && i < 3; i++ {
				next, ok := c.Next(last)
				if !ok {
					break
				}
				if !next.After(last) {
					t.Fatalf("the firing after %v is %v", last, next)
				}
				last = next
			}
		}
	})
}
