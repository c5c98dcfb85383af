// Command torture tries to make the built binary lose an event or give a wrong answer: it kills it,
// damages its files, fills its disk and fuzzes its parsers. It needs a Unix system.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"time"
)

type torture struct {
	binary, dir    string
	seed           uint64
	kills, damages int
	disk           bool
	fuzzing        fuzzing
	rng            *rand.Rand
}

func main() {
	var t torture
	flag.StringVar(&t.binary, "bin", "../bin/benchledger", "the built `binary`")
	flag.Uint64Var(&t.seed, "seed", uint64(time.Now().Unix()), "what the random choices follow from")
	flag.IntVar(&t.kills, "kills", 500, "how many processes to kill")
	flag.IntVar(&t.damages, "damages", 500, "how many stores to damage")
	flag.BoolVar(&t.disk, "disk", true, "fill a small tmpfs, if one can be mounted")
	flag.DurationVar(&t.fuzzing.each, "fuzz", 5*time.Minute, "how long to fuzz each target")
	flag.StringVar(&t.fuzzing.only, "fuzz-only", "", "fuzz the targets whose \"package name\" matches this `regexp`")
	flag.IntVar(&t.fuzzing.jobs, "fuzz-jobs", runtime.NumCPU(), "how many targets to fuzz at a time")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := t.run(ctx)
	stop()
	if err != nil {
		log.Fatalf("FAILED with seed %d, leaving its files in %s: %v", t.seed, t.dir, err)
	}
}

func (t *torture) run(ctx context.Context) (err error) {
	if t.binary, err = filepath.Abs(t.binary); err != nil {
		return err
	}
	if t.dir, err = os.MkdirTemp("", "benchledger-torture-"); err != nil {
		return err
	}
	fmt.Println("Seed", t.seed)
	for i, part := range []func(context.Context) error{t.kill, t.damage, t.fillDisk, t.fuzz} {
		t.rng = rand.New(rand.NewPCG(t.seed, uint64(i)))
		if err := errors.Join(part(ctx), ctx.Err()); err != nil {
			return err
		}
	}
	return os.RemoveAll(t.dir)
}
