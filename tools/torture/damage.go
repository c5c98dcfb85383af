package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

func (t *torture) damage(ctx context.Context) error {
	const perSpecimen = 25
	fates, kinds := map[string]int{}, map[string]int{}
	var s *specimen
	for round := range t.damages {
		var err error
		if round%min(perSpecimen, max(1, t.damages/2)) == 0 {
			killed := s != nil && !s.killed
			if s, err = t.newSpecimen(ctx, killed, t.damages > perSpecimen && t.rng.IntN(4) == 0); err != nil {
				return fmt.Errorf("make a store to damage: %w", err)
			}
		}
		store := filepath.Join(t.dir, "damaged")
		if err := copyTree(store, s.store); err != nil {
			return err
		}
		kind, name, err := t.harm(store, s.older)
		var fate string
		if err == nil {
			fate, err = t.examine(ctx, store, s)
		}
		if err != nil {
			return fmt.Errorf("round %d, %s %s (killed: %t): %w", round, kind, name, s.killed, err)
		}
		fates[fate]++
		kinds[kind]++
	}
	if t.damages > 0 {
		fmt.Printf("\nDamaged %d stores, stopped cleanly and killed in turn (%s).\nOutcomes: %s. None gave a wrong answer, and all took writes again.\n",
			t.damages, tally(kinds), tally(fates))
	}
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

// harm does one random damage that changes something. The log's blocks get a third of them.
func (t *torture) harm(store, older string) (kind, name string, err error) {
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
		done, err = t.harmFile(kind, store, older, &name)
	}
	return kind, name, err
}

func (t *torture) harmFile(kind, store, older string, name *string) (done bool, err error) {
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
func (t *torture) examine(ctx context.Context, store string, s *specimen) (fate string, err error) {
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
		fate = "harmless"
	case verified.status == 0 && !failed:
		fate = "healed"
	default:
		fate, err = "reported", t.mend(ctx, store, s, said)
	}
	if err != nil {
		return "", fmt.Errorf("%w\nafter: %.2000s", err, said)
	}
	if log, err := t.must(ctx, store, "", "log"); err != nil || log != s.log {
		return "", errors.Join(err, fmt.Errorf("it was %s, and yet the log has changed", fate))
	}
	another := run{"another", 1, 2, 2}
	if _, err := t.must(ctx, store, another.text(), another.record()...); err != nil {
		return "", err
	}
	_, err = t.must(ctx, store, "", "verify", "--projections")
	return fate, err
}

// ask puts some of the questions, whose answers must be the sound store's or errors.
func (t *torture) ask(ctx context.Context, store string, s *specimen) (said string, failed bool, err error) {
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

func (t *torture) mend(ctx context.Context, store string, s *specimen, said string) error {
	for name, sign := range map[string]string{"format": "store format", "signing.key": "signing.key"} {
		if strings.Contains(said, sign) {
			return copyTree(filepath.Join(store, name), filepath.Join(s.store, name))
		}
	}
	if !strings.Contains(said, "damaged at position") && !strings.Contains(said, `"damage"`) {
		return errors.New("the report does not say where the damage is")
	}
	if _, err := t.must(ctx, store, "", "restore", s.backup); err != nil {
		return err
	}
	if said, failed, err := t.ask(ctx, store, s); err != nil || failed {
		return errors.Join(err, fmt.Errorf("it is not mended: %s", said))
	}
	return nil
}
