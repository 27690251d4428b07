//go:build unix

package faulttest

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// An api is the address of a process.
type api struct {
	lab *lab
	url string
}

// call returns the status 0 if there was no whole answer.
func (a api) call(ctx context.Context, method, path, body string) (status int, reply string) {
	request, _ := http.NewRequestWithContext(ctx, method, a.url+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+a.lab.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(text)
}

func (a api) status(path string) int {
	status, _ := a.call(a.lab.Context(), http.MethodGet, path, "")
	return status
}

// offer asks for a run. If it is accepted, the audit will look for it.
func (a api) offer(ctx context.Context, pipeline string) (id string, status int, reply string) {
	body := fmt.Sprintf(`{"pipelineName": %q, "parameters": {"password": %q}}`, pipeline, secretParameter)
	status, reply = a.call(ctx, http.MethodPost, "/api/runs", body)
	var accepted struct {
		ID string `json:"runId"`
	}
	if status/100 == 2 && json.Unmarshal([]byte(reply), &accepted) == nil {
		a.lab.mu.Lock()
		defer a.lab.mu.Unlock()
		a.lab.accepted = append(a.lab.accepted, accepted.ID)
	}
	return accepted.ID, status, reply
}

func (a api) run(pipeline string) (id string) {
	a.lab.Helper()
	id, status, reply := a.offer(a.lab.Context(), pipeline)
	if id == "" {
		a.lab.Fatalf("%s was refused with %d: %s", pipeline, status, reply)
	}
	return id
}

func (a api) wantUnavailable() {
	a.lab.Helper()
	if _, status, reply := a.offer(a.lab.Context(), "Chain"); status != http.StatusServiceUnavailable {
		a.lab.Errorf("a new run got %d, want 503: %s", status, reply)
	}
	if ready, alive := a.status("/readyz"), a.status("/healthz"); ready != http.StatusServiceUnavailable || alive != http.StatusOK {
		a.lab.Errorf("/readyz gave %d and /healthz %d, want 503 and 200", ready, alive)
	}
}

var unfinishedGauge = regexp.MustCompile(`(?m)^pipelark_runs_(?:queued|in_progress) (\d+)$`)

func (a api) unfinished(ctx context.Context) (runs int) {
	_, metrics := a.call(ctx, http.MethodGet, "/metrics", "")
	for _, gauge := range unfinishedGauge.FindAllStringSubmatch(metrics, -1) {
		n, _ := strconv.Atoi(gauge[1])
		runs += n
	}
	return runs
}

// load asks for runs of every kind until it is stopped. It keeps the backlog bounded,
// so that a slow machine gets no more than it can finish.
func (a api) load(random *rand.Rand, backlog int) (stop func()) {
	ctx, cancel := context.WithCancel(a.lab.Context())
	var loading sync.WaitGroup
	loading.Go(func() {
		for ctx.Err() == nil {
			if a.unfinished(ctx) < backlog {
				if id, status, reply := a.offer(ctx, variety[random.IntN(len(variety))]); id == "" && status != 0 {
					a.lab.Errorf("a run was refused with %d: %s", status, reply)
				}
			}
			time.Sleep(time.Duration(random.IntN(50)) * time.Millisecond)
		}
	})
	stop = func() {
		cancel()
		loading.Wait()
	}
	a.lab.Cleanup(stop)
	return stop
}
