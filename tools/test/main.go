// Command test runs the project's tests against throwaway servers.
//
//	go run ./tools/test [-lint] [-race] [-servers postgres,mysql,blob,duckdb,temporal] [go test arguments]
//
// It installs what is missing, into .tools where it can, and gives the tests
// each server as PIPELARK_TEST_<SERVER>_URL. A variable that is already set is
// used as it is.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const lintVersion = "v2.16.0"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Args[1:])
	interrupted := ctx.Err() != nil
	stop()
	switch {
	case interrupted:
		os.Exit(130)
	case err != nil:
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	if o.help {
		fmt.Print(usage)
		return nil
	}
	module, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return fmt.Errorf("find the project's folder: %w", err)
	}
	if err := os.Chdir(strings.TrimSpace(string(module))); err != nil {
		return err
	}
	tools, err := filepath.Abs(".tools")
	if err != nil {
		return err
	}

	// The tests run after a finding too, so that one run shows all that is wrong.
	var findings error
	if o.lint && len(o.goTest) > 0 {
		findings = lint(ctx, tools)
	}
	env, stopServers, err := startServers(ctx, o.servers, tools)
	if err == nil && o.console {
		findings = errors.Join(findings, testConsole(ctx, o.lint, tools, env))
	}
	if err == nil && len(o.goTest) > 0 {
		err = execute(ctx, env, "go", append([]string{"test", "-timeout=30m"}, o.goTest...)...)
	}
	return errors.Join(findings, err, stopServers())
}

func lint(ctx context.Context, tools string) error {
	bin := filepath.Join(tools, "golangci-lint-"+lintVersion)
	linter := filepath.Join(bin, "golangci-lint")
	if _, err := exec.LookPath(linter); err != nil {
		fmt.Fprintln(os.Stderr, "golangci-lint is missing: building it into", bin)
		const source = "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@" + lintVersion
		if err := execute(ctx, []string{"GOBIN=" + bin}, "go", "install", source); err != nil {
			return err
		}
	}
	return execute(ctx, nil, linter, "run", "--allow-parallel-runners", "./...")
}

// execute runs a program in the foreground, with more variables.
func execute(ctx context.Context, env []string, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 5 * time.Second
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s %s: %w", filepath.Base(program), args[0], err)
	}
	return nil
}
