package sheet

import (
	"fmt"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/standings"
)

// The phrases that cells hold. Reports and pages take them from here, so that all say the same.

// VerdictText is the verdict of a judged run or point.
func VerdictText(v events.Verdict) string {
	if v == events.Undefined {
		return "no verdict"
	}
	return string(v)
}

// MachineText is a machine with the category and the timing that were run on it, if any.
func MachineText(machine string, category events.Category, timing string) string {
	how := strings.Trim(string(category)+": "+timing, ": ")
	if how == "" {
		return machine
	}
	return machine + " (" + how + ")"
}

// ClockText says whose clock timed a run.
func ClockText(c events.Clock) string {
	switch c {
	case events.OperatorClock:
		return "the operator's"
	case events.HarnessClock:
		return "the bundle's harness"
	case events.SolutionClock:
		return "the solution's own"
	}
	return "not stated"
}

// RankNotes says what to know of a rank besides its score.
func RankNotes(r *standings.Ranked) (notes []string) {
	if r.OlderCode {
		notes = append(notes, "earned by older code")
	}
	if r.RankedAs != 0 {
		notes = append(notes, "ranked as "+figure.Quantity(r.RankedAs, "s")+", since a failed case counts as the slowest")
	}
	if r.Partial {
		notes = append(notes, "its score leaves out failed cases, so it ranks below whole scores")
	}
	if r.Indistinguishable != nil {
		notes = append(notes, "cannot be told from "+strings.Join(r.Indistinguishable, " or "))
	}
	return notes
}

// CurrentText is the current verdicts at a point, machine by machine.
func CurrentText(p standings.CoveredPoint) string {
	var words []string
	for _, c := range p.Current {
		words = append(words, VerdictText(c.Verdict)+" on "+MachineText(c.Machine, c.Category, c.Timing))
	}
	return strings.Join(words, "; ")
}

// CorrectionText puts a correction in the words of the command that makes it.
func CorrectionText(c *corrections.Correction) string {
	what := "run " + c.Run
	if len(c.Series) == 1 {
		what = events.Untoken(c.Series[0].Workload) + " " + c.Series[0].Quantity + " of " + what
	} else if len(c.Series) > 1 {
		what = figure.Count(len(c.Series), "series") + " of " + what
	}
	switch c.Type {
	case events.TypeChangeAccepted:
		return "accept " + what
	case events.TypeDistributionReset:
		return "reset " + what
	case events.TypeBundleRetracted:
		return "retract bundle " + c.Bundle
	case events.TypeEntrantDisqualified:
		return "disqualify " + c.Entrant + " from " + c.Contest
	case events.TypeIdentityDeclared:
		return "identity " + c.Policy
	case events.TypeSeriesLinked:
		first := c.Links[0]
		what = fmt.Sprintf("link %s to %s", events.Untoken(first.From.Workload), events.Untoken(first.To.Workload))
		if len(c.Links) > 1 {
			what += fmt.Sprintf(" and %d more", len(c.Links)-1)
		}
		return what
	}
	return "retract " + what
}
