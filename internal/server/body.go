package server

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/pipelark/pipelark/internal/value"
	"github.com/pipelark/pipelark/internal/view"
)

const (
	maxBodyBytes = 16 << 20
	jsonType     = "application/json; charset=utf-8"
)

// readBody returns a request's body without a byte-order mark, which PowerShell adds.
func readBody(r *http.Request) (body []byte, err error) {
	if r.ContentLength <= maxBodyBytes {
		body, err = io.ReadAll(r.Body)
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over || r.ContentLength > maxBodyBytes {
		return nil, refuse(http.StatusRequestEntityTooLarge, "RequestEntityTooLarge", "the body is over the limit of %d MiB", maxBodyBytes>>20)
	}
	if err != nil {
		return nil, badRequest("the body could not be read: %v", err)
	}
	return bytes.TrimPrefix(body, []byte("\uFEFF")), nil
}

// readJSON gives null for an empty body.
func readJSON(r *http.Request) (value.Value, error) {
	body, err := readBody(r)
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return value.Null, err
	}
	v, err := value.Parse(body)
	if err != nil {
		return value.Null, badRequest("the body is not valid JSON: %v", err)
	}
	return v, nil
}

type bodyKey struct{}

// withBody reads the object that a request holds, for [bodyOf]. So a malformed
// body stops even a call that has no use for one.
func withBody(r *http.Request) (*http.Request, error) {
	object, err := readJSON(r)
	if !object.IsNull() && object.Kind() != value.KindObject {
		return r, badRequest("the body must be a JSON object")
	}
	return r.WithContext(context.WithValue(r.Context(), bodyKey{}, object)), err
}

// bodyOf returns a request's object, or null if it has none.
func bodyOf(r *http.Request) value.Value {
	object, _ := r.Context().Value(bodyKey{}).(value.Value)
	return object
}

// decode reads a body into a struct, and refuses members that it lacks. An empty
// body changes nothing. A field of type [value.Value] or [jsontext.Value] keeps every digit.
func decode(r *http.Request, into any) error {
	object := bodyOf(r)
	if object.IsNull() {
		return nil
	}
	err := json.Unmarshal(object.AppendJSON(nil), into, json.RejectUnknownMembers(true),
		json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, v *value.Value) (err error) {
			*v, err = value.Decode(dec)
			return err
		})))
	misfit, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	member := strings.TrimPrefix(string(misfit.JSONPointer), "/")
	if errors.Is(err, json.ErrUnknownName) {
		return badRequest("the body has an unknown member '%s'", member)
	}
	return badRequest("'%s' in the body is of the wrong type or form", member)
}

// reply answers with 200 and JSON.
func reply(w http.ResponseWriter, body any) error { return replyWith(w, http.StatusOK, body) }

func replyWith(w http.ResponseWriter, status int, body any) error {
	var text bytes.Buffer // so that a failure can still be reported as one
	if err := view.JSON(&text, body, false); err != nil {
		return err
	}
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(status)
	_, err := text.WriteTo(w)
	return err
}
