package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
)

// questions read every part of a store between them.
var questions = []string{
	"runs", "standings", "history BenchmarkW3", "results r2", "compare history r3", "corrections",
	"watch --from start --no-follow", "token list", "checkpoint", "prove j",
}

const leaderboard = `{"type":"spec.declared","spec":"id@1.0.0","signature":"spec id 1.0.0 \"\" { kernel id<N: u32>(%a: tensor<N x i8>) -> %b: tensor<N x i8> }"}
{"type":"implementation.declared","spec":"id@1.0.0","implementation":"copy"}
{"type":"run.started","run":"j","spec":"id@1.0.0","implementation":"copy","submission":"s","machine":"m","started_at":"2026-01-05T10:00:00Z",` +
	`"bundle":{"id":"b"},"plan":[{"point":{"N":1},"seeds":[1]}]}
{"type":"case.finished","run":"j","point":{"N":1},"seed":1,"verdict":"passed","seconds":2}
{"type":"run.finished","run":"j","finished_at":"2026-01-05T10:00:01Z"}
`

// specimen is a sound store, an older copy and a backup of it, and its answers.
type specimen struct {
	store, older, backup string
	killed               bool
	answers              []string
	log                  string
}

// newSpecimen makes one whose server was stopped or killed. A long one has several block files.
func (t *torture) newSpecimen(ctx context.Context, killed, long bool) (*specimen, error) {
	dir := filepath.Join(t.dir, "specimen")
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	s := &specimen{store: filepath.Join(dir, "store"), older: filepath.Join(dir, "older"), backup: filepath.Join(dir, "backup"), killed: killed}
	m := newModel(s.store, t.rng.Uint64())
	var err error
	do := func(store, stdin string, args ...string) (out string) {
		if err == nil {
			out, err = t.must(ctx, store, stdin, args...)
		}
		return out
	}
	var token struct {
		ID string `json:"id"`
	}
	do(s.store, leaderboard, "append", "-")
	created := do(s.store, "", "token", "create", "ci", "--role", "write")
	for range 3 {
		r := m.next(small)
		do(s.store, r.text(), r.record()...)
	}
	do(s.store, "", "checkpoint")
	if err = errors.Join(err, json.Unmarshal([]byte(created), &token), copyTree(s.older, s.store)); err != nil {
		return nil, err
	}
	served, err := t.serve(ctx, s.store)
	if err != nil {
		return nil, err
	}
	for i := range 6 + t.rng.IntN(20) {
		err = errors.Join(err, served.post(ctx, m.next(small)))
		if long && i == 2 {
			err = errors.Join(err, served.post(ctx, m.next(run{results: 40, samples: 40_000})))
		}
	}
	do(s.store, "", "token", "revoke", token.ID)
	do(s.store, "", "retract", "r1", "--reason", "the fan was broken")
	do(s.store, "", "watch", "--from", "start", "--no-follow")
	if err = errors.Join(err, served.stop(map[bool]os.Signal{true: os.Kill, false: os.Interrupt}[killed])); err != nil {
		return nil, err
	}
	// Asking would tidy up after the kill, so a copy answers.
	witness := filepath.Join(dir, "witness")
	err = copyTree(witness, s.store)
	for _, q := range questions {
		s.answers = append(s.answers, do(witness, "", strings.Fields(q)...))
	}
	s.log = do(witness, "", "log")
	do(witness, "", "backup", s.backup)
	if err != nil {
		return nil, fmt.Errorf("ask a sound store: %w", err)
	}
	return s, nil
}
