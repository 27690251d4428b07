package server

import (
	"cmp"
	"encoding/json/jsontext"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/view"
)

// attemptsPerPage is above Azure's, since each page reads the whole run.
const attemptsPerPage = 1000

type azureAttemptJSON struct {
	ID             string         `json:"activityRunId"`
	Name           string         `json:"activityName"`
	Type           string         `json:"activityType"`
	Path           string         `json:"path"`
	Pipeline       string         `json:"pipelineName"`
	RunID          string         `json:"pipelineRunId"`
	LinkedService  string         `json:"linkedServiceName"`
	Status         string         `json:"status"`
	Start          time.Time      `json:"activityRunStart"`
	End            *time.Time     `json:"activityRunEnd"`
	Duration       *int32         `json:"durationInMs"`
	Input          jsontext.Value `json:"input"`
	Output         jsontext.Value `json:"output"`
	Error          record.Failure `json:"error"`
	Retry          int            `json:"retryAttempt"`
	UserProperties struct{}       `json:"userProperties"`

	place int // among the run's attempts
	end   time.Time
}

func azureAttemptOf(run *record.Run, place int) *azureAttemptJSON {
	attempt := run.Attempts[place]
	a := view.AttemptRecord(run.ID, attempt)
	out := &azureAttemptJSON{
		ID: a.RunID, Name: a.Name, Type: a.Type, Path: a.Path, Pipeline: run.Pipeline, RunID: run.ID, Status: azureStatus(a.Status),
		Start: a.Start, End: a.End, Input: a.Input, Output: a.Output, Retry: a.Retry, place: place, end: attempt.End,
		Error: *cmp.Or(a.Error, &record.Failure{Target: a.Name}), // Azure's is never null
	}
	if a.End != nil {
		out.Duration = azureDuration(a.End.Sub(a.Start))
	}
	return out
}

func (s *server) queryAttempts(w http.ResponseWriter, r *http.Request) error {
	sortable := []string{"ActivityName", "Status", "ActivityRunStart", "ActivityRunEnd"}
	q, err := readQuery(r, append([]string{"ActivityType"}, sortable...), sortable)
	if err != nil {
		return err
	}
	run, err := s.readRun(r.Context(), runID(r), func(a *record.Attempt) bool {
		return q.holds("ActivityName", a.Name) && q.holds("ActivityType", a.Type)
	})
	if err != nil {
		return err
	}
	// The token names the last attempt of the page before, so a run that grows meanwhile shifts nothing.
	var last *azureAttemptJSON
	if q.token != "" {
		place, err := strconv.Atoi(q.token)
		if err != nil || place < 0 || place >= len(run.Attempts) {
			return record.ErrCursor
		}
		last = azureAttemptOf(run, place)
	}
	var page queryPage[*azureAttemptJSON]
	for place, attempt := range run.Attempts {
		a := azureAttemptOf(run, place)
		if attempt.Result.Status != record.Skipped && q.selects(a) && (last == nil || q.compare(last, a) < 0) {
			page.Value = append(page.Value, a)
		}
	}
	slices.SortFunc(page.Value, q.compare)
	if len(page.Value) > attemptsPerPage {
		page.Value, page.Token = page.Value[:attemptsPerPage], strconv.Itoa(page.Value[attemptsPerPage-1].place)
	}
	return reply(w, page)
}

// selects takes an attempt that has not ended to be updated all the time.
func (q *query) selects(a *azureAttemptJSON) bool {
	updated := !a.Start.After(q.updated.To)
	if a.End != nil {
		updated = !a.end.Before(q.updated.From) && !a.end.After(q.updated.To)
	}
	return updated && q.holds("ActivityName", a.Name) && q.holds("ActivityType", a.Type) && q.holds("Status", a.Status) &&
		q.holdsAt("ActivityRunStart", a.Start) && q.holdsAt("ActivityRunEnd", a.end)
}

func (q *query) compare(a, b *azureAttemptJSON) int {
	for _, o := range q.orders {
		var sign int
		switch o.by {
		case "ActivityName":
			sign = compareFold(a.Name, b.Name)
		case "Status":
			sign = strings.Compare(a.Status, b.Status)
		case "ActivityRunStart":
			sign = cmp.Or(a.Start.Compare(b.Start), a.place-b.place)
		case "ActivityRunEnd":
			sign = cmp.Or(a.end, endOfTime).Compare(cmp.Or(b.end, endOfTime))
		}
		if o.descending {
			sign = -sign
		}
		if sign != 0 {
			return sign
		}
	}
	return a.place - b.place
}

// endOfTime sorts what has not ended after all that has.
var endOfTime = time.Unix(1<<40, 0)
