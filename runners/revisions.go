package runners

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/git"
	"github.com/benchledger/benchledger/runners/internal/format/csv"
	"github.com/benchledger/benchledger/runners/internal/harness"
)

const (
	head = "HEAD"
	// BenchX wants a result's warnings to be tokens.
	standInWarning = "no-tree-id.hash-of-revision-stands-in"
	dirtyWarning   = "dirty-checkout.hash-of-file-stands-in"
)

// unknownSource is for results that no repository accounts for.
var unknownSource = events.Source{URI: "urn:benchledger:unknown-source"}

// commitID is the only kind of name in a file that git is asked about. A file's
// "main" or "v2" need not be this checkout's.
var commitID = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)

// revisions holds what git knows of the revisions of a recording.
type revisions struct {
	opts   *Options
	groups []group
	source events.Source
	// repo is nil outside a checkout.
	repo    *git.Repository
	commits map[string]git.Commit
	// dirtyTree is the working tree, if it is dirty and is what was measured.
	dirtyTree string
}

// findRevisions groups the reports into runs, and asks git about all at once.
func (r *recorder) findRevisions(ctx context.Context, files []*parsedFile) (*revisions, error) {
	v := &revisions{opts: &r.opts, groups: groupReports(files), source: unknownSource}
	if r.opts.Unplaced || r.opts.Foreign {
		return v, nil
	}
	repo, err := git.Open(ctx, r.opts.Dir)
	if err != nil {
		if !errors.Is(err, git.ErrNoRepository) {
			r.warnf("going on without git's facts: %v", err)
		}
		return v, nil
	}
	uri, err := repo.Source(ctx)
	if err != nil {
		return nil, err
	}
	v.repo, v.source = repo, events.Source{URI: uri, Type: "git"}
	names := append(commitsNamed(files), head, r.opts.Revision)
	if v.commits, err = repo.Commits(ctx, names...); err != nil {
		return nil, err
	}
	at, born := v.commits[head]
	if born && v.forgetHead(files) {
		v.groups = groupReports(files)
	}
	if !born || r.opts.backfill != "" || !slices.ContainsFunc(v.groups, v.isCheckout) {
		return v, nil
	}
	tree, dirty, err := repo.WorkingTree(ctx, at)
	if dirty {
		v.dirtyTree = tree
	}
	return v, err
}

// forgetHead drops the revision from reports if the only one that they name is
// HEAD. A harness that notes its commit then makes the same run as one that
// does not: with the job's branch and base, and together with the other files.
func (v *revisions) forgetHead(files []*parsedFile) bool {
	var naming []*harness.Report
	for _, f := range files {
		for _, rep := range f.Reports {
			if rep.Revision == "" {
				continue
			}
			if commit, known := v.commit(rep.Revision); rep.Imported || f.format == csv.Format.Name || !known || commit.ID != v.commits[head].ID {
				return false
			}
			naming = append(naming, rep)
		}
	}
	for _, rep := range naming {
		rep.Revision = ""
	}
	return len(naming) > 0
}

// commitsNamed lists the revisions of files that may be commit ids.
func commitsNamed(files []*parsedFile) []string {
	names := map[string]bool{}
	for _, f := range files {
		for _, rep := range f.Reports {
			names[rep.Revision] = true
		}
		for _, d := range f.Documents {
			names[d.Context.Revision.Key] = true
		}
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(names)), func(name string) bool { return !commitID.MatchString(name) })
}

// byID returns the commits that git knows by their full ids, which are the revision keys.
func (v *revisions) byID() map[string]git.Commit {
	commits := make(map[string]git.Commit, len(v.commits))
	for _, commit := range v.commits {
		commits[commit.ID] = commit
	}
	return commits
}

// commit returns what git knows of the revision that the user or a file named.
func (v *revisions) commit(name string) (git.Commit, bool) {
	commit, known := v.commits[name]
	return commit, known && (name == v.opts.Revision || strings.HasPrefix(commit.ID, strings.ToLower(name)))
}

// isCheckout reports whether a run measured the files now on disk.
// Today's edits say nothing about the runs of a history.
func (v *revisions) isCheckout(g group) bool {
	name := cmp.Or(v.opts.Revision, g[0].Revision)
	commit, known := v.commit(name)
	return name == "" || known && commit.ID == v.commits[head].ID && len(v.groups) == 1 && !g[0].Imported
}

// place gives a run's context its source, revision and tree.
func (v *revisions) place(c *events.Context, g group) error {
	first := g[0]
	when := cmp.Or(events.At(v.opts.Time), first.RevisionTime, first.file.timeOf(first.Report))
	at, born := v.commits[head]
	c.Source = v.source
	switch {
	case v.opts.Revision != "" && v.opts.Foreign: // no git can date it
		v.name(c, v.opts.Revision, "", cmp.Or(when, first.file.modified))
	case v.opts.Revision != "":
		v.name(c, v.opts.Revision, "", when)
	case first.Imported:
		setRevision(c, events.Token(first.Revision), first.Tree, when)
	case first.Revision != "":
		v.name(c, first.Revision, first.Tree, when)
	case born:
		setRevision(c, at.ID, at.Tree, cmp.Or(events.At(at.Time), when))
	case v.opts.Shard != events.Shard{} && v.opts.Run == "":
		return errors.New("outside a git checkout, shards have nothing in common to name their run; give --revision or --run")
	default:
		c.Revision = events.Revision{Key: g.digest(), NativeTime: cmp.Or(when, first.file.modified)}
		setTree(c, events.UnknownState, "")
	}
	if first.Imported {
		c.Source = unknownSource
	}
	if first.Commit.Subject != "" && v.opts.Revision == "" {
		c.Commit = &events.Commit{Subject: commitText(strings.TrimSpace(first.Commit.Subject)), Author: commitText(first.Commit.Author)}
	}
	if strings.TrimSpace(first.Source) != "" {
		c.Source = events.Source{URI: events.SafeSource(first.Source), Type: "git"}
	}
	if v.dirtyTree != "" && v.isCheckout(g) {
		setTree(c, events.Dirty, v.dirtyTree)
	} else if v.opts.Revision == "" && slices.ContainsFunc(g, func(rep report) bool { return rep.Dirty }) {
		setTree(c, events.Dirty, g.digest())
		c.Warnings = []string{dirtyWarning}
	}
	return nil
}

// name sets a named revision: as git knows it, else with the given tree and time.
func (v *revisions) name(c *events.Context, name, tree string, when events.Time) {
	if commit, known := v.commit(name); known {
		name, tree, when = commit.ID, commit.Tree, cmp.Or(events.At(commit.Time), when)
	}
	setRevision(c, events.Token(name), tree, when)
}

func setRevision(c *events.Context, key, tree string, when events.Time) {
	if tree == "" {
		tree, c.Warnings = sha256Hex(key), []string{standInWarning}
	}
	c.Revision = events.Revision{Key: key, NativeTime: when}
	setTree(c, events.Clean, tree)
}

func setTree(c *events.Context, state events.TreeState, tree string) {
	p := &c.Provenance
	p.SubjectDirty, p.SubjectTree = state, tree
	if c.Benchmark == nil { // the benchmarks are kept with their subject
		p.BenchmarkDirty, p.BenchmarkTree = state, tree
	}
}

// digest is the SHA-256 of the run's file, or of the digests of its files.
func (g group) digest() string {
	var digests []string
	for _, rep := range g {
		digests = append(digests, rep.file.sha256)
	}
	slices.Sort(digests)
	digests = slices.Compact(digests)
	if len(digests) == 1 {
		return digests[0]
	}
	return sha256Hex(strings.Join(digests, ""))
}

func sha256Hex(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}
