package workflow

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/atomicfile"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/runners/git"
)

// Branch is a branch of a git remote that keeps a ledger's events, for [Pull] and [Push].
type Branch struct {
	git.Remote
	// Store is the store's folder, in which the cache is kept. With a server, it holds nothing else.
	Store string
	// WithLedger holds the ledger for the length of use. It is never called while git talks to the remote.
	WithLedger func(ctx context.Context, use func(context.Context, ledger.API) error) error
	// Project is that of events which name none.
	Project string
	// Adopt says that Project is only a folder's name, so that the store may take the branch's in its place.
	Adopt bool
}

// notes are what a store remembers of a branch. Without them, every file is read again.
type notes struct {
	// Position and Mark are those of an event in the ledger of which the rest is true.
	Position uint64 `json:"position"`
	Mark     string `json:"mark"`
	Tip      string `json:"tip"`
	// Files are those whose events the ledger has, by path.
	Files map[string]notedFile `json:"files"`
	// Lost are those that have left the branch, until their events are back.
	Lost map[string]notedFile `json:"lost"`
	// Through is the position up to which the branch has every batch of the project Only, or of all projects.
	Through uint64 `json:"through"`
	Only    string `json:"only"`
}

type notedFile struct {
	Blob string `json:"blob"`
	// Heads are the ids by which the file's batches are known in any log.
	Heads []events.ID `json:"heads"`
	// Projects are those of its events, in order.
	Projects []string `json:"projects"`
}

type idSet map[events.ID]bool

// hasAny is how a batch is known: a log leaves out those of its events that it had already.
func (s idSet) hasAny(ids []events.ID) bool {
	return slices.ContainsFunc(ids, func(id events.ID) bool { return s[id] })
}

func idsIn(files map[string]notedFile) idSet {
	ids := idSet{}
	for _, f := range files {
		for _, id := range f.Heads {
			ids[id] = true
		}
	}
	return ids
}

// projects lists those that the branch has or has had, in the order of its files.
func (x *exchange) projects() (names []string) {
	for _, f := range x.files {
		names = append(names, x.notes.Files[f.Path].Projects...)
	}
	for _, path := range slices.Sorted(maps.Keys(x.notes.Lost)) {
		names = append(names, x.notes.Lost[path].Projects...)
	}
	return distinct(names)
}

// exchange is one pull or push.
type exchange struct {
	*Branch
	mirror *git.Mirror
	notes  notes
	// all are the branch's files, and files those that hold events, in order.
	all, files []git.File
	pulled     Pulled
}

func (b *Branch) open(ctx context.Context) (*exchange, error) {
	cache := filepath.Join(b.Store, folder.Branches)
	mirror, err := git.OpenMirror(ctx, b.Remote, cache)
	if err != nil {
		return nil, err
	}
	x := &exchange{Branch: b, mirror: mirror, pulled: Pulled{Project: b.Project}}
	if text, err := os.ReadFile(x.notesFile()); err != nil || json.Unmarshal(text, &x.notes) != nil {
		x.notes = notes{}
	}
	// With a server there is no store around the cache to hide it from git.
	if err := os.WriteFile(filepath.Join(cache, ".gitignore"), []byte("*\n"), folder.FileMode); err != nil {
		return nil, errors.Join(err, mirror.Close())
	}
	return x, nil
}

func (x *exchange) notesFile() string { return filepath.Join(x.mirror.Dir, "notes.json") }

func (x *exchange) saveNotes() error {
	text, err := json.Marshal(&x.notes)
	if err != nil {
		return err
	}
	return atomicfile.Replace(x.notesFile(), x.notesFile()+".tmp", text, folder.FileMode)
}

// checkNotes drops notes that were made of another ledger, as when the log was lost or restored.
func (x *exchange) checkNotes(ctx context.Context, l ledger.API, end uint64) error {
	mark, err := markAt(ctx, l, min(end, x.notes.Position))
	if end < x.notes.Position || mark != x.notes.Mark || x.notes.Files == nil || x.notes.Lost == nil {
		x.notes = notes{Files: map[string]notedFile{}, Lost: map[string]notedFile{}}
	}
	return err
}

// markAt tells the batch that ends at a position from whatever another ledger has there.
func markAt(ctx context.Context, l ledger.API, position uint64) (mark string, err error) {
	if position == 0 {
		return "", nil
	}
	err = l.Log(ctx, ledger.LogFilter{After: position - 1, AsOf: ledger.AtPosition(position)}, func(r *events.Record) error {
		if r.Position == position {
			mark = string(r.ID) + " " + r.Time.String()
		}
		return nil
	})
	return mark, err
}

func projectFile(store string) string { return filepath.Join(store, folder.Branches, "project") }

// AdoptedProject returns the project that [Pull] gave a store in place of its folder's name, or "".
func AdoptedProject(store string) string {
	text, _ := os.ReadFile(projectFile(store)) // most stores have none
	return events.Token(events.Untoken(strings.TrimSpace(string(text))))
}
