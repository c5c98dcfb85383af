// Package child runs a command so that nothing it starts outlives it.
package child

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// grace is how long a command that was asked to stop has before it is killed.
const grace = 2 * time.Second

// Outcome is how a command ended.
type Outcome struct {
	Started time.Time
	Wall    time.Duration
	State   *os.ProcessState
	// Stopped is the context's error, if that ended the command.
	Stopped error
}

// Run runs cmd until it ends or ctx does, and then kills whatever it left
// running. Its output should be files: a pipe would put copying into its time.
// An error means that it did not start.
func Run(ctx context.Context, cmd *exec.Cmd) (Outcome, error) {
	return RunAfter(ctx, cmd, func() error { return nil })
}

// RunAfter is [Run], and calls prepare when cmd is the only process left to start. What
// prepare does to its thread is thus inherited by cmd alone.
func RunAfter(ctx context.Context, cmd *exec.Cmd, prepare func() error) (Outcome, error) {
	return run(ctx, cmd, func(*group) error { return prepare() }, func() {})
}

// run calls after as soon as a command that started has ended.
func run(ctx context.Context, cmd *exec.Cmd, prepare func(*group) error, after func()) (Outcome, error) {
	g, err := newGroup()
	if err != nil {
		return Outcome{}, err
	}
	defer g.close()
	if err := prepare(g); err != nil {
		return Outcome{}, err
	}
	o := Outcome{Started: time.Now()}
	if err := g.start(cmd); err != nil {
		return o, err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err = <-ended:
		o.Wall = time.Since(o.Started)
	case <-ctx.Done():
		o.Wall, o.Stopped = time.Since(o.Started), ctx.Err()
		g.terminate()
		kill := time.AfterFunc(grace, func() { _ = cmd.Process.Kill() }) // it may have just ended
		err = <-ended
		kill.Stop()
	}
	after()
	o.State = cmd.ProcessState
	if errors.As(err, new(*exec.ExitError)) {
		return o, nil
	}
	return o, err
}

// Capture is a temporary file for a command's output.
type Capture struct{ *os.File }

// NewCapture makes an empty one.
func NewCapture() (Capture, error) {
	file, err := os.CreateTemp("", "benchledger-output-")
	if err == nil {
		_ = os.Remove(file.Name()) // so that a kill leaves nothing; Windows refuses, and Discard does it
	}
	return Capture{file}, err
}

// Discard closes and removes the file.
func (c Capture) Discard() {
	_ = c.Close()
	_ = os.Remove(c.Name())
}

// Text reads all that was written.
func (c Capture) Text() *io.SectionReader {
	size, _ := c.Seek(0, io.SeekEnd) // 0 on failure, which reads as no output
	return io.NewSectionReader(c, 0, size)
}

// Tail returns the last few lines, which usually say why a command failed.
func (c Capture) Tail() []string {
	text := c.Text()
	tail := make([]byte, min(text.Size(), maxTailBytes))
	n, _ := text.ReadAt(tail, text.Size()-int64(len(tail)))
	return lastLines(tail[:n])
}

// Why a supervised command was stopped.
var (
	ErrTime   = errors.New("the time limit was reached")
	ErrMemory = errors.New("the memory limit was passed")
)

// Excess says, as the predicate of a sentence, which limit on processes or disk a command passed.
type Excess string

func (e Excess) Error() string { return string(e) }

// ErrUnsupported is what [Start] returns on a system where it cannot keep its promises.
var ErrUnsupported = errors.New("commands can be supervised only on Linux and macOS")

// Limits bound a command that is not trusted to end.
type Limits struct {
	// Memory bounds the resident bytes of all its processes together; 0 is no bound.
	Memory int64
	// Threads bounds those of all its processes together, on Linux; 0 is no bound.
	Threads int
	// Disk bounds the bytes that the files in Folder take, on Linux; 0 is no bound.
	Disk   int64
	Folder string
	// Overdue is asked many times a second, from another goroutine.
	Overdue func() bool
}

// Ending is how a supervised command ended.
type Ending struct {
	// Outcome.Stopped may also be [ErrTime], [ErrMemory] or an [Excess].
	Outcome
	// Output is the last few lines that it printed.
	Output []string
}

// Clean reports whether the command ended by itself, with status 0.
func (e Ending) Clean() bool { return e.Stopped == nil && e.State.Success() }

// TookTooMuch reports whether it passed a limit other than time. Those are sampled, so it may have done so a while before it was stopped.
func (e Ending) TookTooMuch() bool {
	return errors.Is(e.Stopped, ErrMemory) || errors.As(e.Stopped, new(Excess))
}

const maxTailBytes = 2048

// keepTail reads r to its end, and returns the last few lines. However much is
// written, it takes no disk and little memory.
func keepTail(r *os.File) []string {
	var tail []byte
	for chunk := make([]byte, 64<<10); ; {
		n, err := r.Read(chunk)
		tail = append(tail, chunk[max(0, n-maxTailBytes):n]...)
		tail = tail[max(0, len(tail)-maxTailBytes):]
		if err != nil {
			return lastLines(tail)
		}
	}
}

func lastLines(tail []byte) []string {
	const maxLines = 10
	lines := strings.FieldsFunc(strings.ToValidUTF8(string(tail), "\uFFFD"), func(r rune) bool { return r == '\n' || r == '\r' })
	return lines[max(0, len(lines)-maxLines):]
}
