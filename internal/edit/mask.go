package edit

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"sync"

	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/plan"
	"github.com/pipelark/pipelark/internal/value"
)

var maskPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(regexp.QuoteMeta(value.Mask) + `:[0-9a-f]{16}`) })

// outline matches the way to what stays in sight of an activity with secureInput:
// its connection, and its blocks and parameters without their SQL and values.
var outline = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)activities/(?:linkedServiceName(?:/referenceName|/type)?|externalReferences(?:/connection)?|` +
		`typeProperties(?:/scriptBlockExecutionTimeout|/logSettings(?:/logDestination)?|/scripts(?:/type|/parameters(?:/name|/type|/direction|/size)?)?)?)$`)
})

// A masker gives each secret a mask of its own. A mask depends on the secret and
// not on its place, so it finds its way back after any renaming or reordering.
type masker struct {
	factory *model.Factory
	key     []byte
	behind  map[string]value.Value
}

func (e *Editor) masker() masker {
	return masker{e.workspace().Factory, e.maskKey, map[string]value.Value{}}
}

func (m masker) hide(properties value.Value) value.Value {
	return m.hideBelow("", plan.MarkSecrets(m.factory, properties), properties)
}

// hideBelow takes v with its marks and without. The way to it has only the keys.
func (m masker) hideBelow(way string, marked, v value.Value) value.Value {
	wholly := marked.Redacted().Kind() == value.KindString && marked.HasSecret()
	switch {
	case !marked.HasSecret() || v.Len() == 0 && (v.Text() == "" || v.Kind() == value.KindArray || v.Kind() == value.KindObject):
		return v
	case wholly && !outline().MatchString(way):
		_, key, _ := strings.CutLast(way, "/")
		mac := hmac.New(sha256.New, m.key)
		mac.Write(v.AppendJSON([]byte(key)))
		mask := value.Mask + ":" + hex.EncodeToString(mac.Sum(nil)[:8])
		m.behind[mask] = v
		return value.String(mask)
	}
	return v.MapIndexed(func(i int, item value.Value) value.Value {
		return m.hideBelow(below(way, v, i), marked.At(i), item)
	})
}

// restore returns a draft's properties with the secrets that the file has.
func (m masker) restore(draft Draft, written value.Value) (value.Value, error) {
	m.hide(written)
	var unmask func(value.Value) value.Value
	unmask = func(v value.Value) value.Value {
		if v.Kind() != value.KindString {
			return v.Map(unmask)
		}
		secret, known := m.behind[v.Text()]
		if !known {
			return v
		}
		for _, rename := range draft.Renames {
			secret = rename.inExpressions(secret)
		}
		return secret
	}
	want := unmask(draft.Properties)
	return want, checkMasks("", draft.Properties, want, m.hide(want))
}

// checkMasks makes sure that no mask is saved, and that what was behind one stays hidden.
func checkMasks(way string, drafted, want, hidden value.Value) error {
	if drafted.Kind() == value.KindString {
		switch way = strings.TrimPrefix(way, "/"); {
		case want.Kind() == value.KindString && maskPattern().MatchString(want.Text()), drafted.Text() == value.Mask && !equal(hidden, want):
			return refuse(Invalid, "the hidden value at %s is not one that the file has now; type it again, or reload the pipeline", way)
		case !equal(drafted, want) && (hidden.Kind() != value.KindString || !maskPattern().MatchString(hidden.Text())):
			return refuse(Invalid, "this change would bring the hidden value at %s into sight; type it again first", way)
		}
	}
	for i, item := range drafted.Items() {
		inner := hidden // all of it is behind one mask
		if hidden.Len() > 0 {
			inner = hidden.At(i)
		}
		if err := checkMasks(below(way, drafted, i), item, want.At(i), inner); err != nil {
			return err
		}
	}
	return nil
}

func below(way string, container value.Value, i int) string {
	if container.Kind() == value.KindObject {
		return way + "/" + container.Keys()[i]
	}
	return way
}
