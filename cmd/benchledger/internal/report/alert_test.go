package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/webhook"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/feed"
)

func alertEvent(kind feed.Type, name string, effect float64) *feed.Event {
	return &feed.Event{Type: kind, Project: "codec", Run: "r", Machine: "m", Verdict: "regressed", Comparison: &feed.Comparison{
		Revision: strings.Repeat("ab", 20), Branch: "main", Workload: analysis.Workload{Name: name}, Quantity: "wall-time", Series: name,
		Unit: "s", Reference: new(1.0), Value: new(1 + effect), Effect: effect,
	}}
}

func TestAnAlertHasItsCommitAndTheWorstChanges(t *testing.T) {
	fixed := alertEvent(feed.Resolved, "Old", 0)
	fixed.Comparison.Resolution, fixed.Comparison.OpenedEffect = "fixed", 0.9
	a := &webhook.Alert{
		Events:  []*feed.Event{fixed, alertEvent(feed.Opened, "Small", 0.1), alertEvent(feed.Regressed, "Large", 0.5), alertEvent(feed.Opened, "Large", 0.5)},
		Context: &events.Context{Source: events.Source{URI: "ssh://example.org/codec.git"}, Commit: &events.Commit{Subject: "Check bounds", Author: "ada"}},
	}
	assert.Equal(t, strings.ReplaceAll(`'codec': 2 regressed, 1 fixed at <https://example.org/codec/commit/`+strings.Repeat("ab", 20)+`|ababababab> on 'main'
'Check bounds' by 'ada'
• 'Large' 'wall-time' regressed by +50.0%, '1.000 s → 1.500 s'
• 'Small' 'wall-time' regressed by +10.0%, '1.000 s → 1.100 s'
• 'Old' 'wall-time': the regression of +90.0% is fixed`, "'", "`"), Alert(a))
}

func TestAnAlertIsShortAndSafeWhateverItsText(t *testing.T) {
	for _, piece := range []string{"@everyone <!here> https://example.org `\n", "😀", "@", "<"} {
		text := strings.Repeat(piece, 500)
		a := &webhook.Alert{Context: &events.Context{Source: events.Source{URI: "https://example.org/" + text}, Commit: &events.Commit{Subject: text, Author: text}}}
		for i := range 100 {
			e := alertEvent(feed.Opened, fmt.Sprint(text, i), 0.1)
			c := e.Comparison
			e.Project, e.Machine, c.Revision, c.Branch, c.Quantity, c.Unit, c.Suite = text, fmt.Sprint(text, i), text, text, text, text, fmt.Sprint(text, i)
			a.Events = append(a.Events, e)
		}
		judged := &webhook.Alert{Events: []*feed.Event{{Type: feed.RunJudged, Project: text, Spec: text, Implementation: text, Run: text}}}
		assert.Regexp(t, `and \d+ more$`, Alert(a))
		for _, message := range []string{Alert(a), Alert(judged)} {
			assert.LessOrEqual(t, len(message), webhook.MaxText)
			assert.NotRegexp(t, "@[^\u200b]|[<>&]|://", message)
		}
	}
}
