package dashboard

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/feed"
)

// news indexes the verdict events of comparisons, so that no page compares the
// runs of the past again. It reads each event once, when a page first needs it.
type news struct {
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
	// band is the values that would have been no change. Only a comparison gives it.
	band *chart.Span
}

// patience is how long a served page waits for verdict events, before it says that it lacks some.
const patience = 40 * time.Millisecond

// catchUp reads the verdict events up to the visit's position, or notes that the visit is behind.
func (v *visit) catchUp() error {
	var timeUp <-chan time.Time
	if v.site == nil && v.at.format == asHTML { // no other format has a place to say so
		timeUp = time.After(patience)
	}
	for !v.behind {
		r := v.news.read(v)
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

// read returns nil if the index has all that a visit needs. A reading outlives the request that began it.
func (n *news) read(v *visit) *reading {
	n.Lock()
	defer n.Unlock()
	if n.cursor.Compare(feed.After(v.position)) >= 0 {
		return nil
	}
	if n.reading != nil {
		return n.reading
	}
	r, ctx := &reading{done: make(chan struct{})}, context.Background()
	o := ledger.WatchOptions{Filter: feed.Filter{Types: []feed.Type{feed.Regressed, feed.Improved}}, From: new(n.cursor), NoFollow: true}
	n.reading = r
	if v.site != nil {
		ctx, o.Project = v.ctx, v.scope.Project
	}
	go func(source Ledger, end feed.Cursor) {
		defer close(r.done)
		r.err = source.Watch(ctx, o, n.add)
		n.Lock()
		defer n.Unlock()
		n.reading = nil
		if r.err == nil && n.cursor.Compare(end) < 0 {
			n.cursor = end
		}
	}(v.ledger, feed.After(v.position))
	return r
}

func (n *news) add(e *feed.Event) error {
	n.Lock()
	defer n.Unlock()
	if n.byRun == nil {
		n.byRun = map[[2]string][]*change{}
	}
	c := e.Comparison
	one := &change{
		subject: subject{c.Workload, c.Quantity, analysis.Place{Suite: c.Suite, Machine: e.Machine}}, Series: c.Series, Unit: c.Unit,
		Run: e.Run, Revision: c.Revision, Verdict: analysis.Verdict(e.Verdict),
		Reference: &c.Reference, Value: c.Value, Effect: &c.Effect, Threshold: &c.Threshold, position: e.Position,
	}
	key := [2]string{e.Project, e.Run}
	n.cursor, n.byRun[key] = e.Cursor, append(n.byRun[key], one)
	return nil
}

// announced returns the changes that a run was found to have when it was last sealed. It needs [visit.catchUp].
func (v *visit) announced(run string) (found []*change) {
	v.news.Lock()
	defer v.news.Unlock()
	for _, c := range slices.Backward(v.news.byRun[[2]string{v.scope.Project, run}]) {
		if c.position <= v.position && (found == nil || c.position == found[0].position) {
			found = append(found, c)
		}
	}
	return found
}
