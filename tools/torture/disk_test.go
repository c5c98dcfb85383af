package torture

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// disk is a small tmpfs with a store on it.
type disk struct {
	*torture
	*model
	mountPoint string
}

const diskOptions = "size=24m,nr_inodes=200"

func system(ctx context.Context, args ...string) error {
	if out, err := exec.CommandContext(ctx, args[0], args[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", args[0], err, strings.TrimSpace(string(out)))
	}
	return nil
}

func (t *torture) fillDisk(ctx context.Context) (err error) {
	d := &disk{torture: t, mountPoint: filepath.Join(t.dir, "disk")}
	if err := os.Mkdir(d.mountPoint, 0o777); err != nil {
		return err
	}
	if err := system(ctx, "mount", "-t", "tmpfs", "-o", diskOptions, "tmpfs", d.mountPoint); err != nil {
		t.test.Skipf("a full disk was NOT TRIED, since no tmpfs can be mounted here: %v", err)
	}
	defer func() { err = errors.Join(err, system(context.WithoutCancel(ctx), "umount", "-l", d.mountPoint)) }()
	fmt.Println("\nOn a tmpfs of 24 MiB, writes were refused with the cause, queries answered, nothing was lost and work resumed:")
	for _, trial := range []struct {
		title string
		run   func(context.Context) error
	}{
		{"when the ledger filled it", d.outgrown},
		{"when something else filled it, after a clean stop and after a kill", d.filledByOthers},
		{"when it was read-only, with and without projections", d.readOnly},
		{"under one server, as it filled and emptied in the middle of writes, and ran out of files", d.underAServer},
	} {
		d.model = newModel(filepath.Join(d.mountPoint, "store"), t.rng.Uint64())
		if err := errors.Join(d.write(ctx, small), trial.run(ctx)); err != nil {
			return fmt.Errorf("%s: %w", trial.title, err)
		}
		if err := errors.Join(d.write(ctx, small), d.check(ctx), os.RemoveAll(d.store)); err != nil {
			return fmt.Errorf("%s, once the cause was gone: %w", trial.title, err)
		}
		fmt.Println("  " + trial.title)
	}
	return nil
}

func (d *disk) write(ctx context.Context, size run) error {
	r := d.next(size)
	_, err := d.must(ctx, d.store, r.text(), r.record()...)
	if err == nil {
		d.acknowledge(r)
	}
	return err
}

func (d *disk) ballast() string { return filepath.Join(d.mountPoint, "ballast") }

// fill takes the room that is left, up to some MiB, and all files that are left if that is 0.
func (d *disk) fill(mebibytes int) error {
	if err := os.MkdirAll(d.ballast(), 0o777); err != nil {
		return err
	}
	for i := 0; i < mebibytes || mebibytes == 0; i++ {
		if os.WriteFile(filepath.Join(d.ballast(), fmt.Sprint(i)), make([]byte, min(mebibytes, 1)<<20), 0o666) != nil {
			break
		}
	}
	return nil //nolint:nilerr // a write that fails is the aim
}

func checkRefusal(cause string, err error) error {
	if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "cannot be written") {
		return errors.Join(fmt.Errorf("a write was not refused for %q", cause), err)
	}
	return nil
}

// refuses checks that a write is refused for a cause, while all that was stored can be read and backed up.
func (d *disk) refuses(ctx context.Context, size run, cause string) error {
	if err := checkRefusal(cause, d.write(ctx, size)); err != nil {
		return err
	}
	copied := &model{store: filepath.Join(d.dir, "copied"), sent: d.sent, acknowledged: d.acknowledged}
	backup := copied.store + "-backup"
	for _, args := range [][]string{{"show", "r1"}, {"results", "r1"}, {"verify", "--projections"}, {"watch", "--from", "start", "--no-follow"}, {"backup", backup}} {
		if _, err := d.must(ctx, d.store, "", args...); err != nil {
			return err
		}
	}
	_, err := d.must(ctx, copied.store, "", "restore", backup)
	return errors.Join(err, copied.check(ctx), os.RemoveAll(copied.store), os.RemoveAll(backup))
}

func (d *disk) outgrown(ctx context.Context) error {
	err := d.fill(20)
	for err == nil {
		err = d.write(ctx, large)
	}
	return errors.Join(checkRefusal("no space left", err), d.refuses(ctx, large, "no space left"), os.RemoveAll(d.ballast()))
}

func (d *disk) filledByOthers(ctx context.Context) error {
	if err := errors.Join(d.fill(99), d.refuses(ctx, small, "no space left"), os.RemoveAll(d.ballast())); err != nil {
		return err
	}
	s, err := d.serve(ctx, d.store)
	if err != nil {
		return err
	}
	return errors.Join(d.post(ctx, s, small), d.fill(99), s.stop(os.Kill), d.fill(99), d.refuses(ctx, small, "no space left"), os.RemoveAll(d.ballast()))
}

func (d *disk) readOnly(ctx context.Context) (err error) {
	for range 2 {
		err = errors.Join(err, system(ctx, "mount", "-o", "remount,ro", d.mountPoint), d.refuses(ctx, small, "read-only"),
			system(ctx, "mount", "-o", "remount,rw", d.mountPoint), os.RemoveAll(filepath.Join(d.store, "projections")))
	}
	return err
}

func (d *disk) post(ctx context.Context, s *server, size run) error {
	r := d.next(size)
	err := s.post(ctx, r)
	if err == nil {
		d.acknowledge(r)
	}
	return err
}

func (d *disk) underAServer(ctx context.Context) (err error) {
	s, err := d.serve(ctx, d.store)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.stop(os.Interrupt)) }()
	for round := 0; round < 8 && err == nil; round++ {
		var writing sync.WaitGroup
		failures := make([]error, 3)
		for i := range failures {
			writing.Go(func() {
				for failures[i] == nil {
					failures[i] = d.post(ctx, s, []run{small, large}[i/2*(round%2)])
				}
			})
		}
		time.Sleep(time.Duration(d.torture.rng.Int64N(int64(100 * time.Millisecond))))
		err = d.fill(99)
		writing.Wait()
		for _, failure := range failures {
			err = errors.Join(err, checkRefusal("no space left", failure))
		}
		_, asked := d.must(ctx, d.store, "", "show", "r1")
		err = errors.Join(err, asked, os.RemoveAll(d.ballast()), d.post(ctx, s, small))
	}
	// With room left, the write begins, and fails inside JetStream when it needs its next file.
	if err == nil {
		err = d.fill(0)
	}
	var refusal error
	for refusal == nil && err == nil {
		refusal = d.post(ctx, s, large)
	}
	_, asked := d.must(ctx, d.store, "", "results", "r1")
	return errors.Join(err, checkRefusal("no space left", refusal), asked, os.RemoveAll(d.ballast()), d.post(ctx, s, small))
}
