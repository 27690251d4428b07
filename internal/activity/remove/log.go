package remove

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/activity/fileset"
	"github.com/pipelark/pipelark/internal/clock"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/filestore"
)

const defaultLogFolder = "deleteactivity-logs"

// logSettings say where the list of what was deleted goes.
type logSettings struct {
	env    *activity.Env
	store  *connect.Store
	folder string
}

func readLogSettings(env *activity.Env) *logSettings {
	if !env.Bool(env.Settings.Get("enableLogging"), false) {
		return nil
	}
	location := env.Require(env.Settings.Get("logStorageSettings"))
	if location.IsNull() {
		return nil
	}
	return &logSettings{env: env, store: env.Store(location), folder: cmp.Or(fileset.Path(env, location.Get("path")), defaultLogFolder)}
}

// record does work that notes each deletion, and returns where the notes were
// stored. The work does not start unless the log can.
func (s *logSettings) record(ctx context.Context, work func(note func(filestore.Entry, error)) error) (string, error) {
	storing, done := clock.Outlast(ctx, activity.LogGrace)
	defer done()
	name := path.Join(s.folder, s.env.RunID(), s.env.RunID()+".csv")
	failed := func(err error) error { return fmt.Errorf("the log cannot be stored in '%s': %w", s.store.Name, err) }
	store, err := s.store.Files(storing)
	if err != nil {
		return "", failed(err)
	}
	draft, err := store.Create(storing, name)
	if err != nil {
		return "", failed(err)
	}
	defer draft.Abort()

	var mu sync.Mutex
	lines := csv.NewWriter(draft) // after a failed write, the commit fails
	_ = lines.Write([]string{"Name", "Category", "Status", "Error"})
	stopped := work(func(entry filestore.Entry, err error) {
		line := []string{s.cell(entry.Path), "File", "Deleted", ""}
		if entry.IsFolder {
			line[1] = "Folder"
		}
		if err != nil {
			line[2], line[3] = "Failed", s.cell(err.Error())
		}
		mu.Lock()
		defer mu.Unlock()
		_ = lines.Write(line)
	})
	lines.Flush()
	if err := draft.Commit(); err != nil {
		return "", cmp.Or(stopped, failed(err))
	}
	return name, stopped
}

// cell keeps a spreadsheet from taking a file's name for a formula.
func (s *logSettings) cell(text string) string {
	if text = s.env.Mask(text); strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}
