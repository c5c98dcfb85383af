package history

import (
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// accepting has the number of each run that ever logged a line that
// accepts a change, so that the policies of the others need not be read.
const accepting projections.Table = "comparator/accepting"

func noteLines(tx *projections.Tx, project, run string, logged events.Object) {
	if !strings.Contains(logged.String(), `"accept":`) {
		return
	}
	key := accepting.Key().Uint(runs.Number(&tx.View, project, run))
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

// linesOf returns the lines that accept changes in the policy that a run logged.
func (c *comparison) linesOf(run uint64) []policy.Line {
	lines, ok := c.acceptLines[run]
	if !ok && c.accepts {
		if _, some := c.Fact(accepting.Key().Uint(run)); some {
			lines = policy.Logged(new(runs.At(c.View, run)).Settings()).Accept
		}
		c.acceptLines[run] = lines
	}
	return lines
}

// AcceptedBefore returns the lines that accept changes in the policy of the last run before a
// paired one, in its suite and on its machine. They have had their effect.
func AcceptedBefore(reader *series.Reader, run *runs.Run) []policy.Line {
	c, err := newComparison(reader, run, comparator.Options{})
	if err != nil || !c.accepts {
		return nil
	}
	visits, _, _ := c.targets()
	for _, from := range visits {
		for _, origins := range c.lineBefore(from, c.InLine) {
			return c.linesOf(origins[0].Run)
		}
	}
	return nil
}
