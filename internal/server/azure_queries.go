package server

import (
	"net/http"
	"strings"

	"github.com/pipelark/pipelark/internal/record"
)

func (s *server) queryRuns(w http.ResponseWriter, r *http.Request) error {
	sortable := []string{"RunStart", "RunEnd", "PipelineName", "Status"}
	q, err := readQuery(r, append([]string{"RunGroupId", "LatestOnly"}, sortable...), sortable)
	if err != nil {
		return err
	}
	filter := record.Filter{
		Pipelines: q.choice("PipelineName"), Started: q.span("RunStart"), Ended: q.span("RunEnd"), Updated: q.updated,
		LatestOnly: !q.holds("LatestOnly", "false"), After: q.token, Limit: pageSize,
	}
	for _, group := range q.choice("RunGroupId").In {
		filter.Groups.In = append(filter.Groups.In, strings.ToLower(group))
	}
	if filter.Statuses.In = statusesFor(q); filter.Statuses.In == nil {
		return reply(w, queryPage[azureRunJSON]{})
	}
	if len(filter.Statuses.In) == len(runStatuses) {
		filter.Statuses.In = nil
	}
	if filter.Order, filter.Ascending, err = runOrder(q.orders); err != nil {
		return err
	}
	runs, next, err := s.pageOfRuns(r.Context(), filter, func(run record.Summary) bool {
		return q.holds("PipelineName", run.Pipeline) && q.holds("Status", azureRunStatus(run)) && q.holds("RunGroupId", run.GroupID) &&
			q.holdsAt("RunStart", run.Start) && q.holdsAt("RunEnd", run.End)
	})
	if err != nil {
		return err
	}
	page := queryPage[azureRunJSON]{Token: next}
	for _, run := range runs {
		page.Value = append(page.Value, azureRunOf(run))
	}
	return reply(w, page)
}

var runStatuses = [...]record.Status{record.Queued, record.InProgress, record.Succeeded, record.Failed, record.Cancelled, record.Interrupted}

// statusesFor lists the statuses in the journal of the runs that a query may select.
func statusesFor(q *query) (statuses []record.Status) {
	for _, status := range runStatuses {
		if q.holds("Status", azureStatus(status)) || status.Unfinished() && q.holds("Status", canceling) {
			statuses = append(statuses, status)
		}
	}
	return statuses
}

// runOrder returns the one key that the journal sorts by. It breaks ties by the start, in the same direction.
func runOrder(orders []order) (by record.Order, ascending bool, err error) {
	if len(orders) == 0 {
		return record.ByStart, false, nil
	}
	first := orders[0]
	by = map[string]record.Order{"RunStart": record.ByStart, "RunEnd": record.ByEnd, "PipelineName": record.ByPipeline, "Status": record.ByStatus}[first.by]
	if len(orders) > 1 && by != record.ByStart && orders[1] != (order{"RunStart", first.descending}) {
		return 0, false, badRequest("Pipelark sorts pipeline runs by one key, and then by RunStart in the same direction")
	}
	return by, !first.descending, nil
}
