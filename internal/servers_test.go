package internal_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// TestMain says which server tests the other packages will skip. go test hides
// all that a passing package prints, so the note goes past it to its own output.
func TestMain(m *testing.M) {
	var unset []string
	for _, server := range []string{"POSTGRES", "MYSQL", "BLOB", "DUCKDB", "TEMPORAL", "SQLSERVER", "ORACLE", "SNOWFLAKE"} {
		if os.Getenv("PIPELARK_TEST_"+server+"_URL") == "" {
			unset = append(unset, server)
		}
	}
	if len(unset) > 0 {
		fmt.Fprintf(goCommandOutput(), "Skipping the tests that need a real %s: PIPELARK_TEST_<NAME>_URL is not set.\n"+
			"'go run ./tools/test' starts POSTGRES, MYSQL, BLOB, DUCKDB and TEMPORAL; the others have stand-ins.\n", strings.Join(unset, ", "))
	}
	m.Run()
}

func goCommandOutput() *os.File {
	for _, path := range []string{fmt.Sprintf("/proc/%d/fd/2", os.Getppid()), "/dev/tty", "CONOUT$"} {
		// In a plain file, two writers would overwrite each other.
		if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
			continue
		}
		if out, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
			return out
		}
	}
	return os.Stderr
}
