package bundle

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/benchledger/benchledger/runners/internal/child"
	"github.com/benchledger/benchledger/runners/timing"
)

// remote is a [timing.Backend] in another process, reached by the line protocol.
type remote struct {
	judge    *judge
	data     *timing.Dataset
	root     *os.Root
	requests *os.File
	replies  *bufio.Reader
	wait     func() child.Ending
	kill     func()
	release  func()

	// unopenedUntil is set if the input was watched; see [watchOpening].
	unopenedUntil func() time.Time

	line []byte
	// results counts the handles after that of the input, which is always 1.
	results int
	// broken is why nothing more is asked.
	broken error
	// due is when a reply is, as the time since started, or 0 while none is awaited. The goroutine that keeps the time reads it.
	due     atomic.Int64
	started time.Time
	// patience is for the next reply.
	patience time.Duration
}

const inputHandle = 1

// errSilent says that the process stopped talking. How it ended says why.
var errSilent = errors.New("no reply")

// startRemote starts the solution with its first input in place.
func (r *runner) startRemote(ctx context.Context, j *judge, data *timing.Dataset, watchInput bool) (*remote, error) {
	dir, root, remove, err := r.stage(j, data)
	if err != nil {
		return nil, err
	}
	stdin, requests, inErr := os.Pipe()
	replies, stdout, outErr := os.Pipe()
	p := &remote{
		judge: j, root: root, requests: requests, replies: bufio.NewReader(replies),
		started: time.Now(), patience: j.limits.setup + j.limits.perCase,
	}
	ctx, p.kill = context.WithCancel(ctx)
	p.release = func() {
		p.kill()
		_, _ = requests.Close(), replies.Close() // nothing more is sent or read
		remove()
	}
	err = errors.Join(makeFolders(dir, "in"), p.show(data), inErr, outErr)
	if watchInput {
		var paths []string
		for _, t := range data.Arguments {
			paths = append(paths, tensorPath(dir, "in", t))
		}
		p.unopenedUntil = watchOpening(paths)
		context.AfterFunc(ctx, func() { p.unopenedUntil() })
	}
	if err == nil {
		cmd := r.solver.command(r.solution.serve, dir)
		cmd.Stdin, cmd.Stdout = stdin, stdout
		p.wait, err = child.Start(ctx, cmd, r.solver.limited(j.limits.memory, p.overdue))
	}
	_, _ = stdin.Close(), stdout.Close() // the process has its own
	if err != nil {
		p.release()
		return nil, err
	}
	go func() { // a daemon that got away could hold the pipes open
		p.wait()
		soon := time.Now().Add(time.Second)
		_, _ = requests.SetDeadline(soon), replies.SetDeadline(soon) // they may be closed by now
	}()
	return p, nil
}

// await starts the clock of the time limit.
func (p *remote) await() {
	p.due.Store(int64(time.Since(p.started) + p.patience))
	p.patience = p.judge.limits.perCase
}

func (p *remote) overdue() bool {
	due := time.Duration(p.due.Load())
	return due != 0 && time.Since(p.started) > due
}

// withdraw removes the input and its answer, so that the next load shows another.
func (p *remote) withdraw() {
	p.clearAnswer()
	for _, t := range p.data.Arguments {
		_ = p.root.Remove(tensorPath("", "in", t)) // whatever stays is in the way of show, which says so
	}
	p.data = nil
}

// show puts an input in place. The files must be new ones, since the solution may have left a link or a pipe there.
func (p *remote) show(data *timing.Dataset) (err error) {
	p.data = data
	for i, t := range data.Arguments {
		file, openErr := p.root.OpenFile(tensorPath("", "in", t), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if openErr == nil {
			_, openErr = file.Write(data.Inputs[i])
			openErr = cmp.Or(openErr, file.Close())
		}
		err = cmp.Or(err, openErr)
	}
	if err != nil {
		return fmt.Errorf("the input cannot be put in place: %w", err)
	}
	return nil
}

// clearAnswer keeps an earlier result from standing in for the next.
func (p *remote) clearAnswer() {
	for _, t := range p.data.Results {
		_ = p.root.Remove(tensorPath("", "out", t)) // there may be none
	}
}

func (p *remote) ask(verb string, handles ...int) error {
	if p.broken != nil {
		return p.broken
	}
	p.line = append(p.line[:0], verb...)
	for _, h := range handles {
		p.line = strconv.AppendInt(append(p.line, ' '), int64(h), 10)
	}
	p.line = append(p.line, '\n')
	p.await()
	p.broken = p.exchange()
	p.due.Store(0)
	return p.broken
}

func (p *remote) exchange() error {
	if _, err := p.requests.Write(p.line); err != nil {
		return errSilent
	}
	reply, err := p.replies.ReadSlice('\n')
	if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
		return errSilent
	}
	reply = bytes.TrimSpace(reply)
	switch text, isError := bytes.CutPrefix(reply, []byte("error")); {
	case isError && string(text) == " "+timing.ErrInputChanged.Error():
		return timing.ErrInputChanged
	case isError:
		return fmt.Errorf("the solution reported an error:%s", text)
	case string(reply) != "ok":
		return fmt.Errorf(`the solution replied %.80q, not "ok" or "error"; its own messages belong on standard error`, reply)
	case p.replies.Buffered() > 0: // it would be taken for the next reply, before that work is done
		return errors.New("the solution replied with more than one line")
	}
	return nil
}

// Load shows the input if none is in place. That is on the clock, since a solution could start on it at once.
func (p *remote) Load(data *timing.Dataset) (timing.Handle, error) {
	if p.data == nil {
		if err := p.show(data); err != nil {
			return nil, err
		}
	}
	return inputHandle, p.ask("load", inputHandle)
}

func (p *remote) Operate(input timing.Handle) (timing.Handle, error) {
	p.results++
	return inputHandle + p.results, p.ask("operate", input.(int), inputHandle+p.results)
}

func (p *remote) Store(result timing.Handle) (results [][]byte, err error) {
	p.clearAnswer()
	if err := p.ask("store", result.(int)); err != nil {
		return nil, err
	}
	results = make([][]byte, len(p.data.Results))
	for i, t := range p.data.Results {
		if results[i], err = readAnswer(p.root, filepath.Join("out", fileName(t)), t.Size()*int64(p.data.Size())); err != nil {
			return nil, fmt.Errorf("no output: %w", err)
		}
	}
	return results, nil
}

func (p *remote) Destroy(h timing.Handle) error { return p.ask("destroy", h.(int)) }

// finish ends the process, and returns the solution's fault, given that of the measurement.
func (p *remote) finish(fault error) error {
	defer p.release()
	p.await()
	_ = p.requests.Close() // which asks it to exit
	if fault != nil && !errors.Is(fault, errSilent) {
		p.kill()
	}
	end := p.wait()
	switch {
	case errors.Is(fault, errSilent):
		return fmt.Errorf("%w; %s", fault, p.judge.howItEnded(end))
	case end.TookTooMuch():
		return errors.New(p.judge.howItEnded(end))
	}
	return fault
}

// checkInput finds a change to the files of the input.
func (p *remote) checkInput() error {
	for i, t := range p.data.Arguments {
		if now, err := readAnswer(p.root, filepath.Join("in", fileName(t)), int64(len(p.data.Inputs[i]))); err != nil || !bytes.Equal(now, p.data.Inputs[i]) {
			return timing.ErrInputChanged
		}
	}
	return nil
}
