package snowflake

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync"
	"time"

	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/pipelark/pipelark/internal/loopback"
)

const (
	queryPath   = "/queries/v1/query-request"
	abortPath   = "/queries/v1/abort-request"
	renewalPath = "/session/token-request"

	abortInterval = 500 * time.Millisecond
)

var errCutShort = errors.New("the answer was cut short")

// A transport stands between the driver and the network. The driver would repeat
// any request that fails, so a failed POST is shown to it as a plain refusal.
type transport struct {
	network      http.RoundTripper
	loopbackOnly bool // the server is on this machine, and may not send us elsewhere
}

// An exchange follows one sign-in or statement through the driver's requests.
type exchange struct {
	mu      sync.Mutex
	latest  *http.Request // to the account, for its address and its token
	id      string        // of the request that carried the statement
	posted  bool          // and the server has not asked for it again
	reached bool          // a connection was there to send it on
	failure error
}

type exchangeKey struct{}

func withExchange(ctx context.Context) (context.Context, *exchange) {
	e := &exchange{}
	return context.WithValue(ctx, exchangeKey{}, e), e
}

func (e *exchange) update(change func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change()
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	e, ok := r.Context().Value(exchangeKey{}).(*exchange)
	if !ok {
		e = &exchange{}
	}
	switch {
	case strings.HasPrefix(r.URL.Path, "/telemetry/"):
		return refusal(r), nil
	case t.loopbackOnly && !loopback.Is(r.URL.Hostname()):
		return e.refuse(r, errors.New("the server points to another machine"))
	case !e.admit(r):
		return e.refuse(r, errCutShort)
	case r.Method != http.MethodPost:
		return t.network.RoundTrip(r)
	}
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { e.update(func() { e.reached = true }) }}
	response, err := t.network.RoundTrip(r.WithContext(httptrace.WithClientTrace(r.Context(), trace)))
	switch {
	case err != nil && r.Context().Err() != nil:
		return nil, err
	case err != nil:
		return e.refuse(r, err)
	case response.StatusCode != http.StatusOK:
		_ = response.Body.Close()
		return e.refuse(r, statusError(response.StatusCode))
	}
	return response, nil
}

// admit lets a statement through once, or once more after the server has turned
// it away for an expired token.
func (e *exchange) admit(r *http.Request) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case r.URL.Path == renewalPath:
		e.posted = false
	case r.URL.Path == queryPath && e.posted:
		return false
	case r.URL.Path == queryPath:
		e.latest, e.id, e.posted = r, r.URL.Query().Get("requestId"), true
	case e.latest != nil && r.URL.Host == e.latest.URL.Host && r.Header.Get("Authorization") != "":
		e.latest = r
	}
	return true
}

func (e *exchange) refuse(r *http.Request, cause error) (*http.Response, error) {
	e.update(func() { e.failure = cause })
	return refusal(r), nil
}

func refusal(r *http.Request) *http.Response {
	return &http.Response{StatusCode: http.StatusBadRequest, Body: http.NoBody, Request: r}
}

type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}

// abort asks the server to stop the statement until ctx ends, since a request
// that overtakes the statement stops nothing. The driver's own abort would hang
// up on the statement, and so never learn whether it has ended.
func (e *exchange) abort(ctx context.Context, network http.RoundTripper) {
	for ctx.Err() == nil {
		var latest *http.Request
		var id string
		if e.update(func() { latest, id = e.latest, e.id }); latest != nil {
			address := *latest.URL
			address.Path, address.RawQuery = abortPath, "requestId="+gosnowflake.NewUUID().String()
			r, _ := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), strings.NewReader(`{"requestId":"`+id+`"}`)) // its parts are valid
			r.Header = latest.Header.Clone()
			if response, err := network.RoundTrip(r); err == nil {
				_ = response.Body.Close()
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(abortInterval):
		}
	}
}
