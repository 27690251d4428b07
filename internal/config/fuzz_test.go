package config_test

import (
	"testing"

	"github.com/pipelark/pipelark/internal/config"
	"github.com/pipelark/pipelark/internal/diag"
)

func FuzzSettings(f *testing.F) {
	f.Add("stubs: {a: &a [{error: x}, {output: {n: 1.50}}], 'type:B': *a, c: {<<: {command: [a, b]}}}\nlimits: azure\n")
	f.Add("allowHosts: ['*.example.com:443', 'http://[::1]']\r\nsecrets:\r\n  a: |\r\n    $${X} ${Y}\r\nglobalParameters: {db: sqlite::memory:}")
	f.Fuzz(func(t *testing.T, text string) {
		root, err := config.Parse(&diag.File{Text: text})
		problems := diag.List(nil)
		if err != nil {
			problems = diag.From(err, diag.Pos{}, "")
		} else {
			_, problems = new(config.Config).Sandbox("", root)
		}
		for _, problem := range problems {
			if problem.Code == "" || problem.Pos.Offset > len(text)+len(text)/4 {
				t.Errorf("%q gives %+v", text, problem)
			}
		}
		_ = problems.Text()
	})
}
