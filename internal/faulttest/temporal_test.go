//go:build unix

package faulttest

import (
	"errors"
	"log/slog"
	"strings"

	"go.temporal.io/api/enums/v1"
	events "go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
)

// temporal is Temporal as its operator sees it.
type temporal struct {
	client.Client
	lab *lab
}

func (l *lab) temporal() temporal {
	c, err := client.DialContext(l.Context(), client.Options{HostPort: sqltest.URL(l, "TEMPORAL"), Logger: slog.New(slog.DiscardHandler)})
	l.must(err)
	l.Cleanup(c.Close)
	return temporal{c, l}
}

func workflowOf(run string) string { return "pipelark-" + run }

// events returns none for a run that has not been delivered.
func (t temporal) events(run string) (all []*events.HistoryEvent) {
	for history := t.GetWorkflowHistory(t.lab.Context(), workflowOf(run), "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
		event, err := history.Next()
		if _, absent := errors.AsType[*serviceerror.NotFound](err); absent {
			return nil
		}
		t.lab.must(err)
		all = append(all, event)
	}
	return all
}

// tries says how often a worker has been given the run's pending activity.
func (t temporal) tries(run string) int {
	if len(t.events(run)) == 0 {
		return 0
	}
	described, err := t.DescribeWorkflow(t.lab.Context(), workflowOf(run), "")
	t.lab.must(err)
	for _, pending := range described.RawResponse.GetPendingActivities() {
		return int(pending.GetAttempt())
	}
	return 0
}

func (t temporal) wantNothingButTheID(run string) {
	var text strings.Builder
	for _, event := range t.events(run) {
		raw, err := event.Marshal()
		t.lab.must(err)
		text.Write(raw)
	}
	t.lab.wantNoSecret("Temporal's history", text.String())
	if !strings.Contains(text.String(), `"`+run+`"`) {
		t.lab.Errorf("the input of %s cannot be read in Temporal's history, so no secret would be found either", run)
	}
	for _, ours := range append([]string{"password", "another process", "statement"}, variety...) {
		if strings.Contains(text.String(), ours) {
			t.lab.Errorf("Temporal's history of %s holds %q", run, ours)
		}
	}
}
