package count

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/benchledger/benchledger/runners/internal/child"
)

func processor() (*Counter, error) {
	// A trial would pass or fail by the core that it met.
	if _, err := os.Stat("/sys/bus/event_source/devices/cpu_atom"); err == nil {
		return nil, errors.New("it has two kinds of core, and a counter sees only one")
	}
	return event{unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_INSTRUCTIONS}.counter()
}

// event is something that perf_event_open counts.
type event struct {
	kind   uint32
	config uint64
}

// counter tries the event out, since some virtual machines offer counters that never move.
func (e event) counter() (*Counter, error) {
	if _, _, err := e.count(context.Background(), child.Shell(":")); err != nil {
		return nil, err
	}
	return &Counter{"processor", e.count}, nil
}

// count opens the event on this thread, switched off. The command inherits it, exec switches
// that copy on, and the kernel adds up the copies of the command and its descendants.
func (e event) count(ctx context.Context, cmd *exec.Cmd) (Counts, child.Outcome, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	attr := unix.PerfEventAttr{
		Type: e.kind, Config: e.config, Size: uint32(unsafe.Sizeof(unix.PerfEventAttr{})),
		Bits:        unix.PerfBitDisabled | unix.PerfBitInherit | unix.PerfBitEnableOnExec | unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv,
		Read_format: unix.PERF_FORMAT_TOTAL_TIME_ENABLED | unix.PERF_FORMAT_TOTAL_TIME_RUNNING,
	}
	var counter *os.File
	outcome, err := child.RunAfter(ctx, cmd, func() error {
		fd, err := unix.PerfEventOpen(&attr, 0, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
		if err == nil {
			counter = os.NewFile(uintptr(fd), "the counter")
		}
		return os.NewSyscallError("perf_event_open", err)
	})
	defer func() { _ = counter.Close() }() // only read, or nil
	if err != nil {
		return Counts{}, outcome, err
	}
	var read struct{ Value, Enabled, Running uint64 }
	switch err := binary.Read(counter, binary.NativeEndian, &read); {
	case err != nil:
		return Counts{}, outcome, err
	case read.Running < read.Enabled: // scaling it up would be a guess
		return Counts{}, outcome, fmt.Errorf("the counter ran for only %d%% of the time; a profiler may be using it", 100*read.Running/read.Enabled)
	case read.Value == 0:
		return Counts{}, outcome, errors.New("the counter did not move")
	}
	return Counts{Total: float64(read.Value)}, outcome, nil
}
