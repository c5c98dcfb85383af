//go:build unix

package main

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestManualRuns runs each page's sh blocks in order, in an empty folder. Every
// command must succeed, and the lines of a text block must be in the output of
// the sh block before it. Comments right above a block change that:
//
//	<!-- test: exit STATUS... -->     its last line exits with one of these
//	<!-- test: serve -->              its last line is a server, which lives until the page ends
//	<!-- test: needs PROGRAM... -->   it is skipped without them
//	<!-- test: after FILE -->         first comes another page, or a script in testdata/manual
//	<!-- test: skip REASON -->        it cannot run here, so only [TestManualNamesRealCommands] sees it
func TestManualRuns(t *testing.T) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	testdata, err := filepath.Abs("../../testdata")
	require.NoError(t, err)
	eachManualPage(t, func(t *testing.T, page manualPage) {
		s := &manualShell{page: t, dir: t.TempDir(), url: manualURL}
		state := filepath.Join(t.TempDir(), "state")
		require.NoError(t, os.WriteFile(state, nil, 0o600))
		s.env = append(hermetic(s.dir), "PATH="+os.Getenv("PATH"), "HOME="+os.Getenv("HOME"), "CGO_ENABLED=0",
			"GOCACHE="+strings.TrimSpace(string(cache)), "TESTDATA="+testdata, "MANUAL_STATE="+state)
		s.follow(t, page)
	})
}

// manualURL is where the pages expect a server. The test's is on a free port.
const manualURL = "http://127.0.0.1:8470"

// manualShell is a reader's terminal: its folder and variables last from block to block.
type manualShell struct {
	page     *testing.T
	dir, url string
	env      []string
	output   string // of the last block
}

func (s *manualShell) follow(t *testing.T, page manualPage) {
	ran := false
	for _, block := range page.blocks {
		where := filepath.Base(page.path) + ":" + strconv.Itoa(block.line)
		switch block.language {
		case "sh":
			ran = false
			if !t.Run(where, func(t *testing.T) { s.block(t, block); ran = true }) {
				t.FailNow() // later blocks build on this one
			}
		case "text":
			if !ran {
				continue
			}
			for line := range strings.Lines(block.text) {
				assert.Contains(t, s.output, strings.TrimSpace(line), where)
			}
		case "bash", "shell", "console":
			t.Errorf("%s: only sh blocks are run", where)
		}
	}
}

func (s *manualShell) block(t *testing.T, block manualBlock) {
	for name := range block.marks {
		require.Contains(t, []string{"exit", "serve", "needs", "after", "skip"}, name)
	}
	if reason, ok := block.marks["skip"]; ok {
		require.NotEmpty(t, reason, "say why the block cannot run")
		t.Skip(reason)
	}
	for program := range strings.FieldsSeq(block.marks["needs"]) {
		needProgram(t, program)
	}
	if file := block.marks["after"]; strings.HasSuffix(file, ".md") {
		s.follow(t, readManualPage(t, "../../docs/"+file))
	} else if file != "" {
		s.run(t, `. "$TESTDATA/manual/`+file+`"`, "0")
	}

	s.output = ""
	text := strings.ReplaceAll(strings.TrimSpace(block.text), manualURL, s.url)
	text = strings.ReplaceAll(text, "\\\n", "")
	cut := strings.LastIndex(text, "\n") + 1
	if _, ok := block.marks["serve"]; ok {
		s.run(t, text[:cut], "0")
		s.serve(t, text[cut:])
	} else if statuses, ok := block.marks["exit"]; ok {
		s.run(t, text[:cut], "0")
		s.run(t, text[cut:], strings.Fields(statuses)...)
	} else {
		s.run(t, text, "0")
	}
}

func (s *manualShell) command(script string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.page.Context(), 5*time.Minute) // so that a deadlock names its block
	s.page.Cleanup(cancel)
	const resume = `. "$MANUAL_STATE"; cd "${MANUAL_DIR:-.}"; set -a
trap 'MANUAL_DIR=$PWD; export -p >"$MANUAL_STATE"' EXIT
`
	cmd := exec.CommandContext(ctx, "sh", "-ec", resume+script)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.dir, s.env, 10*time.Second
	return cmd
}

func (s *manualShell) run(t *testing.T, script string, statuses ...string) {
	t.Helper()
	cmd := s.command(script)
	out, err := cmd.CombinedOutput()
	s.output += string(out)
	if !slices.Contains(statuses, strconv.Itoa(cmd.ProcessState.ExitCode())) {
		t.Fatalf("%s\nshould exit %v, but: %v\n%s", script, statuses, err, out)
	}
	// sh does not fail a pipeline for its first command.
	require.NotRegexp(t, `(?m)^(error|curl): `, string(out), script)
}

func (s *manualShell) serve(t *testing.T, line string) {
	line, _, _ = strings.Cut(line, " #")
	cmd := s.command("exec " + line + " --listen 127.0.0.1:0")
	cmd.Stderr = new(bytes.Buffer)
	url, err := startServer(cmd)
	require.NoError(t, err, "%s", cmd.Stderr)
	s.page.Cleanup(func() { kill(cmd) })
	s.url = url
}
