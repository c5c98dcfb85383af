package torture

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/benchledger/benchledger/ledger"
)

// killTrial kills processes on one store. A new store is begun before checking it takes long.
type killTrial struct {
	*torture
	*model
	backup string
	// lasts has how long each kind of work took when it last ran to its end.
	lasts map[string]time.Duration
}

const killsPerStore = 20

func (t *torture) kill(ctx context.Context) error {
	landed, lasts := map[string]int{}, map[string]time.Duration{}
	var total, acknowledged int
	for round := 0; total < *kills; {
		dir := filepath.Join(t.dir, "kill")
		k := &killTrial{t, newModel(filepath.Join(dir, "store"), t.rng.Uint64()), filepath.Join(dir, "backup"), lasts}
		kinds := map[string]func(context.Context) (bool, error){
			"record": k.record, "fold": k.fold, "rebuild": k.rebuild, "backup": k.backUp, "serve": k.serving, "restore": k.restore,
		}
		for goal := min(total+killsPerStore, *kills); total < goal; round++ {
			kind := []string{"record", "fold", "record", "rebuild", "backup", "serve", "restore"}[round%7]
			if len(k.acknowledged) == 0 {
				kind = "record"
			}
			killed, err := kinds[kind](ctx)
			// Without a check, the next kill may hit the recovery from this one.
			if err == nil && t.rng.IntN(4) > 0 {
				err = k.check(ctx)
			}
			if err != nil {
				return fmt.Errorf("round %d, %s: %w", round, kind, err)
			}
			if killed {
				landed[kind], total = landed[kind]+1, total+1
			}
		}
		if err := errors.Join(k.sendAgain(ctx), k.restoresAll(ctx)); err != nil {
			return fmt.Errorf("after round %d: %w", round, err)
		}
		acknowledged += len(k.acknowledged)
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
	}
	fmt.Printf("\nKilled %d processes (%s).\nOf %d runs none was lost, none doubled and none seen in part.\n", total, tally(landed), acknowledged)
	return nil
}

func tally(counts map[string]int) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		words = append(words, fmt.Sprint(name, " ", counts[name]))
	}
	return strings.Join(words, ", ")
}

// interrupt kills a command at a random moment of the time that it should take. One that ends before that must succeed.
func (k *killTrial) interrupt(ctx context.Context, kind, store, stdin string, args ...string) (outcome, error) {
	const startUp = 10 * time.Millisecond // nothing is touched before
	limit := hang
	if last := k.lasts[kind]; last > 0 {
		limit = startUp + time.Duration(k.torture.rng.Int64N(int64(last)))
	}
	o, err := k.killAfter(ctx, limit, store, stdin, args...)
	switch {
	case o.status == 0:
		k.lasts[kind] = o.took
	case o.status == -1:
		k.lasts[kind] += k.lasts[kind] / 20 // the store grows, and late moments must not go untried
	case err == nil:
		err = errors.New(o.String())
	}
	return o, err
}

func (k *killTrial) record(ctx context.Context) (bool, error) {
	kind, size := "small", small
	if k.torture.rng.IntN(3) == 0 {
		kind, size = "large", large
	}
	r := k.next(size)
	o, err := k.interrupt(ctx, kind, k.store, r.text(), r.record()...)
	if strings.Contains(o.stdout, `"recorded"`) {
		k.acknowledge(r)
	}
	return o.status == -1, err
}

func (k *killTrial) fold(ctx context.Context) (bool, error) {
	if err := os.RemoveAll(filepath.Join(k.store, "projections")); err != nil {
		return false, err
	}
	o, err := k.interrupt(ctx, "fold", k.store, "", "runs")
	return o.status == -1, err
}

func (k *killTrial) rebuild(ctx context.Context) (bool, error) {
	o, err := k.interrupt(ctx, "rebuild", k.store, "", "rebuild")
	return o.status == -1, err
}

func (k *killTrial) backUp(ctx context.Context) (bool, error) {
	o, err := k.interrupt(ctx, "backup", k.store, "", "backup", k.backup)
	return o.status == -1, errors.Join(err, k.checkBackup(ctx))
}

func (k *killTrial) checkBackup(ctx context.Context) error {
	v, err := ledger.VerifyBackup(ctx, k.backup)
	if err != nil && strings.Contains(err.Error(), "holds no backup") {
		return nil
	}
	if err == nil && !v.OK {
		err = fmt.Errorf("the backup is damaged: %v", v.Faults)
	}
	return err
}

// restore kills a restore into a new store, which must then have all of the backup or nothing.
func (k *killTrial) restore(ctx context.Context) (bool, error) {
	other := k.store + "-restored"
	if _, err := k.must(ctx, k.store, "", "backup", k.backup); err != nil {
		return false, err
	}
	o, err := k.interrupt(ctx, "restore", other, "", "restore", k.backup)
	if err != nil {
		return false, err
	}
	restored := &model{store: other, sent: k.sent, acknowledged: map[string]bool{}}
	if err := restored.check(ctx); err != nil {
		return false, err
	}
	if len(restored.acknowledged) > 0 || o.status == 0 {
		restored.acknowledged = maps.Clone(k.acknowledged)
		err = restored.check(ctx)
	}
	return o.status == -1, errors.Join(err, os.RemoveAll(other))
}

func (k *killTrial) serving(ctx context.Context) (bool, error) {
	s, err := k.serve(ctx, k.store, "--backup", k.backup, "--backup-every", "10ms")
	if err != nil {
		return false, err
	}
	var writing sync.WaitGroup
	for writer := range 4 {
		writing.Go(func() {
			for size := []run{small, large}[writer/3]; ; size = small {
				r := k.next(size)
				if s.post(ctx, r) != nil {
					return
				}
				k.acknowledge(r)
			}
		})
	}
	time.Sleep(time.Duration(k.torture.rng.Int64N(int64(300 * time.Millisecond))))
	err = s.stop(os.Kill)
	writing.Wait()
	return true, errors.Join(err, k.checkBackup(ctx))
}

// sendAgain does what a CI job does whose record was killed.
func (k *killTrial) sendAgain(ctx context.Context) error {
	s, err := k.serve(ctx, k.store)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(k.sent)) {
		if !k.acknowledged[key] && err == nil {
			err = s.post(ctx, k.sent[key])
			k.acknowledge(k.sent[key])
		}
	}
	return errors.Join(err, s.stop(os.Interrupt), k.check(ctx))
}

func (k *killTrial) restoresAll(ctx context.Context) error {
	restored := &model{store: k.store + "-restored", sent: k.sent, acknowledged: k.acknowledged}
	_, err := k.must(ctx, k.store, "", "backup", k.backup)
	if err == nil {
		_, err = k.must(ctx, restored.store, "", "restore", k.backup)
	}
	return errors.Join(err, restored.check(ctx))
}
