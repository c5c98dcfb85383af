//go:build !linux

package child

import (
	"context"
	"errors"
	"os/exec"
)

// CanPin says whether [Together] and [Watch] work on this system.
const CanPin = false

func pickCore(int) int { return 0 }

func pin(int) error { return errors.ErrUnsupported }

// Watch is [Run], and sees nothing.
func Watch(ctx context.Context, cmd *exec.Cmd) (Outcome, Load, error) {
	o, err := Run(ctx, cmd)
	return o, Load{}, err
}
