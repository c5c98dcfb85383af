// Package child runs a command so that nothing it starts outlives it.
package child

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"time"
)

// grace is how long a command that was asked to stop has before it is killed.
const grace = 2 * time.Second

// Outcome is how a command ended.
type Outcome struct {
	Started time.Time
	Wall    time.Duration
	State   *os.ProcessState
	// Stopped is the context's error, if that ended the command.
	Stopped error
}

// Run runs cmd until it ends or ctx does, and then kills whatever it left
// running. Its output should be files: a pipe would put copying into its time.
// An error means that it did not start.
func Run(ctx context.Context, cmd *exec.Cmd) (Outcome, error) {
	g, err := newGroup()
	if err != nil {
		return Outcome{}, err
	}
	defer g.close()
	o := Outcome{Started: time.Now()}
	if err := g.start(cmd); err != nil {
		return o, err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err = <-ended:
		o.Wall = time.Since(o.Started)
	case <-ctx.Done():
		o.Wall, o.Stopped = time.Since(o.Started), ctx.Err()
		g.terminate()
		kill := time.AfterFunc(grace, func() { _ = cmd.Process.Kill() }) // it may have just ended
		err = <-ended
		kill.Stop()
	}
	o.State = cmd.ProcessState
	if errors.As(err, new(*exec.ExitError)) {
		return o, nil
	}
	return o, err
}
