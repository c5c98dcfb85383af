package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/git"
	"github.com/benchledger/benchledger/runners/internal/child"
	"github.com/benchledger/benchledger/runners/internal/driver"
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
	workplace
	name  string
	shown description
	// whole is Argv as it must be run here.
	whole driver.Command

	source   events.Source
	revision events.Revision
	state    events.TreeState
	tree     string
}

func (s *side) title() string { return cmp.Or(s.Title, "side "+s.name) }

// blame says which side could not be built.
func (s *side) blame(err error) *Failure {
	blamed := &Failure{Message: s.title() + " cannot be measured: " + err.Error()}
	if failure, ok := errors.AsType[*Failure](err); ok {
		blamed.Output = failure.Output
	}
	return blamed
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
		s.env = map[string]string{sideVariable: s.name}
		maps.Copy(s.env, s.Env)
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

// settleIn gives each side a place to run. The caller cleans up, even after an error.
func (x *experiment) settleIn(ctx context.Context) (cleanUp func() error, err error) {
	if x.pairing.Profile != events.Revisions {
		return func() error { return errors.Join(os.RemoveAll(x.sides[0].out), os.RemoveAll(x.sides[1].out)) }, x.stayInPlace(ctx)
	}
	c, err := openCheckout(ctx, x.opts.Dir)
	if err != nil {
		return func() error { return nil }, fmt.Errorf("--revisions: %w", err)
	}
	return c.Close, x.checkOut(ctx, c)
}

// stayInPlace gives both sides the current folder and its revision.
func (x *experiment) stayInPlace(ctx context.Context) error {
	v, err := x.findRevisions(ctx, []*parsedFile{{File: &harness.File{Reports: []*harness.Report{{}}}}})
	if err != nil {
		return err
	}
	for _, s := range x.sides {
		if err := s.inPlace(ctx, x.opts.Dir); err != nil {
			return err
		}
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
func (x *experiment) checkOut(ctx context.Context, c checkout) error {
	uri, err := c.repo.Source(ctx)
	if err != nil {
		return err
	}
	var commits [2]git.Commit
	for i, s := range x.sides {
		var tree string
		commits[i], tree, err = c.find(ctx, s.Revision)
		if err != nil {
			return err
		}
		s.at(events.Source{URI: uri, Type: "git"}, commits[i], tree, tree != commits[i].Tree)
	}
	a, b := x.sides[0], x.sides[1]
	x.pairing.Baseline = a.tree
	if a.tree == b.tree {
		return fmt.Errorf("%s and %s %w", a.revisionName(), b.revisionName(), ErrSameFiles)
	}
	for i, s := range x.sides {
		x.status("checking out %s", s.title())
		if err := c.enter(ctx, &s.workplace, s.name, commits[i], s.tree); err != nil {
			return err
		}
	}
	return nil
}

// ErrSameFiles says that two revisions do not differ.
var ErrSameFiles = errors.New("have the same files, so there is nothing to compare")

func (s *side) revisionName() string {
	if s.Revision == WorkingTree {
		return "the working tree"
	}
	return s.Revision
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
		a := &attempt{task: &task{}, side: s, round: 1, Outcome: child.Outcome{Started: x.opts.Now()}}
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
