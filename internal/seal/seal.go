// Package seal encrypts the secrets that an unfinished run needs in another
// process, and signs the addresses that call a run back. The key is derived from
// a passphrase that history never holds.
package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/base64"
	"sync"
)

// People choose weak passphrases, so each guess is made slow.
const rounds = 600_000

// A Key is safe for concurrent use.
type Key struct {
	derived func() (cipher.AEAD, []byte)
}

// NewKey returns the key of a passphrase. The work is put off until it is needed.
func NewKey(passphrase string) *Key {
	return &Key{derived: sync.OnceValues(func() (cipher.AEAD, []byte) {
		// None of these fails with the sizes given here.
		master, _ := pbkdf2.Key(sha256.New, passphrase, []byte("pipelark/seal"), rounds, sha256.Size)
		block, _ := aes.NewCipher(mac(master, "seal"))
		box, _ := cipher.NewGCMWithRandomNonce(block)
		return box, mac(master, "sign")
	})}
}

// Seal encrypts text, so that it opens only with the same key and label.
func (k *Key) Seal(label string, text []byte) []byte {
	box, _ := k.derived()
	return box.Seal(nil, nil, text, []byte(label))
}

// Open undoes [Key.Seal].
func (k *Key) Open(label string, sealed []byte) ([]byte, error) {
	box, _ := k.derived()
	return box.Open(nil, nil, sealed, []byte(label))
}

// Sign returns a signature that may stand in a URL.
func (k *Key) Sign(text string) string {
	_, secret := k.derived()
	return base64.RawURLEncoding.EncodeToString(mac(secret, text))
}

// Signed reports whether a signature is the key's own for the text.
func (k *Key) Signed(text, signature string) bool {
	return hmac.Equal([]byte(k.Sign(text)), []byte(signature))
}

func mac(secret []byte, text string) []byte {
	h := hmac.New(sha256.New, secret)
	h.Write([]byte(text))
	return h.Sum(nil)
}
