package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/standings"
)

// badge shows an implementation's rank, a series' latest value, or else the project's open regressions.
func badge(v *visit) (*model, error) {
	find := v.projectBadge
	switch {
	case v.param("implementation") != "":
		find = v.rankBadge
	case v.param("name")+v.param("id") != "":
		find = v.seriesBadge
	}
	label, value, err := find()
	return &model{svg: func() []byte { return chart.Badge(label, value.Text, value.Tone) }}, err
}

// projectBadge is never green, since no open regression does not mean that all was judged.
func (v *visit) projectBadge() (string, tag, error) {
	const label = "open regressions"
	open, err := v.openRegressions()
	if err != nil || len(open) > 0 {
		return label, tag{strconv.Itoa(len(open)), chart.Bad}, err
	}
	latest, err := v.ledger.Runs(v.ctx, v.scope, ledger.RunFilter{Limit: latestRuns})
	if !slices.ContainsFunc(latest, canOpen) {
		return label, tag{"not judged", chart.Faint}, err
	}
	return label, tag{"none", chart.Neutral}, err
}

func (v *visit) seriesBadge() (string, tag, error) {
	s, _, err := v.findSeries()
	if s == nil {
		return "", tag{}, cmp.Or(err, invalidf("several series have that name; choose with quantity, machine or id"))
	}
	label := name(s.Workload.Name)
	if s, err = v.history(subjectOf(s), s.Fingerprint, sparkPoints); s != nil {
		for _, p := range slices.Backward(s.Points) {
			switch state := stateOf(&p); {
			case p.Excluded != "":
			case state.Tone == chart.Bad:
				return label, state, nil
			default:
				return label, tag{optional(p.Value, s.Unit), chart.Neutral}, nil
			}
		}
	}
	return label, tag{"no result", chart.Faint}, err
}

func (v *visit) rankBadge() (string, tag, error) {
	_, b, err := v.findBoard()
	if b == nil {
		return "", tag{}, cmp.Or(err, notFoundf("there is no such board"))
	}
	label, implementation := render.Safe(b.Spec+" "+b.Point), v.param("implementation")
	if i := slices.IndexFunc(b.Ranked, func(r standings.Ranked) bool { return r.Implementation == implementation }); i >= 0 {
		return label, tag{fmt.Sprintf("#%d of %d, %s", b.Ranked[i].Rank, len(b.Ranked), scoreOf(&b.Ranked[i])), chart.Neutral}, nil
	}
	for _, u := range b.Unranked {
		if u.Implementation == implementation {
			return label, tagOf(report.States[u.State]), nil
		}
	}
	return "", tag{}, notFoundf("the board has no implementation %.100q", implementation)
}
