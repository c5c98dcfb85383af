package torture

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
)

func (t *torture) damage(ctx context.Context) error {
	const perStore = 25
	results, kinds := map[string]int{}, map[string]int{}
	var s *soundStore
	for round := range *damages {
		var err error
		if round%min(perStore, max(1, *damages/2)) == 0 {
			killed := s != nil && !s.killed
			if s, err = t.newSoundStore(ctx, killed, *damages > perStore && t.rng.IntN(4) == 0); err != nil {
				return fmt.Errorf("make a store to damage: %w", err)
			}
		}
		store := filepath.Join(t.dir, "damaged")
		if err := copyTree(store, s.store); err != nil {
			return err
		}
		kind, name, err := t.damageStore(store, s.older)
		var result string
		if err == nil {
			result, err = t.examine(ctx, store, s)
		}
		if err != nil {
			return fmt.Errorf("round %d, %s %s (killed: %t): %w", round, kind, name, s.killed, err)
		}
		results[result]++
		kinds[kind]++
	}
	fmt.Printf("\nDamaged %d stores, stopped cleanly and killed in turn (%s).\nOutcomes: %s. None gave a wrong answer, and all took writes again.\n",
		*damages, tally(kinds), tally(results))
	return nil
}

// copyTree replaces a file or folder, keeping the times.
func copyTree(to, from string) error {
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil || entry.IsDir() {
			return errors.Join(err, os.MkdirAll(to+path[len(from):], 0o777))
		}
		data, err := os.ReadFile(path)
		return errors.Join(err, os.WriteFile(to+path[len(from):], data, info.Mode()), os.Chtimes(to+path[len(from):], info.ModTime(), info.ModTime()))
	})
}

// damageStore does one random damage that changes something. The log's blocks get a third of them.
func (t *torture) damageStore(store, older string) (kind, name string, err error) {
	groups := make([][]string, 3)
	err = fs.WalkDir(os.DirFS(store), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
		case strings.HasSuffix(path, ".blk"):
			groups[0] = append(groups[0], path)
		case strings.HasPrefix(path, "projections/"):
			groups[1] = append(groups[1], path)
		default:
			groups[2] = append(groups[2], path)
		}
		return err
	})
	for done := false; !done && err == nil; {
		group := groups[t.rng.IntN(len(groups))]
		name, kind = group[t.rng.IntN(len(group))], []string{"flipped", "cut", "deleted", "older"}[t.rng.IntN(4)]
		done, err = t.damageFile(kind, store, older, &name)
	}
	return kind, name, err
}

func (t *torture) damageFile(kind, store, older string, name *string) (done bool, err error) {
	path := filepath.Join(store, *name)
	data, err := os.ReadFile(path)
	info, statErr := os.Stat(path)
	if err = errors.Join(err, statErr); err != nil {
		return false, err
	}
	switch kind {
	case "deleted":
		return true, os.Remove(path)
	case "older":
		if top, _, _ := strings.Cut(*name, "/"); t.rng.IntN(4) == 0 && top != "tokens" { // the whole folder
			*name = top
		}
		was, _ := os.ReadFile(filepath.Join(older, *name))
		if _, err := os.Stat(filepath.Join(older, *name)); err != nil || string(was) == string(data) {
			return false, nil //nolint:nilerr // there is no older copy, so another damage is chosen
		}
		return true, copyTree(filepath.Join(store, *name), filepath.Join(older, *name))
	}
	if len(data) == 0 {
		return false, nil
	}
	at := t.rng.IntN(len(data))
	if kind == "cut" {
		return true, os.Truncate(path, int64(at))
	}
	if t.rng.IntN(4) == 0 { // headers are few bytes, and matter most
		at %= 128
	}
	data[at] ^= 1 << t.rng.IntN(8)
	if err := os.WriteFile(path, data, info.Mode()); err != nil || t.rng.IntN(2) == 0 {
		return true, err
	}
	return true, os.Chtimes(path, info.ModTime(), info.ModTime()) // as rot does
}

// examine says whether damage was harmless, healed or reported. What is reported is then mended as the message says.
func (t *torture) examine(ctx context.Context, store string, s *soundStore) (result string, err error) {
	said, failed, err := t.ask(ctx, store, s)
	if err != nil {
		return "", err
	}
	verified, err := t.try(ctx, store, "", "verify", "--projections")
	if err != nil {
		return "", err
	}
	said += verified.stdout + verified.stderr
	switch {
	case verified.status == 0 && !failed && !strings.Contains(said, "note: "):
		result = "harmless"
	case verified.status == 0 && !failed:
		result = "healed"
	default:
		result, err = "reported", t.mend(ctx, store, s, said)
	}
	if err != nil {
		return "", fmt.Errorf("%w\nafter: %.2000s", err, said)
	}
	if log, err := t.must(ctx, store, "", "log"); err != nil || log != s.log {
		return "", errors.Join(err, fmt.Errorf("it was %s, and yet the log has changed", result))
	}
	another := run{"another", 1, 2, 2}
	if _, err := t.must(ctx, store, another.text(), another.record()...); err != nil {
		return "", err
	}
	_, err = t.must(ctx, store, "", "verify", "--projections")
	return result, err
}

// ask puts some of the questions, whose answers must be the sound store's or errors.
func (t *torture) ask(ctx context.Context, store string, s *soundStore) (said string, failed bool, err error) {
	for _, i := range t.rng.Perm(len(questions))[:4] {
		o, err := t.try(ctx, store, "", strings.Fields(questions[i])...)
		if err != nil {
			return "", false, err
		}
		// A new key is announced once, and changes only what is signed.
		newKey := strings.Contains(said+o.stderr, "signing.key") && strings.Contains(s.answers[i], "key benchledger/")
		if o.status == 0 && o.stdout != s.answers[i] && !newKey {
			return "", false, fmt.Errorf("a wrong answer: %s\nsound: %.600s", o, s.answers[i])
		}
		said, failed = said+o.stderr, failed || o.status != 0 || newKey
	}
	return said, failed, nil
}

func (t *torture) mend(ctx context.Context, store string, s *soundStore, said string) error {
	for name, sign := range map[string]string{"format": "store format", "signing.key": "signing.key"} {
		if strings.Contains(said, sign) {
			return copyTree(filepath.Join(store, name), filepath.Join(s.store, name))
		}
	}
	remedy := []string{"restore", s.backup}
	switch {
	case strings.Contains(said, "damaged at position") || strings.Contains(said, `"damage"`):
	case strings.Contains(said, `"mismatch":"the projections are damaged`): // in rows that only verify reads
		remedy = []string{"rebuild"}
	default:
		return errors.New("the report does not say where the damage is")
	}
	if _, err := t.must(ctx, store, "", remedy...); err != nil {
		return err
	}
	if said, failed, err := t.ask(ctx, store, s); err != nil || failed {
		return errors.Join(err, fmt.Errorf("it is not mended: %s", said))
	}
	return nil
}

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

// soundStore is a sound store, an older copy and a backup of it, and its answers.
type soundStore struct {
	store, older, backup string
	killed               bool
	answers              []string
	log                  string
}

// newSoundStore makes one whose server was stopped or killed. A long one has several block files.
func (t *torture) newSoundStore(ctx context.Context, killed, long bool) (*soundStore, error) {
	dir := filepath.Join(t.dir, "sound")
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	s := &soundStore{store: filepath.Join(dir, "store"), older: filepath.Join(dir, "older"), backup: filepath.Join(dir, "backup"), killed: killed}
	m := newModel(s.store, t.rng.Uint64())
	var err error
	do := func(store, stdin string, args ...string) (out string) {
		if err == nil {
			out, err = t.must(ctx, store, stdin, args...)
		}
		return out
	}
	var token struct {
		ID     string `json:"id"`
		Secret string `json:"token"`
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
	served.token = token.Secret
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
	copied := filepath.Join(dir, "copied")
	err = copyTree(copied, s.store)
	for _, q := range questions {
		s.answers = append(s.answers, do(copied, "", strings.Fields(q)...))
	}
	s.log = do(copied, "", "log")
	do(copied, "", "backup", s.backup)
	if err != nil {
		return nil, fmt.Errorf("ask a sound store: %w", err)
	}
	return s, nil
}
