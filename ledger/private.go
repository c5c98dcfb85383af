package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/ledger/internal/cost"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/contests"
)

// MaxPrivateBytes bounds a private file.
const MaxPrivateBytes = 64 << 20

// PutPrivate keeps a file beside the log, for a contest's event to name by its hash. Until one does, nobody can read it.
func (l *Ledger) PutPrivate(ctx context.Context, _ string, data []byte) (events.Digest, error) {
	if len(data) > MaxPrivateBytes {
		return events.Digest{}, invalid{fmt.Errorf("the file has %d bytes; the limit is %d MiB", len(data), MaxPrivateBytes>>20)}
	}
	if err := l.checkOpen(); err != nil {
		return events.Digest{}, err
	}
	hash, err := l.journal.PutPrivate(ctx, data)
	return hash, l.closedOr(err)
}

// Private returns a file that an event of the project names, if the caller may read it; see [contests.FileKind].
func (l *Ledger) Private(ctx context.Context, project string, hash events.Digest) ([]byte, error) {
	_, err := query(ctx, l, AsOf{}, func(v *projections.View) (none, error) {
		uses, c := contests.Uses(v, project, hash), admission.CallerOf(ctx)
		switch {
		case uses == nil:
			return none{}, notFoundf("project %s has no private file %s", project, hash)
		case c == nil || !c.Restricted || contests.MayRead(v, uses, c.Name(), c.Judge):
			return none{}, nil
		}
		return none{}, fmt.Errorf("%w: the file is private to contest %s", ErrForbidden, uses[0].Contest)
	})
	if err != nil {
		return nil, err
	}
	data, err := l.journal.Private(ctx, hash)
	if err != nil {
		return nil, l.closedOr(err)
	}
	return data, cost.Of(ctx)(len(data))
}

var listPrivateFiles = declare(&list[none, contests.File]{
	Route: wire.Route{ID: "listPrivateFiles", Path: wire.Root + "/private-files", Summary: "List the private files that the log names, for a backup"},
	answer: onView(func(v *projections.View, _ question[none]) ([]contests.File, error) {
		return contests.Files(v), nil
	}),
})

// PrivateFiles lists those that the log names.
func (q queries) PrivateFiles(ctx context.Context) ([]contests.File, error) {
	return listPrivateFiles.ask(ctx, q, Scope{}, "", none{})
}

// lostFiles reads every private file, and lists those that are missing or damaged.
func (l *Ledger) lostFiles(ctx context.Context) (lost []contests.File, _ error) {
	all, err := queryFolded(ctx, l, AsOf{}, func(v *projections.View) ([]contests.File, error) { return contests.Files(v), nil })
	for i := 0; err == nil && i < len(all); i++ {
		_, err = l.journal.Private(ctx, all[i].Hash)
		if errors.Is(err, folder.ErrNoFile) {
			lost, err = append(lost, all[i]), nil
		}
	}
	return lost, err
}

// backUpFiles copies the private files that a backup lacks. It does not read those in sound again, and adds to them.
// It follows the log's copy, so the backup has every file that its log names.
func backUpFiles(ctx context.Context, from Auditor, dir string, sound map[events.Digest]bool) (copied int, failure error) {
	all, err := from.PrivateFiles(ctx)
	if err != nil {
		return 0, err
	}
	for _, f := range all {
		if sound[f.Hash] {
			continue
		}
		data, err := folder.ReadPrivate(dir, f.Hash)
		if err != nil {
			data, err = from.Private(ctx, f.Project, f.Hash)
			if err == nil {
				copied, err = copied+1, folder.PutPrivate(dir, data)
			}
		}
		sound[f.Hash] = err == nil
		if errors.Is(err, ErrForbidden) || errors.Is(err, ErrUnauthorized) {
			return copied, fmt.Errorf("the log is backed up, but a contest's private files take an admin token: %w", err)
		} else if err != nil && failure == nil {
			failure = fmt.Errorf("the log is backed up, but not a private file of contest %s: %w", f.Contest, err)
		}
	}
	return copied, failure
}

// restoreFiles gives the ledger each file that it lacks, from the first of the sources that has it.
func (l *Ledger) restoreFiles(ctx context.Context, sources ...func(events.Digest) ([]byte, error)) (restored int, lacking []contests.File, _ error) {
	lost, err := l.lostFiles(ctx)
	for _, f := range lost {
		var data []byte
		for _, read := range sources {
			if data == nil {
				data, _ = read(f.Hash) // another may have it
			}
		}
		if data == nil {
			lacking = append(lacking, f)
		} else if _, err := l.journal.PutPrivate(ctx, data); err != nil {
			return restored, nil, err
		}
	}
	return len(lost) - len(lacking), lacking, err
}

func filesIn(dir string) func(events.Digest) ([]byte, error) {
	return func(hash events.Digest) ([]byte, error) { return folder.ReadPrivate(dir, hash) }
}

// damagedFiles lists a backup's private files that fail their hash.
func damagedFiles(dir string) (faults []BackupFault, _ error) {
	all, err := folder.PrivateHashes(dir)
	for _, hash := range all {
		if _, err := folder.ReadPrivate(dir, hash); err != nil {
			faults = append(faults, BackupFault{Cause: err.Error()})
		}
	}
	return faults, err
}
