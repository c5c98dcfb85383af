package child

import (
	"errors"
	"os"
	"strings"
)

// Why a supervised command was stopped.
var (
	ErrTime   = errors.New("the time limit was reached")
	ErrMemory = errors.New("the memory limit was passed")
)

// ErrUnsupported is what [Start] returns on a system where it cannot keep its promises.
var ErrUnsupported = errors.New("commands can be supervised only on Linux and macOS")

// Limits bound a command that is not trusted to end.
type Limits struct {
	// Memory bounds the resident bytes of all its processes together; 0 is no bound.
	Memory int64
	// Overdue is asked many times a second, from another goroutine.
	Overdue func() bool
}

// Ending is how a supervised command ended.
type Ending struct {
	// Outcome.Stopped may also be [ErrTime] or [ErrMemory].
	Outcome
	// Output is the last few lines that it printed.
	Output []string
}

// Clean reports whether the command ended by itself, with status 0.
func (e Ending) Clean() bool { return e.Stopped == nil && e.State.Success() }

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
