package dashboard

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/server"
	"github.com/benchledger/benchledger/projections/series"
)

// site is the addresses that the pages written so far link to.
type site struct {
	queue []address
	known map[string]bool
	// runs has the keys of those that get pages, and oldest the position of the first of them.
	runs   map[string]bool
	oldest uint64
	// histories are those that many pages ask for.
	histories map[ledger.SeriesFilter][]series.Series
}

func (s *site) link(a address) string {
	before, _ := strconv.ParseUint(a.query.Get("before"), 10, 64) // it is ours, or absent
	if run := a.query.Get("run"); (run != "" && !s.runs[run]) || (before != 0 && before <= s.oldest) {
		return ""
	}
	file := a.file()
	if !s.known[file] {
		s.known[file], s.queue = true, append(s.queue, a)
	}
	return file
}

// Export calls write for each file of a project's site, the first page first. Names are of
// lower-case letters, digits, hyphens and an extension. Only the latest so many runs get pages,
// or all for 0, and those that open regressions or boards cite.
func Export(ctx context.Context, l Ledger, scope ledger.Scope, mostRuns int, write func(name string, body []byte) error) (err error) {
	s := &site{known: map[string]bool{}, runs: map[string]bool{}, histories: map[ledger.SeriesFilter][]series.Series{}}
	base := visit{Dashboard: newDashboard(l), ctx: ctx, site: s, past: scope.AsOf.String(), request: server.Visit{Project: scope.Project, Confined: true}}
	base.position, err = l.Position(ctx, scope.AsOf)
	if err != nil {
		return err
	}
	base.scope = ledger.Scope{Project: scope.Project, AsOf: ledger.AtPosition(base.position)}
	if err := s.chooseRuns(&base, mostRuns); err != nil {
		return err
	}
	s.link(to("overview"))
	for i := 0; i < len(s.queue); i++ {
		v := base
		v.at = s.queue[i]
		page, err := v.show()
		if v.at.format == asHTML && (errors.Is(err, ledger.ErrInvalid) || errors.Is(err, ledger.ErrNotFound)) {
			// Such as a run whose sides cannot be told apart. Its page says so, as the server's would.
			page, err = v.answer(&model{Title: "Nothing to show", template: "refusal", Body: err.Error()})
		}
		if err != nil {
			return fmt.Errorf("%s: %w", v.at.url(), err)
		}
		if err := write(s.queue[i].file(), page.Body); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(assets())) {
		if err := write(name, assets()[name]); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) chooseRuns(v *visit, most int) error {
	latest, err := v.ledger.Runs(v.ctx, v.scope, ledger.RunFilter{Limit: most})
	if err != nil {
		return err
	}
	for _, r := range latest {
		s.runs[r.Key], s.oldest = true, r.Position
	}
	open, err := v.openRegressions()
	if err != nil {
		return err
	}
	for _, r := range open {
		s.runs[r.Run] = true
	}
	boards, err := v.boards(ledger.SpecFilter{})
	for _, b := range boards {
		for _, r := range b.Ranked {
			s.runs[r.Run] = true
		}
		for _, u := range b.Unranked {
			s.runs[u.Run] = true
		}
	}
	return err
}
