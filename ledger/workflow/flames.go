package workflow

import (
	"context"
	"fmt"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/runners"
)

// AttachmentReader reads a run's files.
type AttachmentReader interface {
	Attachment(ctx context.Context, s ledger.Scope, ref, name string) ([]byte, error)
}

// Flame is the calls of a benchmark, with what each cost on both sides.
type Flame struct {
	// Benchmark is as its files name it, and so may be cut short.
	Benchmark string
	Unit      string
	Root      *runners.Frame
	// Problem, if it is set, says why there is no Root.
	Problem error
}

// Flames compares the profiles that a paired run kept of its sides.
func Flames(ctx context.Context, l AttachmentReader, s ledger.Scope, run *ledger.RunDetail) (all []Flame, _ error) {
	var names []string
	for _, a := range run.Attachments {
		names = append(names, a.Name)
	}
	for _, pair := range runners.ProfilePairs(names) {
		var files [2][]byte
		for i, name := range pair.Files {
			var err error
			files[i], err = l.Attachment(ctx, s, run.Key, name)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		f := Flame{Benchmark: pair.Benchmark}
		f.Root, f.Unit, f.Problem = runners.CompareProfiles(files[0], files[1])
		all = append(all, f)
	}
	return all, nil
}
