package dashboard

import (
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/series"
)

// subject names a series alike in histories, comparisons and verdict events.
// Their fingerprints cannot, as those differ with the estimator.
type subject struct {
	analysis.Workload `json:"workload"`
	Quantity          string `json:"quantity"`
	analysis.Place
}

func subjectOf(s *series.Series) subject {
	return subject{analysis.Workload{Name: s.Workload.Name, Parameters: s.Workload.Parameters}, s.Quantity, analysis.Place{Suite: s.Suite, Machine: s.Machine}}
}

func (s subject) selector() series.Selector {
	return series.Selector{Pattern: s.Name, Quantity: s.Quantity, Suite: s.Suite, Machine: s.Machine}
}

func seriesAddress(s subject, fingerprint string) address {
	return to("series", "name", s.Name, "quantity", s.Quantity, "id", fingerprint[:min(len(fingerprint), 12)])
}

// histories returns series on the filter's branch or, if the default one has none of them, on any.
func (v *visit) histories(f ledger.SeriesFilter) ([]series.Series, error) {
	found, err := v.ledger.History(v.ctx, v.scope, f)
	if err != nil || len(found) > 0 || f.Branch != "" {
		return found, err
	}
	f.Branch = series.AllBranches
	return v.ledger.History(v.ctx, v.scope, f)
}

// history returns a series with its last points on a branch, or nil.
func (v *visit) history(s subject, fingerprint, branch string, last int) (*series.Series, error) {
	f := ledger.SeriesFilter{Selector: s.selector(), Fingerprint: fingerprint, Branch: branch, Last: last}
	all, err := v.ledger.History(v.ctx, v.scope, f)
	if len(all) == 0 && err == nil { // it may be that under another estimator
		f.Fingerprint = ""
		all, err = v.ledger.History(v.ctx, v.scope, f)
	}
	i := slices.IndexFunc(all, func(one series.Series) bool { return one.Fingerprint == fingerprint || subjectOf(&one) == s })
	if i < 0 {
		return nil, err
	}
	return &all[i], nil
}

// label is a series in a table: its name, and below that what tells it from the others.
type label struct {
	link
	Detail string
}

// labeller labels the series of one table, leaving out what all of them share.
type labeller struct {
	*visit
	report.Names
	// branch is the one whose charts its labels lead to.
	branch string
}

func (v *visit) labeller(count int, at func(int) subject) *labeller {
	l := &labeller{visit: v}
	for i := range count {
		s := at(i)
		l.Add(s.Parameters, s.Suite, s.Machine)
	}
	return l
}

// describe returns a word, and after it what a series has of its own.
func (l *labeller) describe(token string, s subject) string {
	return render.Safe(strings.Join(append([]string{events.Untoken(token)}, l.Own(s.Parameters, s.Suite, s.Machine)...), " · "))
}

func (l *labeller) label(s subject, fingerprint string) label {
	return label{link{Text: name(s.Name), URL: l.link(seriesAddress(s, fingerprint).with("branch", l.branch))}, l.describe(s.Quantity, s)}
}
