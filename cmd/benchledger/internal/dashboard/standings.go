package dashboard

import (
	"fmt"
	"html/template"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/standings"
)

type standingsPage struct {
	Board *standings.Board
	// Specs, Machines and Points lead to the other boards.
	Specs, Machines, Points []link
	Ranked                  []rankedRow
	Unranked                []unrankedRow
	Badges                  []badgeRow
	Grid                    []gridRow
	Scaling                 *scaling
}

type rankedRow struct {
	*standings.Ranked
	Link  link
	Tied  bool
	Bar   template.HTML
	Ratio string
	// Spread bounds the score, in its own unit.
	Score, Spread string
	Notes         []string
	// Timed says whose clock it was.
	Timed string
}

type unrankedRow struct {
	Link link
	Tag  render.Cell
}

type badgeRow struct{ Implementation, Image, Board string }

type gridRow struct {
	Implementation string
	Cells          []gridCell
}

// gridCell has a rank and a score, or else a state.
type gridCell struct {
	Rank  int
	Score string
	Tag   render.Cell
	URL   string
}

func standingsView(v *visit) (*model, error) {
	all, err := v.boards(ledger.SpecFilter{})
	if err != nil {
		return nil, err
	}
	board, err := v.findBoard()
	if err != nil {
		return nil, err
	}
	p := &standingsPage{Board: board}
	var peers []standings.Board
	m := &model{Title: "Standings", template: "standings", section: "standings", Body: p}
	m.offerData(func() (report.Answer, error) { return report.Standings(peers), nil })
	if board != nil && !slices.ContainsFunc(all, func(b standings.Board) bool { return sameTable(&b, board) && b.Point == board.Point }) {
		board = nil // a command shows an empty board for a point that nobody ran
	}
	if board == nil && len(all) > 0 {
		return nil, notFoundf("none of the project's %d boards has that spec, machine, point and category", len(all))
	}
	if board == nil {
		return m, nil
	}
	offer := func(links *[]link, text string, a address, current bool) {
		text = render.Safe(text)
		if !slices.ContainsFunc(*links, func(l link) bool { return l.Text == text }) {
			*links = append(*links, link{text, v.link(a), current})
		}
	}
	for i := range all {
		b := &all[i]
		if all[0].Spec != all[len(all)-1].Spec {
			offer(&p.Specs, b.Spec, to("standings", "spec", b.Spec), b.Spec == board.Spec)
		}
		if b.Spec != board.Spec {
			continue
		}
		// Another machine's board at this point, or else at its best.
		kept := addressOf(b).with("point", "")
		if slices.ContainsFunc(all, func(o standings.Board) bool { return o.Point == board.Point && sameTable(&o, b) }) {
			kept = kept.with("point", board.Point)
		}
		offer(&p.Machines, machineOf(b), kept, sameTable(b, board))
		if sameTable(b, board) {
			offer(&p.Points, b.Point, addressOf(b), b.Point == board.Point)
			peers = append(peers, *b)
		}
	}
	m.Title, m.subject, m.self = render.Safe(board.Spec), "standings "+board.Spec+" "+machineOf(board), new(addressOf(board).with("size", v.param("size")))
	p.rank(v)
	var order []string
	for _, r := range board.Ranked {
		order = append(order, r.Implementation)
	}
	p.Grid = v.grid(order, peers)
	p.Scaling, err = v.scaling(peers, board)
	if p.Scaling != nil {
		m.svg = func() []byte {
			return chart.File(m.Title+" on "+render.Safe(machineOf(board)), p.Scaling.Chart, p.Scaling.Lines)
		}
	}
	return m, err
}

func machineOf(b *standings.Board) string {
	if b.Contest != "" {
		return sheet.MachineText(b.Machine, b.Category, b.Timing) + ", contest " + b.Contest
	}
	return sheet.MachineText(b.Machine, b.Category, b.Timing)
}

func scoreOf(r *standings.Ranked) string {
	if r.Throughput > 0 {
		return figure.Quantity(r.Throughput, "1/s")
	}
	return figure.Quantity(r.Value(), "s")
}

// span bounds a score, in its own unit.
func span(r *standings.Ranked) chart.Span {
	if r.Throughput > 0 && r.Low > 0 {
		return chart.Span{Low: 1 / r.High, High: 1 / r.Low}
	}
	return chart.Span{Low: r.Low, High: r.High}
}

// unitOf is that of a board's scores.
func unitOf(b *standings.Board) string {
	if b.Category == events.Offline {
		return "1/s"
	}
	return "s"
}

// cost is the seconds for each input.
func cost(r *standings.Ranked) float64 {
	if r.Throughput > 0 {
		return 1 / r.Throughput
	}
	return r.Value()
}

func (p *standingsPage) rank(v *visit) {
	ranked := p.Board.Ranked
	var limit float64
	sharing := map[int]int{}
	for i := range ranked {
		limit = max(limit, ranked[i].Value(), min(span(&ranked[i]).High, 1.5*ranked[i].Value()))
		sharing[ranked[i].Rank]++
	}
	for i := range ranked {
		r := &ranked[i]
		row := rankedRow{
			Ranked: r, Link: link{Text: render.Safe(r.Implementation), URL: v.runLink("run", r.Run).URL}, Tied: sharing[r.Rank] > 1,
			Bar: chart.Score(r.Value(), span(r), limit), Ratio: fmt.Sprintf("%.2f×", cost(r)/cost(&ranked[0])),
		}
		row.Notes, row.Timed = sheet.RankNotes(r), sheet.ClockText(r.Clock)
		row.Score = scoreOf(r)
		if s := span(r); s.High > s.Low {
			row.Spread = figure.Quantity(s.Low, unitOf(p.Board)) + " to " + figure.Quantity(s.High, unitOf(p.Board))
		}
		p.addBadge(v, r.Implementation)
		p.Ranked = append(p.Ranked, row)
	}
	for _, u := range p.Board.Unranked {
		if !slices.ContainsFunc(ranked, func(r standings.Ranked) bool { return r.Implementation == u.Implementation }) {
			p.addBadge(v, u.Implementation)
		}
		p.Unranked = append(p.Unranked, unrankedRow{link{Text: render.Safe(u.Implementation), URL: v.runLink("run", u.Run).URL}, report.State(u.State, u.Reason)})
	}
}

func (p *standingsPage) addBadge(v *visit, implementation string) {
	at := addressOf(p.Board)
	p.Badges = append(p.Badges, badgeRow{implementation, v.link(address{"badge", asSVG, at.with("implementation", implementation).query}), v.link(at)})
}

// grid has a column for each board. Its first rows are those in order.
func (v *visit) grid(order []string, boards []standings.Board) (grid []gridRow) {
	rows := map[string]int{}
	cell := func(implementation string, column int) *gridCell {
		if _, ok := rows[implementation]; !ok {
			rows[implementation], grid = len(grid), append(grid, gridRow{implementation, make([]gridCell, len(boards))})
		}
		return &grid[rows[implementation]].Cells[column]
	}
	for _, implementation := range order {
		cell(implementation, 0)
	}
	for column, b := range boards {
		// An implementation that is ranked may also be listed apart, for a newer run that is too small.
		for _, u := range b.Unranked {
			*cell(u.Implementation, column) = gridCell{Tag: report.ShortState(&u), URL: v.runLink("run", u.Run).URL}
		}
		for _, r := range b.Ranked {
			*cell(r.Implementation, column) = gridCell{Rank: r.Rank, Score: scoreOf(&r), URL: v.runLink("run", r.Run).URL}
		}
	}
	return grid
}
