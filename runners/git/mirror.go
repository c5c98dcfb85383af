package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Mirror is a copy of one branch of a remote, in a bare repository that is safe to lose. It reaches the
// remote as the checkout would, and never writes to the checkout. One process has it at a time.
type Mirror struct {
	// Dir holds the repository, and has room for the caller's notes on this branch.
	Dir string
	// Tip is the branch's commit at the last fetch, or empty if there was no such branch.
	Tip string

	remote Remote
	access access
	lock   *flock.Flock
}

// File is a file on the branch.
type File struct {
	Path, Blob string
	Size       int64
}

// NewFile is a file to add. Its path needs no quoting.
type NewFile struct {
	Path string
	Data []byte
}

// ErrRace is wrapped when a push failed only because another came first.
var ErrRace = errors.New("another push came first")

const tipRef = "refs/heads/mirrored"

// OpenMirror opens the remote's mirror under the folder cache, waiting while another process has it.
func OpenMirror(ctx context.Context, r Remote, cache string) (*Mirror, error) {
	a, err := r.access(ctx)
	if err != nil {
		return nil, err
	}
	name := sha256.Sum256([]byte(strings.TrimSuffix(strings.TrimSuffix(a.url, "/"), ".git") + "\x00" + r.Branch))
	dir, err := filepath.Abs(filepath.Join(cache, fmt.Sprintf("%x", name[:8])))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	m := &Mirror{Dir: dir, remote: r, access: a, lock: flock.New(filepath.Join(dir, "lock"))}
	if _, err := m.lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return m, nil
}

// Close lets other processes have the mirror.
func (m *Mirror) Close() error { return m.lock.Close() }

func (m *Mirror) gitDir() string { return filepath.Join(m.Dir, "git") }

// command runs in the checkout, from where relative paths in its settings start.
func (m *Mirror) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := command(ctx, m.remote.Checkout, args...)
	cmd.Env, cmd.WaitDelay = append(slices.Clip(m.access.env), "GIT_DIR="+m.gitDir()), time.Second
	return cmd
}

func (m *Mirror) run(ctx context.Context, args ...string) (string, error) {
	out, err := output(m.command(ctx, args...))
	if errors.Is(err, exec.ErrWaitDelay) { // a credential cache or an SSH master outlives git, and holds its pipes
		return out, nil
	}
	return out, cmp.Or(ctx.Err(), err)
}

func (m *Mirror) create(ctx context.Context) error {
	if err := os.RemoveAll(m.gitDir()); err != nil {
		return err
	}
	_, err := m.run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+m.access.objectFormat)
	return err
}

func (m *Mirror) remoteTip(ctx context.Context) (string, error) {
	ref := "refs/heads/" + m.remote.Branch
	out, err := m.run(ctx, "ls-remote", "--heads", mirrorRemote, ref)
	if err != nil {
		return "", fmt.Errorf("cannot reach %s: %w", m.remote, err)
	}
	for line := range strings.SplitSeq(out, "\n") {
		if tip, ok := strings.CutSuffix(line, "\t"+ref); ok {
			return tip, nil
		}
	}
	return "", nil
}

// Fetch gets what is new on the branch, and lists its files by path.
func (m *Mirror) Fetch(ctx context.Context) (files []File, err error) {
	if _, err := m.run(ctx, "rev-parse", "--git-dir"); err != nil {
		if err := m.create(ctx); err != nil {
			return nil, err
		}
	}
	m.Tip, err = m.remoteTip(ctx)
	if err != nil || m.Tip == "" {
		return nil, err
	}
	if files, err = m.fetch(ctx); err != nil {
		return m.fetchAnew(ctx)
	}
	return files, nil
}

// fetchAnew is the cure for any damage to the mirror.
func (m *Mirror) fetchAnew(ctx context.Context) ([]File, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := m.create(ctx); err != nil {
		return nil, err
	}
	return m.fetch(ctx)
}

func (m *Mirror) fetch(ctx context.Context) (files []File, err error) {
	if have, _ := m.run(ctx, "rev-parse", "--verify", "--quiet", tipRef); have != m.Tip {
		_, err := m.run(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-prune",
			mirrorRemote, "+refs/heads/"+m.remote.Branch+":"+tipRef)
		if err != nil {
			return nil, fmt.Errorf("cannot fetch %s: %w", m.remote, err)
		}
		if m.Tip, err = m.run(ctx, "rev-parse", "--verify", tipRef); err != nil {
			return nil, err
		}
	}
	out, err := m.run(ctx, "ls-tree", "-r", "-z", "--long", "--full-tree", m.Tip)
	if err != nil {
		return nil, err
	}
	for entry := range strings.SplitSeq(out, "\x00") {
		head, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(head); len(fields) == 4 && fields[1] == "blob" {
			size, err := strconv.ParseInt(fields[3], 10, 64)
			if err != nil {
				return nil, fmt.Errorf("the copy of %s lacks %s", m.remote, path)
			}
			files = append(files, File{path, fields[2], size})
		}
	}
	return files, nil
}

// Dropped reports whether a commit that was on the branch is no longer in its history. It is false if the mirror cannot tell.
func (m *Mirror) Dropped(ctx context.Context, commit string) bool {
	if commit == "" || m.Tip == "" || commit == m.Tip {
		return false
	}
	_, err := m.run(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, m.Tip)
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// Read returns the contents of files.
func (m *Mirror) Read(ctx context.Context, files []File) ([][]byte, error) {
	contents, err := m.read(ctx, files)
	if err == nil {
		return contents, nil
	}
	listed := m.Tip // which the caller goes on from
	_, err = m.fetchAnew(ctx)
	m.Tip = listed
	if err != nil {
		return nil, err
	}
	return m.read(ctx, files)
}

func (m *Mirror) read(ctx context.Context, files []File) (contents [][]byte, err error) {
	var blobs bytes.Buffer
	for _, f := range files {
		fmt.Fprintln(&blobs, f.Blob)
	}
	cmd := m.command(ctx, "cat-file", "--batch", "--buffer")
	cmd.Stdin = &blobs
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	in := bufio.NewReader(out)
	for _, f := range files {
		head, _ := in.ReadString('\n')
		data := make([]byte, f.Size+1) // with the line feed after it
		if _, err := io.ReadFull(in, data); err != nil || head != fmt.Sprintf("%s blob %d\n", f.Blob, f.Size) {
			return nil, errors.Join(fmt.Errorf("git cannot read %s of %s", f.Path, m.remote), out.Close(), cmd.Wait())
		}
		contents = append(contents, data[:f.Size])
	}
	return contents, cmd.Wait()
}

// lostRace matches what git and its hosts say when a branch has moved, or is moving.
var lostRace = regexp.MustCompile(`fetch first|non-fast-forward|cannot lock ref|failed to update ref|failed to lock|already exists|incorrect old value`)

// Add pushes one commit on top of the last fetch, never by force, and returns the files that it added.
func (m *Mirror) Add(ctx context.Context, message string, files []NewFile) ([]File, error) {
	commit, added, err := m.commit(ctx, message, files)
	if err != nil {
		return nil, err
	}
	_, err = m.run(ctx, "push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no",
		mirrorRemote, commit+":refs/heads/"+m.remote.Branch)
	if err == nil {
		m.Tip = commit
		_, _ = m.run(ctx, "update-ref", tipRef, commit) // if it fails, the next fetch does it
		return added, nil
	}
	// Hosts word a lost race in many ways, so a branch that has moved is taken for one too.
	if tip, unreachable := m.remoteTip(ctx); unreachable == nil && (tip != m.Tip || lostRace.MatchString(err.Error())) {
		return nil, fmt.Errorf("%w: %w", ErrRace, err)
	}
	return nil, fmt.Errorf("the push to %s was refused, and trying again would not help; check that you may write to that branch: %w", m.remote, err)
}

func (m *Mirror) commit(ctx context.Context, message string, files []NewFile) (commit string, added []File, err error) {
	committer, err := m.run(ctx, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT")
	if err != nil {
		committer = fmt.Sprintf("benchledger <benchledger@example.invalid> %d +0000", time.Now().Unix())
	}
	var script bytes.Buffer
	for i, f := range files {
		fmt.Fprintf(&script, "blob\nmark :%d\ndata %d\n%s\nget-mark :%[1]d\n", i+1, len(f.Data), f.Data)
	}
	fmt.Fprintf(&script, "commit refs/heads/outgoing\nmark :%d\ncommitter %s\ndata %d\n%s\n", len(files)+1, committer, len(message), message)
	if m.Tip != "" {
		fmt.Fprintf(&script, "from %s\n", m.Tip)
	}
	for i, f := range files {
		fmt.Fprintf(&script, "M 100644 :%d %s\n", i+1, f.Path)
	}
	fmt.Fprintf(&script, "\nget-mark :%d\n", len(files)+1)
	cmd := m.command(ctx, "fast-import", "--quiet", "--force")
	cmd.Stdin = &script
	out, err := output(cmd)
	if err != nil { // a fault of the mirror's, which must not outlive this run
		return "", nil, errors.Join(err, os.RemoveAll(m.gitDir()))
	}
	ids := strings.Fields(out)
	if len(ids) != len(files)+1 {
		return "", nil, fmt.Errorf("git fast-import: expected %d ids, got %.200q", len(files)+1, out)
	}
	for i, f := range files {
		added = append(added, File{f.Path, ids[i], int64(len(f.Data))})
	}
	return ids[len(files)], added, nil
}
