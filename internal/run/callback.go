package run

import (
	"cmp"
	"context"
	"errors"

	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/value"
)

// ErrSignature means that a callback's address is not one that a run gave out.
var ErrSignature = errors.New("the callback's address is not valid")

// A callback reaches its attempt through the journal, since any server may get the call.
type callback struct{ *attempt }

func callbackPath(run, attempt string) string { return "/callbacks/" + run + "/" + attempt }

func callbackBox(attempt string) string { return "callback/" + attempt }

// URL implements [activity.Callback].
func (c callback) URL() value.Value {
	host, path := c.run.host, callbackPath(c.run.id, c.RunID())
	return value.Concat(value.String(cmp.Or(host.URL, c.run.start.Server)+path+"/"), value.String(host.Key.Sign(path)).AsSecret())
}

// Await implements [activity.Callback].
func (c callback) Await(ctx context.Context) (value.Value, error) {
	for {
		// It looks once even if it is out of time, as the call may have come while no process carried the run.
		box, err := c.run.host.unseal(context.WithoutCancel(ctx), c.run.id, callbackBox(c.RunID()))
		if _, hindered := errors.AsType[hindrance](err); hindered || box.Len() > 0 {
			return box.Get("body"), err
		}
		if err := clock.Sleep(ctx, pollInterval); err != nil {
			return value.Null, err
		}
	}
}

// Signed reports whether a run gave out a callback's address.
func (h *Host) Signed(run, attempt, signature string) bool {
	return h.Key.Signed(callbackPath(run, attempt), signature)
}

// CallBack stores the answer that an attempt waits for.
func (h *Host) CallBack(ctx context.Context, run, attempt, signature string, body value.Value) error {
	if !h.Signed(run, attempt, signature) {
		return ErrSignature
	}
	return h.Store.Keep(ctx, run, *h.seal(run, callbackBox(attempt), new(value.Builder).Set("body", body).Value()))
}
