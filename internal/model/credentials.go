package model

import (
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/value"
)

// The settings and HTTP headers whose text is a credential.
var credentialKeys = []string{
	"password", "pfx", "connectionString", "encryptedCredential", "servicePrincipalKey", "servicePrincipalCredential",
	"accountKey", "sasToken", "sasUri", "functionKey", "privateKey", "privateKeyPassphrase",
	"Authorization", "x-functions-key", "x-api-key", "api-key", "Ocp-Apim-Subscription-Key", "Cookie", "Set-Cookie",
	"access_token", "refresh_token", "id_token", "client_secret", "clientSecret",
}

// MarkCredentials returns a definition in which every SecureString, password,
// key and signature of a URL is marked as secret.
func MarkCredentials(definition value.Value) value.Value {
	marked, _ := markCredentials(definition)
	return marked
}

// markCredentials copies only what it changes, since it runs before every attempt.
func markCredentials(v value.Value) (_ value.Value, changed bool) {
	var items []value.Value
	keys := v.Keys()
	secure := len(keys) > 0 && strings.EqualFold(v.Get("type").Text(), string(SecureString))
	for i, item := range v.Items() {
		marked, itemChanged := item.AsSecret(), true
		switch {
		case len(keys) > 0 && isCredential(nameOf(v, i), item, secure):
		case item.Kind() != value.KindString:
			marked, itemChanged = markCredentials(item)
		default:
			marked, itemChanged = markSignatures(item, len(keys) > 0 && value.IndexFold(queryKeys, keys[i]) >= 0)
		}
		if itemChanged && items == nil {
			for _, unchanged := range v.Items() {
				items = append(items, unchanged)
			}
		}
		if itemChanged {
			items[i] = marked
		}
	}
	switch {
	case items == nil:
		return v, false
	case v.Kind() == value.KindArray:
		return value.Array(items...), true
	}
	return value.Object(keys, items), true
}

// nameOf returns what an object's member is called. In a parameter of SQL, the
// value goes by the name beside it.
func nameOf(object value.Value, i int) string {
	key := object.Keys()[i]
	if key == "value" {
		if name := object.Get("name"); name.Kind() == value.KindString {
			return strings.TrimPrefix(name.Text(), "@")
		}
	}
	return key
}

func isCredential(key string, v value.Value, inSecureString bool) bool {
	if inSecureString {
		return !strings.EqualFold(key, "type")
	}
	isText := v.Kind() == value.KindString || strings.EqualFold(v.Get("type").Text(), "Expression") || v.Get("defaultValue").Kind() == value.KindString
	return isText && slices.ContainsFunc(credentialKeys, func(name string) bool { return len(name) == len(key) && strings.EqualFold(name, key) })
}
