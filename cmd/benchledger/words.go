package main

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
)

// How the ledger's values are put for people, alike in every command.

var longHash = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

func shortRevision(key string) string {
	if longHash.MatchString(key) {
		return key[:10]
	}
	return events.Untoken(key)
}

func revisionText(key string, tree events.TreeState) string {
	if tree == events.Dirty {
		return shortRevision(key) + " (dirty)"
	}
	return shortRevision(key)
}

// when is to the minute, in UTC.
func when(t events.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Std().Format("2006-01-02 15:04")
}

// moment is to the second, and names its zone.
func moment(t events.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Std().Format(time.DateTime) + " UTC"
}

func valueCell(v *float64, unit string) render.Cell {
	if v == nil {
		return render.Cell{}
	}
	return render.Text(render.Quantity(*v, unit))
}

// positive returns nil for zero, which stands for an absent time or rate.
func positive(v float64) *float64 {
	if v == 0 {
		return nil
	}
	return &v
}

func verdictCell(v events.Verdict) render.Cell {
	switch v {
	case events.Passed:
		return render.Text(string(v)).In(render.Good)
	case events.Undefined:
		return render.Text("no verdict").In(render.Warn)
	}
	return render.Text(string(v)).In(render.Bad)
}

func membersText(members []events.Member) string {
	words := make([]string, len(members))
	for i, m := range members {
		words[i] = m.Name + "=" + m.Text()
	}
	return strings.Join(words, ", ")
}

// namer labels the workloads of one table, leaving out the parameters that all share.
type namer struct {
	shared []events.Member
	seen   map[events.Object]bool
}

func (n *namer) include(parameters events.Object) {
	switch {
	case n.seen == nil:
		n.shared, n.seen = parameters.Members(), map[events.Object]bool{}
	case !n.seen[parameters] && len(n.shared) > 0:
		members := parameters.Members()
		n.shared = slices.DeleteFunc(n.shared, func(m events.Member) bool { return !slices.Contains(members, m) })
	}
	n.seen[parameters] = true
}

func (n *namer) name(token string, parameters events.Object) string {
	own := slices.DeleteFunc(parameters.Members(), func(m events.Member) bool { return slices.Contains(n.shared, m) })
	if len(own) == 0 {
		return events.Untoken(token)
	}
	return events.Untoken(token) + " [" + membersText(own) + "]"
}

// common lifts a column's value out of a table when every row has the same.
type common struct {
	value         string
	seen, differs bool
}

func (c *common) include(value string) {
	c.differs = c.differs || (c.seen && c.value != value)
	c.value, c.seen = value, true
}

// shared returns the value that every row has, if there is one.
func (c *common) shared() string {
	if c.differs {
		return ""
	}
	return c.value
}

// cell is empty where the value is shared, which drops the column.
func (c *common) cell(value string) render.Cell {
	if !c.differs {
		return render.Cell{}
	}
	return render.Text(value)
}
