package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// manualPage is the README or a page of docs.
type manualPage struct {
	path   string
	prose  string // all that is outside the blocks
	blocks []manualBlock
}

// manualBlock is a fenced block, with the <!-- test: NAME ARGUMENT --> lines right above it.
type manualBlock struct {
	line           int
	language, text string
	marks          map[string]string
}

var manualMark = regexp.MustCompile(`^<!-- test: (\w+) ?(.*?) -->\n$`)

func parseManualPage(text string) (page manualPage, err error) {
	var prose strings.Builder
	var open *manualBlock
	marks, number := map[string]string{}, 0
	for line := range strings.Lines(text) {
		number++
		language, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch mark := manualMark.FindStringSubmatch(line); {
		case open != nil && fence:
			page.blocks, open = append(page.blocks, *open), nil
		case open != nil:
			open.text += line
		case fence:
			open, marks = &manualBlock{line: number, language: language, marks: marks}, map[string]string{}
		case mark != nil:
			marks[mark[1]] = mark[2]
		case len(marks) > 0 || strings.Contains(line, "<!--"):
			return page, fmt.Errorf("line %d: a mark is malformed, or not right above a block", number)
		default:
			prose.WriteString(line)
		}
	}
	if open != nil {
		return page, fmt.Errorf("line %d: the block never ends", open.line)
	}
	page.prose = prose.String()
	return page, nil
}

func readManualPage(t *testing.T, path string) manualPage {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	page, err := parseManualPage(string(text))
	require.NoError(t, err, path)
	page.path = path
	return page
}

// eachManualPage runs a parallel subtest for the README and for each page.
func eachManualPage(t *testing.T, test func(*testing.T, manualPage)) {
	paths, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			test(t, readManualPage(t, path))
		})
	}
}

func TestManualPagesAreParsed(t *testing.T) {
	page, err := parseManualPage("# A\n<!-- test: exit 1 3 -->\n<!-- test: serve -->\n```sh\n# b\n```\nc\n```\nd\n```\n")
	require.NoError(t, err)
	assert.Equal(t, manualPage{prose: "# A\nc\n", blocks: []manualBlock{
		{4, "sh", "# b\n", map[string]string{"exit": "1 3", "serve": ""}},
		{8, "", "d\n", map[string]string{}},
	}}, page)
	for _, text := range []string{"```sh\n", "<!-- test: serve -->\n\n```sh\n```\n", "<!-- tset: serve -->\n"} {
		_, err := parseManualPage(text)
		assert.Error(t, err, text)
	}
}
