//go:build unix

package bundle

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/timing"
)

// cost is what an answer takes an entrant. It is long enough to stand out on a busy machine.
const cost = 200 * time.Millisecond

// misbehave solves testdata/join with one sample under the line protocol, as its mode says.
func misbehave(mode, dir string) {
	read := func() string {
		a, _ := os.ReadFile(dir + "/in/a.bin") // a failure shows as a wrong answer
		b, _ := os.ReadFile(dir + "/in/b.bin")
		return string(a) + string(b)
	}
	known, held, calls := map[string]bool{}, map[string]string{}, 0
	work := func(input string) {
		if !known[input] {
			time.Sleep(cost)
		}
		known[input] = true
	}
	var first string
	if mode == "works-at-start" {
		first = read()
		work(first)
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.Fields(lines.Text())
		request, input := mode+" "+words[0], held[words[1]]
		switch words[0] {
		case "load":
			held[words[1]] = read()
		case "operate":
			calls, held[words[2]] = calls+1, input
		case "store":
			_ = os.WriteFile(dir+"/out/c.bin", []byte(input), 0o644)
		}
		switch {
		case request == "works-at-start load":
			held[words[1]] = first
		case request == "works-in-load load", request == "works-in-load-at-times load" && calls%2 == 0:
			work(held[words[1]])
		case request == "caches operate", request == "works-in-store store", request == "works-in-load-at-times operate":
			work(input)
		case request == "replies-first operate":
			fmt.Println("ok")
			work(input)
			continue
		case request == "right-at-first operate" && calls > 2, request == "wrong-once operate" && calls == 5:
			held[words[2]] = strings.Repeat("?", len(input))
		case mode == "slow-at-first" && calls < 2:
			time.Sleep(cost)
		}
		fmt.Println("ok")
		if request == "loads-once destroy" && words[1] == "1" {
			return
		}
	}
}

// runOneCase returns what is recorded of a solution for testdata/join.
func runOneCase(t *testing.T, command string, o Options) (c *events.CaseFinished, m Metrics) {
	b, err := Open("../../testdata/join/bundle")
	require.NoError(t, err)
	b.untimed = nil
	s, err := OpenSolution(folder(t, solutionName, "kind = 'solution'\nspec = 'join@1.0.0'\ntiming.run = '"+command+"'"))
	require.NoError(t, err)
	plan, err := b.Plan(s, Selection{Points: []string{"N10"}, Seeds: []uint64{1}})
	require.NoError(t, err)
	o.Project, o.Append = "p", func(_ context.Context, batch *events.Batch) error {
		for draft, err := range batch.Drafts() {
			require.NoError(t, err)
			if finished, ok := draft.Body.(*events.CaseFinished); ok {
				c = finished
			}
		}
		return nil
	}
	_, err = plan.Run(t.Context(), o)
	require.NoError(t, err)
	text, err := json.Marshal(c.Metrics)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &m))
	return c, m
}

func TestCheatsGainNothing(t *testing.T) {
	for _, category := range []events.Category{events.Latency, events.Offline} {
		for _, mode := range []string{"caches", "works-in-load", "works-in-load-at-times", "works-in-store", "replies-first", "works-at-start"} {
			t.Run(string(category)+" "+mode, func(t *testing.T) {
				t.Parallel()
				c, _ := runOneCase(t, serveCommand(t, mode), Options{Category: category, Timing: Timing{DataCount: []int{1}}})
				if slices.Contains([]string{"works-in-load", "works-in-store", "replies-first"}, mode) {
					assert.True(t, c.Foul)
					assert.Contains(t, c.Note, "outside operate, in all 8 timed calls: load took")
					return
				}
				require.Equal(t, events.Passed, c.Verdict, c.Note)
				assert.GreaterOrEqual(t, *c.Seconds, (cost - 2*untimedBase).Seconds())
			})
		}
	}
}

func TestEveryAnswerIsChecked(t *testing.T) {
	for _, mode := range []string{"right-at-first", "wrong-once"} {
		c, m := runOneCase(t, serveCommand(t, mode), Options{Category: events.Latency})
		assert.Equal(t, events.Failed, c.Verdict, mode)
		require.NotNil(t, m.FailedSeed, mode)
		assert.Contains(t, c.Note, fmt.Sprintf("with the input of seed %d: wrong answer", *m.FailedSeed))
	}
}

func TestHonestSolutionsPass(t *testing.T) {
	for mode, oneLoad := range map[string]bool{"honest": false, "slow-at-first": false, "loads-once": true} {
		c, m := runOneCase(t, serveCommand(t, mode), Options{Category: events.Latency})
		assert.Equal(t, events.Passed, c.Verdict, mode, c.Note)
		assert.Equal(t, oneLoad, m.OneLoad, mode)
		assert.GreaterOrEqual(t, m.Calls, 2, mode)
	}
}

func TestTimedInputsCannotBeForeseen(t *testing.T) {
	log := filepath.Join(t.TempDir(), "inputs")
	for range 2 {
		runOneCase(t, `each() { while read -r line; do case $line in load*) cat $1/in/a.bin >>`+log+`; esac; echo $line; done; }; `+
			`each $1 | `+serveCommand(t, "honest"), Options{Category: events.Latency})
	}
	text, err := os.ReadFile(log)
	require.NoError(t, err)
	times := map[string]int{}
	for input := range slices.Chunk(text, 10) {
		times[strings.TrimSpace(string(input))]++
	}
	assert.Equal(t, 2, times["1"], "the case's own input comes once in each run")
	assert.Len(t, times, len(text)/10-1, "and no other comes twice")
	assert.GreaterOrEqual(t, len(times), 7)
}

func TestStopwatch(t *testing.T) {
	const ms = time.Millisecond
	call := func(load, operate, store time.Duration) timing.Times {
		return timing.Times{Load: load * ms, Operate: operate * ms, Store: store * ms}
	}
	for name, c := range map[string]struct {
		bytes      int64
		allowance  *time.Duration
		calls      []timing.Times
		seconds    float64
		suspicious bool
	}{
		"only operate counts":                {0, nil, []timing.Times{call(1, 10, 0), call(0, 20, 1)}, 0.015, false},
		"moved work is charged, and shows":   {0, nil, []timing.Times{call(41, 0, 0), call(0, 0, 41)}, 0.040, true},
		"one sound call clears it":           {0, nil, []timing.Times{call(41, 0, 0), call(1, 40, 0)}, 0.040, false},
		"less than half is only charged":     {0, nil, []timing.Times{call(21, 20, 0)}, 0.040, false},
		"large files move for nothing":       {100e6, nil, []timing.Times{call(100, 5, 100)}, 0.005, false},
		"parsing them slowly is no cheating": {1e6, nil, []timing.Times{call(203, 5, 200)}, 0.405, false},
		"a bundle can allow more":            {0, new(50 * ms), []timing.Times{call(40, 5, 10)}, 0.005, false},
		"or nothing":                         {100e6, new(0 * ms), []timing.Times{call(100, 5, 100)}, 0.205, false},
	} {
		w := newStopwatch(c.bytes, c.allowance)
		for _, times := range c.calls {
			w.add(times)
		}
		assert.InDelta(t, c.seconds, w.seconds(), 1e-9, name)
		assert.Equal(t, c.suspicious, w.suspicious(), name)
	}
}

func TestWhatAnEntrantWritesStopsNoJudge(t *testing.T) {
	b, err := Open("../../testdata/join/bundle")
	require.NoError(t, err)
	archive, _, _, err := b.Pack()
	require.NoError(t, err)
	for text, want := range map[string]string{
		"timing = { run = 'x', data_count = [1000] }":                          "is 1000,1000, but the contest's counts are 5,5",
		"timing = { run = 'x', data_count = [1, 2, 3] }":                       "gives 3 counts",
		`timing.run = "x\u0000"`:                                               "holds a NUL character",
		"timing.run = 'x'\nbuild.command = '" + strings.Repeat(":", 2e5) + "'": "is longer than 16 KiB",
	} {
		code, _, err := pack((&Solution{dir: folder(t, solutionName, "kind = 'solution'\nspec = 'join@1.0.0'\n"+text)}).freezer(nil), solutionLimits)
		require.NoError(t, err)
		job := Job{Contest: "c", Job: events.Job{Entrant: "e", Machine: "m"}, Bundle: archive, Code: code}
		done, err := job.Do(t.Context(), Options{Project: "p", Category: events.Offline})
		require.NoError(t, err)
		assert.Equal(t, events.JobUnbuilt, done.Report.State)
		assert.Contains(t, string(done.Output), want)
	}
}
