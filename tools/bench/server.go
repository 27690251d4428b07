package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	token   = "benchmark"
	factory = "/subscriptions/s/resourceGroups/g/providers/Microsoft.DataFactory/factories/f"
	always  = `"lastUpdatedAfter": "2000-01-01T00:00:00Z", "lastUpdatedBefore": "2100-01-01T00:00:00Z"`
)

// A service is a running `pipelark serve`.
type service struct {
	url    string
	client *http.Client
}

// serving starts the lab's factory as a service, and times some work with it.
func (l *lab) serving(work func(service) (time.Duration, error), args ...string) (s sample) {
	if l.err != nil {
		return s
	}
	var log bytes.Buffer
	cmd := exec.CommandContext(l.ctx, l.binary, append([]string{"serve", "--listen", "127.0.0.1:0", "--db", l.server.URL}, args...)...)
	cmd.Dir, cmd.Stderr, cmd.Env = l.dir, &log, append(os.Environ(), "PIPELARK_TOKEN="+token)
	stdout, err := cmd.StdoutPipe()
	if l.err = cmp.Or(err, cmd.Start()); l.err != nil {
		return s
	}
	link, err := bufio.NewReader(stdout).ReadString('\n')
	if err == nil {
		client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
		s.took, err = work(service{strings.TrimRight(link, "/\n"), client})
		client.CloseIdleConnections()
	}
	if err = cmp.Or(err, cmd.Process.Signal(os.Interrupt), cmd.Wait()); err != nil {
		l.err = fmt.Errorf("serve: %w\n%s", err, log.Bytes()[max(0, log.Len()-2000):])
	}
	s.memory = peakMemory(cmd.ProcessState)
	return s
}

// call posts a body, or gets the path if there is none.
func (s service) call(path, body string, reply any) error {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return cmp.Or(err, fmt.Errorf("%s answered %s: %s", path, response.Status, text))
	}
	return json.Unmarshal(text, reply)
}

func (s service) createRun(pipeline, arguments string) (string, error) {
	var reply struct {
		ID string `json:"runId"`
	}
	err := s.call(factory+"/pipelines/"+pipeline+"/createRun", arguments, &reply)
	return reply.ID, err
}

// countRuns returns the length of the first page of Data Factory's list of runs.
func (s service) countRuns(operand, operator string, values ...string) (int, error) {
	var reply struct {
		Value []struct{} `json:"value"`
	}
	filter := ""
	if operand != "" {
		filter = fmt.Sprintf(`{"operand": %q, "operator": %q, "values": ["%s"]}`, operand, operator, strings.Join(values, `", "`))
	}
	err := s.call(factory+"/queryPipelineRuns", `{`+always+`, "filters": [`+filter+`]}`, &reply)
	return len(reply.Value), err
}

// awaitRuns returns once every run has ended, and fails unless all have succeeded.
func (s service) awaitRuns() error {
	for unfinished := 1; unfinished > 0; {
		time.Sleep(10 * time.Millisecond)
		var err error
		if unfinished, err = s.countRuns("Status", "In", "Queued", "InProgress"); err != nil {
			return err
		}
	}
	if others, err := s.countRuns("Status", "In", "Failed", "Cancelled"); err != nil || others > 0 {
		return cmp.Or(err, fmt.Errorf("%d runs did not succeed", others))
	}
	return nil
}
