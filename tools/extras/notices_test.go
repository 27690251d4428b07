package main

import (
	"bytes"
	"testing"
)

func TestEveryLinkedModuleHasItsLicenceAndNoOtherIsListed(t *testing.T) {
	text, err := notices("../..")
	if err != nil {
		t.Fatal(err)
	}
	for words, want := range map[string]bool{
		"\nGo: LICENSE\n": true, "\ngithub.com/jackc/pgx/v5 v": true, "Mozilla Public License": true, "@xyflow/react": true,
		"armdatafactory": false, // only tests use it
	} {
		if bytes.Contains(text, []byte(words)) != want {
			t.Errorf("the notices have %q: %t, want %t", words, !want, want)
		}
	}
}
