package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/runs"
)

// StandardInput is what messages call the file "-".
const StandardInput = "standard input"

var longHash = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// Revision shortens a commit's id or a digest, and keeps any other key whole.
func Revision(key string) string {
	if longHash.MatchString(key) {
		return key[:10]
	}
	return events.Untoken(key)
}

// Checkout is a revision, and whether it had uncommitted changes.
func Checkout(key string, tree events.TreeState) string {
	if tree == events.Dirty {
		return Revision(key) + " (dirty)"
	}
	return Revision(key)
}

// RunCheckout is the code that a run measured. A run of two revisions names only its first, which must not get the blame.
func RunCheckout(r *runs.Run) string {
	first := Checkout(cmp.Or(r.Revision.Key, r.Submission), r.Tree)
	if r.Pairing != nil && r.Pairing.Profile == events.Revisions {
		return first + " and another"
	}
	return first
}

// Time writes a time in UTC by a layout of package time, or nothing for the zero time.
func Time(t events.Time, layout string) string {
	if t.IsZero() {
		return ""
	}
	return t.Std().Format(layout)
}

// Minute is a time for a table, whose title names the zone.
func Minute(t events.Time) string { return Time(t, "2006-01-02 15:04") }

// Moment is a time to the second, with its zone.
func Moment(t events.Time) string { return Time(t, time.DateTime+" UTC") }

// Members writes an object as "a=1, b=2".
func Members(members []events.Member) string {
	words := make([]string, len(members))
	for i, m := range members {
		words[i] = m.Name + "=" + m.Text()
	}
	return strings.Join(words, ", ")
}

func valueCell(v *float64, unit string) render.Cell {
	if v == nil {
		return render.Cell{}
	}
	return render.Text(figure.Quantity(*v, unit))
}

// nonzeroCell is empty for zero, which stands for an absent time or rate.
func nonzeroCell(v float64, unit string) render.Cell {
	if v == 0 {
		return render.Cell{}
	}
	return valueCell(&v, unit)
}

func changeCell(effect *float64, style render.Style) render.Cell {
	if effect == nil {
		return render.Cell{}
	}
	return render.Text(figure.Change(*effect)).In(style)
}

func thresholdCell(threshold *float64) render.Cell {
	if threshold == nil {
		return render.Cell{}
	}
	return render.Text("±" + figure.Percent(*threshold))
}

func nameCell(token string) render.Cell { return render.Text(events.Untoken(token)) }

func intCell[T ~int | ~int64 | ~uint64](n T) render.Cell { return render.Textf("%d", n) }

// Names names the series of one table, leaving out the parameters, the suite and the machine that all of them share.
type Names struct {
	// Shared is the parameters that all have.
	Shared           []events.Member
	seen             map[events.Object]bool
	suites, machines column
}

// Add takes note of a row. All must be added before any is named.
func (n *Names) Add(parameters events.Object, suite, machine string) {
	switch {
	case n.seen == nil:
		n.Shared, n.seen = parameters.Members(), map[events.Object]bool{}
	case !n.seen[parameters] && len(n.Shared) > 0:
		members := parameters.Members()
		n.Shared = slices.DeleteFunc(n.Shared, func(m events.Member) bool { return !slices.Contains(members, m) })
	}
	n.seen[parameters] = true
	n.suites.add(events.Untoken(suite))
	n.machines.add(machine)
}

// Own returns what tells a series from the others, besides its name and quantity.
func (n *Names) Own(parameters events.Object, suite, machine string) []string {
	own := []string{n.ownParameters(parameters), n.suite(suite).Text, n.machines.cell(machine).Text}
	return slices.DeleteFunc(own, func(text string) bool { return text == "" })
}

func (n *Names) ownParameters(all events.Object) string {
	return Members(slices.DeleteFunc(all.Members(), func(m events.Member) bool { return slices.Contains(n.Shared, m) }))
}

func (n *Names) benchmark(token string, parameters events.Object) render.Cell {
	if own := n.ownParameters(parameters); own != "" {
		return render.Text(events.Untoken(token) + " [" + own + "]")
	}
	return nameCell(token)
}

func (n *Names) suite(token string) render.Cell { return n.suites.cell(events.Untoken(token)) }

// facts states what the rows leave out.
func (n *Names) facts(p *render.Page) {
	p.Fact("suite", n.suites.shared)
	p.Fact("machine", n.machines.shared)
	p.Fact("parameters", Members(n.Shared))
}

// fullName names a series that stands alone.
func fullName(w analysis.Workload) string { return new(Names).benchmark(w.Name, w.Parameters).Text }

// column lifts a value out of a table when every row has the same.
type column struct {
	// shared is that value, or empty if rows differ.
	shared        string
	seen, differs bool
}

func (c *column) add(value string) {
	if !c.seen {
		c.shared, c.seen = value, true
	} else if value != c.shared {
		c.shared, c.differs = "", true
	}
}

// cell is empty where the value is shared, which drops the column.
func (c *column) cell(value string) render.Cell {
	if !c.differs {
		return render.Cell{}
	}
	return render.Text(value)
}
