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

	line    []byte
	handles int
	// broken is why nothing more is asked.
	broken error
	// answered counts replies, for the goroutine that keeps the time.
	answered atomic.Int64
}

// errSilent says that the process stopped talking. How it ended says why.
var errSilent = errors.New("no reply")

func (r *runner) startRemote(ctx context.Context, j *judge, data *timing.Dataset, o timing.Options) (*remote, error) {
	dir, root, remove, err := r.stage(j, data)
	if err != nil {
		return nil, err
	}
	err = makeFolders(dir, "in")
	for i, t := range data.Arguments {
		err = cmp.Or(err, os.WriteFile(tensorPath(dir, "in", t), data.Inputs[i], 0o644))
	}
	stdin, requests, inErr := os.Pipe()
	replies, stdout, outErr := os.Pipe()
	p := &remote{judge: j, data: data, root: root, requests: requests, replies: bufio.NewReader(replies)}
	ctx, p.kill = context.WithCancel(ctx)
	p.release = func() {
		p.kill()
		_, _ = requests.Close(), replies.Close() // nothing more is sent or read
		remove()
	}
	err = errors.Join(err, inErr, outErr)
	if err == nil {
		cmd := r.solver.command(r.solution.serve, dir)
		cmd.Stdin, cmd.Stdout = stdin, stdout
		p.wait, err = child.Start(ctx, cmd, r.solver.limited(j.limits.memory, p.replyClock(o)))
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

// replyClock holds each reply to the limit of a case. It also bounds the whole, which
// slow destroys between quick operates could otherwise stretch for days.
func (p *remote) replyClock(o timing.Options) func() bool {
	l, started, seen := p.judge.limits, time.Now(), int64(0)
	deadline := started.Add(l.setup + l.perCase)
	whole := l.setup.Seconds() + float64(10+o.Warmup)*l.perCase.Seconds() + 100*o.MinTime.Seconds()
	return func() bool {
		if answered := p.answered.Load(); answered != seen {
			seen, deadline = answered, time.Now().Add(l.perCase)
		}
		return time.Now().After(deadline) || time.Since(started).Seconds() > whole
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
	p.broken = p.exchange()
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
	p.answered.Add(1)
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

func (p *remote) Load(*timing.Dataset) (timing.Handle, error) {
	p.handles++
	return p.handles, p.ask("load", p.handles)
}

func (p *remote) Operate(input timing.Handle) (timing.Handle, error) {
	p.handles++
	return p.handles, p.ask("operate", input.(int), p.handles)
}

func (p *remote) Store(result timing.Handle) (results [][]byte, err error) {
	for _, t := range p.data.Results {
		_ = p.root.Remove(filepath.Join("out", fileName(t))) // so that an earlier result cannot stand in; the first time there is none
	}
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
	case fault != nil:
		return fault
	}
	for i, t := range p.data.Arguments {
		if now, err := readAnswer(p.root, filepath.Join("in", fileName(t)), int64(len(p.data.Inputs[i]))); err != nil || !bytes.Equal(now, p.data.Inputs[i]) {
			return timing.ErrInputChanged
		}
	}
	return nil
}
