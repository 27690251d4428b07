package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/value"
)

const (
	// How long a command has to end by itself after it is interrupted.
	commandGrace = 3 * time.Second

	// How much of the end of a failed command's standard error is kept.
	keptErrorBytes = 4 << 10
)

// runCommand gives the program the activity's input as JSON, and reads its
// output as JSON. No shell is involved.
func (s stub) runCommand(ctx context.Context, input value.Value) (value.Value, error) {
	output, stderr := &boundedOutput{}, &tail{}
	cmd := exec.CommandContext(ctx, s.Command[0], s.Command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s.Dir, output, stderr, commandGrace
	cmd.Stdin = bytes.NewReader(input.AppendJSON(nil))
	cmd.Env = append(cmd.Environ(),
		"PIPELARK_ACTIVITY="+s.a.step.Name, "PIPELARK_PIPELINE="+s.a.pipeline.Name, "PIPELARK_RUN_ID="+s.a.run.id)
	cmd.Cancel = func() error {
		if cmd.Process.Signal(os.Interrupt) != nil {
			return cmd.Process.Kill() // Windows cannot interrupt another process
		}
		return nil
	}
	err := cmd.Run()
	switch {
	case output.overflowed:
		return value.Null, activity.ErrOutputTooLarge
	case err != nil && ctx.Err() != nil:
		return value.Null, context.Cause(ctx)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return value.Null, activity.Failf(codeStub, "the stub's command %s failed: %s", s.Command[0],
			strings.TrimSpace(err.Error()+"\n"+strings.ToValidUTF8(string(*stderr), "")))
	}
	parsed, err := value.Parse([]byte(cmp.Or(strings.TrimSpace(output.text.String()), "{}")))
	if err != nil {
		return value.Null, activity.Failf(codeStub, "the stub's command %s printed something other than one JSON value: %v; send its logs to standard error", s.Command[0], err)
	}
	return parsed, nil
}

type boundedOutput struct {
	text       strings.Builder
	overflowed bool
}

func (b *boundedOutput) Write(p []byte) (int, error) {
	if b.overflowed = b.text.Len()+len(p) > value.MaxBytes; b.overflowed {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(p)
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-keptErrorBytes):]
	return len(p), nil
}
