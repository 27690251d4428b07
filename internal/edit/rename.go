package edit

import (
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/value"
)

// A Rename gives an activity another name.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Rename returns the draft with an activity renamed, also where others depend on
// it or read it. It saves nothing.
func (d Draft) Rename(r Rename) (Draft, error) {
	if err := checkName(r.To, plan.AzureActivityName); err != nil {
		return d, err
	}
	var names []string
	renamed := mapActivities(r.inExpressions(d.Properties), func(activity value.Value) value.Value {
		names = append(names, activity.Get("name").Text())
		return r.inActivity(activity)
	})
	switch taken := value.IndexFold(names, r.To); {
	case value.IndexFold(names, r.From) < 0:
		return d, refuse(Invalid, "no activity is named '%s'", r.From)
	case taken >= 0 && !strings.EqualFold(r.From, r.To):
		return d, refuse(NameTaken, "another activity is named '%s'", names[taken])
	}
	return Draft{renamed, append(slices.Clip(d.Renames), r)}, nil
}

// mapActivities passes f the activities in some properties or typeProperties, at every depth.
func mapActivities(holder value.Value, f func(value.Value) value.Value) value.Value {
	for _, key := range []string{plan.LoopBody, plan.TrueBody, plan.FalseBody, plan.DefaultBody} {
		holder = mapMember(holder, key, func(list value.Value) value.Value {
			return list.Map(func(activity value.Value) value.Value {
				return mapMember(f(activity), "typeProperties", func(settings value.Value) value.Value { return mapActivities(settings, f) })
			})
		})
	}
	return mapMember(holder, plan.CaseBody, func(cases value.Value) value.Value {
		return cases.Map(func(one value.Value) value.Value { return mapActivities(one, f) })
	})
}

func mapMember(object value.Value, key string, f func(value.Value) value.Value) value.Value {
	found := value.IndexFold(object.Keys(), key)
	return object.MapIndexed(func(i int, member value.Value) value.Value {
		if i == found {
			return f(member)
		}
		return member
	})
}

func (r Rename) inActivity(activity value.Value) value.Value {
	name := func(v value.Value) value.Value {
		if strings.EqualFold(v.Text(), r.From) {
			return value.String(r.To)
		}
		return v
	}
	return mapMember(mapMember(activity, "name", name), "dependsOn", func(needs value.Value) value.Value {
		return needs.Map(func(need value.Value) value.Value { return mapMember(need, "activity", name) })
	})
}

// inExpressions mends each activity('…') in v, and no text that only looks like one.
func (r Rename) inExpressions(v value.Value) value.Value {
	if v.Kind() != value.KindString {
		return v.Map(r.inExpressions)
	}
	text := v.Text()
	template, _ := expr.Compile(jsontree.TextAt(text, diag.Pos{File: &diag.File{Text: text}})) // check reports the problems
	references := template.References()
	slices.SortFunc(references, func(a, b expr.Reference) int { return a.Pos.Offset - b.Pos.Offset })
	var mended strings.Builder
	from := 0
	for _, ref := range references {
		if ref.Function == "activity" && strings.EqualFold(ref.Name, r.From) {
			mended.WriteString(text[from:ref.Pos.Offset] + "'" + strings.ReplaceAll(r.To, "'", "''") + "'")
			from = ref.Pos.Offset + ref.Pos.Length
		}
	}
	return value.String(mended.String() + text[from:])
}
