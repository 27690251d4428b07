package web

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/activity/httpcall"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/value"
)

// How long Azure waits to be called back.
const callbackTimeout = 10 * time.Minute

type hook struct {
	*call
	timeout       time.Duration
	reportsStatus bool
}

// HookKind is the WebHook activity: it posts an address, and ends when that is called.
func HookKind(env *activity.Env) activity.Task {
	settings := env.Settings
	if env.Callback == nil {
		env.Unsupported(env.Definition.Get("type"), "a WebHook outside 'pipelark serve', since only a server can take its callback")
		return nil
	}
	endpoint := httpcall.At(env, settings.Get("url"), httpcall.Options{Code: codeWebFailed, Timeout: webTimeout})
	endpoint.AddHeaders(settings.Get("headers"))
	endpoint.SignIn(settings.Get("authentication"))
	body := settings.Get("body")
	if parsed, err := value.Parse([]byte(body.Text())); body.Kind() == value.KindString && err == nil {
		if body.HasSecret() {
			parsed = parsed.AsSecret()
		}
		body = body.With(parsed)
	}
	if body.Kind() != value.KindObject && !body.IsPending() && !body.IsNull() && (body.Kind() != value.KindString || body.Text() != "") {
		env.Mismatch(body, "a JSON object, to which callBackUri can be added")
	}
	return &hook{
		call:          &call{env: env, endpoint: endpoint, method: env.Choice(settings.Get("method"), http.MethodPost, http.MethodPost), body: body.Value},
		timeout:       env.Timeout(settings.Get("timeout"), callbackTimeout),
		reportsStatus: env.Bool(settings.Get("reportStatusOnCallBack"), false),
	}
}

func (h *hook) Timeout() time.Duration { return h.timeout }

func (h *hook) Run(ctx context.Context) (value.Value, error) {
	client, err := h.endpoint.Open(ctx)
	if err != nil {
		return value.Null, err
	}
	address := h.env.Callback.URL()
	h.env.Connections.Reveal(address)
	reply, err := client.Fetch(ctx, client.Request(h.method, new(value.Builder).Merge(h.body).Set("callBackUri", address).Value()))
	if err != nil {
		return value.Null, err
	}
	reply.Close()
	return value.Null, nil
}

func (h *hook) Await(ctx context.Context) (value.Value, error) {
	body, err := h.env.Callback.Await(ctx)
	if body = model.MarkCredentials(body); err != nil || !h.reportsStatus {
		return body, err
	}
	output, failure := body.Get("Output"), body.Get("Error")
	if status, _ := strconv.Atoi(body.Get("StatusCode").Text()); status >= http.StatusBadRequest {
		return output, &activity.Failure{
			Code:    cmp.Or(failure.Get("ErrorCode").Redacted().Text(), strconv.Itoa(status)),
			Message: cmp.Or(failure.Get("Message").Redacted().Text(), "the callback reported the status "+strconv.Itoa(status)),
		}
	}
	return output, nil
}
