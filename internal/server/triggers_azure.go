package server

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/trigger"
	"github.com/pipelark/pipelark/internal/value"
)

func azureTrigger(r *http.Request, t *trigger.Trigger, state record.Switch) azureResourceJSON {
	written := t.Definition()
	properties := new(value.Builder).Merge(inShapeOf(written, written.Redacted())).Set("runtimeState", value.String(runtimeState(t, state)))
	if settings, found := properties.Value().Lookup("typeProperties"); found {
		properties.Set("typeProperties", typed(settings))
	}
	return azureResource(r, "triggers", t.Name, properties.Value().AppendJSON(nil))
}

// typed gives settings the types that Azure's clients expect, where a file may
// have a number as text, or one item in place of a list.
func typed(settings value.Value) value.Value {
	if settings.Kind() != value.KindObject {
		return settings.Map(typed)
	}
	var members value.Builder
	for key, member := range settings.Members() {
		isList := slices.Contains([]string{"minutes", "hours", "weekDays", "monthDays", "monthlyOccurrences"}, key)
		if isList && !member.IsNull() && member.Kind() != value.KindArray {
			member = value.Array(member)
		}
		if slices.Contains([]string{"minutes", "hours", "monthDays", "occurrence", "interval", "maxConcurrency", "intervalInSeconds"}, key) {
			member = asNumbers(member)
		}
		members.Set(key, typed(member))
	}
	return members.Value()
}

func asNumbers(v value.Value) value.Value {
	if n, err := strconv.Atoi(v.Text()); err == nil {
		return value.Int(n)
	}
	return v.Map(asNumbers)
}

func (s *server) listAzureTriggers(w http.ResponseWriter, r *http.Request) error {
	switches, err := s.Scheduler.Switches(r.Context())
	if err != nil {
		return err
	}
	var page queryPage[azureResourceJSON]
	for _, t := range s.Service.Workspace().Triggers() {
		page.Value = append(page.Value, azureTrigger(r, t, switches[t.Key]))
	}
	return reply(w, page)
}

func (s *server) getAzureTrigger(w http.ResponseWriter, r *http.Request) error {
	t, err := s.Scheduler.Find(r.PathValue("name"))
	if err != nil {
		return triggerRefusal(err)
	}
	switches, err := s.Scheduler.Switches(r.Context())
	if err != nil {
		return err
	}
	return reply(w, azureTrigger(r, t, switches[t.Key]))
}

func (s *server) rerunTriggerRun(_ http.ResponseWriter, r *http.Request) error {
	_, err := s.Scheduler.Rerun(r.Context(), r.PathValue("name"), r.PathValue("id"))
	return triggerRefusal(err)
}

func (s *server) cancelTriggerRun(_ http.ResponseWriter, r *http.Request) error {
	return triggerRefusal(s.Scheduler.Cancel(r.Context(), r.PathValue("name"), r.PathValue("id")))
}
