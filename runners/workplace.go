package runners

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/git"
	"github.com/benchledger/benchledger/runners/internal/child"
	"github.com/benchledger/benchledger/runners/internal/driver"
)

// workplace is where commands are built and run: a worktree, or the user's own folder. Its folders are those of a [driver.Tree].
type workplace struct {
	top, dir, homeTop, homeDir, out string
	env                             map[string]string
}

// absolute resolves symbolic links as git does, so that a folder can be found below a checkout's top.
func absolute(dir string) string {
	path, err := filepath.Abs(dir)
	resolved, _ := filepath.EvalSymlinks(path) // empty for a folder that is not there, which whoever enters it reports
	if err != nil {
		return dir
	}
	return cmp.Or(resolved, path)
}

// inPlace makes it the user's own folder. The caller removes out.
func (w *workplace) inPlace(ctx context.Context, dir string) (err error) {
	w.dir, w.top = absolute(dir), absolute(dir)
	if repo, err := git.Open(ctx, dir); err == nil {
		w.top = repo.Root
	}
	w.homeDir, w.homeTop = w.dir, w.top
	w.out, err = os.MkdirTemp("", "benchledger-build-")
	return err
}

// checkout is a repository, the user's folder in it, and the worktrees that are made of it.
type checkout struct {
	*git.Scratch
	repo      *git.Repository
	subfolder string
}

func openCheckout(ctx context.Context, dir string) (c checkout, err error) {
	c.repo, err = git.Open(ctx, dir)
	if err == nil {
		c.subfolder, err = c.repo.Subfolder(ctx, dir)
	}
	if err == nil {
		c.Scratch, err = c.repo.NewScratch()
	}
	return c, err
}

// find returns a revision's commit and files.
func (c checkout) find(ctx context.Context, revision string) (commit git.Commit, tree string, err error) {
	name := revision
	if revision == WorkingTree {
		name = head
	}
	commits, err := c.repo.Commits(ctx, name)
	commit, known := commits[name]
	if !known {
		return commit, "", cmp.Or(err, fmt.Errorf("%.80q: %w; check the name, or fetch it", name, git.ErrUnknownRevision))
	}
	tree = commit.Tree
	if revision == WorkingTree {
		tree, err = c.Snapshot(ctx)
	}
	return commit, tree, err
}

// enter makes a workplace of a new worktree. Names of one length give paths of one length, and so the same layout of code.
func (c checkout) enter(ctx context.Context, w *workplace, name string, commit git.Commit, tree string) (err error) {
	w.top, err = c.Add(ctx, name, commit, tree)
	if err != nil {
		return err
	}
	w.top = absolute(w.top)
	w.dir, w.homeTop, w.homeDir = filepath.Join(w.top, c.subfolder), c.repo.Root, filepath.Join(c.repo.Root, c.subfolder)
	if info, err := os.Stat(w.dir); err != nil || !info.IsDir() {
		return &Failure{Message: fmt.Sprintf("%.12s has no folder %s; run this from one that it has", commit.ID, c.subfolder)}
	}
	w.out = filepath.Dir(w.top) + ".out"
	return os.Mkdir(w.out, 0o700)
}

// prepare gives a command the folder and the variables.
func (w *workplace) prepare(cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir = cmp.Or(cmd.Dir, w.dir)
	cmd.Env = child.WithoutCredentials(cmd.Environ())
	for name, value := range w.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if w.top != w.homeTop {
		cmd.Env = git.WithoutLocation(cmd.Env)
	}
	return cmd
}

func (w *workplace) process(c driver.Command) *exec.Cmd {
	program := c.Argv[0]
	if filepath.Base(program) == program { // a side may choose its toolchain by PATH
		for _, dir := range filepath.SplitList(w.env["PATH"]) {
			if path, err := exec.LookPath(dir + string(os.PathSeparator) + program); dir != "" && err == nil {
				program = path
				break
			}
		}
	}
	cmd := exec.Command(program, c.Argv[1:]...) // child.Run stops it
	cmd.Dir = c.Dir
	cmd.Env = slices.Concat(w.prepare(cmd).Env, c.Env)
	return cmd
}

// runToEnd returns a command's standard output. If it fails, the error is a [*Failure] that calls it what.
func runToEnd(ctx context.Context, cmd *exec.Cmd, what string) ([]byte, error) {
	streams, err := capture(cmd)
	if err != nil {
		return nil, err
	}
	defer streams.discard()
	outcome, err := child.Run(ctx, cmd)
	if outcome.Stopped != nil {
		return nil, outcome.Stopped
	} else if err != nil {
		return nil, &Failure{Message: fmt.Sprintf("%s did not start: %v", what, err)}
	}
	output, err := io.ReadAll(streams.stdout.Text())
	if !outcome.State.Success() {
		return output, &Failure{Message: fmt.Sprintf("%s failed with %v", what, outcome.State), Output: streams.tail()}
	}
	return output, err
}

// streams holds what a command prints.
type streams struct{ stdout, stderr child.Capture }

func capture(cmd *exec.Cmd) (s streams, err error) {
	s.stdout, err = child.NewCapture()
	if err != nil {
		return s, err
	}
	s.stderr, err = child.NewCapture()
	if err != nil {
		s.stdout.Discard()
	}
	cmd.Stdout, cmd.Stderr = s.stdout.File, s.stderr.File
	return s, err
}

func (s streams) discard() {
	s.stdout.Discard()
	s.stderr.Discard()
}

func (s streams) tail() []string { return append(s.stdout.Tail(), s.stderr.Tail()...) }

// build runs a line of shell, unless it is empty.
func (w *workplace) build(ctx context.Context, line, what string) (err error) {
	if line != "" {
		_, err = runToEnd(ctx, w.prepare(child.Shell(line)), what)
	}
	return err
}

// driverTree is the workplace as a driver sees it.
func (w *workplace) driverTree(argv []string, built bool, opts *Options) *driver.Tree {
	return &driver.Tree{
		Argv: argv, Top: w.top, Dir: w.dir, HomeTop: w.homeTop, HomeDir: w.homeDir, Out: w.out, Built: built,
		Run: func(ctx context.Context, c driver.Command) ([]byte, error) {
			return runToEnd(ctx, w.process(c), filepath.Base(c.Argv[0]))
		},
		Workloads: func(ctx context.Context, name string, output []byte) (all []events.Workload, err error) {
			f, err := parseAs(ctx, name, readerInput("the list of benchmarks", bytes.NewReader(output)), opts)
			if err != nil {
				return nil, err
			}
			for _, rep := range f.Reports {
				for result := range rep.Results() {
					all = append(all, result.Workload)
				}
			}
			return slices.Compact(all), nil
		},
	}
}

// wholeCommand returns the user's command as it must be run here.
func (w *workplace) wholeCommand(ctx context.Context, argv []string, built bool, opts *Options) (driver.Command, error) {
	d := findDriver(argv, w.homeDir)
	if d == nil || d.Whole == nil || w.top == w.homeTop {
		return driver.Command{Argv: argv}, nil
	}
	c, err := d.Whole(ctx, w.driverTree(argv, built, opts))
	if err != nil && ctx.Err() == nil && !errors.As(err, new(*Failure)) {
		err = &Failure{Message: err.Error()}
	}
	return c, err
}

func parseAs(ctx context.Context, name string, in Input, opts *Options) (*parsedFile, error) {
	format, err := findFormat(name)
	if err != nil {
		return nil, err
	}
	return (&parser{opts: opts, format: format}).parse(ctx, in)
}

func readerInput(name string, r io.Reader) Input {
	return Input{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(r), nil }}
}
