package comparator

import (
	"github.com/benchledger/benchledger/events"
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

// consider takes the point of values at an index. Unless loose, it must come near to a regression.
func (s *suspects) consider(o *series.Origin, values, shifts []float64, at int, loose bool) {
	if s.found[o.Run] != nil {
		return
	}
	if test := s.screenOf(o.Run); !loose && test != nil && at >= 2*test.MinPoints {
		from := max(0, at-test.Window)
		if shifts != nil {
			shifts = shifts[from:]
		}
		if !test.Nears(values[from:], shifts, at-from) {
			return
		}
	}
	s.found[o.Run] = o
}

func (s *suspects) scan(k *track) {
	if len(k.rises) == 0 {
		return
	}
	past, values, shifts := k.evidence.past, k.without(0), []float64(nil)
	if k.shifts != nil {
		shifts = make([]float64, len(k.points))
		for i, p := range k.points {
			shifts[i] = k.shifts[p.Job]
		}
	}
	for _, at := range k.rises {
		if at < len(past) {
			s.consider(past[len(past)-1-at].origin, values, shifts, at, k.traits.Deterministic || k.few)
		}
	}
}

// scanWhole looks for runs that moved a whole suite by less than any one series shows.
func (s *suspects) scanWhole(shifts []predict.Point) {
	values := make([]float64, len(shifts))
	for i, p := range shifts {
		values[i] = p.Value
	}
	for _, at := range predict.Rises(values) {
		if o := s.origins[shifts[at].Job]; o.Run != s.run.Position {
			s.consider(o, values, nil, at, false)
		}
	}
}
