package source

import (
	"context"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/activity/fileset"
	"github.com/pipelark/pipelark/internal/activity/httpcall"
	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/dotnet"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/value"
)

// A rest is the pages of a REST service, each a JSON document.
type rest struct {
	webRequest
	rules    pageRules
	interval time.Duration
}

func prepareREST(env *activity.Env, settings, dataset jsontree.Node) *rest {
	r := &rest{
		webRequest: readWebRequest(env, settings, dataset),
		rules:      readPageRules(env, settings.Get("paginationRules").Or(dataset.Get("typeProperties", "paginationRules"))),
	}
	if n := settings.Get("requestInterval"); n.Text() != "" && !n.IsPending() {
		var ok bool
		if r.interval, ok = dotnet.ParseTimeSpan(n.Text()); !ok {
			env.Mismatch(n, "a time as [days.]hh:mm:ss[.fff]")
		}
	}
	return r
}

func (r *rest) Streams(ctx context.Context) iter.Seq2[fileset.Stream, error] {
	return func(yield func(fileset.Stream, error) bool) {
		if err := r.pages(ctx, yield); err != nil {
			yield(fileset.Stream{}, err)
		}
	}
}

func (r *rest) pages(ctx context.Context, yield func(fileset.Stream, error) bool) error {
	client, err := r.endpoint.Open(ctx)
	if err != nil {
		return err
	}
	if client.Header.Get("Accept") == "" {
		client.Header.Set("Accept", "application/json")
	}
	p, err := newPager(r.rules, client.Address, client.Request(r.method, r.body))
	for more := err == nil; more; {
		reply, failed := client.Fetch(ctx, p.request)
		if failed != nil {
			return fmt.Errorf("page %d: %w", p.number, failed)
		}
		name := fmt.Sprintf("page %d of %s", p.number, r.endpoint.Name)
		got, content, failed := r.receive(reply)
		wanted := failed == nil && reply.Status != http.StatusNoContent &&
			yield(fileset.Stream{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(content), nil }}, nil)
		if reply.Close(); !wanted {
			return failed
		}
		if more, err = p.advance(got); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if more && clock.Sleep(ctx, r.interval) != nil {
			return context.Cause(ctx)
		}
	}
	return err
}

// receive holds a page in memory only if a rule looks into it.
func (r *rest) receive(reply *httpcall.Reply) (page, io.Reader, error) {
	if !r.rules.readBodies() {
		content, err := reply.UTF8()
		return page{Reply: reply}, content, err
	}
	text, err := reply.Text()
	got := page{Reply: reply, text: text}
	if err == nil && strings.TrimSpace(text) != "" {
		if got.body, err = value.Parse([]byte(text)); err != nil {
			err = reply.Failf("answered with something other than one JSON value (%v); read other formats with an HTTP dataset", err)
		}
	}
	return got, strings.NewReader(text), err
}
