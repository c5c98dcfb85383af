// Package torture tries to make the built binary lose an event or give a wrong answer: its tests kill it,
// cut its power, break its cluster, damage its files, fill its disk and fuzz its parsers.
// They need a Unix system, and take hours,
// so they skip unless -bin names the binary, as "make torture" does.
package torture

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

var (
	binary   = flag.String("bin", "", "the built `binary`")
	seed     = flag.Uint64("seed", uint64(time.Now().Unix()), "what the random choices follow from")
	kills    = flag.Int("kills", 500, "how many processes to kill")
	cuts     = flag.Int("cuts", 500, "how often to cut the power")
	faults   = flag.Int("faults", 32, "how many faults to inflict on a cluster")
	damages  = flag.Int("damages", 500, "how many stores to damage")
	fillDisk = flag.Bool("disk", true, "fill a small tmpfs, if one can be mounted")
	fuzzEach = flag.Duration("fuzz", 5*time.Minute, "how long to fuzz each target")
	fuzzOnly = flag.String("fuzz-only", "", "fuzz the targets whose \"package name\" matches this `regexp`")
	fuzzJobs = flag.Int("fuzz-jobs", runtime.NumCPU(), "how many targets to fuzz at a time")
)

func TestKills(t *testing.T)     { runTrial(t, 0, *kills > 0, (*torture).kill) }
func TestDamage(t *testing.T)    { runTrial(t, 1, *damages > 0, (*torture).damage) }
func TestAFullDisk(t *testing.T) { runTrial(t, 2, *fillDisk, (*torture).fillDisk) }
func TestPowerLoss(t *testing.T) { runTrial(t, 4, *cuts > 0, (*torture).cutPower) }
func TestACluster(t *testing.T)  { runTrial(t, 5, *faults > 0, (*torture).breakCluster) }
func TestFuzzing(t *testing.T)   { runTrial(t, 3, *fuzzEach > 0, (*torture).fuzz) }

type torture struct {
	test        *testing.T
	binary, dir string
	rng         *rand.Rand
}

// runTrial gives a trial a folder, which is kept if it fails, and a random stream of its own.
func runTrial(t *testing.T, stream uint64, wanted bool, trial func(*torture, context.Context) error) {
	if *binary == "" || !wanted {
		t.Skip(`not asked for: see "make torture TORTURE=-h"`)
	}
	path, err := filepath.Abs(*binary)
	if err != nil {
		t.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "benchledger-torture-")
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if t.Failed() {
			t.Log("Its files are left in", dir)
		} else if err := os.RemoveAll(dir); err != nil {
			t.Error(err)
		}
	}()
	// An interrupted trial still stops its servers and unmounts its disk.
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt)
	defer stop()
	t.Log("Seed", *seed)
	err = trial(&torture{t, path, dir, rand.New(rand.NewPCG(*seed, stream))}, ctx)
	if err := errors.Join(err, ctx.Err()); err != nil {
		t.Fatal(err)
	}
}
