package child

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// ShellName is the shell that [Shell] uses, and ShellFlag what goes before a line.
const ShellName, ShellFlag = "cmd", "/c"

// Shell returns the command that runs a line of shell.
func Shell(line string) *exec.Cmd {
	return &exec.Cmd{
		Path:        cmp.Or(os.Getenv("ComSpec"), `C:\Windows\System32\cmd.exe`),
		SysProcAttr: &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + line + `"`}, // cmd has its own rules for quotes
	}
}

// group is a job object, whose processes end when this one closes it or dies.
type group struct{ job windows.Handle }

func newGroup() (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	return &group{job}, nil
}

func (g *group) start(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	// This fails for a command that has already ended, which needs no job.
	_ = cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(g.job, windows.Handle(process)) })
	return nil
}

func (g *group) terminate() { _ = windows.TerminateJobObject(g.job, 1) } // Run kills the command if this fails

func (g *group) close() { _ = windows.CloseHandle(g.job) }

// CanSupervise says whether [Start] and [TempDir] work on this system.
const CanSupervise = false

// Start returns [ErrUnsupported].
func Start(context.Context, *exec.Cmd, Limits) (wait func() Ending, err error) {
	return nil, ErrUnsupported
}

// TempDir returns [ErrUnsupported].
func TempDir() (dir string, remove func(), err error) { return "", nil, ErrUnsupported }
