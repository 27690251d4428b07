package main

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/pipelark/pipelark/tools/internal/servers"
)

// A lab is one workload's folder, with the programs to time. After a step has
// failed, the later ones do nothing, and err says why.
type lab struct {
	ctx    context.Context
	binary string
	server *servers.Server
	tools  servers.Options // for what else a workload needs
	dir    string
	err    error
}

// A sample is one run of a process.
type sample struct {
	took   time.Duration
	memory int64 // the peak, in bytes; 0 where the system does not say
	output string
}

// then adds a process that ran after this one.
func (s sample) then(next sample) sample {
	return sample{took: s.took + next.took, memory: max(s.memory, next.memory)}
}

func (l *lab) run(program string, args ...string) sample {
	if l.err != nil {
		return sample{}
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(l.ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = l.dir, &stdout, &stderr
	started := time.Now()
	if err := cmd.Run(); err != nil {
		l.err = fmt.Errorf("%s: %w\n%s%s", filepath.Base(program), err, &stdout, &stderr)
		return sample{}
	}
	return sample{took: time.Since(started), memory: peakMemory(cmd.ProcessState), output: stdout.String()}
}

// pipeline runs the folder's pipeline P on the server.
func (l *lab) pipeline(args ...string) sample {
	return l.run(l.binary, append([]string{"run", "P", "--db", l.server.URL}, args...)...)
}

func (l *lab) psql(args ...string) sample {
	return l.run(filepath.Join(l.server.Bin, "psql"), append([]string{"-XAtq", "-v", "ON_ERROR_STOP=1", l.server.URL}, args...)...)
}

// expect checks the answer to a query.
func (l *lab) expect(query, want string) {
	if got := strings.TrimSpace(l.psql("-c", query).output); got != want && l.err == nil {
		l.err = fmt.Errorf("%s gave %q, want %q", query, got, want)
	}
}

// expectOutput checks that a process printed some text.
func (l *lab) expectOutput(s sample, want string) sample {
	if !strings.Contains(s.output, want) && l.err == nil {
		l.err = fmt.Errorf("the output lacks %q:\n%s", want, s.output)
	}
	return s
}

func (l *lab) write(name, text string) {
	path := filepath.Join(l.dir, name)
	if l.err == nil {
		l.err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if l.err == nil {
		l.err = os.WriteFile(path, []byte(text), 0o600)
	}
}

type object = map[string]any

// define writes a resource into a folder of the factory, such as "pipeline".
func (l *lab) define(folder, name string, properties object) {
	text, err := json.Marshal(object{"name": name, "properties": properties})
	if l.err == nil {
		l.err = err
	}
	l.write(filepath.Join(folder, name+".json"), string(text))
}
