//go:build unix

package bundle

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/timing"
)

// joiner solves testdata/join.
type joiner struct{ scribbles bool }

func (joiner) Load(d *timing.Dataset) (timing.Handle, error) { return d, nil }
func (joiner) Store(h timing.Handle) ([][]byte, error)       { return [][]byte{h.([]byte)}, nil }
func (joiner) Destroy(timing.Handle) error                   { return nil }

func (j joiner) Operate(h timing.Handle) (timing.Handle, error) {
	d, joined := h.(*timing.Dataset), []byte{}
	for _, samples := range d.Combinations() {
		joined = append(append(joined, d.Sample(0, samples[0])...), d.Sample(1, samples[1])...)
	}
	if j.scribbles {
		d.Inputs[0][0] = '!'
	}
	return joined, nil
}

// idle does nothing, so that all of its time is the loop's.
type idle struct{ results [][]byte }

func (*idle) Load(*timing.Dataset) (timing.Handle, error)  { return nil, nil }
func (*idle) Operate(timing.Handle) (timing.Handle, error) { return nil, nil }
func (i *idle) Store(timing.Handle) ([][]byte, error)      { return i.results, nil }
func (*idle) Destroy(timing.Handle) error                  { return nil }

var backends = map[string]timing.Backend{"honest": joiner{}, "scribbling": joiner{true}, "idle": &idle{[][]byte{{0}}}}

// TestMain makes this binary a solution too: it is started as serve BACKEND DIR.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "serve" {
		m.Run()
	} else if backends[os.Args[2]] == nil {
		misbehave(os.Args[2], os.Args[3])
	} else if err := timing.Serve(backends[os.Args[2]], os.Args[3], os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func serveCommand(t testing.TB, backend string) string {
	self, err := os.Executable()
	require.NoError(t, err)
	return strconv.Quote(self) + " serve " + backend
}

func TestGoBackendsAreJudgedInAndOutOfProcess(t *testing.T) {
	b, err := Open("../../testdata/join/bundle")
	require.NoError(t, err)
	for name, want := range map[string]string{"honest": "passed ", "scribbling": "failed the solution changed its loaded input"} {
		s, err := OpenSolution(folder(t, solutionName, "kind = 'solution'\nspec = 'join@1.0.0'\ntiming.run = '"+serveCommand(t, name)+"'"))
		require.NoError(t, err)
		plan, err := b.Plan(s, Selection{CaseIDs: []string{"join@1.0.0::N10::1"}})
		require.NoError(t, err)
		for _, backend := range []timing.Backend{nil, backends[name]} {
			var got []string
			_, err = plan.Run(t.Context(), Options{
				Project: "p", Category: events.Offline, Timing: Timing{DataCount: []int{2, 3}}, Backend: backend,
				Append: func(_ context.Context, batch *events.Batch) error {
					for draft, err := range batch.Drafts() {
						require.NoError(t, err)
						if c, ok := draft.Body.(*events.CaseFinished); ok {
							got = append(got, string(c.Verdict)+" "+c.Note)
						}
					}
					return nil
				},
			})
			require.NoError(t, err)
			assert.Equal(t, []string{want}, got)
		}
	}
}

// BenchmarkLoop times a backend that does nothing. timed-ns/op is what the loop adds to a
// recorded time; ns/op also has the load, the store and the destroys of each call.
func BenchmarkLoop(b *testing.B) {
	in := &input{Dataset: &timing.Dataset{Category: events.Latency, Results: []events.Tensor{{Name: "c", Type: "u8"}}}}
	measure := func(b *testing.B, c *timedCase) {
		var timed time.Duration
		for b.Loop() {
			_, times, err := c.call(in)
			if err != nil {
				b.Fatal(err)
			}
			timed += times.Operate
		}
		require.NoError(b, c.finish(nil))
		b.ReportMetric(float64(timed)/float64(b.N), "timed-ns/op")
	}
	b.Run("go", func(b *testing.B) {
		measure(b, &timedCase{r: &runner{Options: Options{Backend: backends["idle"]}}})
	})
	b.Run("line", func(b *testing.B) {
		dir := b.TempDir()
		here := &shell{dir: dir, env: []string{}}
		r := &runner{Plan: &Plan{solution: &Solution{serve: serveCommand(b, "idle")}}, shown: dir, judging: here, solver: here}
		j := &judge{Bundle: &Bundle{limits: limits{perCase: time.Minute, memory: 1 << 30}}, work: filepath.Join(dir, "work"), layout: &events.Layout{}}
		process, err := r.startRemote(b.Context(), j, in.Dataset, false)
		require.NoError(b, err)
		measure(b, &timedCase{r: r, process: process})
	})
}
