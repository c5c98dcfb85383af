package ledger

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/atomicfile"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/ledger/internal/salvage"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
)

// Remains say where [Salvage] looks. One of the two may be empty.
type Remains struct{ Store, Backup string }

// LeftOut is events that could be read, and that mean nothing or would mislead without those that are lost.
// It embeds their [Span], and has a string Cause.
type LeftOut = salvage.LeftOut

// Salvaged is what [Salvage] made. Its positions are those of the old ledger.
type Salvaged struct {
	LogEnd
	// Exact counts the events before the first loss, whose entries are copied byte for byte.
	Exact   uint64    `json:"exact"`
	Lost    []Span    `json:"lost"`
	LeftOut []LeftOut `json:"left_out"`
	// Runs and Corrections name what the new ledger lacks, as far as the old
	// projections tell. Named says that they cover the whole log.
	Runs        []LostRun                `json:"runs"`
	Corrections []corrections.Correction `json:"corrections"`
	Named       bool                     `json:"named"`
	// LostFiles are the private files that neither the store nor the backup has.
	LostFiles []contests.File `json:"lost_private_files,omitempty"`
	// EndUnknown says that nothing shows where the old log ended, so later events may be lost too.
	EndUnknown bool `json:"end_unknown"`
}

// LostRun is a run of which the new ledger has fewer events than the old one had.
type LostRun struct {
	Project string `json:"project"`
	Run     string `json:"run"`
	Events  uint64 `json:"events"`
	Saved   uint64 `json:"saved"`
}

// The files in which a salvaged store says what it lacks.
const (
	salvageReport = "salvage.json"
	salvageRest   = "left-out.jsonl"
)

// Salvage makes a new ledger of all that can still be read of a damaged one, whose
// log it leaves as it is. The new store's salvage.json is the answer, and its
// left-out.jsonl has the events that were left out and could still be appended.
// o.Cluster is that of the old ledger.
func Salvage(ctx context.Context, from Remains, into string, o Options) (done Salvaged, err error) {
	if into, err = vacant(into); err != nil {
		return done, err
	}
	o.fillIn()
	if from == (Remains{}) {
		return done, errors.New("there is nothing to salvage without a store or a backup")
	}
	var found *journal.Survey
	var old *Ledger
	if from.Store != "" {
		if old, err = openUnserved(ctx, from.Store, o); err != nil {
			return done, err
		}
		defer func() { err = errors.Join(err, old.Close()) }()
		old.writing.Lock()
		defer old.writing.Unlock()
		if found, err = old.survey(ctx, old.journal.Head()); err != nil {
			return done, err
		}
	}
	if from.Backup != "" {
		_, kept, err := readBackup(ctx, from.Backup)
		if err != nil {
			return done, err
		}
		if old == nil {
			found = kept
		} else {
			switch old.matchBackup(found, kept) {
			case journal.OtherLog:
				return done, fmt.Errorf("%s is not a backup of the ledger at %s: %w", from.Backup, from.Store, journal.ErrOtherLog)
			case journal.MatchUnknown:
				o.Notify(fmt.Sprintf("too little is left to confirm that %s is a backup of this ledger; it is taken as one", from.Backup))
			}
			found = found.With(kept)
		}
	}
	// It gets its name only when it is complete.
	staging, err := os.MkdirTemp(filepath.Dir(into), filepath.Base(into)+".partial-")
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staging)) }()
	partial := filepath.Join(staging, "store")
	o.Create, o.Cluster = true, nil
	l, err := Open(ctx, partial, o)
	if err != nil {
		return done, err
	}
	done, err = l.fillFrom(ctx, found, old)
	if err == nil {
		done.LostFiles, err = l.salvageFiles(ctx, old, from.Backup)
	}
	err = errors.Join(err, l.Close())
	if err == nil {
		err = os.Remove(into)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			err = errors.Join(os.Rename(partial, into), atomicfile.SyncDir(filepath.Dir(into)))
		}
	}
	if err != nil {
		return Salvaged{}, err
	}
	return done, nil
}

func (l *Ledger) salvageFiles(ctx context.Context, old *Ledger, backup string) ([]contests.File, error) {
	var sources []func(events.Digest) ([]byte, error)
	if old != nil {
		sources = append(sources, func(hash events.Digest) ([]byte, error) { return old.journal.Private(ctx, hash) })
	}
	if backup != "" {
		sources = append(sources, filesIn(backup))
	}
	_, lacking, err := l.restoreFiles(ctx, sources...)
	return lacking, err
}

// vacant returns the real path of an empty folder, or of one that is yet to be made.
func vacant(path string) (string, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		path = filepath.Clean(path)
		return path, folder.MakeDir(filepath.Dir(path))
	}
	if entries, err := os.ReadDir(path); err != nil || len(entries) > 0 {
		return "", fmt.Errorf("%s is not an empty folder: name a new one for the salvaged ledger", path)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(resolved)
}

func (l *Ledger) fillFrom(ctx context.Context, found *journal.Survey, old *Ledger) (done Salvaged, err error) {
	lost, end := found.Lost()
	if err := l.journal.Extend(ctx, found, func(h journal.Head) { l.options.Progress("salvaging", h.Position, end) }); err != nil {
		return done, err
	}
	l.current.Store(false)
	var rest bytes.Buffer
	carrier := salvage.Carrier{
		Rest: &rest, Last: found.Sound().Position,
		Append: func(b *events.Batch) error {
			_, err := l.Append(ctx, b)
			return err
		},
		Counted: func(project, key string) (uint64, error) { return l.eventsOfRun(ctx, project, key) },
	}
	if err := found.Items(ctx, carrier.Last, carrier.Add); err != nil {
		return done, err
	}
	if err := carrier.Break(); err != nil {
		return done, err
	}
	v, err := l.Verify(ctx, VerifyOptions{})
	if err != nil {
		return done, err
	}
	if v.Damage != nil {
		return done, fmt.Errorf("what was copied does not verify at position %d: %s", v.Damage.Position, v.Damage.Cause)
	}
	done = Salvaged{LogEnd: endOf(l.journal.Head()), Exact: found.Sound().Position, LeftOut: carrier.LeftOut, EndUnknown: found.EndUnknown}
	done.Lost = slices.SortedFunc(slices.Values(append(lost, carrier.Unreadable...)), func(a, b Span) int { return cmp.Compare(a.First, b.First) })
	if old != nil && old.worker.Err() == nil {
		if err := l.nameLosses(ctx, old.worker.View(), end, &done); err != nil {
			return done, err
		}
	}
	report, err := json.Marshal(&done, jsontext.WithIndent("  "), json.Deterministic(true))
	if err == nil && rest.Len() > 0 {
		err = folder.WriteFile(filepath.Join(l.folder.Path, salvageRest), rest.Bytes())
	}
	return done, errors.Join(err, folder.WriteFile(filepath.Join(l.folder.Path, salvageReport), append(report, '\n')))
}

func (l *Ledger) eventsOfRun(ctx context.Context, project, key string) (uint64, error) {
	return query(ctx, l, AsOf{}, func(v *projections.View) (uint64, error) {
		run, _ := runs.Find(v, project, key)
		return run.Tally.Events, nil
	})
}

// nameLosses compares the old projections with the new ones.
func (l *Ledger) nameLosses(ctx context.Context, old *projections.View, end uint64, done *Salvaged) error {
	_, err := query(ctx, l, AsOf{}, func(v *projections.View) (none, error) {
		done.Runs, done.Corrections = nil, nil
		for _, project := range catalog.Projects(old) {
			for _, was := range slices.Backward(slices.Collect(runs.Newest(old, project))) {
				if is, _ := runs.Find(v, project, was.Key); is.Tally.Events < was.Tally.Events {
					done.Runs = append(done.Runs, LostRun{project, was.Key, was.Tally.Events, is.Tally.Events})
				}
			}
			for _, was := range corrections.All(old, project) {
				if is, _ := corrections.Find(v, was.ID); (was.Revoked == nil) != (is.ID != "" && is.Revoked == nil) {
					done.Corrections = append(done.Corrections, was)
				}
			}
		}
		return none{}, nil
	})
	done.Named = old.Err() == nil && old.Position() >= end
	return err
}
