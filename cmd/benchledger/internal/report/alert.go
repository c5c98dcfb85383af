package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/webhook"
	"github.com/benchledger/benchledger/projections/feed"
)

// alertKinds are what can become of a series, the most pressing first.
var alertKinds = []string{"regressed", "fixed", "accepted", "withdrawn", "improved"}

func alertKind(e *feed.Event) string { return cmp.Or(e.Comparison.Resolution, e.Verdict) }

// alertEffect is the size of a change or, once it is resolved, the size that it had.
func alertEffect(e *feed.Event) float64 {
	return cmp.Or(e.Comparison.OpenedEffect, e.Comparison.Effect)
}

// Alert is a chat message about a commit, or a judged run: what happened, and the few changes that matter most.
func Alert(a *webhook.Alert) string {
	const most, roomForRest = 5, 40
	text, all, line := "", a.Events, func(e *feed.Event) string { return webhook.Quote(eventSummary(e), 160) }
	if first := all[0]; first.Comparison == nil {
		text = fmt.Sprintf("%s: news of %s", quoteName(first.Project), quoteName(first.Spec))
		all = slices.Clone(all)
		slices.Reverse(all) // the standings and the run's verdict come after its points
	} else {
		all = rankChanges(all)
		text, line = alertHeading(all, a.Context), changeLines(all)
	}
	for i, e := range all {
		next := "\n• " + line(e)
		if i == most || len(text)+len(next) > webhook.MaxText-roomForRest {
			return fmt.Sprintf("%s\n… and %d more", text, len(all)-i)
		}
		text += next
	}
	return text
}

func quoteName(token string) string { return webhook.Quote(events.Untoken(token), 40) }

// rankChanges keeps one event for a series, since "regressed" and "opened" tell of the same change, as do "improved" and "fixed".
func rankChanges(all []*feed.Event) []*feed.Event {
	tracked := func(e *feed.Event) bool { return e.Type == feed.Opened || e.Type == feed.Resolved }
	var kept []*feed.Event
	place := map[[2]string]int{}
	for _, e := range all {
		key := [2]string{e.Comparison.Series, e.Run}
		switch i, met := place[key]; {
		case !met:
			place[key], kept = len(kept), append(kept, e)
		case tracked(e) && (e.Position > kept[i].Position || kept[i].Type != feed.Opened):
			kept[i] = e
		}
	}
	slices.SortStableFunc(kept, func(a, b *feed.Event) int {
		return cmp.Or(cmp.Compare(slices.Index(alertKinds, alertKind(a)), slices.Index(alertKinds, alertKind(b))),
			cmp.Compare(math.Abs(alertEffect(b)), math.Abs(alertEffect(a))))
	})
	return kept
}

func alertHeading(all []*feed.Event, c *events.Context) string {
	counts := map[string]int{}
	for _, e := range all {
		counts[alertKind(e)]++
	}
	var news []string
	for _, kind := range alertKinds {
		if counts[kind] > 0 {
			news = append(news, fmt.Sprintf("%d %s", counts[kind], kind))
		}
	}
	first := all[0].Comparison
	c = cmp.Or(c, &events.Context{})
	text := fmt.Sprintf("%s: %s at %s", quoteName(all[0].Project), strings.Join(news, ", "),
		webhook.Link(Revision(first.Revision), CommitURL(c.Source.URI, first.Revision)))
	if first.Branch != "" {
		text += " on " + webhook.Quote(first.Branch, 40)
	}
	if c.Commit != nil {
		text += fmt.Sprintf("\n%s by %s", webhook.Quote(c.Commit.Subject, 100), webhook.Quote(c.Commit.Author, 40))
	}
	return text
}

// changeLines returns what describes a change. It names only what tells the series from the others.
func changeLines(all []*feed.Event) func(*feed.Event) string {
	var names Names
	for _, e := range all {
		names.Add(e.Comparison.Workload.Parameters, e.Comparison.Suite, e.Machine)
	}
	return func(e *feed.Event) string {
		c := e.Comparison
		where := slices.DeleteFunc([]string{events.Untoken(c.Quantity), names.suite(c.Suite).Text, names.machines.cell(e.Machine).Text},
			func(text string) bool { return text == "" })
		line := webhook.Quote(fullName(c.Workload), 100) + " " + webhook.Quote(strings.Join(where, ", "), 60)
		if c.Resolution != "" {
			return fmt.Sprintf("%s: the regression of %s is %s", line, figure.Change(c.OpenedEffect), c.Resolution)
		}
		line = fmt.Sprintf("%s %s by %s", line, e.Verdict, figure.Change(c.Effect))
		if c.Reference != nil && c.Value != nil { // a unit is the user's text too
			line += ", " + webhook.Quote(figure.Quantity(*c.Reference, c.Unit)+" → "+figure.Quantity(*c.Value, c.Unit), 60)
		}
		if c.Provisional {
			line += " (provisional)"
		}
		return line
	}
}
