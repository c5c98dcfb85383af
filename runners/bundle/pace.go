package bundle

import (
	"bytes"
	"os"
	"time"
)

// pace follows a solution through a point directory, to hold each case to the time limit.
type pace struct {
	root   *os.Root
	cases  int
	limits limits
	report func(done int)

	deadline time.Time
	// size is that of results.json when it was last read, and done the most rows it has had.
	size int64
	done int
}

func newPace(root *os.Root, cases int, l limits, report func(done int)) *pace {
	return &pace{root: root, cases: cases, limits: l, report: report, deadline: time.Now().Add(l.setup + l.perCase), done: -1}
}

// overdue restarts the clock when results.json appears, and whenever it gains a row.
func (p *pace) overdue() bool {
	if info, err := p.root.Stat(resultsName); err == nil && info.Size() != p.size {
		p.size = info.Size()
		// Counting is cheap, and works on a file that is half written.
		text, _ := readAnswer(p.root, resultsName, maxResultsBytes) // one that cannot be read has no rows
		if rows := min(p.cases, bytes.Count(text, []byte(`"status"`))); rows > p.done {
			p.done, p.deadline = rows, time.Now().Add(p.limits.perCase)
			p.report(rows)
		}
	}
	return time.Now().After(p.deadline)
}
