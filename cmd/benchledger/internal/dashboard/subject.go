package dashboard

import (
	"math"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/series"
)

// subject names a series alike in histories, comparisons and verdict events.
// Their fingerprints cannot, as those differ with the estimator.
type subject struct {
	comparator.Workload `json:"workload"`
	Quantity            string `json:"quantity"`
	comparator.Place
}

func subjectOf(s *series.Series) subject {
	return subject{comparator.Workload{Name: s.Workload.Name, Parameters: s.Workload.Parameters}, s.Quantity, comparator.Place{Suite: s.Suite, Machine: s.Machine}}
}

func (s subject) selector() series.Selector {
	return series.Selector{Pattern: s.Name, Quantity: s.Quantity, Suite: s.Suite, Machine: s.Machine}
}

func seriesAddress(s subject, fingerprint string) address {
	return to("series", "name", s.Name, "quantity", s.Quantity, "id", fingerprint[:min(len(fingerprint), 12)])
}

// history returns a series with its last points, or nil.
func (v *visit) history(s subject, fingerprint string, last int) (*series.Series, error) {
	all, err := v.ledger.History(v.ctx, v.scope, ledger.SeriesFilter{Selector: s.selector(), Last: last})
	i := slices.IndexFunc(all, func(one series.Series) bool { return one.Fingerprint == fingerprint })
	if i < 0 {
		i = slices.IndexFunc(all, func(one series.Series) bool { return subjectOf(&one) == s })
	}
	if i < 0 {
		return nil, err
	}
	return &all[i], nil
}

// counting leaves out the points that do not count, and has NaN for those that failed.
func counting(points []series.Point) (values []float64) {
	for _, p := range points {
		if p.Excluded == "" {
			values = append(values, valueOf(&p))
		}
	}
	return values
}

func valueOf(p *series.Point) float64 {
	if p.Value == nil || p.Status != events.StatusSuccess {
		return math.NaN()
	}
	return *p.Value
}

// label is a series in a table: its name, and below that what tells it from the others.
type label struct {
	link
	Detail string
}

// labeller labels the series of one table, leaving out what all of them share.
type labeller struct {
	*visit
	shared           []events.Member
	suites, machines bool
}

func (v *visit) labeller(count int, at func(int) subject) *labeller {
	l := &labeller{visit: v}
	for i := range count {
		s, first := at(i), at(0)
		if i == 0 {
			l.shared = s.Parameters.Members()
		} else if s.Parameters != first.Parameters && len(l.shared) > 0 {
			members := s.Parameters.Members()
			l.shared = slices.DeleteFunc(l.shared, func(m events.Member) bool { return !slices.Contains(members, m) })
		}
		l.suites, l.machines = l.suites || s.Suite != first.Suite, l.machines || s.Machine != first.Machine
	}
	return l
}

// differences returns what a series has of its own, besides its name and quantity.
func (l *labeller) differences(s subject) (own []string) {
	if members := slices.DeleteFunc(s.Parameters.Members(), func(m events.Member) bool { return slices.Contains(l.shared, m) }); len(members) > 0 {
		own = append(own, render.Safe(l.words.Members(members)))
	}
	if l.suites && s.Suite != "" {
		own = append(own, name(s.Suite))
	}
	if l.machines && s.Machine != "" {
		own = append(own, render.Safe(s.Machine))
	}
	return own
}

func (l *labeller) label(s subject, fingerprint string) label {
	return label{
		link{Text: name(s.Name), URL: l.link(seriesAddress(s, fingerprint))},
		strings.Join(append([]string{name(s.Quantity)}, l.differences(s)...), " · "),
	}
}
