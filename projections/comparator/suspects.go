package comparator

import (
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/internal/parallel"
	"github.com/benchledger/benchledger/projections/internal/predict"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// suspects finds the earlier runs that may have brought a lasting regression,
// since judging every run again would take too long.
type suspects struct {
	*comparison
	noisy int
	// found has them by number, and screens the test for each run that was looked at.
	found      map[uint64]*series.Origin
	screens    map[uint64]*screen
	bySettings map[events.RunSealed]*screen
}

// screen is the prediction that a run was sealed with. It is nil for another method.
type screen struct {
	*prediction
	*predict.Test
}

func (s *suspects) screenOf(run uint64) *screen {
	if known, ok := s.screens[run]; ok {
		return known
	}
	var settings events.RunSealed // which most runs share
	if seal := runs.At(s.View, run).Seal; seal != nil {
		settings = events.RunSealed{Method: seal.Method, Configuration: seal.Configuration, Estimator: seal.Estimator, Policy: seal.Policy}
	}
	known, ok := s.bySettings[settings]
	if !ok {
		p, _ := resolve(Options{}, &settings) // judging the run reports any error
		if m, ours := p.method.(*prediction); ours {
			known = &screen{m, predict.NewTest(m.FalseAlarms, s.noisy)}
		}
	}
	s.screens[run], s.bySettings[settings] = known, known
	return known
}

// nears reports whether the value at an index comes near to a regression. Another method's always may.
func (test *screen) nears(values, shifts []float64, at int) bool {
	if test == nil || at < 2*test.MinPoints {
		return true
	}
	from := max(0, at-test.Window)
	if shifts != nil {
		shifts = shifts[from:]
	}
	return test.Nears(values[from:], shifts, at-from)
}

// scan takes the runs at which a track rose by nearly enough.
func (s *suspects) scan(tracks []*track) {
	parallel.Each(len(tracks), func(i int) { tracks[i].findRises() })
	for _, k := range tracks { // reading is for one core alone
		for _, at := range k.rises {
			s.screenOf(k.originAt(at).Run)
		}
	}
	parallel.Each(len(tracks), func(i int) { s.sift(tracks[i]) })
	for _, k := range tracks {
		for _, at := range k.rises {
			o := k.originAt(at)
			s.found[o.Run] = o
		}
	}
}

// sift drops the rises that their runs' screens, which must be known, rule out.
func (s *suspects) sift(k *track) {
	if len(k.rises) == 0 || k.traits.Deterministic || k.few {
		return
	}
	values, shifts := k.without(0), []float64(nil)
	if k.shifts != nil {
		shifts = make([]float64, len(k.points))
		for i, p := range k.points {
			shifts[i] = k.shifts[p.Job]
		}
	}
	k.rises = slices.DeleteFunc(k.rises, func(at int) bool { return !s.screens[k.originAt(at).Run].nears(values, shifts, at) })
}

// scanWhole looks for runs that moved a whole suite by less than any one series shows.
func (s *suspects) scanWhole(shifts []predict.Point) {
	values := make([]float64, len(shifts))
	for i, p := range shifts {
		values[i] = p.Value
	}
	for _, at := range predict.Rises(values) {
		if o := s.origins[shifts[at].Job]; o.Run != s.run.Position && s.screenOf(o.Run).nears(values, nil, at) {
			s.found[o.Run] = o
		}
	}
}
