package comparator

import (
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/policy"
	"github.com/benchledger/benchledger/projections/runs"
)

// accepting has the number of each run that was ever sealed with a line that
// accepts a change, so that the seals of the others need not be read.
const accepting projections.Table = "comparator/accepting"

func noteLines(tx *projections.Tx, project string, seal *events.RunSealed) {
	if !strings.Contains(seal.Policy.String(), `"accept":`) {
		return
	}
	key := accepting.Key().Uint(runs.Number(&tx.View, project, seal.Run))
	if _, noted := tx.Fact(key); !noted {
		tx.SetFact(key, nil)
	}
}

func anyAccepts(v *projections.View) bool {
	for range v.Facts(accepting.Key()) {
		return true
	}
	return false
}

// Subject describes a series to a policy.
func (p Place) Subject(w Workload, quantity string) *policy.Subject {
	return &policy.Subject{Name: w.Name, Parameters: w.Parameters, Quantity: quantity, Suite: p.Suite, Machine: p.Machine}
}

func (c *comparison) subject(t *target) *policy.Subject {
	d := t.definition
	return c.place(d).Subject(Workload{d.Workload.Name, d.Workload.Parameters}, d.Quantity)
}

// linesOf returns the lines that accept changes in the policy that a run logged.
func (c *comparison) linesOf(run uint64) []policy.Line {
	lines, ok := c.lines[run]
	if !ok {
		if _, some := c.Fact(accepting.Key().Uint(run)); some {
			lines = policy.Logged(runs.At(c.View, run).Seal).Accept
		}
		c.lines[run] = lines
	}
	return lines
}

// newLine returns the index of the first line that covers a target and that an earlier run did not log, or -1.
func (c *comparison) newLine(lines []policy.Line, earlier uint64, t *target) int {
	for i := range lines {
		logged := slices.ContainsFunc(c.linesOf(earlier), func(old policy.Line) bool { return old.Equal(&lines[i]) })
		if !logged && lines[i].Covers(c.subject(t)) {
			return i
		}
	}
	return -1
}
