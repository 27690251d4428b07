package cli_test

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const repository = "../.."

var (
	fence     = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	codeSpan  = regexp.MustCompile("`([^`]+)`")
	notInName = regexp.MustCompile(`[^\pL\pN _-]`)
	shellWord = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"])+`)
	quotation = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
)

// A page is Markdown, with its path from the top of the repository.
type page struct{ path, text string }

type block struct{ language, text string }

func readPage(t *testing.T, name string) page {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(repository, name))
	if err != nil {
		t.Fatal(err)
	}
	return page{name, strings.ReplaceAll(string(text), "\r\n", "\n")}
}

func docs(t *testing.T) (pages []page) {
	err := fs.WalkDir(os.DirFS(repository), "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, readPage(t, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

func (p page) blocks() (blocks []block) {
	for _, match := range fence.FindAllStringSubmatch(p.text, -1) {
		blocks = append(blocks, block{match[1], match[2]})
	}
	return blocks
}

func (p page) prose() string { return fence.ReplaceAllString(p.text, "") }

// anchor names a heading as GitHub does.
func anchor(heading string) string {
	return strings.ReplaceAll(notInName.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

// words splits the first command of a shell line. It expands nothing.
func words(line string) (words []string) {
	for _, word := range shellWord.FindAllString(line, -1) {
		if strings.ContainsAny(word[:1], "#|&<>") {
			break
		}
		words = append(words, quotation.ReplaceAllString(word, "$1$2"))
	}
	return words
}

func copyExample(t *testing.T, name, to string) {
	t.Helper()
	if err := copyFreshExample(filepath.Join(repository, "examples", name), to); err != nil {
		t.Fatal(err)
	}
}
