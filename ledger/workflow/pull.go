package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/atomicfile"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// Pulled is what a pull stored, and what is wrong with the branch.
type Pulled struct {
	// Commit is the branch's, or empty if there is no such branch.
	Commit string `json:"commit,omitzero"`
	// Files were read, and Events of theirs were new. Runs are those that the files speak of.
	Files  int      `json:"files"`
	Events int      `json:"events"`
	Runs   []string `json:"runs"`
	// Project is the one that commands now work on unless told otherwise.
	Project string `json:"project"`
	// Unread are the files of which nothing was stored. Every pull tries them again.
	Unread []Unread `json:"unread"`
	// Lost are the files that this store had pulled or pushed, and that have been removed or changed. It still has their events.
	Lost []string `json:"lost"`
	// Warnings are for the user, and tell of those two as well.
	Warnings []string `json:"warnings"`
}

// Whole reports whether the ledger has all of the branch, and the branch all that it had.
func (p *Pulled) Whole() bool { return len(p.Unread) == 0 && len(p.Lost) == 0 }

// Unread is a file that could not be stored.
type Unread struct {
	File  string `json:"file"`
	Cause string `json:"cause"`

	err error
}

// Pull stores the events of the branch's new files. A file is stored whole or not at all. One that
// cannot be is no error, lest it stop a project's CI for ever: it is listed, and the others are stored.
func Pull(ctx context.Context, b *Branch) (Pulled, error) {
	x, err := b.open(ctx)
	if err != nil {
		return Pulled{}, err
	}
	err = x.pull(ctx)
	if len(x.pulled.Lost) > 0 {
		x.pulled.Warnings = append(x.pulled.Warnings, x.loss()+". This store still has their events, and 'benchledger push' puts them back; to let them go, use a new store")
	}
	return x.pulled, cmp.Or(err, x.mirror.Close())
}

func (x *exchange) pull(ctx context.Context) (err error) {
	if x.all, err = x.mirror.Fetch(ctx); err != nil {
		return err
	}
	x.files = ledgerFiles(x.all)
	x.pulled.Commit, x.pulled.Warnings = x.mirror.Tip, nil
	if err := x.WithLedger(ctx, x.store); err != nil {
		return err
	}
	for _, u := range x.pulled.Unread {
		x.warn("nothing is stored of a file on %s: %s. %s", x.Remote, u.Cause, u.advice())
	}
	if x.mirror.Dropped(ctx, x.notes.Tip) && len(x.pulled.Lost) == 0 {
		x.warn("%s was rewritten, but still has every event that this store had from it", x.Remote)
	}
	x.notes.Tip = x.mirror.Tip
	return x.saveNotes()
}

func (x *exchange) warn(format string, args ...any) {
	x.pulled.Warnings = append(x.pulled.Warnings, fmt.Sprintf(format, args...))
}

func (u *Unread) advice() string {
	switch {
	case errors.Is(u.err, events.ErrNewer):
		return "Upgrade benchledger"
	case errors.Is(u.err, ledger.ErrRefused):
		return "If it contradicts a run of this store's own, pull into a new store. If a new store refuses it too, remove it from the branch with 'git rm'"
	}
	return "Remove it from the branch with 'git rm'; a push from a store that has its events puts them back"
}

func (x *exchange) loss() string {
	what := "was rewritten, or had files removed or changed"
	if x.pulled.Commit == "" {
		what = "was deleted"
	}
	lost := x.pulled.Lost
	return fmt.Sprintf("%s %s: it lacks %s that this store had from it (such as %s)", x.Remote, what, figure.Count(len(lost), "file"), lost[0])
}

// store brings the ledger and the notes up to date with the files that were fetched.
func (x *exchange) store(ctx context.Context, l ledger.API) error {
	before, err := l.Position(ctx, ledger.AsOf{})
	if err != nil {
		return err
	}
	if err := x.checkNotes(ctx, l, before); err != nil {
		return err
	}
	n, changed := &x.notes, x.noteLosses()
	fresh := x.files[:0:0]
	for _, f := range x.files {
		if _, known := n.Files[f.Path]; !known {
			fresh = append(fresh, f)
		}
	}
	loaded, err := x.load(ctx, l, fresh)
	if err != nil {
		return err
	}
	maps.Copy(n.Files, loaded.files)
	p := &x.pulled
	p.Files, p.Events, p.Runs, p.Unread = p.Files+len(loaded.files), p.Events+loaded.events, distinct(append(p.Runs, loaded.runs...)), loaded.unread
	if len(n.Lost) > 0 {
		held := idsIn(n.Files)
		maps.DeleteFunc(n.Lost, func(_ string, f notedFile) bool { return len(f.Heads) == 0 || held.hasAny(f.Heads) })
	}
	p.Lost = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(changed, maps.Keys(n.Lost)))))
	after, err := l.Position(ctx, ledger.AsOf{})
	if err != nil {
		return err
	}
	if n.Through == before && after-before == uint64(loaded.events) { // nobody else wrote meanwhile
		n.Through = after
	}
	if after != n.Position {
		n.Position = after
		if n.Mark, err = markAt(ctx, l, after); err != nil {
			return err
		}
	}
	return x.adopt()
}

// noteLosses moves the files that the branch no longer has as they were to the lost ones, and returns those that it has changed.
func (x *exchange) noteLosses() (changed []string) {
	blobs := make(map[string]string, len(x.files))
	for _, f := range x.files {
		blobs[f.Path] = f.Blob
	}
	n := &x.notes
	for path, f := range n.Files {
		if blobs[path] == f.Blob {
			continue
		}
		n.Lost[path], n.Through = f, 0
		delete(n.Files, path)
		if blobs[path] != "" {
			changed = append(changed, path)
		}
	}
	return changed
}

// adopt gives a clone the branch's first project, unless the branch has one of the clone's own name.
func (x *exchange) adopt() error {
	projects := x.projects()
	if !x.Adopt || len(projects) == 0 || slices.Contains(projects, x.pulled.Project) {
		return nil
	}
	x.pulled.Project = projects[0]
	return atomicfile.Replace(projectFile(x.Store), projectFile(x.Store)+".tmp", []byte(x.pulled.Project+"\n"), folder.FileMode)
}

// distinct keeps the first of equal names.
func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		again := seen[name]
		seen[name] = true
		return again
	})
}
