//go:build unix

package faulttest

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

var buildDir string

func TestMain(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(buildDir)
}

var binary = sync.OnceValues(func() (path string, err error) {
	if given := os.Getenv("PIPELARK_TEST_BINARY"); given != "" {
		return given, nil
	}
	// go test keeps a result until a folder that the test has listed changes.
	_ = filepath.WalkDir("..", func(string, fs.DirEntry, error) error { return nil })
	if buildDir, err = os.MkdirTemp("", "pipelark-"); err != nil {
		return "", err
	}
	path = filepath.Join(buildDir, "pipelark")
	if output, err := exec.Command("go", "build", "-o", path, "../../cmd/pipelark").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return path, nil
})

// A process is a pipelark command. It is killed when its test ends.
type process struct {
	api    // set by ready
	lab    *lab
	cmd    *exec.Cmd
	output string // the file of all that it prints
	exited chan struct{}
}

// launch starts a command in the factory's folder, and does not wait for anything.
func (l *lab) launch(args ...string) *process {
	l.Helper()
	return l.launchWith(func(*exec.Cmd) {}, args...)
}

func (l *lab) launchWith(adjust func(*exec.Cmd), args ...string) *process {
	l.Helper()
	path, err := binary()
	l.must(err)
	output, err := os.CreateTemp(l.dir, args[0]+"-*.log")
	l.must(err)
	defer output.Close()
	p := &process{lab: l, cmd: exec.Command(path, args...), output: output.Name(), exited: make(chan struct{})}
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PIPELARK_") || strings.HasPrefix(v, "TEMPORAL_") })
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = l.factory, slices.Concat(inherited, l.env), output, output
	adjust(p.cmd)
	l.must(p.cmd.Start())
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // ProcessState has the answer
	}()
	l.Cleanup(p.kill)
	l.processes = append(l.processes, p)
	return p
}

// start launches serve or worker with the lab's flags, on a free port.
func (l *lab) start(command string, flags ...string) *process {
	l.Helper()
	return l.launch(slices.Concat([]string{command, "--listen=127.0.0.1:0", "--log-level=debug", "--max-sessions=8"}, l.flags, flags)...)
}

func (l *lab) serve(flags ...string) *process  { return l.start("serve", flags...).ready() }
func (l *lab) worker(flags ...string) *process { return l.start("worker", flags...).ready() }

var announcement = regexp.MustCompile(`msg=(?:serving|working) url=(\S+) `)

// ready waits until the process takes calls.
func (p *process) ready() *process {
	p.lab.Helper()
	p.api = api{p.lab, p.awaitLine(announcement)[1]}
	return p
}

// awaitLine waits until the process has printed something, and returns the submatches.
func (p *process) awaitLine(pattern *regexp.Regexp) (found []string) {
	p.lab.Helper()
	p.lab.await("a line with "+pattern.String(), func() bool {
		gone := p.gone()
		if found = pattern.FindStringSubmatch(p.log()); found == nil && gone {
			p.lab.Fatalf("%s ended without a line with %s:\n%s", p.cmd.Args[1], pattern, p.log())
		}
		return found != nil
	})
	return found
}

func (p *process) log() string {
	text, err := os.ReadFile(p.output)
	p.lab.must(err)
	return string(text)
}

func (p *process) gone() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) signal(s syscall.Signal) {
	p.lab.Helper()
	if err := p.cmd.Process.Signal(s); err != nil {
		p.lab.Fatalf("%s cannot be sent '%s': %v\n%s", p.cmd.Args[1], s, err, p.log())
	}
}

func (p *process) pause()  { p.signal(syscall.SIGSTOP) }
func (p *process) resume() { p.signal(syscall.SIGCONT) }

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.exited
}

// crash kills a process that must have lived until now.
func (p *process) crash() {
	p.lab.Helper()
	p.signal(syscall.SIGKILL)
	<-p.exited
}

// askToStop returns once the process has begun to drain.
func (p *process) askToStop() {
	p.lab.Helper()
	p.signal(syscall.SIGTERM)
	p.awaitLine(regexp.MustCompile(`msg=draining`))
}

func (p *process) stop() {
	p.lab.Helper()
	p.askToStop()
	p.wantExit(0, "")
}

func (p *process) wantExit(status int, words string) {
	p.lab.Helper()
	p.lab.await("the end of "+p.cmd.Args[1], p.gone)
	if got := p.cmd.ProcessState.ExitCode(); got != status || !strings.Contains(p.log(), words) {
		p.lab.Fatalf("%v ended with %d, want %d and %q:\n%s", p.cmd.Args[1:], got, status, words, p.log())
	}
}

// is reports whether history means this process by a host's name.
func (p *process) is(host string) bool {
	return strings.HasSuffix(host, fmt.Sprint("/", p.cmd.Process.Pid))
}
