package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/git"
	"github.com/benchledger/benchledger/runners/internal/child"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/machine"
	"github.com/benchledger/benchledger/runners/internal/object"
)

// The coordinates that tell sides apart. The parameter must not be a harness's own.
const (
	commandParameter = "ab_command"
	environmentLabel = "environment"
)

// side is a [Side] that is ready to run.
type side struct {
	Side
	name, dir string
	shown     description

	source   events.Source
	revision events.Revision
	state    events.TreeState
	tree     string
}

// chooseProfile finds the one way in which the sides differ.
func (x *experiment) chooseProfile() error {
	a, b := &side{Side: x.Sides[0], name: "A"}, &side{Side: x.Sides[1], name: "B"}
	x.sides = [2]*side{a, b}
	commands, revisions, variables := a.command() != b.command(), a.Revision+b.Revision != "", len(a.Env)+len(b.Env) > 0
	for _, s := range x.sides {
		if strings.TrimSpace(s.command()) == "" {
			return fmt.Errorf("the command of side %s is empty", s.name)
		}
		s.dir = x.opts.Dir
	}
	if err := x.describeSides(); err != nil {
		return err
	}
	switch _, labelled := x.opts.Labels[environmentLabel]; {
	case commands && revisions, commands && variables, revisions && variables:
		return errors.New("the sides may differ in their commands, their revisions or their variables, but in only one of these")
	case commands:
		x.pairing = events.Pairing{Profile: events.Variants, Varying: "coordinates.workload.parameters." + commandParameter, Baseline: a.shown.title}
	case revisions:
		x.pairing = events.Pairing{Profile: events.Revisions, Varying: "provenance.subject_tree"}
	case !variables:
		return errors.New("the two commands are the same; to see the noise alone, end one with a space")
	case x.differingVariables() == nil:
		return errors.New("both sides would run with the same values of all variables")
	case labelled:
		return fmt.Errorf("--label: %s is the label that names the sides; choose another key", environmentLabel)
	default:
		x.pairing = events.Pairing{Profile: events.Environments, Varying: "provenance.labels." + environmentLabel, Baseline: a.shown.title}
	}
	return nil
}

// stayInPlace gives both sides the current folder and its revision.
func (x *experiment) stayInPlace(ctx context.Context) error {
	v, err := x.findRevisions(ctx, []*parsedFile{{File: &harness.File{Reports: []*harness.Report{{}}}}})
	if err != nil {
		return err
	}
	for _, s := range x.sides {
		if at, born := v.commits[head]; born {
			s.at(v.source, at, cmp.Or(v.dirtyTree, at.Tree), v.dirtyTree != "")
			continue
		}
		key := sha256Hex(x.sides[0].shown.command + "\x00" + x.sides[1].shown.command)
		s.source, s.revision, s.state = v.source, events.Revision{Key: key}, events.UnknownState
	}
	return nil
}

func (s *side) at(source events.Source, commit git.Commit, tree string, dirty bool) {
	s.source, s.revision = source, events.Revision{Key: commit.ID, NativeTime: events.At(commit.Time)}
	s.state, s.tree = events.Clean, tree
	if dirty {
		s.state = events.Dirty
	}
}

// checkOut gives each side a worktree. The working tree is copied into one too,
// so that the sides are alike in all but their files, and edits cannot reach them.
// The caller closes the scratch, even after an error.
func (x *experiment) checkOut(ctx context.Context) (*git.Scratch, error) {
	repo, err := git.Open(ctx, x.opts.Dir)
	if err != nil {
		return nil, fmt.Errorf("--revisions: %w", err)
	}
	uri, sourceErr := repo.Source(ctx)
	subfolder, folderErr := repo.Subfolder(ctx, x.opts.Dir)
	if err := cmp.Or(sourceErr, folderErr); err != nil {
		return nil, err
	}
	scratch, err := repo.NewScratch()
	if err != nil {
		return nil, err
	}
	var commits [2]git.Commit
	for i, s := range x.sides {
		var tree string
		if commits[i], tree, err = findTree(ctx, repo, scratch, s.Revision); err != nil {
			return scratch, err
		}
		s.at(events.Source{URI: uri, Type: "git"}, commits[i], tree, tree != commits[i].Tree)
	}
	a, b := x.sides[0], x.sides[1]
	x.pairing.Baseline = a.tree
	if a.tree == b.tree {
		return scratch, fmt.Errorf("%s and %s have the same files, so there is nothing to compare", a.revisionName(), b.revisionName())
	}
	for i, s := range x.sides {
		x.status("checking out side %s", s.name)
		top, err := scratch.Add(ctx, s.name, commits[i], s.tree)
		if err != nil {
			return scratch, err
		}
		s.dir = filepath.Join(top, subfolder)
		if info, err := os.Stat(s.dir); err != nil || !info.IsDir() {
			return scratch, fmt.Errorf("%s has no folder %s; run this from one that both sides have", s.revisionName(), subfolder)
		}
	}
	return scratch, nil
}

func (s *side) revisionName() string {
	if s.Revision == WorkingTree {
		return "the working tree"
	}
	return s.Revision
}

func findTree(ctx context.Context, repo *git.Repository, scratch *git.Scratch, revision string) (commit git.Commit, tree string, err error) {
	name := revision
	if revision == WorkingTree {
		name = head
	}
	commits, err := repo.Commits(ctx, name)
	commit, known := commits[name]
	if !known {
		return commit, "", cmp.Or(err, fmt.Errorf("--revisions: %.80q: %w; check the name, or fetch it", name, git.ErrUnknownRevision))
	}
	tree = commit.Tree
	if revision == WorkingTree {
		tree, err = scratch.Snapshot(ctx)
	}
	return commit, tree, err
}

// plainContext is for results that no harness has described.
func (x *experiment) plainContext() (events.Context, error) {
	c := harnessContext(x.suite("", false))
	return c, x.describe(&c, "ab", machine.Facts{})
}

// validateSides finds before the rounds what would stop them from being recorded.
func (x *experiment) validateSides() error {
	c, err := x.plainContext()
	if err != nil {
		return err
	}
	for _, s := range x.sides {
		a := &attempt{side: s, Outcome: child.Outcome{Started: x.opts.Now()}}
		placed, err := x.attemptSection(a, resultSet{c, []events.Result{x.timing(a)}})
		if err != nil {
			return fmt.Errorf("side %s cannot be recorded: %w", s.name, err)
		}
		if _, err := x.seal(x.part(placed)); err != nil {
			return err
		}
	}
	return nil
}

// stamp makes a context the side's.
func (x *experiment) stamp(c *events.Context, s *side) error {
	c.Source, c.Revision = s.source, s.revision
	setTree(c, s.state, s.tree)
	var labelErr, systemErr error
	if x.pairing.Profile == events.Environments {
		c.Provenance.Labels, labelErr = object.With(c.Provenance.Labels, map[string]any{environmentLabel: s.shown.title})
	}
	if len(s.shown.variables) > 0 || x.pairing.Profile == events.Environments {
		c.Environment.System, systemErr = object.With(c.Environment.System, map[string]any{"process": map[string]any{"environment": s.shown.variables}})
	}
	return errors.Join(labelErr, systemErr)
}
