package child

import (
	"context"
	"os/exec"
)

// CanSupervise says whether [Start] and [TempDir] work on this system.
const CanSupervise = false

// Start returns [ErrUnsupported].
func Start(context.Context, *exec.Cmd, Limits) (wait func() Ending, err error) {
	return nil, ErrUnsupported
}

// TempDir returns [ErrUnsupported].
func TempDir() (dir string, remove func(), err error) { return "", nil, ErrUnsupported }
