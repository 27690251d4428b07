package plan

import (
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/value"
)

// Azure's limits on a pipeline's definition.
const (
	azureActivities = 120
	azureParameters = 50
	azureCases      = 25

	azureUserProperties = 5
	azureBatchCount     = 50
	AzurePipelineName   = 140
	AzureActivityName   = 55
	azureNameSigns      = `.+?/<>*%&:\`

	azureExpression      = 8192
	azurePipelineBytes   = 200 << 10
	azureTimeoutDays     = 7
	azureUntilDays       = 90
	azureLeastRetryPause = 30
)

func beyondAzure(p *Pipeline) (problems diag.List) {
	if p.Slicing != nil { // these are the limits of version 2
		return nil
	}
	if p.Output != nil { // it is never deployed
		return nil
	}
	tooMany := func(pos diag.Pos, count, most int, what string) {
		if count > most {
			problems.Errorf(pos, "azure-limit", "Azure allows %d %s, and there are %d", most, what, count).
				WithHint("move some into a child pipeline")
		}
	}
	tooMany(p.Properties.Get("activities").KeyPos(), len(p.Steps), azureActivities, "activities in a pipeline")
	tooMany(p.Properties.Get(Parameters).KeyPos(), len(p.Parameters), azureParameters, "parameters in a pipeline")
	if !p.Bare && !p.Fabric {
		problems = append(problems, beyondNames(p.Name, AzurePipelineName, p.Properties.KeyPos())...)
	}
	if size := len(p.Properties.JSON()); size > azurePipelineBytes {
		problems = append(problems, diag.Warningf(p.Properties.KeyPos(), "azure-range", "the pipeline has %d KB, and Azure documents a limit of %d", size>>10, azurePipelineBytes>>10).
			WithHint("move activities into a child pipeline, or long SQL into a procedure"))
	}
	for _, step := range p.Steps {
		problems = append(problems, beyondSettings(step).Within(step.Trail)...)
		if step.Type == Switch {
			tooMany(step.Node.Get("typeProperties", CaseBody).KeyPos(), len(step.Bodies)-1, azureCases, "cases in a Switch")
		}
		if step.Container != nil && !azureNests(step.Container.Type, step.Type) {
			problems.Errorf(step.Node.Get("type").Pos(), "azure-nesting", "Azure does not allow %s inside %s", step.Type, step.Container.Type).
				WithHint("move the inner one into a child pipeline").In = step.Trail
		}
	}
	return problems.Within(p.Name)
}

// beyondNames only warns, since published factories break these rules.
func beyondNames(name string, longest int, pos diag.Pos) (problems diag.List) {
	if length := utf8.RuneCountInString(name); length > longest {
		problems = append(problems, diag.Warningf(pos, "azure-name", "Azure documents a limit of %d characters for this name, and it has %d", longest, length).WithHint("shorten it"))
	}
	if i := strings.IndexAny(name, azureNameSigns); i >= 0 {
		problems = append(problems, diag.Warningf(pos, "azure-name", "Azure's naming rules allow no '%c' in a name", name[i]).WithHint("use letters, digits, spaces, dashes and underscores"))
	}
	return problems
}

// beyondSettings looks at what is written as a literal.
func beyondSettings(step *Step) diag.List {
	problems := beyondNames(step.Name, AzureActivityName, step.Node.Get("name").Pos())
	if step.InactiveAs != "" {
		return problems
	}
	doubt := func(n jsontree.Node, hint, format string, args ...any) {
		problems = append(problems, diag.Warningf(n.Pos(), "azure-range", format, args...).WithHint(hint))
	}
	var r jsontree.Reader // package run reports what cannot be read
	settings, policy := step.Node.Get("typeProperties"), step.Node.Get("policy")
	if n := step.Node.Get("userProperties"); n.Len() > azureUserProperties {
		doubt(n, "remove some", "Azure documents a limit of %d user properties, and there are %d", azureUserProperties, n.Len())
	}
	if n := settings.Get("batchCount"); step.Type == ForEach && r.Int(n, 0, 0, math.MaxInt32) > azureBatchCount {
		problems.Errorf(n.Pos(), "azure-limit", "Azure allows a batchCount of %d, and this is %s", azureBatchCount, n.Text()).WithHint("lower it")
	}
	timeout, days := policy.Get("timeout"), azureTimeoutDays
	if step.Type == Until {
		timeout, days = settings.Get("timeout"), azureUntilDays
	}
	if r.Timeout(timeout, 0) > time.Duration(days)*24*time.Hour {
		doubt(timeout, "shorten it; the form is days.hh:mm:ss", "Azure documents a timeout of at most %d days", days)
	}
	if n := policy.Get("retryIntervalInSeconds"); r.Int(n, azureLeastRetryPause, 0, math.MaxInt32) < azureLeastRetryPause {
		doubt(n, "raise it", "Azure documents a retry interval of at least %d seconds", azureLeastRetryPause)
	}
	for n := range step.Definition.Node().Walk() {
		if n.Kind() == value.KindString && strings.HasPrefix(n.Text(), "@") && utf8.RuneCountInString(n.Text()) > azureExpression {
			doubt(n, "keep a part of it in a variable", "Azure documents a limit of %d characters for an expression", azureExpression)
		}
	}
	return problems
}

func azureNests(outer, inner string) bool {
	switch inner {
	case IfCondition, Switch:
		return outer == ForEach || outer == Until
	case ForEach, Until:
		return false
	default:
		return !strings.EqualFold(inner, "Validation")
	}
}
