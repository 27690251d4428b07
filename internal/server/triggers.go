package server

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/scheduler"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/trigger/calendar"
)

const comingFirings = 5

func (s *server) routeTriggers() {
	s.handle("GET /api/triggers", toRead, s.listTriggers)
	s.handle("POST /api/triggers/{name}/start", toWrite, noContent(s.startTrigger))
	s.handle("POST /api/triggers/{name}/stop", toWrite, noContent(s.stopTrigger))
	s.handle("GET /api/triggers/{name}/firings", toRead, s.listFirings)
	s.handle("POST /api/triggers/{name}/firings/{id}/rerun", toWrite, s.rerunFiring)

	s.handleAzure("GET /triggers", toRead, s.listAzureTriggers)
	s.handleAzure("GET /triggers/{name}", toRead, s.getAzureTrigger)
	s.handleAzure("POST /triggers/{name}/start", toWrite, s.startTrigger)
	s.handleAzure("POST /triggers/{name}/stop", toWrite, s.stopTrigger)
	s.handleAzure("POST /queryTriggerRuns", toRead, s.queryTriggerRuns)
	s.handleAzure("POST /triggers/{name}/triggerRuns/{id}/rerun", toWrite, s.rerunTriggerRun)
	s.handleAzure("POST /triggers/{name}/triggerRuns/{id}/cancel", toWrite, s.cancelTriggerRun)
}

func noContent(h handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		err := h(w, r)
		if err == nil {
			w.WriteHeader(http.StatusNoContent)
		}
		return err
	}
}

// triggerRefusal says what an error of the scheduler means to the caller.
func triggerRefusal(err error) error {
	if missing, ok := errors.AsType[scheduler.NotFound](err); ok {
		return refuse(http.StatusNotFound, "NotFound", "%s", missing)
	}
	if refused, ok := errors.AsType[scheduler.Refused](err); ok {
		return badRequest("%s", refused)
	}
	return err
}

type triggerJSON struct {
	Name     string           `json:"name"`
	Type     string           `json:"type"`
	State    string           `json:"state"`
	Since    time.Time        `json:"since,omitzero"`
	CanStart bool             `json:"canStart"`
	Windowed bool             `json:"windowed"`
	Targets  []targetJSON     `json:"targets"`
	Next     []time.Time      `json:"nextFirings"`
	Last     *firingJSON      `json:"lastFiring,omitzero"`
	Problems []diagnosticJSON `json:"problems"`
}

type targetJSON struct {
	Pipeline string `json:"pipelineName"`
	Activity string `json:"activityName,omitzero"`
}

type firingJSON struct {
	ID       string        `json:"id"`
	Time     time.Time     `json:"time"`
	Until    time.Time     `json:"until,omitzero"`
	Pipeline string        `json:"pipelineName"`
	Status   record.Status `json:"status"`
	Message  string        `json:"message"`
	Run      string        `json:"runId,omitzero"`
	Tries    int           `json:"tries"`
	RetryAt  time.Time     `json:"retryAt,omitzero"`
}

func firingJSONOf(f scheduler.Firing) firingJSON {
	if f.Pipeline == "" && f.Target < len(f.Trigger.Targets) {
		f.Pipeline = f.Trigger.Targets[f.Target].Pipeline
	}
	return firingJSON{f.ID(), f.Time, f.Until, f.Pipeline, f.Status, f.Message, f.Run, f.Tries, f.RetryAt}
}

// runtimeState is in Data Factory's words.
func runtimeState(t *trigger.Trigger, state record.Switch) string {
	switch {
	case t.Disabled:
		return "Disabled"
	case state.Started:
		return "Started"
	}
	return "Stopped"
}

func (s *server) listTriggers(w http.ResponseWriter, r *http.Request) error {
	switches, err := s.Scheduler.Switches(r.Context())
	if err != nil {
		return err
	}
	var all []triggerJSON
	for _, t := range s.Service.Workspace().Triggers() {
		obstacles := t.Obstacles()
		one := triggerJSON{
			Name: t.Name, Type: t.Type, State: runtimeState(t, switches[t.Key]), Since: switches[t.Key].Since,
			CanStart: len(obstacles) == 0, Windowed: t.Series != nil, Problems: diagnosticsJSON(append(obstacles, t.Problems...).Unique()),
		}
		for _, target := range t.Targets {
			one.Targets = append(one.Targets, targetJSON{target.Pipeline, target.Activity})
		}
		if t.Calendar != nil {
			one.Next = calendar.Coming(t.Calendar, time.Now(), comingFirings)
		}
		if last, err := s.Scheduler.Latest(r.Context(), t); err != nil {
			return err
		} else if last != nil {
			one.Last = new(firingJSONOf(*last))
		}
		all = append(all, one)
	}
	slices.SortFunc(all, func(a, b triggerJSON) int { return compareFold(a.Name, b.Name) })
	return reply(w, map[string][]triggerJSON{"triggers": all})
}

func (s *server) startTrigger(_ http.ResponseWriter, r *http.Request) error {
	return triggerRefusal(s.Scheduler.Start(r.Context(), r.PathValue("name")))
}

func (s *server) stopTrigger(_ http.ResponseWriter, r *http.Request) error {
	return triggerRefusal(s.Scheduler.Stop(r.Context(), r.PathValue("name")))
}

func (s *server) listFirings(w http.ResponseWriter, r *http.Request) error {
	var in jsontree.Reader
	given := queryOf(r)
	limit := in.Int(given.Get("limit"), pageSize, 1, largestPage)
	if err := in.Problems.Err(); err != nil {
		return err
	}
	t, err := s.Scheduler.Find(r.PathValue("name"))
	if err != nil {
		return triggerRefusal(err)
	}
	var page struct {
		Firings []firingJSON `json:"firings"`
		Next    string       `json:"next,omitzero"`
	}
	firings, next, err := s.Scheduler.Firings(r.Context(), t, given.Get("cursor").Text(), limit)
	if err != nil {
		return err
	}
	for _, f := range firings {
		page.Firings = append(page.Firings, firingJSONOf(f))
	}
	page.Next = next
	return reply(w, page)
}

func (s *server) rerunFiring(w http.ResponseWriter, r *http.Request) error {
	id, err := s.Scheduler.Rerun(r.Context(), r.PathValue("name"), r.PathValue("id"))
	if err != nil {
		return triggerRefusal(err)
	}
	return reply(w, acceptedJSON{id})
}
