package torture

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/ledger"
)

// story is commands that ran under strace in one folder. Cutting the power is replaying some of their calls on a [posixDisk].
type story struct {
	*torture
	name, root string
	// before is a copy of the folder as it began.
	before string
	calls  []call
	// promises are what had been acknowledged, by the number of calls that it took.
	promises []promise
	sent     *model
	// holds fails unless a folder keeps a promise.
	holds func(ctx context.Context, dir string, p *promise) error
}

type promise struct {
	after          int
	runs, backedUp map[string]bool
	submissions    int
}

func (t *torture) newStory(name string) (*story, error) {
	s := &story{torture: t, name: name, root: filepath.Join(t.dir, name), before: filepath.Join(t.dir, name+"-before"), sent: newModel("", t.rng.Uint64())}
	s.promises = []promise{{runs: map[string]bool{}}}
	return s, errors.Join(os.Mkdir(s.root, 0o700), os.Mkdir(s.before, 0o700))
}

// do runs a command. What it promises holds from its first word on standard output.
func (s *story) do(ctx context.Context, cmd *exec.Cmd, promises func(*promise)) error {
	calls, err := s.trace(ctx, s.root, cmd)
	answered := slices.IndexFunc(calls, func(c call) bool { return c.kind == answers })
	if err != nil || answered < 0 {
		return errors.Join(err, fmt.Errorf("%q gave no answer", cmd.Args))
	}
	p := s.promises[len(s.promises)-1]
	p.after, p.runs = len(s.calls)+answered, maps.Clone(p.runs)
	promises(&p)
	s.calls, s.promises = append(s.calls, calls...), append(s.promises, p)
	return nil
}

func (s *story) record(ctx context.Context, store string, size run) error {
	r := s.sent.next(size)
	cmd := s.command(ctx, store, r.record()...)
	cmd.Stdin = strings.NewReader(r.text())
	return s.do(ctx, cmd, func(p *promise) { p.runs[r.key] = true })
}

// contestFiles are a bundle and a solution that are only stored, and never run.
var contestFiles = map[string]string{
	"bundle/spec.fhk":      `spec echo 1.0.0 "" { kernel echo<N: u32>(%a: tensor<N x u8>) -> %b: u8 }`,
	"bundle/bundle.toml":   "[plan]\npoints = [{ N = 1 }]\n[commands]\ngenerate = \"true\"\noracle = \"true\"\n",
	"solution/fherma.toml": "kind = \"solution\"\nspec = \"echo@1.0.0\"\n[timing]\nrun = \"true\"\n",
}

func (t *torture) write(name, text string) error {
	path := filepath.Join(t.dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}

// newLedger makes a store, and then records, takes submissions and backs up. With long, the log goes on into a second file.
func (t *torture) newLedger(ctx context.Context, long bool) (*story, error) {
	s, err := t.newStory("ledger")
	store, backup := filepath.Join(s.root, "ledgers", "store"), filepath.Join(s.root, "backups", "copy")
	s.holds = s.keepsLedger
	for name, text := range contestFiles {
		err = errors.Join(err, t.write(name, text))
	}
	then := func(step func() error) {
		if err == nil {
			err = step()
		}
	}
	sizes := []run{small, small, large, small}
	if long {
		sizes = append(sizes, run{results: 300, samples: 3500}, run{results: 300, samples: 1500}, small)
	}
	for i, size := range sizes {
		then(func() error { return s.record(ctx, store, size) })
		if i == 0 {
			then(func() error {
				return s.do(ctx, t.command(ctx, store, "contest", "open", "c", "bundle", "--machine", "arena"), func(*promise) {})
			})
		}
		if i < 3 {
			then(func() error { return t.write("solution/code", s.sent.next(small).text()) })
			then(func() error {
				return s.do(ctx, t.command(ctx, store, "submit", "solution", "--contest", "c"), func(p *promise) { p.submissions++ })
			})
		}
		if i%2 == 1 {
			then(func() error {
				return s.do(ctx, t.command(ctx, store, "backup", backup), func(p *promise) { p.backedUp = maps.Clone(p.runs) })
			})
		}
	}
	return s, err
}

func (s *story) keepsRuns(ctx context.Context, store string, acknowledged map[string]bool) error {
	return (&model{store: store, sent: s.sent.sent, acknowledged: maps.Clone(acknowledged)}).check(ctx)
}

func (s *story) keepsLedger(ctx context.Context, dir string, p *promise) error {
	store, backup := filepath.Join(dir, "ledgers", "store"), filepath.Join(dir, "backups", "copy")
	if p.backedUp != nil {
		restored := filepath.Join(dir, "restored")
		if _, err := ledger.Restore(ctx, backup, restored, ledger.Options{}); err != nil {
			return fmt.Errorf("restore: %w", err)
		}
		if err := s.keepsRuns(ctx, restored, p.backedUp); err != nil {
			return fmt.Errorf("the backup: %w", err)
		}
	}
	// The next job must be able to go on, with no one to mend anything.
	next := s.sent.next(small)
	if _, err := s.must(ctx, store, next.text(), next.record()...); err != nil {
		return err
	}
	if err := s.keepsRuns(ctx, store, p.runs); err != nil {
		return err
	}
	if p.submissions > 0 {
		listed, err := s.must(ctx, store, "", "contest", "submissions", "c")
		if n := strings.Count(listed, `"archive"`); err != nil || n < p.submissions {
			return errors.Join(err, fmt.Errorf("%d submissions were acknowledged, and %d are there", p.submissions, n))
		}
	}
	if _, err := s.must(ctx, store, "", "backup", backup); err != nil {
		return err
	}
	_, err := s.must(ctx, store, "", "verify", "--backup", backup)
	return err
}

// upgrade has a checkout with a store of format 1, which the first command moves, folds anew and marks.
func (t *torture) upgrade(ctx context.Context) (*story, error) {
	s, err := t.newStory("checkout")
	err = errors.Join(err, exec.CommandContext(ctx, "git", "init", "-q", "--template=", s.root).Run(),
		os.CopyFS(filepath.Join(s.root, ".benchledger"), os.DirFS(filepath.Join(product, "testdata", "format1", "store"))),
		os.CopyFS(s.before, os.DirFS(s.root)))
	inCheckout := func(dir, stdin string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, t.binary, append(args, "-o", "json")...)
		cmd.Dir, cmd.Stdin, cmd.Env = dir, strings.NewReader(stdin), []string{"BENCHLEDGER_AUTHOR=torture", "TMPDIR=" + t.dir, "PATH=" + os.Getenv("PATH")}
		return cmd
	}
	s.holds = func(ctx context.Context, dir string, p *promise) error {
		early, _ := filepath.Abs(filepath.Join(product, "testdata", "format1", "early.checkpoint")) // verify says if it is not there
		if out, err := inCheckout(dir, "", "verify", "--since", early).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		if out, err := inCheckout(dir, "", "token", "list").CombinedOutput(); err != nil || strings.Count(string(out), `"name"`) != 2 {
			return errors.Join(err, fmt.Errorf("its tokens are %s", out))
		}
		out, err := inCheckout(dir, "", "log").Output()
		const formatOneEvents = 227
		if n := strings.Count(string(out), "\n"); err != nil || n < formatOneEvents+len(p.runs)*small.results {
			return errors.Join(err, fmt.Errorf("it has only %d events", n))
		}
		return nil
	}
	if err != nil {
		return nil, err
	}
	r := s.sent.next(small)
	return s, s.do(ctx, inCheckout(s.root, r.text(), r.record()...), func(p *promise) { p.runs[r.key] = true })
}

// replay cuts the power after each number of calls in cuts, on a disk that ignores the syncs which skipped picks.
func (s *story) replay(ctx context.Context, cuts []int, share func() float64, skipped func(path string) bool) error {
	d, err := loadDisk(s.before)
	done, dir := 0, s.root+"-cut"
	for _, cut := range slices.Sorted(slices.Values(cuts)) {
		for ; done < cut && err == nil; done++ {
			if c := s.calls[done]; c.kind != syncs || !skipped(c.path) {
				d.apply(c)
			}
		}
		promised := &s.promises[0]
		for i := range s.promises {
			if s.promises[i].after <= cut {
				promised = &s.promises[i]
			}
		}
		left := survivor{s.rng, share()}
		if err == nil {
			err = errors.Join(d.cut(dir+"-as-left", left), os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(dir+"-as-left")))
		}
		if err == nil {
			err = s.holds(ctx, dir, promised)
		}
		if err != nil {
			return fmt.Errorf("%s, cut after call %d of %d (%s), keeping %.0f%% of the rest: %w", s.name, cut, len(s.calls), s.calls[max(cut-1, 0)].path, 100*left.share, err)
		}
	}
	return nil
}

// moments picks cuts: one at each acknowledgement, and the others anywhere, but mostly outside the projections, which are only a cache.
func (s *story) moments(n int) (cuts []int) {
	for _, p := range s.promises[1:] {
		cuts = append(cuts, p.after)
	}
	for len(cuts) < n {
		if cut := 1 + s.rng.IntN(len(s.calls)); !strings.Contains(s.calls[cut-1].path, "projections") || s.rng.IntN(4) == 0 {
			cuts = append(cuts, cut)
		}
	}
	return cuts
}

func (s *story) isWhole() error {
	d, err := loadDisk(s.before)
	for i := 0; err == nil && i < len(s.calls); i++ {
		d.apply(s.calls[i])
	}
	return errors.Join(err, d.matches(s.root))
}

func (t *torture) cutPower(ctx context.Context) error {
	if err := exec.CommandContext(ctx, "strace", "-o", os.DevNull, "true").Run(); err != nil {
		t.test.Skip("this needs Linux and strace:", err)
	}
	ledgerStory, err := t.newLedger(ctx, *cuts >= 100)
	if err != nil {
		return err
	}
	upgradeStory, err := t.upgrade(ctx)
	if err != nil {
		return err
	}
	shares, made := []float64{0, 0, 0.5, 0.5, 0.9}, 0
	for i, s := range []*story{ledgerStory, upgradeStory} {
		moments := s.moments(*cuts * []int{4, 1}[i] / 5)
		err := errors.Join(s.isWhole(), s.replay(ctx, moments, func() float64 { return shares[t.rng.IntN(len(shares))] }, func(string) bool { return false }))
		if err != nil {
			return err
		}
		made += len(moments)
	}
	fmt.Printf("\nCut the power %d times. No acknowledged run, submission or backup was lost, and each store took the next write.\n", made)
	for _, part := range []string{".blk", "/msgs", "store/private", "backups/copy/next"} {
		skipped := func(path string) bool {
			return strings.HasSuffix(path, part) || (part[0] != '/' && strings.Contains(path, part))
		}
		err := ledgerStory.replay(ctx, ledgerStory.moments(0), func() float64 { return 0 }, skipped)
		if err == nil {
			return fmt.Errorf("the trial passes without the syncs of %s, so it cannot see what they prevent", part)
		}
		fmt.Printf("Without the syncs of %s it fails: %.110s\n", part, strings.Join(strings.Fields(err.Error()[strings.Index(err.Error(), "rest: ")+6:]), " "))
	}
	return nil
}
