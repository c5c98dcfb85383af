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
	return &model{svg: func() []byte { return chart.Badge(label, value.Text, value.Style) }}, err
}

// projectBadge is never green, since no open regression does not mean that all was judged.
func (v *visit) projectBadge() (string, render.Cell, error) {
	const label = "open regressions"
	open, whole, err := v.knownOpen()
	switch {
	case err != nil:
		return "", render.Cell{}, err
	case open > 0 && whole:
		return label, render.Text(strconv.Itoa(open)).In(render.Bad), nil
	case open > 0:
		return label, render.Text(fmt.Sprint(open, ", judging")).In(render.Bad), nil
	case !whole:
		return label, render.Text("judging").In(render.Faint), nil
	}
	latest, err := v.ledger.Runs(v.ctx, v.scope, ledger.RunFilter{Limit: latestRuns})
	if !slices.ContainsFunc(latest, canOpen) {
		return label, render.Text("not judged").In(render.Faint), err
	}
	return label, render.Text("none"), err
}

// knownOpen counts the open regressions. While verdicts are behind, it counts those as far as they have come, and whole is false.
func (v *visit) knownOpen() (count int, whole bool, err error) {
	judged := v.position
	err = v.catchUp()
	if err == nil && v.behind {
		judged, err = v.judgedUpTo()
	}
	if err != nil {
		return 0, false, err
	}
	open, err := v.ledger.OpenRegressions(v.ctx, ledger.Scope{Project: v.scope.Project, AsOf: ledger.AtPosition(min(judged, v.position))})
	return len(open), judged >= v.position, err
}

// judgedUpTo returns a position up to which verdicts are derived. A write between its two questions only makes that earlier.
func (v *visit) judgedUpTo() (uint64, error) {
	head, err := v.ledger.Position(v.ctx, ledger.AsOf{})
	if err != nil {
		return 0, err
	}
	lag, err := v.feedLag(v.ctx)
	return head - min(head, lag), err
}

func (v *visit) seriesBadge() (string, render.Cell, error) {
	fitting, _, err := v.findSeries()
	if len(fitting) != 1 {
		return "", render.Cell{}, cmp.Or(err, errSeveralSeries)
	}
	s := &fitting[0]
	label := name(s.Workload.Name)
	s, err = v.history(subjectOf(s), s.Fingerprint, "", sparkPoints)
	if s != nil {
		for _, p := range slices.Backward(s.Points) {
			switch state := report.PointState(p); {
			case p.Excluded != "":
			case state.Style == render.Bad:
				return label, state, nil
			default:
				return label, render.Text(optional(p.Value, s.Unit)), nil
			}
		}
	}
	return label, render.Text("no result").In(render.Faint), err
}

func (v *visit) rankBadge() (string, render.Cell, error) {
	b, err := v.findBoard()
	if b == nil {
		return "", render.Cell{}, cmp.Or(err, notFoundf("there is no such board"))
	}
	label, implementation := render.Safe(b.Spec+" "+b.Point), v.param("implementation")
	if i := slices.IndexFunc(b.Ranked, func(r standings.Ranked) bool { return r.Implementation == implementation }); i >= 0 {
		return label, render.Text(fmt.Sprintf("#%d of %d, %s", b.Ranked[i].Rank, len(b.Ranked), scoreOf(&b.Ranked[i]))), nil
	}
	for _, u := range b.Unranked {
		if u.Implementation == implementation {
			return label, report.ShortState(&u), nil
		}
	}
	return "", render.Cell{}, notFoundf("the board has no implementation %.100q", implementation)
}
