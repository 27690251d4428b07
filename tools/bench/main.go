// Bench times Pipelark beside PostgreSQL's own clients.
//
// It builds the command, starts a throwaway PostgreSQL with default settings,
// and runs each workload and its floor in turn as whole processes, with history
// on. Every run's result is checked. Arguments choose workloads by name.
//
//	go run ./tools/bench [-runs N] [W1 W2 ...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pipelark/pipelark/tools/internal/servers"
)

func workloads() []workload {
	return slices.Concat(scriptWorkloads(), copyWorkloads(), []workload{checkWorkload()}, serveWorkloads())
}

func main() {
	runs := flag.Int("runs", 0, "time each workload this often, in place of its own number")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := benchmark(ctx, flag.Args(), *runs)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func benchmark(ctx context.Context, names []string, runs int) (err error) {
	chosen := slices.DeleteFunc(workloads(), func(w workload) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, w.name) })
	})
	if len(chosen) < len(names) {
		return fmt.Errorf("not all of %v are workloads", names)
	}
	tools, err := filepath.Abs(".tools")
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "pipelark-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	binary := filepath.Join(dir, "pipelark")
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, "./cmd/pipelark")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return fmt.Errorf("building, which works only from the top of the checkout: %w", err)
	}
	server, err := servers.Postgres(ctx, servers.Options{Tools: tools, Log: os.Stderr, Durable: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()

	fmt.Println("| | Workload | Pipelark | Floor | Ratio | Target | Peak memory |\n|---|---|---|---|---|---|---|")
	for _, w := range chosen {
		if runs > 0 {
			w.runs = runs
		}
		l := &lab{ctx: ctx, binary: binary, server: server, dir: filepath.Join(dir, w.name)}
		line, err := w.measure(l)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		fmt.Println(line)
	}
	return nil
}
