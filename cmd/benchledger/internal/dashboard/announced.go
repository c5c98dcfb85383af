package dashboard

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/feed"
)

// changeIndex indexes the verdict events of comparisons, so that no page compares the
// runs of the past again. It reads each event once, when a page first needs it.
type changeIndex struct {
	sync.Mutex
	cursor feed.Cursor
	// reading is the catching up that is under way, if any.
	reading *reading
	// byRun has what each project's runs changed.
	byRun map[[2]string][]*change
}

type reading struct {
	done chan struct{}
	err  error
}

// change is a series' verdict in a run.
type change struct {
	subject
	Series    string           `json:"series"`
	Unit      string           `json:"unit"`
	Run       string           `json:"run"`
	Revision  string           `json:"revision"`
	Verdict   analysis.Verdict `json:"verdict"`
	Reference *float64         `json:"reference_estimate"`
	Value     *float64         `json:"value"`
	Effect    *float64         `json:"effect"`
	Threshold *float64         `json:"threshold"`
	// position is where the log caused it.
	position uint64
	// acceptIn and acceptAs are the run and the series by which an open regression is accepted.
	acceptIn, acceptAs string
	// Band says which effects would have been no change, and band has those values. Only a comparison gives them.
	Band string `json:"-"`
	band *chart.Span
}

// catchUpWait is how long a served page waits for verdict events, before it says that it lacks some.
const catchUpWait = 40 * time.Millisecond

// patience ends when a served page or badge should go without what is still being worked out. Nothing else has a place to say so, and gets nil.
func (v *visit) patience() <-chan time.Time {
	if v.site != nil || (v.at.format != asHTML && v.at.view != "badge") {
		return nil
	}
	return time.After(catchUpWait)
}

// catchUp reads the verdict events up to the visit's position, or notes that the visit is behind.
func (v *visit) catchUp() error {
	timeUp := v.patience()
	for !v.behind {
		r := v.changes.read(v)
		if r == nil {
			return nil
		}
		select {
		case <-r.done:
			if r.err != nil {
				return r.err
			}
		case <-timeUp:
			v.behind = true
		case <-v.ctx.Done():
			return context.Cause(v.ctx)
		}
	}
	return nil
}

// read starts reading the events that a visit lacks, or joins the reading that is under way. It returns nil
// if none are lacking. A reading goes on when the request that began it has ended.
func (x *changeIndex) read(v *visit) *reading {
	x.Lock()
	defer x.Unlock()
	if x.cursor.Compare(feed.After(v.position)) >= 0 {
		return nil
	}
	if x.reading != nil {
		return x.reading
	}
	r, ctx := &reading{done: make(chan struct{})}, context.Background()
	o := ledger.WatchOptions{Filter: feed.Filter{Types: []feed.Type{feed.Regressed, feed.Improved}}, From: new(x.cursor), NoFollow: true}
	x.reading = r
	if v.site != nil {
		ctx, o.Project = v.ctx, v.scope.Project
	}
	go func(source Ledger, end feed.Cursor) {
		defer close(r.done)
		r.err = source.Watch(ctx, o, x.add)
		x.Lock()
		defer x.Unlock()
		x.reading = nil
		if r.err == nil && x.cursor.Compare(end) < 0 {
			x.cursor = end
		}
	}(v.ledger, feed.After(v.position))
	return r
}

func (x *changeIndex) add(e *feed.Event) error {
	x.Lock()
	defer x.Unlock()
	if x.byRun == nil {
		x.byRun = map[[2]string][]*change{}
	}
	c := e.Comparison
	one := &change{
		subject: subject{c.Workload, c.Quantity, analysis.Place{Suite: c.Suite, Machine: e.Machine}}, Series: c.Series, Unit: c.Unit,
		Run: e.Run, Revision: c.Revision, Verdict: analysis.Verdict(e.Verdict),
		Reference: c.Reference, Value: c.Value, Effect: &c.Effect, Threshold: &c.Threshold, position: e.Position,
	}
	key := [2]string{e.Project, e.Run}
	x.cursor, x.byRun[key] = e.Cursor, append(x.byRun[key], one)
	return nil
}

// announced returns the changes that a run was found to have when it was last sealed. It needs [visit.catchUp].
func (v *visit) announced(run string) (found []*change) {
	v.changes.Lock()
	defer v.changes.Unlock()
	for _, c := range slices.Backward(v.changes.byRun[[2]string{v.scope.Project, run}]) {
		if c.position <= v.position && (found == nil || c.position == found[0].position) {
			found = append(found, c)
		}
	}
	return found
}

// openRegressions returns those of the default branch, worst first, or none while the visit is behind.
func (v *visit) openRegressions() (open []*change, _ error) {
	if err := v.catchUp(); err != nil || v.behind {
		return nil, err
	}
	all, err := v.ledger.OpenRegressions(v.ctx, v.scope)
	for _, r := range all {
		open = append(open, &change{
			subject: subject{r.Workload, r.Quantity, r.Place}, Series: r.Series, Unit: r.Unit, Run: r.Run, Revision: r.Revision,
			Verdict: analysis.Regressed, Reference: &r.Reference, Value: &r.Value, Effect: &r.Effect, Threshold: &r.Threshold,
			acceptIn: cmp.Or(r.DriftUntil, r.Run), acceptAs: cmp.Or(r.FormerSeries, r.Series),
		})
	}
	return open, err
}
