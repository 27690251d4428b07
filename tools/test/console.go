package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/pipelark/pipelark/tools/internal/servers"
)

// consoleFolder is named like a package, although it holds no Go.
const consoleFolder = "./console"

// testConsole runs the console's tests in Chromium, against a binary built from this checkout.
func testConsole(ctx context.Context, lint bool, tools string, env []string) error {
	if _, err := exec.LookPath("npm"); err != nil {
		return errors.New("the console's tests need Node.js 26; to test only the Go packages, name ./... as the package")
	}
	binary := filepath.Join(tools, "bin", "pipelark")
	npm := func(args ...string) error {
		return execute(ctx, append(env, "PIPELARK_BINARY="+binary), "npm", append(args, "--prefix", consoleFolder)...)
	}
	if err := servers.Chromium(ctx, servers.Options{Tools: tools, Log: os.Stderr}); err != nil {
		return err
	}
	if err := npm("ci"); err != nil {
		return err
	}
	if err := execute(ctx, nil, "go", "build", "-o", filepath.Dir(binary)+"/", "./cmd/pipelark"); err != nil {
		return err
	}
	var findings error
	if lint {
		findings = npm("run", "lint")
	}
	return errors.Join(findings, npm("test"))
}
