package run

import (
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/value"
)

// UnusedSettings warns of stubs that name no activity of the factory. After
// such a slip, the activity that was meant would run for real.
func (e *Engine) UnusedSettings() (warnings diag.List) {
	written := map[string][]string{}
	for _, name := range e.Config.Stubs.Names() {
		member, wanted, message := "name", name, "no activity is named '%s'"
		if config.IsForType(name) {
			member, wanted, message = "type", name[len(config.TypePrefix):], "no activity has the type '%s'"
		}
		if written[member] == nil {
			written[member] = e.Plan.Activities(member)
		}
		if value.IndexFold(written[member], wanted) < 0 {
			warnings = append(warnings, diag.Warningf(e.Config.Stubs[name].Pos, "unused-stub", message, wanted).
				WithHint(diag.Suggest(wanted, written[member])))
		}
	}
	return warnings
}
