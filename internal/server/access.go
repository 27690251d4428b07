package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
)

// access is what a route needs, or what a caller has. Each includes those before it.
type access int

const (
	open    access = iota // no token
	toRead                // either token
	toWrite               // the full token: runs and triggers
	toEdit                // the full token, where editing is on: the factory's files
)

func (s *server) admit(r *http.Request, needs access) error {
	if s.origins.Check(r) != nil {
		return refuse(http.StatusForbidden, "AuthorizationFailed", "a page from another site may not call Pipelark")
	}
	switch has := s.accessOf(r); {
	case has >= needs:
		return nil
	case has == open:
		return refuse(http.StatusUnauthorized, "AuthenticationFailed", "the token is missing or wrong; send the header 'Authorization: Bearer TOKEN'")
	case has == toRead:
		return refuse(http.StatusForbidden, "AuthorizationFailed", "this token may only read")
	}
	return refuse(http.StatusForbidden, "AuthorizationFailed", "editing is off; start the server with --allow-edit")
}

func (s *server) accessOf(r *http.Request) access {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	switch {
	case !strings.EqualFold(scheme, "Bearer") || token == "":
		return open
	case sameToken(token, s.ReadToken):
		return toRead
	case !sameToken(token, s.Token):
		return open
	case s.AllowEdit:
		return toEdit
	}
	return toWrite
}

// sameToken compares digests, so that its time does not even tell the length.
func sameToken(given, known string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(known))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}
