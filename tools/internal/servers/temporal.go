package servers

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Temporal starts Temporal's development server, which keeps everything in memory.
// The server's URL is its HOST:PORT, or empty if it cannot be had.
func Temporal(ctx context.Context, o Options) (*Server, error) {
	temporal := program{title: "Temporal", names: []string{"temporal"}, conda: "temporalio-cli"}
	if _, found := temporal.find(filepath.Join(o.Tools, temporal.conda)); !found && !onPath("micromamba") {
		fmt.Fprintln(o.Log, "Temporal is missing and Debian has no package of it: its tests are skipped")
		return new(Server), nil
	}
	return start(ctx, o, temporal, func(s *Server, path string) error {
		s.URL = s.address()
		// The user's own settings must not lead either command to another server.
		command := func(args ...string) *exec.Cmd {
			return exec.Command(path, append(args, "--disable-config-env", "--disable-config-file", "--env-file", filepath.Join(s.dir, "none.yaml"))...)
		}
		// The web UI would look for newer releases, and so would the server without this variable.
		server := command("server", "start-dev", "--headless", "--ip", loopback, "--port", s.port)
		server.Env = append(os.Environ(), "TEMPORAL_VERSION_CHECK_DISABLED=1")
		return s.serve(ctx, server, os.Kill, func() bool {
			return s.listening() && command("workflow", "count", "--address", s.URL).Run() == nil
		})
	})
}
