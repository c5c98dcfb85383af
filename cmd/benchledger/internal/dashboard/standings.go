package dashboard

import (
	"cmp"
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
	Grid                    []gridRow
	Scaling                 *scaling
}

type rankedRow struct {
	*standings.Ranked
	Link  link
	Tied  bool
	Bar   template.HTML
	Ratio string
	Badge string
	Notes []string
	// Timed says whose clock it was.
	Timed string
}

type unrankedRow struct {
	Link link
	Tag  render.Cell
}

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

func boardAddress(spec, machine string, category events.Category, timing, point string) address {
	return to("standings", "spec", spec, "machine", machine, "category", string(category), "timing", timing, "point", point)
}

func addressOf(b *standings.Board) address {
	return boardAddress(b.Spec, b.Machine, b.Category, b.Timing, b.Point).with("contest", b.Contest)
}

// findBoard returns all boards, and the one that the visit asks for: of those that fit, the last that ranks the most.
func (v *visit) findBoard() (all []standings.Board, found *standings.Board, err error) {
	all, err = v.ledger.Standings(v.ctx, v.scope, ledger.SpecFilter{})
	if err != nil {
		return nil, nil, err
	}
	fits := func(parameter, value string) bool { return cmp.Or(v.param(parameter), value) == value }
	// A board's own address leaves out what it lacks, so that fits others too.
	named := func(b *standings.Board) bool {
		return v.param("machine") != "" && v.param("category") == string(b.Category) && v.param("timing") == b.Timing && v.param("contest") == b.Contest
	}
	better := func(b, than *standings.Board) bool {
		if named(b) != named(than) {
			return named(b)
		}
		return len(b.Ranked) > len(than.Ranked) || (len(b.Ranked) == len(than.Ranked) && b.Category == than.Category)
	}
	for i := range all {
		b := &all[i]
		if fits("spec", b.Spec) && fits("machine", b.Machine) && fits("point", b.Point) && fits("category", string(b.Category)) &&
			fits("contest", b.Contest) && fits("timing", b.Timing) && (found == nil || better(b, found)) {
			found = b
		}
	}
	return all, found, nil
}

func standingsView(v *visit) (*model, error) {
	all, board, err := v.findBoard()
	if err != nil {
		return nil, err
	}
	p := &standingsPage{Board: board}
	var peers []standings.Board
	m := &model{Title: "Standings", template: "standings", section: "standings", Body: p}
	m.offerData(func() (report.Answer, error) { return report.Standings(peers), nil })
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
		peer := b.Machine == board.Machine && b.Category == board.Category && b.Contest == board.Contest && b.Timing == board.Timing
		offer(&p.Machines, machineOf(b), addressOf(b).with("point", ""), peer)
		if peer {
			offer(&p.Points, b.Point, addressOf(b), b == board)
			peers = append(peers, *b)
		}
	}
	m.Title = render.Safe(board.Spec)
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

// cost is the seconds for each input, which is what a score's interval bounds.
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
		limit = max(limit, cost(&ranked[i]), min(ranked[i].High, 1.5*cost(&ranked[i])))
		sharing[ranked[i].Rank]++
	}
	for i := range ranked {
		r := &ranked[i]
		row := rankedRow{
			Ranked: r, Link: link{Text: render.Safe(r.Implementation), URL: v.runLink("run", r.Run).URL}, Tied: sharing[r.Rank] > 1,
			Bar: chart.Score(cost(r), chart.Span{Low: r.Low, High: r.High}, limit), Ratio: fmt.Sprintf("%.2f×", cost(r)/cost(&ranked[0])),
		}
		row.Notes, row.Timed = sheet.RankNotes(r), sheet.ClockText(r.Clock)
		row.Badge = v.link(address{"badge", asSVG, addressOf(p.Board).with("implementation", r.Implementation).query})
		p.Ranked = append(p.Ranked, row)
	}
	for _, u := range p.Board.Unranked {
		p.Unranked = append(p.Unranked, unrankedRow{link{Text: render.Safe(u.Implementation), URL: v.runLink("run", u.Run).URL}, report.State(u.State, u.Reason)})
	}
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
			*cell(u.Implementation, column) = gridCell{Tag: report.States[u.State], URL: v.runLink("run", u.Run).URL}
		}
		for _, r := range b.Ranked {
			*cell(r.Implementation, column) = gridCell{Rank: r.Rank, Score: scoreOf(&r), URL: v.runLink("run", r.Run).URL}
		}
	}
	return grid
}
