package server

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/scheduler"
	"github.com/pipelark/pipelark/internal/trigger"
)

type triggerRunJSON struct {
	ID         string            `json:"triggerRunId"`
	Name       string            `json:"triggerName"`
	Type       string            `json:"triggerType"`
	Timestamp  time.Time         `json:"triggerRunTimestamp"`
	Status     string            `json:"status"`
	Message    string            `json:"message"`
	Properties map[string]string `json:"properties"`
	Pipelines  map[string]string `json:"triggeredPipelines"`
}

// triggerRunStatus gives one of the three statuses that Data Factory has for a trigger run.
func triggerRunStatus(status record.Status) string {
	switch {
	case status == record.Succeeded:
		return "Succeeded"
	case status.Unfinished():
		return "Inprogress"
	}
	return "Failed"
}

func triggerRunOf(f scheduler.Firing) triggerRunJSON {
	run := triggerRunJSON{
		ID: f.ID(), Name: f.Trigger.Name, Type: f.Trigger.Type, Timestamp: f.Time, Status: triggerRunStatus(f.Status), Message: f.Message,
		Properties: map[string]string{"firingStatus": string(f.Status)},
	}
	if f.Trigger.Series == nil {
		run.Properties["ScheduleTime"] = f.Time.Format(time.RFC3339Nano)
	} else {
		run.Properties["windowStartTime"], run.Properties["windowEndTime"] = f.Time.Format(time.RFC3339Nano), f.Until.Format(time.RFC3339Nano)
	}
	if f.Run != "" {
		run.Pipelines = map[string]string{f.Pipeline: f.Run}
	}
	return run
}

// A section is a part of a query's answer, within which the journal's order by time holds.
type section struct {
	triggers trigger.Triggers
	statuses []record.Status
}

// sectionsOf cuts the answer to a query into sections, in its order, and says which way time runs in each.
func sectionsOf(q *query, triggers trigger.Triggers) (sections []section, descending bool) {
	sections = []section{{
		slices.DeleteFunc(slices.Clone(triggers), func(t *trigger.Trigger) bool { return !q.holds("TriggerName", t.Name) }),
		slices.DeleteFunc(append(record.Unsuccessful(), record.Succeeded), func(s record.Status) bool { return !q.holds("Status", triggerRunStatus(s)) }),
	}}
	for _, o := range q.orders {
		if o.by == "TriggerRunTimestamp" {
			return sections, o.descending
		}
		var finer []section
		for _, s := range sections {
			if o.by == "Status" {
				for _, statuses := range sortedGroups(s.statuses, triggerRunStatus, o.descending) {
					finer = append(finer, section{s.triggers, statuses})
				}
				continue
			}
			for _, one := range sortedGroups(s.triggers, func(t *trigger.Trigger) string { return t.Key }, o.descending) {
				finer = append(finer, section{one, s.statuses})
			}
		}
		sections = finer
	}
	return sections, false
}

func sortedGroups[T any](items []T, keyOf func(T) string, descending bool) (groups [][]T) {
	for _, item := range slices.SortedStableFunc(slices.Values(items), func(a, b T) int { return strings.Compare(keyOf(a), keyOf(b)) }) {
		if last := len(groups) - 1; last >= 0 && keyOf(groups[last][0]) == keyOf(item) {
			groups[last] = append(groups[last], item)
		} else {
			groups = append(groups, []T{item})
		}
	}
	if descending {
		slices.Reverse(groups)
	}
	return groups
}

// queryTriggerRuns gives a continuation token of a section's number and the journal's cursor within it.
func (s *server) queryTriggerRuns(w http.ResponseWriter, r *http.Request) error {
	operands := []string{"TriggerName", "TriggerRunTimestamp", "Status"}
	q, err := readQuery(r, operands, operands)
	if err != nil {
		return err
	}
	sections, descending := sectionsOf(q, s.Service.Workspace().Triggers())
	span := q.span("TriggerRunTimestamp")
	filter := record.FiringFilter{From: span.From, To: span.To, Active: q.updated, Descending: descending}
	first := 0
	if number, cursor, _ := strings.Cut(q.token, ":"); q.token != "" {
		if first, err = strconv.Atoi(number); err != nil || first < 0 || cursor == "" {
			return record.ErrCursor
		}
		filter.After = cursor
	}
	var page queryPage[triggerRunJSON]
	var last string
	for i := first; i < len(sections); i, filter.After = i+1, "" {
		firings, err := s.firingsIn(r.Context(), sections[i], filter, q, pageSize+1-len(page.Value))
		if err != nil {
			return err
		}
		for _, f := range firings {
			if len(page.Value) == pageSize {
				page.Token = last
				return reply(w, page)
			}
			page.Value, last = append(page.Value, triggerRunOf(f)), strconv.Itoa(i)+":"+f.Cursor
		}
	}
	return reply(w, page)
}

// firingsIn returns the first firings of a section that a filter and a query let pass: as many as are wanted, or more.
func (s *server) firingsIn(ctx context.Context, in section, filter record.FiringFilter, q *query, wanted int) (firings []scheduler.Firing, _ error) {
	byKey := map[string]*trigger.Trigger{}
	for _, t := range in.triggers {
		for _, key := range t.Keys() {
			byKey[key], filter.Keys = t, append(filter.Keys, key)
		}
	}
	filter.Statuses, filter.Limit = in.statuses, wanted
	for more := len(in.triggers) > 0 && len(in.statuses) > 0; more && len(firings) < wanted; {
		all, err := s.Service.Journal.TriggerRuns(ctx, filter)
		if err != nil {
			return nil, err
		}
		for _, fired := range all {
			if filter.After = fired.Cursor; q.holdsAt("TriggerRunTimestamp", fired.Time) {
				f, err := s.Scheduler.Describe(ctx, byKey[fired.Key], fired)
				if err != nil {
					return nil, err
				}
				firings = append(firings, f)
			}
		}
		more = len(all) == filter.Limit
	}
	return firings, nil
}
