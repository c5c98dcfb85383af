package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// gateOutput runs a check in dir, and returns what it printed and whether it rejected.
func gateOutput(w workspace, dir string, args ...string) (out string, rejected bool) {
	cmd := w.command(append([]string{"baseline", "check", "--store", w.store()}, args...)...)
	cmd.Dir = dir
	printed, err := cmd.Output()
	exit, rejected := errors.AsType[*exec.ExitError](err)
	if err != nil {
		require.True(w.t, rejected && exit.ExitCode() == exitRejected, "%v: %s", err, cmd.Stderr)
	}
	return string(printed), rejected
}

// Each case must give Flyology_Bench's own lines up to the reason, which is free
// text; and the same figures once both files are runs in a ledger.
func TestCorpusBaselineGates(t *testing.T) {
	dir := corpusFile(t, "baseline", "")
	lines := func(name string) []string {
		text, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return strings.Split(strings.TrimSpace(string(text)), "\n")
	}
	cases, wantJSON, wantCSV := lines("EXPECTED.tsv")[1:], lines("gate.jsonl"), lines("gate.csv")
	require.Len(t, cases, 14)
	between := func(line, from string) string {
		line, _, _ = strings.Cut(line, `"reason":`)
		_, rest, _ := strings.Cut(line, from)
		return rest
	}
	for i, line := range cases {
		c := strings.Split(line, "\t")
		t.Run(c[0], func(t *testing.T) {
			w := newWorkspace(t)
			flags := []string{"--threshold", c[3], "--seed", c[4], "--confidence", c[5], "--resamples", c[6], "--policy", c[7]}
			out, rejected := gateOutput(w, dir, append(flags, c[1], c[2], "-o", "json")...)
			assert.Equal(t, between(wantJSON[i], "{"), between(out, "{"))
			assert.Equal(t, c[9], fmt.Sprint(rejected))

			out, _ = gateOutput(w, dir, append(flags, c[1], c[2], "-o", "csv")...)
			assert.True(t, strings.HasPrefix(out, wantCSV[0]+"\n"+wantCSV[i+1][:strings.LastIndexByte(wantCSV[i+1], ',')+1]), out)
			_, err := csv.NewReader(strings.NewReader(out)).ReadAll()
			require.NoError(t, err)
			assert.NoDirExists(t, w.store())

			if loaded := c[10] == "true" || c[11] != "none"; loaded {
				w.ask("record", filepath.Join(dir, c[1]))
				w.ask("baseline", "save", "old")
				w.ask("record", filepath.Join(dir, c[2]))
				out, _ = gateOutput(w, w.dir, append(flags, "old", "last", "-o", "json")...)
				assert.Equal(t, between(wantJSON[i], `"baseline_name"`), between(out, `"baseline_name"`))
			}

			// Written again from its own samples, a file is the same to the byte.
			written, err := w.command("baseline", "export", filepath.Join(dir, c[2])).Output()
			require.NoError(t, err)
			assert.Equal(t, strings.Join(lines(c[2]), "\n")+"\n", string(written))
		})
	}
}

func TestBaselineMarkdownFitsAComment(t *testing.T) {
	w := newWorkspace(t)
	results := func(worst float64) string {
		var text strings.Builder
		text.WriteString("name,value,unit\n")
		for i := range 6000 {
			fmt.Fprintf(&text, "%s%d,1,ms\n", strings.Repeat("<*", 20), i%600)
		}
		return text.String() + strings.Repeat(fmt.Sprintf("worst,%v,ms\n", worst), 10)
	}
	out, rejected := gateOutput(w, w.dir, w.write("old.csv", results(1)), w.write("new.csv", results(2)), "--resamples", "100", "-o", "markdown")
	assert.True(t, rejected)
	assert.Less(t, len(out), 65_536)
	assert.Contains(t, out[:1000], "worst")
}
