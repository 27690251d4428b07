// Package conceal finds known secrets in what has lost their marks.
//
// Marks follow a secret through expressions, but a database or a program hands
// it back as plain text. Callers say which secrets went in, in all their [Spellings].
package conceal

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pipelark/pipelark/internal/value"
)

// A shorter secret is recognised only as a whole word or value: it would
// otherwise be found in every other text by chance.
const distinctiveLength = 4

// Spellings returns the secrets that are not blank, and each also as it stands
// inside JSON, a SQL literal, and the text of a row.
func Spellings(secrets []string) (all []string) {
	for _, secret := range secrets {
		if strings.TrimSpace(secret) == "" {
			continue
		}
		all = append(all, secret)
		if strings.ContainsFunc(secret, needsEscape) {
			asJSON := value.String(secret).JSON()
			all = append(all, asJSON[1:len(asJSON)-1], strings.ReplaceAll(secret, "'", "''"), strings.NewReplacer(`"`, `""`, `\`, `\\`).Replace(secret))
		}
	}
	return all
}

func needsEscape(r rune) bool { return r < ' ' || strings.ContainsRune(`"'\`, r) }

// Mark marks as secret each part of v that holds one of the secrets.
func Mark(v value.Value, secrets []string) value.Value {
	holdsSecret := func(text string) bool {
		return slices.ContainsFunc(secrets, func(secret string) bool {
			return len(secret) >= distinctiveLength && strings.Contains(text, secret)
		})
	}
	switch {
	case v.Kind() == value.KindString && slices.Contains(secrets, v.Text()),
		v.IsNumber() && holdsSecret(v.Text()),
		slices.ContainsFunc(v.Keys(), holdsSecret):
		return v.AsSecret()
	case v.Kind() == value.KindString && holdsSecret(v.Text()):
		return markStretches(v.Text(), secrets, distinctiveLength)
	}
	return v.Map(func(item value.Value) value.Value { return Mark(item, secrets) })
}

// Everywhere masks each occurrence of a secret in text, however short it is.
func Everywhere(text string, secrets []string) string {
	return markStretches(text, secrets, 1).Redacted().Text()
}

// markStretches marks each occurrence of a secret in text, overlaps included.
func markStretches(text string, secrets []string, shortest int) value.Value {
	covered := make([]bool, len(text))
	for _, secret := range secrets {
		for from := 0; len(secret) >= shortest; from += len(secret) {
			at := strings.Index(text[from:], secret)
			if at < 0 {
				break
			}
			from += at
			for i := range len(secret) {
				covered[from+i] = true
			}
		}
	}
	var pieces []value.Value
	for start, end := 0, 1; end <= len(text); end++ {
		if end < len(text) && covered[end] == covered[start] {
			continue
		}
		piece := value.String(text[start:end])
		if covered[start] {
			piece = piece.AsSecret()
		}
		pieces, start = append(pieces, piece), end
	}
	return value.Concat(pieces...)
}

// InMessage masks secrets in a message. A server may quote only a word of one, or
// change its case, so each of its words is masked too.
func InMessage(message string, secrets []string) string {
	if len(secrets) == 0 {
		return message
	}
	secretWords := map[string]bool{}
	for _, secret := range secrets {
		for _, word := range splitWords(secret) {
			if isWord(word) && (len(word) >= distinctiveLength || word == secret) {
				secretWords[strings.ToLower(word)] = true
			}
		}
	}
	words := splitWords(markStretches(message, secrets, distinctiveLength).Redacted().Text())
	for i, word := range words {
		if secretWords[strings.ToLower(word)] {
			words[i] = value.Mask
		}
	}
	return strings.Join(words, "")
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isWord(text string) bool { return strings.ContainsFunc(text, isWordRune) }

// splitWords cuts text into words and what lies between them.
func splitWords(text string) (pieces []string) {
	start, inWord := 0, false
	for i, r := range text {
		if isWordRune(r) != inWord {
			pieces, start, inWord = append(pieces, text[start:i]), i, !inWord
		}
	}
	return append(pieces, text[start:])
}
