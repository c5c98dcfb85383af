package ledger

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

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
	data, err := l.readPrivate(ctx, hash)
	if err != nil {
		return nil, err
	}
	return data, cost.Of(ctx)(len(data))
}

// readPrivate makes a missing file an answer, so that nobody waits for it.
func (l *Ledger) readPrivate(ctx context.Context, hash events.Digest) ([]byte, error) {
	data, err := l.journal.Private(ctx, hash)
	if errors.Is(err, folder.ErrNoFile) {
		return nil, notFoundf("the private file %s is missing or damaged; 'benchledger restore' brings it back from a backup, and a merge carries none", hash)
	}
	return data, l.closedOr(err)
}

func (l *Ledger) lacks(ctx context.Context, hash events.Digest) bool {
	_, err := l.journal.Private(ctx, hash)
	return errors.Is(err, folder.ErrNoFile)
}

// namedFiles are those that the log names, with the commitments of the merged contests by project and name.
type namedFiles struct {
	all    []contests.File
	merged map[[2]string]events.Digest
}

func findFiles(v *projections.View) (namedFiles, error) {
	named := namedFiles{contests.Files(v), map[[2]string]events.Digest{}}
	for _, f := range named.all {
		if f.Kind != contests.SecretFile {
			continue
		}
		if c, _ := contests.Find(v, f.Project, f.Contest); c.Merged(v) {
			named.merged[[2]string{f.Project, f.Contest}] = f.Hash
		}
	}
	return named, nil
}

// owed lists the files that the ledger should have. A merged contest whose secret it lacks is another ledger's to keep.
func (l *Ledger) owed(ctx context.Context, named namedFiles) []contests.File {
	maps.DeleteFunc(named.merged, func(_ [2]string, secret events.Digest) bool { return !l.lacks(ctx, secret) })
	return distinctFiles(slices.DeleteFunc(named.all, func(f contests.File) bool {
		_, elsewhere := named.merged[[2]string{f.Project, f.Contest}]
		return elsewhere && l.lacks(ctx, f.Hash)
	}))
}

func distinctFiles(all []contests.File) []contests.File {
	return slices.CompactFunc(all, func(a, b contests.File) bool { return a.Hash == b.Hash && a.Project == b.Project })
}

var listPrivateFiles = declare(&list[none, contests.File]{
	Route: wire.Route{ID: "listPrivateFiles", Path: wire.Root + "/private-files", Summary: "List the private files that the log names, for a backup"},
	answer: func(ctx context.Context, l *Ledger, q question[none]) ([]contests.File, error) {
		named, err := onView(func(v *projections.View, _ question[none]) (namedFiles, error) { return findFiles(v) })(ctx, l, q)
		return l.owed(ctx, named), err
	},
})

// PrivateFiles lists those that the log names, but for the ones that stayed with the ledger from which a contest was merged.
func (q queries) PrivateFiles(ctx context.Context) ([]contests.File, error) {
	return listPrivateFiles.ask(ctx, q, Scope{}, "", none{})
}

// lostFiles reads every private file, and lists those that are missing or damaged.
func (l *Ledger) lostFiles(ctx context.Context) (lost []contests.File, _ error) {
	named, err := queryFolded(ctx, l, AsOf{}, findFiles)
	all := l.owed(ctx, named)
	for i := 0; err == nil && i < len(all); i++ {
		_, err = l.journal.Private(ctx, all[i].Hash)
		if errors.Is(err, folder.ErrNoFile) {
			lost, err = append(lost, all[i]), nil
		}
	}
	return lost, err
}

// backUpFiles copies the private files that a backup lacks. It does not read those in sound again, and adds to them.
func backUpFiles(ctx context.Context, from Auditor, dir string, sound map[events.Digest]bool) (copied int, failure error) {
	all, err := from.PrivateFiles(ctx)
	if err != nil {
		return 0, err
	}
	for _, f := range all {
		if sound[f.Hash] {
			continue
		}
		_, err := folder.ReadPrivate(dir, f.Hash)
		if err != nil {
			var data []byte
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
	named, err := queryFolded(ctx, l, AsOf{}, findFiles)
	if err != nil {
		return 0, nil, err
	}
	for _, f := range distinctFiles(named.all) {
		if !l.lacks(ctx, f.Hash) {
			continue
		}
		var data []byte
		for _, read := range sources {
			if data == nil {
				data, _ = read(f.Hash) // another may have it
			}
		}
		if data == nil {
			lacking = append(lacking, f)
			continue
		}
		if _, err := l.journal.PutPrivate(ctx, data); err != nil {
			return restored, nil, err
		}
		restored++
	}
	return restored, lacking, nil
}

// carryFiles gives a ledger the sound private files of a store.
func carryFiles(ctx context.Context, dir string, to ContestRunner) error {
	all, err := folder.PrivateHashes(dir)
	for i := 0; err == nil && i < len(all); i++ {
		var data []byte
		data, err = folder.ReadPrivate(dir, all[i])
		if err == nil {
			_, err = to.PutPrivate(ctx, "default", data) // a file is kept once for all projects
		} else if errors.Is(err, folder.ErrNoFile) {
			err = nil
		}
	}
	return err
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
