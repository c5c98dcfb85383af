package main

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
)

// progress draws a bar on a terminal, for work that turns out to be long.
type progress struct {
	out io.Writer

	mu    sync.Mutex
	task  string
	since time.Time
	bar   *progressbar.ProgressBar
}

func (p *progress) events(task string, done, total uint64) {
	p.update(task, int64(done), int64(total), false)
}

// show draws the bar at once, for work whose every step is long.
func (p *progress) show(task string, done, total int) {
	p.mu.Lock()
	p.erase()
	p.task, p.since = task, time.Time{}
	p.mu.Unlock()
	p.update(task, int64(done), int64(total), false)
}

// update shows done of total, where a total of 0 means unknown.
func (p *progress) update(task string, done, total int64, bytes bool) {
	const quietPeriod = 400 * time.Millisecond
	p.mu.Lock()
	defer p.mu.Unlock()
	if task != p.task {
		p.erase()
		p.task, p.since = task, time.Now()
	}
	if p.bar == nil {
		if time.Since(p.since) < quietPeriod || !isTerminal(p.out) {
			return
		}
		if total == 0 {
			total = -1
		}
		p.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription(task), progressbar.OptionSetWidth(30),
			progressbar.OptionShowBytes(bytes), progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0))
	}
	_ = p.bar.Set64(done) // a bar that cannot be drawn is no reason to stop
}

// measuring shows what is being done, and the share of the budget that is spent.
func (p *progress) measuring(status string, share float64) {
	const task, width = "measuring", 44
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.task != task {
		p.erase()
		p.task = task
	}
	if !isTerminal(p.out) {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(100, progressbar.OptionSetWriter(p.out), progressbar.OptionSetWidth(20),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	}
	_ = p.bar.Set(min(99, int(100*share))) // a full bar could not be drawn again
	p.bar.Describe(fmt.Sprintf("%-*.*s", width, width, render.Safe(status)))
}

// clear takes the bar off the screen, before anything else is written there.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
}

func (p *progress) erase() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}

// meteredReader shows how much of a file of known size has been read.
type meteredReader struct {
	io.Reader
	done, size int64
	progress   *progress
}

func (m *meteredReader) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.done += int64(n)
	if m.size > 0 {
		m.progress.update("reading", m.done, m.size, true)
	}
	return n, err
}
