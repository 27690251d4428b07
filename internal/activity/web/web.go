// Package web holds the activities that make one HTTP call: WebActivity and
// AzureFunctionActivity. Package httpcall guards where those calls go.
package web

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/activity/httpcall"
	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/value"
)

// Azure's error codes for a call that failed.
const (
	codeWebFailed      = "2108"
	codeFunctionFailed = "3608"
)

// How long Azure waits for a reply.
const (
	webTimeout      = time.Minute
	functionTimeout = 230 * time.Second
)

// The pause between polls grows from the first to the last, unless the server names one.
const (
	firstPause = 250 * time.Millisecond
	lastPause  = 30 * time.Second
)

type call struct {
	env      *activity.Env
	endpoint *httpcall.Endpoint
	method   string
	body     value.Value
	polls    bool
}

// Kind is the WebActivity.
func Kind(env *activity.Env) activity.Task {
	settings := env.Settings
	for _, key := range []string{"datasets", "linkedServices"} {
		if n := settings.Get(key); n.Len() > 0 {
			env.Unsupported(n, "a Web activity that passes '"+key+"' in its body")
		}
	}
	if task := fromSecrets(env); task != nil {
		return task
	}
	options := httpcall.Options{Code: codeWebFailed, Timeout: env.Timeout(settings.Get("httpRequestTimeout"), webTimeout)}
	var endpoint *httpcall.Endpoint
	if address := settings.Get("url"); address.IsNull() && (env.Definition.Get("externalReferences").Exists() || settings.Get("relativeUrl").Exists()) {
		endpoint = httpcall.Below(env, env.Definition, settings.Get("relativeUrl"), options)
	} else {
		endpoint = httpcall.At(env, address, options)
	}
	endpoint.SkipCertificateCheck = env.Bool(settings.Get("disableCertValidation"), endpoint.SkipCertificateCheck)
	c := readCall(env, endpoint)
	endpoint.SignIn(settings.Get("authentication"))
	c.polls = !env.Bool(settings.Get("turnOffAsync"), false)
	return c
}

// FunctionKind is the AzureFunctionActivity. It does not poll: the 202 of a
// durable function is its result.
func FunctionKind(env *activity.Env) activity.Task {
	name := env.Require(env.Settings.Get("functionName"))
	route := name.With(value.Concat(value.String("api/"), name.Value))
	return readCall(env, httpcall.Below(env, env.Definition, route, httpcall.Options{Code: codeFunctionFailed, Timeout: functionTimeout}))
}

func readCall(env *activity.Env, endpoint *httpcall.Endpoint) *call {
	written := env.Require(env.Settings.Get("method"))
	method := env.Choice(written, written.Text(), "GET", "POST", "PUT", "PATCH", "DELETE")
	endpoint.AddHeaders(env.Settings.Get("headers"))
	return &call{env: env, endpoint: endpoint, method: method, body: endpoint.Body(method, env.Settings.Get("body"))}
}

func (c *call) Run(ctx context.Context) (value.Value, error) {
	started := time.Now()
	client, err := c.endpoint.Open(ctx)
	if err != nil {
		return value.Null, err
	}
	reply, err := client.Do(ctx, client.Request(c.method, c.body))
	if err == nil && c.polls {
		reply, err = await(ctx, client, reply)
	}
	if err != nil {
		return value.Null, err
	}
	text, err := reply.Text()
	if !reply.OK() {
		return output(reply, text, started), reply.Rejection(text)
	}
	if err == nil {
		err = c.env.CheckOutputSize(len(text))
	}
	if err != nil {
		return value.Null, err
	}
	return output(reply, text, started), nil
}

// await polls while the reply is 202 and an address to poll is known.
func await(ctx context.Context, client *httpcall.Client, reply *httpcall.Reply) (_ *httpcall.Reply, err error) {
	if reply.Header.Get("Location") == "" {
		return reply, nil
	}
	poll := client.Request(http.MethodGet, value.Null)
	for pause := firstPause; reply.Status == http.StatusAccepted; pause = min(2*pause, lastPause) {
		reply.Close()
		if location := reply.Header.Get("Location"); location != "" {
			if poll.URL, err = httpcall.Resolve(reply.URL, location); err != nil {
				return nil, reply.Failf("answered 202 with a Location that is not a URL; to take that reply as the result, set turnOffAsync")
			}
			poll.Foreign = reply.Foreign
		}
		wait := pause
		if seconds, err := strconv.ParseUint(reply.Header.Get("Retry-After"), 10, 31); err == nil {
			wait = max(firstPause, time.Duration(seconds)*time.Second)
		}
		if err := clock.Sleep(ctx, wait); err != nil {
			return nil, err
		}
		if reply, err = client.Do(ctx, poll); err != nil {
			return nil, accepted(err)
		}
	}
	return reply, nil
}

// accepted says that the work goes on, although asking after it has failed.
func accepted(err error) error {
	if failure, ok := errors.AsType[*activity.Failure](err); ok {
		return activity.Failf(failure.Code, "the call was accepted (202) and may still be at work, but polling it failed: %s", failure.Message)
	}
	return err
}

// output gives an object's own members, or any other body as text, and then the reply's facts.
func output(reply *httpcall.Reply, text string, started time.Time) value.Value {
	var out, headers value.Builder
	parsed, _ := value.Parse([]byte(text)) // null unless it is JSON
	switch {
	case isVault(reply.URL):
		out.Merge(parsed)
		if secret, ok := parsed.Lookup("value"); ok && secret.Kind() == value.KindString {
			out.Set("value", secret.AsSecret())
		}
	case parsed.Kind() == value.KindObject:
		out.Merge(parsed)
	case model.MarkCredentials(parsed).HasSecret():
		out.Set("Response", value.String(text).AsSecret())
	default:
		out.Set("Response", value.String(text))
	}
	for _, name := range slices.Sorted(maps.Keys(reply.Header)) {
		headers.Set(name, value.String(strings.Join(reply.Header[name], ";")))
	}
	return finish(&out, reply.Status, headers.Value(), started)
}

func finish(out *value.Builder, status int, headers value.Value, started time.Time) value.Value {
	out.Set("ADFHttpStatusCodeInResponse", value.String(strconv.Itoa(status))).Set("ADFWebActivityResponseHeaders", headers)
	return model.MarkCredentials(activity.AddBookkeeping(out, started))
}

func (c *call) Preview() string {
	return strings.TrimSpace(c.method + " " + c.endpoint.Name + "\n" + c.body.Redacted().Text())
}
