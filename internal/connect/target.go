package connect

import (
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/value"
)

// The mappings that are not URLs.
const (
	asDefined = "as-defined"
	none      = "none"
)

// A target is where the user has mapped a connection.
type target struct {
	config.Setting
	dir string

	// The URL's text is literals[0], then fields[0], then literals[1], and so on.
	literals []string
	fields   []*expr.Template
}

func newTarget(setting config.Setting, dir string) *target {
	t := &target{Setting: setting, dir: dir}
	rest := strings.TrimSpace(setting.Text())
	for {
		literal, after, found := strings.Cut(rest, "@{")
		t.literals = append(t.literals, literal)
		if !found {
			return t
		}
		var source string
		source, rest, _ = strings.Cut(after, "}")
		field, problems := expr.Compile(setting.With(value.String("@{" + source + "}")))
		t.fields, t.Problems = append(t.fields, field), append(t.Problems, problems...)
	}
}

func (t *target) isNone() bool { return t != nil && strings.EqualFold(t.literals[0], none) }

// isAsDefined allows for options, as in as-defined?sslmode=require.
func (t *target) isAsDefined() bool {
	word, _, _ := strings.Cut(t.literals[0], "?")
	return strings.EqualFold(word, asDefined)
}

func (t *target) scheme() string {
	scheme, _, found := strings.Cut(t.literals[0], ":")
	if !found || strings.ContainsAny(scheme, " =;@/") {
		return "" // not a URL, and perhaps a credential
	}
	return strings.ToLower(scheme)
}

// url fills in the fields. Their values come from pipelines and tables, so
// they are escaped and cannot name another host, option or folder.
func (t *target) url(l *link, env *expr.Env) (value.Value, error) {
	pieces := []value.Value{value.String(t.literals[0])}
	for i, field := range t.fields {
		v, err := field.Eval(l.scope(env))
		if err != nil {
			return value.Null, expr.AsDiagnostic(err)
		}
		if !v.IsPending() {
			if text := v.Text(); text == "" || strings.Contains(text, "..") || strings.ContainsAny(text, `/\`) {
				return value.Null, diag.Errorf(l.pos, "invalid-connection", "%s cannot be part of the URL of '%s'", jsontree.Describe(v), l.name).
					WithHint("the value must be one name, without slashes or '..'")
			}
			v = value.String(strings.ReplaceAll(url.QueryEscape(v.Text()), "+", "%20"))
		}
		pieces = append(pieces, v, value.String(t.literals[i+1]))
	}
	return value.Concat(pieces...), nil
}

var credentialPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)//.*:.*@|(pass|pwd|secret|key|sig|token|assertion)[^=&]*=`)
})

// HoldsCredential reports whether a URL may hold a password, key or token.
func HoldsCredential(url string) bool { return credentialPattern().MatchString(url) }
