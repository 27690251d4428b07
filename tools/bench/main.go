// Bench times Pipelark beside PostgreSQL's own clients.
//
// It builds the command, starts a throwaway PostgreSQL with default settings,
// and runs each workload and its floor in turn as whole processes, with history
// on. Results are checked. pgloader and Airflow are timed too, if they are on PATH.
//
// Arguments choose workloads by name, or by a part of it on one side of its
// slash. Without any, the main set is run; -wide runs the second set.
//
//	go run ./tools/bench [-runs N] [-slow] [-wide] [-scale N] [-binary FILE] [W1 arrays to-csv ...]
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

func workloads(size scale) []workload {
	return slices.Concat(scriptWorkloads(), copyWorkloads(size), []workload{checkWorkload()}, serveWorkloads(), []workload{consoleWorkload()})
}

// A choice is what the command line asks for.
type choice struct {
	binary     string
	names      []string
	runs       int
	scale      float64
	wide, slow bool
}

func main() {
	var c choice
	flag.IntVar(&c.runs, "runs", 0, "time each workload this often, in place of its own number")
	flag.BoolVar(&c.wide, "wide", false, "run the second set: other tables, formats and paths")
	flag.Float64Var(&c.scale, "scale", 1, "make the tables and folders this many times as large")
	flag.BoolVar(&c.slow, "slow", false, "also time peers where they take minutes")
	flag.StringVar(&c.binary, "binary", "", "time this executable, in place of the checkout's")
	flag.Parse()
	c.names = flag.Args()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := benchmark(ctx, c)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (c choice) workloads() ([]workload, error) {
	usual, wide := workloads(scale(c.scale)), wideWorkloads(scale(c.scale))
	switch {
	case len(c.names) > 0:
	case c.wide:
		return wide, nil
	default:
		return usual, nil
	}
	var chosen []workload
	for _, name := range c.names {
		named := slices.DeleteFunc(slices.Concat(usual, wide), func(w workload) bool {
			return !strings.Contains(strings.ToLower("/"+w.name+"/"), strings.ToLower("/"+name+"/"))
		})
		if chosen = append(chosen, named...); len(named) == 0 {
			return nil, fmt.Errorf("no workload is named %s", name)
		}
	}
	return chosen, nil
}

// command returns the executable to time, which it builds in dir unless one was given.
func (c choice) command(ctx context.Context, dir string) (string, error) {
	if c.binary != "" {
		return filepath.Abs(c.binary)
	}
	built, installed := filepath.Join(dir, "built"), filepath.Join(dir, "installed")
	build := exec.CommandContext(ctx, "go", "build", "-o", filepath.Join(built, "pipelark"), "./cmd/pipelark")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return "", fmt.Errorf("building, which works only from the top of the checkout: %w", err)
	}
	// Linux may count most of a file that the linker has just written as the process's memory.
	return filepath.Join(installed, "pipelark"), os.CopyFS(installed, os.DirFS(built))
}

func benchmark(ctx context.Context, c choice) (err error) {
	chosen, err := c.workloads()
	if err != nil {
		return err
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

	binary, err := c.command(ctx, dir)
	if err != nil {
		return err
	}
	server, err := servers.Postgres(ctx, servers.Options{Tools: tools, Log: os.Stderr, Durable: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()

	peers := slices.DeleteFunc(installedPeers(), func(p peer) bool {
		return !slices.ContainsFunc(chosen, func(w workload) bool { return w.rival.peer == p })
	})
	heading := []string{"", "Workload", "Pipelark", "Floor", "Ratio", "Target", "Peak memory"}
	for _, p := range peers {
		heading = append(heading, p.name)
	}
	fmt.Println(line(heading) + "\n|" + strings.Repeat("---|", len(heading)))
	for _, w := range chosen {
		if c.runs > 0 {
			w.runs = c.runs
		}
		if w.rival.slow && !c.slow {
			w.rival = rival{}
		}
		l := &lab{ctx: ctx, binary: binary, server: server, tools: servers.Options{Tools: tools, Log: os.Stderr}, dir: filepath.Join(dir, w.name)}
		cells, err := w.measure(l, peers)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		fmt.Println(line(cells))
	}
	return nil
}

func line(cells []string) string {
	return strings.ReplaceAll("| "+strings.Join(cells, " | ")+" |", "  ", " ")
}
