package feed

import (
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/internal/parallel"
	"github.com/benchledger/benchledger/projections/runs"
)

// compared is a run's comparison with its history.
type compared struct {
	followsOpen bool
	report      *comparator.Report
	err         error
}

// history compares the cause's run, unless that is done. It reads only the derivation's own view.
func (d *derivation) history(run *runs.Run, followsOpen bool) (*comparator.Report, error) {
	if d.compared == nil || d.compared.followsOpen != followsOpen {
		report, err := comparator.History(d.view, run, comparator.Options{Brief: true, Open: followsOpen})
		d.compared = &compared{followsOpen, report, err}
	}
	return d.compared.report, d.compared.err
}

// compareAhead makes a group's comparisons side by side. All that one owes to the causes
// before it is whether any regression is open, so it is made again if they change that.
func compareAhead(group []*derivation) {
	if len(group) < 2 {
		return
	}
	var jobs []func()
	for _, d := range group {
		if d.cause.Type != events.TypeRunSealed {
			continue
		}
		run := new(runs.At(d.view, d.cause.Run))
		if s := d.sealingOf(run); s != nil && !run.Paired {
			jobs = append(jobs, func() { _, _ = d.history(run, s.followsOpen()) }) // the derivation asks again, and gets any error
		}
	}
	parallel.EachLarge(len(jobs), func(i int) { jobs[i]() })
}
