package seal_test

import (
	"bytes"
	"testing"

	"github.com/pipelark/pipelark/internal/seal"
)

func TestABoxOpensOnlyWithItsKeyAndLabel(t *testing.T) {
	key, secret := seal.NewKey("one"), []byte("pa55-word")
	box := key.Seal("run/start", secret)
	if opened, err := seal.NewKey("one").Open("run/start", box); err != nil || !bytes.Equal(opened, secret) || bytes.Contains(box, secret) {
		t.Errorf("the box %q opened as %q (%v)", box, opened, err)
	}
	if _, err := key.Open("other/start", box); err == nil {
		t.Error("it opened under another label")
	}
	other := seal.NewKey("two")
	if _, err := other.Open("run/start", box); err == nil || other.Signed("path", key.Sign("path")) || !key.Signed("path", key.Sign("path")) {
		t.Error("another key does as well as its own")
	}
}
