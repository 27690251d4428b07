package conceal

import (
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/value"
)

func TestMaskingText(t *testing.T) {
	for _, tc := range []struct {
		name                        string
		secrets                     []string
		text, everywhere, inMessage string
	}{
		{"a secret that starts another leaves nothing of it", []string{"open", "opensesame"}, "say opensesame", "say #", "say #"},
		{"a short one is a word in a message", []string{"at"}, "cat at", "c# #", "cat #"},
		{"a message may quote one word in another case", []string{"blue moon"}, "near MOON", "near MOON", "near #"},
		{"in a SQL literal", []string{"a'b'c"}, "('a''b''c')", "('#')", "('#')"},
		{"in JSON", []string{"a\tb\tc"}, `"a\tb\tc"`, `"#"`, `"#"`},
		{"a blank one hides nothing", []string{"", " "}, "a b", "a b", "a b"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			secrets, brief := Spellings(tc.secrets), strings.NewReplacer(value.Mask, "#").Replace
			if got := brief(Everywhere(tc.text, secrets)); got != tc.everywhere {
				t.Errorf("Everywhere(%s) = %s, want %s", tc.text, got, tc.everywhere)
			}
			if got := brief(InMessage(tc.text, secrets)); got != tc.inMessage {
				t.Errorf("InMessage(%s) = %s, want %s", tc.text, got, tc.inMessage)
			}
		})
	}
}
