package trigger

import (
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/trigger/calendar"
	"github.com/pipelark/pipelark/internal/value"
)

// scheduledOutputs returns a trigger for each output that has a schedule, under its name.
func scheduledOutputs(p *plan.Plan) (all Triggers) {
	for _, resource := range p.Factory.Pipelines {
		if resource.Output == nil || resource.Output.Schedule.IsNull() {
			continue
		}
		r, schedule := &reader{plan: p}, resource.Output.Schedule
		if value.IndexFold(p.Factory.Triggers.Names(), resource.Name) >= 0 {
			r.Errorf(schedule, "duplicate-name", "a scheduled output and a trigger are both named '%s'", resource.Name).WithHint("rename the output")
		}
		link := schedule.With(value.String(resource.Name)).InObject("referenceName").InObject("pipelineReference")
		t := &Trigger{Name: resource.Name, Type: Schedule, Targets: []Target{r.target(link, schedule.Get("parameters"))}, pos: schedule.Pos()}
		t.Calendar = calendar.Cron(&r.Reader, schedule.Get("cron"), schedule.Get("timeZone"))
		t.Timing = schedule.Get("cron").Text() + " " + schedule.Get("timeZone").Text()
		t.Problems = r.Problems
		all = append(all, t)
	}
	return all
}
