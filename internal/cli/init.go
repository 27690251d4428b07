package cli

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pipelark/pipelark/internal/check"
	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/load"
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/workspace"
)

//go:embed starter
var starter embed.FS

func initCommand() *cobra.Command {
	var origin record.Origin
	cmd := &cobra.Command{
		Use:   "init [PATH]",
		Short: "Write a " + config.FileName + " to fill in, or a small factory to start from",
		Long: `Write a commented pipelark.yaml with every connection, secret, host, global parameter
and stub that a factory needs. Nothing in it leads off this machine, and an existing file
is never overwritten.

In an empty or new folder, write a small factory that runs as it is.`,
		Example: `  pipelark init my-factory
  pipelark init hello && pipelark run hello`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if origin.Path = pathOf(args); isEmptyFolder(origin.Path) {
				return writeStarter(origin.Path)
			}
			return writeConfiguration(origin)
		},
	}
	cmd.Flags().StringVar(&origin.ARMParameters, "arm-parameters", "", "read an ARM template's parameters from this `file`")
	return cmd
}

// isEmptyFolder allows for what a new repository has.
func isEmptyFolder(path string) bool {
	entries, err := os.ReadDir(path)
	if err != nil {
		return !exists(path) && !strings.EqualFold(filepath.Ext(path), ".json")
	}
	return !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		name := strings.ToUpper(entry.Name())
		return !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "README") && !strings.HasPrefix(name, "LICENSE")
	})
}

func writeStarter(dir string) error {
	files, _ := fs.Sub(starter, "starter") // the name is valid
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	return printText(fmt.Sprintf("Wrote a small factory in %s. Run it with: pipelark run %[1]s\n", dir))
}

func writeConfiguration(origin record.Origin) error {
	found, err := load.Find(origin.Path)
	if err != nil {
		return err
	}
	path := filepath.Join(found.Dir, config.FileName)
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and is left as it is; 'pipelark check' lists what it lacks", path)
	}
	w, err := workspace.Open(origin)
	if err != nil {
		return err
	}
	defer w.Close()
	if err := noneReadable(w.Factory.Pipelines); err != nil {
		return err
	}
	text := check.Configuration(w.Engine)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if _, err = file.WriteString(text); cmp.Or(err, file.Close()) != nil {
		return errors.Join(fmt.Errorf("cannot write %s; check the disk", path), os.Remove(path))
	}
	return printText(fmt.Sprintf("Wrote %s. Point its connections at your databases, and then: pipelark check %s\n", path, origin.Path))
}

// noneReadable says why, if no pipeline can be read. The file would list no needs,
// and a later init would not replace it.
func noneReadable(pipelines model.Resources) error {
	var problems diag.List
	for _, p := range pipelines {
		if p.Problems.Err() == nil {
			return nil
		}
		problems = append(problems, p.Problems...)
	}
	return problems.Unique().Err()
}
