package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/schemas"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/scripts")

// TestScripts runs testdata/scripts. Besides testscript's own commands they have:
//
//	cli [STATUS] ARG...   run benchledger, expect STATUS (default 0), and validate any JSON that it prints
//	json PATH VALUE...    compare parts of the last standard output, as picked by [pick]
//	corrupt STORE         flip the byte in the middle of the store's log
//	serve ARG...          start a server, and set $URL; "serve stop" and "serve kill" end it
//	setenv NAME           set a variable to the last standard output
//
// The condition [remote] holds in [TestScriptsThroughAServer].
func TestScripts(t *testing.T) {
	params := scriptParams(t, false)
	params.Dir, params.UpdateScripts = "../../testdata/scripts", *update
	testscript.Run(t, params)
}

// TestScriptsThroughAServer holds every command to the same output with BENCHLEDGER_SERVER set.
func TestScriptsThroughAServer(t *testing.T) {
	files, err := filepath.Glob("../../testdata/scripts/*.txtar")
	require.NoError(t, err)
	params := scriptParams(t, true)
	params.Files = slices.DeleteFunc(files, func(file string) bool {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		return strings.HasPrefix(string(text), "[remote] skip")
	})
	testscript.Run(t, params)
}

func scriptParams(t *testing.T, remote bool) testscript.Params {
	leaderboard, err := filepath.Abs("../../testdata/demo/leaderboard.jsonl")
	require.NoError(t, err)
	return testscript.Params{
		RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = slices.Concat(env.Vars, hermetic(env.WorkDir), []string{"LEADERBOARD=" + leaderboard, "TESTDATA=" + filepath.Dir(filepath.Dir(leaderboard)), "ESC=\x1b"})
			if remote {
				return serveScript(env)
			}
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "remote" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return remote, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"cli": scriptCLI, "json": scriptJSON, "corrupt": scriptCorrupt, "serve": scriptServe, "setenv": scriptSetenv,
		},
	}
}

func scriptCLI(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: cli [STATUS] ARG...")
	}
	want, got := 0, 0
	if status, err := strconv.Atoi(args[0]); err == nil {
		want, args = status, args[1:]
	}
	err := ts.Exec("benchledger", args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, not %d", got, want)
	}
	if out := ts.ReadFile("stdout"); strings.HasPrefix(out, "{") || slices.Contains(args, "json") {
		ts.Check(validateLines(out))
	}
}

// validateLines holds each line to its schema. Answers that have none must be strict JSON.
func validateLines(text string) error {
	for line := range strings.Lines(text) {
		var kind struct {
			Version any    `json:"schema_version"`
			Type    string `json:"type"`
			Cursor  string `json:"cursor"`
		}
		err := json.Unmarshal([]byte(line), &kind)
		switch {
		case err != nil, kind.Type == "baseline_gate", kind.Cursor != "":
		case strings.HasPrefix(fmt.Sprint(kind.Version), "benchx/comparison-document/"):
			err = schemas.ValidateComparison([]byte(line))
		case kind.Version != nil:
			err = schemas.ValidateResult([]byte(line))
		case kind.Type != "":
			err = schemas.ValidateEvent(kind.Type, []byte(line))
		}
		if err != nil {
			return fmt.Errorf("%.200s: %w", line, err)
		}
	}
	return nil
}

func scriptJSON(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 || len(args)%2 != 0 {
		ts.Fatalf("usage: json PATH VALUE [PATH VALUE]...")
	}
	for pair := range slices.Chunk(args, 2) {
		got, err := pick(ts.ReadFile("stdout"), pair[0])
		ts.Check(err)
		if got != pair[1] {
			ts.Fatalf("%s is %s, not %s", pair[0], got, pair[1])
		}
	}
}

// pick follows a path of names and indexes, joined by dots. "length" counts a
// list, and "*" takes each of its items, to be joined by commas. Strings lose
// their quotes. A path that starts with "lines" is over the list of JSON Lines.
func pick(text, path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "lines."); ok {
		return pick("["+strings.ReplaceAll(strings.TrimSpace(text), "\n", ",")+"]", rest)
	}
	value := []byte(strings.TrimSpace(text))
	if path == "" {
		if unquoted, err := jsontext.AppendUnquote(nil, value); err == nil {
			value = unquoted
		}
		return string(value), nil
	}
	step, rest, _ := strings.Cut(path, ".")
	var object map[string]jsontext.Value
	var list []jsontext.Value
	switch index, notIndex := strconv.Atoi(step); {
	case json.Unmarshal(value, &object) == nil && object[step] != nil:
		return pick(string(object[step]), rest)
	case jsontext.Value(value).Kind() != '[' || json.Unmarshal(value, &list) != nil:
	case step == "length":
		return strconv.Itoa(len(list)), nil
	case notIndex == nil && index < len(list):
		return pick(string(list[index]), rest)
	case step == "*":
		picked := make([]string, len(list))
		for i, item := range list {
			var err error
			picked[i], err = pick(string(item), rest)
			if err != nil {
				return "", err
			}
		}
		return strings.Join(picked, ","), nil
	}
	return "", fmt.Errorf("there is no %q in %.200s", step, value)
}

// logFiles lists the files in which JetStream keeps a store's entries.
func logFiles(store string) []string {
	files, _ := filepath.Glob(filepath.Join(store, "log/jetstream/*/streams/*/msgs/*.blk")) // the pattern is valid
	return files
}

func scriptCorrupt(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: corrupt STORE")
	}
	files := logFiles(ts.MkAbs(args[0]))
	if len(files) != 1 {
		ts.Fatalf("the log has %d files, not 1", len(files))
	}
	data := []byte(ts.ReadFile(files[0]))
	data[len(data)/2] ^= 0xff
	ts.Check(os.WriteFile(files[0], data, 0o600))
}
