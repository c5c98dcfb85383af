//go:build unix

package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// ShellName is the shell that [Shell] uses, and ShellFlag what goes before a line.
const (
	ShellName = "sh"
	ShellFlag = "-c"
)

// Shell returns the command that runs a line of shell.
func Shell(line string) *exec.Cmd {
	return &exec.Cmd{Path: "/bin/sh", Args: []string{ShellName, "-c", "--", line}}
}

// group is a process group. Its leader waits on a pipe from this process, and
// kills the group when that closes, so even our own kill -9 leaves nothing. As
// long as the leader is not waited for, the group's id cannot be reused. The
// last line that it read lists further processes to kill.
type group struct {
	leader   *exec.Cmd
	lifeline io.WriteCloser
}

func newGroup() (*group, error) {
	leader := Shell("trap '' HUP INT TERM; echo; while read -r line; do strays=$line; done; kill -s KILL $strays 0")
	leader.Env = []string{} // its members could read ours there
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := leader.StdinPipe()
	if err != nil {
		return nil, err
	}
	ready, err := leader.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}
	g := &group{leader, lifeline}
	if _, err := ready.Read(make([]byte, 1)); err != nil { // so that its start is not timed
		g.close()
		return nil, fmt.Errorf("start a process group: %w", err)
	}
	return g, nil
}

func (g *group) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
	return cmd.Start()
}

func (g *group) terminate() { g.signal(syscall.SIGTERM) }

func (g *group) signal(s syscall.Signal) {
	_ = syscall.Kill(-g.leader.Process.Pid, s) // fails only if none is left
}

func (g *group) close() {
	g.signal(syscall.SIGKILL)
	_ = g.lifeline.Close()
	_ = g.leader.Wait() // reports the kill
}

// CanSupervise says whether [Start] and [TempDir] work on this system.
const CanSupervise = true

// Start starts cmd in a process group, and kills all of that at a limit, when ctx
// ends, when cmd does and when this process does. Its standard error is captured, and
// its standard output too unless cmd has one. wait may be called any number of times.
func Start(ctx context.Context, cmd *exec.Cmd, limits Limits) (wait func() Ending, err error) {
	disk := newDiskMeter(limits.Folder, limits.Disk)
	g, err := newGroup()
	if err != nil {
		return nil, err
	}
	output, sink, err := os.Pipe()
	if err != nil {
		g.close()
		return nil, err
	}
	cmd.Stderr = sink
	if cmd.Stdout == nil {
		cmd.Stdout = sink
	}
	started := time.Now()
	if err := errors.Join(g.start(cmd), sink.Close()); err != nil {
		g.close()
		return nil, errors.Join(err, output.Close())
	}
	tail, ending := make(chan []string, 1), make(chan Ending, 1)
	go func() { tail <- keepTail(output) }()
	go func() {
		outcome := (&processTree{group: g, disk: disk}).watch(ctx, cmd, started, limits)
		_ = output.SetReadDeadline(time.Now().Add(grace)) // a daemon that got away may hold the pipe
		lines := <-tail
		_ = output.Close() // only read
		ending <- Ending{outcome, lines}
	}()
	return sync.OnceValue(func() Ending { return <-ending }), nil
}

// process is a row of the system's process table.
type process struct {
	pid, parent, group int
	resident           int64
	threads            int
}

// processTree is a group, and those of its descendants that were seen to leave it, as
// timeout and setsid do.
type processTree struct {
	*group
	table  processTable
	strays []int
	disk   *diskMeter
}

func (f *processTree) watch(ctx context.Context, cmd *exec.Cmd, started time.Time, limits Limits) Outcome {
	ended := make(chan time.Duration, 1)
	go func() {
		_ = cmd.Wait() // cmd.ProcessState says it all, since its files are plain pipes
		ended <- time.Since(started)
	}()
	o := Outcome{Started: started}
	tick := time.NewTicker(scanInterval)
	defer tick.Stop()
	for o.Stopped == nil && o.Wall == 0 {
		select {
		case o.Wall = <-ended:
		case <-ctx.Done():
			o.Stopped = ctx.Err()
		case <-tick.C:
			o.Stopped = f.check(f.scan(cmd.Process.Pid), limits)
		}
	}
	f.scan(cmd.Process.Pid)
	for _, pid := range f.strays {
		_ = syscall.Kill(pid, syscall.SIGKILL) // fails only if it has ended
	}
	f.close()
	if o.Stopped != nil {
		_ = cmd.Process.Kill() // it has ended, unless the process table cannot be read
		o.Wall = <-ended
	}
	o.State = cmd.ProcessState
	if o.Stopped == nil {
		o.Stopped = f.disk.check(nil)
	}
	if o.Stopped == nil && limits.Memory > 0 && peakResident(o.State) > limits.Memory {
		o.Stopped = ErrMemory // between two scans
	}
	return o
}

// check returns the limit that is passed, if one is.
func (f *processTree) check(found []process, limits Limits) error {
	var sum process
	for _, p := range found {
		sum.resident, sum.threads = sum.resident+p.resident, sum.threads+p.threads
	}
	switch {
	case limits.Threads > 0 && sum.threads > limits.Threads:
		return Excess(fmt.Sprintf("had too many processes and threads (the limit is %d)", limits.Threads))
	case limits.Memory > 0 && sum.resident > limits.Memory:
		return ErrMemory
	case limits.Overdue():
		return ErrTime
	}
	return f.disk.check(found)
}

// scan finds the processes of the tree, and tells the group's leader of any strays.
func (f *processTree) scan(first int) (found []process) {
	id := f.leader.Process.Pid
	members, others := map[int]bool{}, f.table.read()
	var strays []int
	for before := -1; before != len(others); {
		before = len(others)
		others = slices.DeleteFunc(others, func(p process) bool {
			if p.group != id && p.pid != first && !members[p.parent] && !slices.Contains(f.strays, p.pid) {
				return false
			}
			members[p.pid], found = true, append(found, p)
			if p.group != id {
				strays = append(strays, p.pid)
			}
			return true
		})
	}
	f.table.ignore(others)
	if !slices.Equal(strays, f.strays) {
		f.strays = strays
		fmt.Fprintln(f.lifeline, strings.Trim(fmt.Sprint(strays), "[]"))
	}
	return found
}

// peakResident returns the most that one of a command's processes held, or 0 if
// that is unknown: a child starts out with its parent's figure.
func peakResident(state *os.ProcessState) int64 {
	var ours syscall.Rusage
	theirs, ok := state.SysUsage().(*syscall.Rusage)
	if !ok || syscall.Getrusage(syscall.RUSAGE_SELF, &ours) != nil || theirs.Maxrss <= ours.Maxrss {
		return 0
	}
	unit := int64(1024)
	if runtime.GOOS == "darwin" {
		unit = 1
	}
	return unit * int64(theirs.Maxrss) //nolint:unconvert // 32 bits on some systems
}

// TempDir makes a private folder that is removed even if this process is killed.
func TempDir() (dir string, remove func(), err error) {
	dir, err = os.MkdirTemp("", "benchledger-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return "", nil, err
	}
	// The second try is for a folder that was read-only, or still being written.
	sweeper := Shell(`trap '' HUP INT TERM; read line; rm -rf "$1" || { sleep 1; chmod -R u+rwx "$1"; rm -rf "$1"; }`)
	sweeper.Args, sweeper.Env = append(sweeper.Args, ShellName, dir), []string{"PATH=" + os.Getenv("PATH")}
	sweeper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := sweeper.StdinPipe()
	if err == nil {
		err = sweeper.Start()
	}
	if err != nil {
		return "", nil, errors.Join(err, os.Remove(dir))
	}
	return dir, func() { _, _ = lifeline.Close(), sweeper.Wait() }, nil // a folder left behind harms no result
}
