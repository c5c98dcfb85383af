//go:build unix

package child

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// ShellName is the shell that [Shell] uses.
const ShellName = "sh"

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
