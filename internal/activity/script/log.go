package script

import (
	"bufio"
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/filestore"
	"github.com/pipelark/pipelark/internal/value"
)

const (
	logFolder = "scriptactivity-logs"
	logFile   = "script.log"
)

// logSettings say where the server's messages go. By default they are dropped.
type logSettings struct {
	env      *activity.Env
	toOutput bool
	store    *connect.Store
	folder   string
}

func readLogSettings(env *activity.Env) logSettings {
	settings := env.Settings.Get("logSettings")
	if settings.IsNull() {
		return logSettings{}
	}
	if env.Choice(settings.Get("logDestination"), "ActivityOutput", "ActivityOutput", "ExternalStore") == "ActivityOutput" {
		return logSettings{toOutput: true}
	}
	location := env.Require(settings.Get("logLocationSettings"))
	if location.IsNull() {
		return logSettings{}
	}
	return logSettings{env: env, store: env.Store(location), folder: strings.TrimSpace(env.String(location.Get("path")))}
}

// A log takes the messages of one attempt.
type log struct {
	logSettings

	lines []string
	bytes int

	path  string
	draft filestore.Draft
	file  *bufio.Writer
	err   error
	done  func()
}

func (s logSettings) open(ctx context.Context) *log {
	l := &log{logSettings: s}
	if s.store == nil {
		return l
	}
	storing, done := clock.Outlast(ctx, activity.LogGrace)
	l.done = done

	// Not path.Join for the user's part: the store must see a ".." to refuse it.
	l.path = strings.TrimLeft(strings.TrimRight(s.folder, "/")+"/", "/") + path.Join(logFolder, strings.ReplaceAll(s.env.Name, "/", "_"), s.env.RunID(), logFile)
	var files filestore.Store
	if files, l.err = s.store.Files(storing); l.err == nil {
		l.draft, l.err = files.Create(storing, l.path)
		l.file = bufio.NewWriter(l.draft)
	}
	return l
}

func (l *log) add(text string) {
	switch {
	case l.store != nil && l.err == nil:
		_, l.err = l.file.WriteString(l.env.Mask(text) + "\n")
	case l.toOutput && l.bytes <= value.MaxBytes: // just past the limit is enough for the output to be refused
		l.lines, l.bytes = append(l.lines, text), l.bytes+len(text)+1
	}
}

// take returns the lines for the activity's output since it was last called.
func (l *log) take() []string {
	lines := l.lines
	l.lines = nil
	return lines
}

// close returns where the log was stored, if anywhere. As in Azure, a failure
// to store it does not fail the activity.
func (l *log) close() string {
	if l.store == nil {
		return ""
	}
	defer l.done()
	if l.draft != nil {
		defer l.draft.Abort()
	}
	if l.err == nil {
		l.err = cmp.Or(l.file.Flush(), l.draft.Commit())
	}
	if l.err != nil {
		l.env.Warnf("the log could not be stored in '%s': %v", l.store.Name, l.err)
		return ""
	}
	return l.path
}
