package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

var errInterrupted = errors.New("the run was interrupted")

// interruptible returns a context that the first Ctrl-C ends, so that work can
// be stopped on the servers. The second ends the process.
func interruptible() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A reader that goes away must not kill a run between two statements.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		<-signals
		cancel(errInterrupted)
		awaitAnother(signals, time.After(time.Second))
		time.AfterFunc(time.Second, func() { os.Exit(exitInterrupted) }) // nobody may be reading
		fmt.Fprintln(os.Stderr, "Stopped without waiting. Work that was under way may still take effect; 'pipelark runs' shows how far it came.")
		os.Exit(exitInterrupted)
	}()
	return ctx, func() { signal.Stop(signals) }
}

// awaitAnother passes over the echoes of a signal: timeout(1) and a closing
// terminal send theirs twice, and exiting on that would leave SQL running.
func awaitAnother(signals <-chan os.Signal, echoesEnd <-chan time.Time) {
	for {
		select {
		case <-signals:
		case <-echoesEnd:
			<-signals
			return
		}
	}
}
