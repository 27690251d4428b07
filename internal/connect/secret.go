package connect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/value"
)

// A Secret is a password, key or token that may still have to be fetched.
type Secret struct {
	m     *Map
	known value.Value  // null if the setting is missing, and pending before the run
	vault *vaultSecret // nil unless the value has to be fetched
}

// Secret resolves an evaluated setting that is plain text, a SecureString or a
// Key Vault reference. It does no I/O. Its error holds diagnostics.
func (m *Map) Secret(setting jsontree.Node, env *expr.Env) (*Secret, error) {
	switch kind := setting.Get("type").Text(); {
	case setting.IsPending():
	case strings.EqualFold(kind, "AzureKeyVaultSecret"):
		return m.vaultReference(setting, env)
	case setting.Get("value").Exists():
		setting = setting.With(setting.Get("value").Value)
	}
	switch text := setting.Text(); {
	case setting.Len() > 0:
		return nil, diag.Errorf(setting.Pos(), "invalid-setting", "'%s' must be text, a SecureString or a Key Vault reference", setting.Key())
	case isMasked(text):
		return nil, errMasked(setting)
	}
	return &Secret{m: m, known: setting.Value}, nil
}

func isMasked(text string) bool { return len(text) > 3 && strings.Trim(text, "*") == "" }

func errMasked(setting jsontree.Node) *diag.Diagnostic {
	return diag.Errorf(setting.Pos(), "masked-secret", "'%s' holds only the asterisks that Azure exports in place of a secret", setting.Key()).
		WithHint("refer to a Key Vault secret here, and give its value under secrets in " + config.FileName)
}

// vaultReference looks among the configured secrets first. The vault itself is
// a connection like any other: it is asked only if the user has mapped it.
func (m *Map) vaultReference(reference jsontree.Node, env *expr.Env) (*Secret, error) {
	var r jsontree.Reader
	name := r.Require(reference.Get("secretName"))
	if r.String(name); len(r.Problems) > 0 || name.IsPending() {
		return &Secret{m: m, known: name.Value}, r.Problems.Err()
	}
	if given, ok := m.Config.Secrets.Find(name.Text()); ok {
		return &Secret{m: m, known: given.Value}, given.Problems.Err()
	}
	l := m.link(reference.Get("store").InObject("linkedServiceName"))
	t, _ := m.find(l)
	switch {
	case t == nil && l.pending:
		return &Secret{m: m, known: value.Pending(name.Text())}, nil
	case t == nil || t.isNone():
		shown := name.Redacted().Text()
		return nil, diag.Errorf(name.Pos(), "missing-secret", "the secret '%s' is not given", shown).
			WithHint(fmt.Sprintf("add it under secrets in %s, or map '%s' to as-defined so that the vault is asked", config.FileName, l.name)).
			WithFix("secrets", shown, `"${`+VariableFor(shown)+`}"`)
	}
	return m.inVault(l, t, reference, env)
}

// VariableFor suggests the name of an environment variable.
func VariableFor(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(name))
}

// Value returns the secret, marked as one, or null if its setting is missing.
// A vault is asked once for each secret, however many activities need it.
func (s *Secret) Value(ctx context.Context) (value.Value, error) {
	v, err := s.fetch(ctx)
	if err != nil || v.IsNull() {
		return value.Null, err
	}
	s.m.reveal(v.Text())
	return v.AsSecret(), nil
}

// Reveal notes that the secrets in a value are about to be sent somewhere.
func (m *Map) Reveal(v value.Value) {
	for _, text := range v.Secrets() {
		m.reveal(text)
	}
}

func (m *Map) reveal(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Contains(m.revealed, text) {
		m.revealed = append(m.revealed, text)
	}
}

func (s *Secret) fetch(ctx context.Context) (value.Value, error) {
	if s.vault == nil {
		return s.known, nil
	}
	text, err := s.m.ask(ctx, *s.vault)
	return value.String(text), err
}

// Revealed lists what [Secret.Value] has returned so far, since a server may
// hand any of it back as plain text.
func (m *Map) Revealed() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.revealed)
}
