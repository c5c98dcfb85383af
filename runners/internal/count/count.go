// Package count counts the instructions that a command and its children execute in user space.
package count

import (
	"context"
	"fmt"
	"os/exec"

	"github.com/benchledger/benchledger/runners/internal/child"
)

// Counts are the instructions of one command.
type Counts struct {
	Total float64
	// Functions has what each function executed itself. Only Valgrind tells.
	Functions map[string]float64
}

// Counter is a way to count. The counts of two ways cannot be compared.
type Counter struct {
	name  string
	count func(context.Context, *exec.Cmd) (Counts, child.Outcome, error)
}

// Find returns the processor's counters where they work, and otherwise [Valgrind].
func Find() (*Counter, error) {
	counter, unusable := processor()
	if unusable == nil {
		return counter, nil
	}
	counter, err := Valgrind()
	if err != nil {
		return nil, fmt.Errorf("the processor cannot count instructions here (%w), and %w", unusable, err)
	}
	return counter, nil
}

// Name is "processor" or "valgrind".
func (c *Counter) Name() string { return c.name }

// Count runs cmd as [child.Run] does, and may rewrite its path and arguments. A command that exits
// with a failure is counted like any other, so look at the outcome. An error means that there is no
// count: the command did not start, was stopped, or was not counted to its end.
func (c *Counter) Count(ctx context.Context, cmd *exec.Cmd) (Counts, child.Outcome, error) {
	counts, outcome, err := c.count(ctx, cmd)
	if outcome.Stopped != nil {
		err = outcome.Stopped
	}
	if err != nil {
		return Counts{}, outcome, fmt.Errorf("count instructions: %w", err)
	}
	return counts, outcome, nil
}
