package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

// inspection is one pass over the evidence.
type inspection struct {
	*Evidence
	policy *policy.Policy
	found  []Reason
	// used has the keys of the rules, limits and entries that cover some series.
	used map[string]bool
	// accepted has the policy's entry that accepts a series' change in this run.
	accepted map[analysis.Subject]int
	// timings and others count the series that are not muted.
	timings, others tally
	// unjudged and coarse, which has thresholds, hold findings that are only summed up, unless they decide.
	unjudged []Reason
	coarse   []float64
}

// tally counts series, those of them that have a verdict, those whose verdict is
// blind to a doubling, and those that have a limit in place of a verdict that sees.
// Of those with a verdict, history alone would have judged none of byRounds.
type tally struct{ all, judged, blind, limited, byRounds int }

// largeChange is the size from which a change of unknown direction does not pass.
const largeChange = 0.25

// key names an item of one of the policy's lists, from 1.
func key(list string, number int) string { return fmt.Sprintf("check.%s[%d]", list, number) }

// inspect returns the findings, the largest changes first.
func inspect(e *Evidence, p *policy.Policy) []Reason {
	in := &inspection{Evidence: e, policy: p, used: map[string]bool{}, accepted: map[analysis.Subject]int{}}
	var bySize []*Series
	for i := range e.Series {
		bySize = append(bySize, &e.Series[i])
	}
	size := func(s *Series) float64 { return math.Abs(*cmp.Or(s.Effect, new(0.0))) }
	slices.SortStableFunc(bySize, func(a, b *Series) int { return cmp.Compare(size(b), size(a)) })
	for _, s := range bySize {
		in.series(s)
	}
	for i := range e.New {
		in.noteUse(&e.New[i].Subject)
		reason := in.about(&e.New[i], policy.Indeterminate, "", "it is new: only the contender has it")
		if reason.Action != Muted { // no policy can ask more of it
			reason.Action = policy.Warn
		}
		in.add(reason)
	}
	if e.AbsentShards != nil { // nobody can then tell what has vanished
		in.addForRun(policy.AbsentShard, "", fmt.Sprintf("the run lacks shards %v of %d", e.AbsentShards, e.Shards))
	} else {
		in.missing()
	}
	for i := range e.Earlier {
		in.earlier(&e.Earlier[i])
	}
	for _, message := range slices.Concat(e.Faults, e.Invariants) {
		in.addForRun(in.failure(), "", message)
	}
	in.sumUp()
	return in.found
}

// failure is the finding for what did not work. Of two sides, the baseline may be the one at fault.
func (in *inspection) failure() policy.Finding {
	if in.Paired {
		return policy.Incomparable
	}
	return policy.Failed
}

func (in *inspection) add(reason Reason) { in.found = append(in.found, reason) }

func (in *inspection) addForRun(f policy.Finding, rule, message string) {
	in.add(reasonFor(in.policy, f, rule, message))
}

// about returns a finding in a series, which a rule may mute.
func (in *inspection) about(s *Named, f policy.Finding, rule, message string) Reason {
	reason := reasonFor(in.policy, f, rule, message)
	reason.Workload, reason.Quantity, reason.Series = s.Workload, s.Quantity, s.Fingerprint
	if n := in.policy.MutedBy(&s.Subject); n > 0 {
		reason.Action, reason.Rule = Muted, key("rule", n)
		in.used[reason.Rule] = true
	}
	return reason
}

func (in *inspection) noteUse(s *analysis.Subject) {
	for i := range in.policy.Rules {
		if in.policy.Rules[i].Covers(s) {
			in.used[key("rule", i+1)] = true
		}
	}
	for i := range in.policy.Accept {
		if in.policy.Accept[i].Covers(s) {
			in.used[key("accept", i+1)] = true
		}
	}
}

func (in *inspection) series(s *Series) {
	in.noteUse(&s.Subject)
	if s.AcceptedBy > 0 {
		in.accepted[s.Subject] = s.AcceptedBy
	}
	limited, judged := in.limits(s), false
	switch status := strings.TrimPrefix(s.Reason, "target-"); {
	case s.Corrected && s.Value != nil:
		judged = true // by whoever accepted it
	case s.Verdict != analysis.Indeterminate:
		in.verdict(s)
		judged = true
	case s.Doubted() != "":
		in.addUnlessAccepted(&s.Named, policy.Inconclusive, "it moved by "+figure.Change(*s.Effect)+". "+s.Doubted())
		judged = true
	case in.Paired:
		in.add(in.about(&s.Named, policy.Incomparable, "", "not judged: "+s.Reason))
	case status == "error", status == "partial", status == "censored":
		in.add(in.about(&s.Named, policy.Failed, "", "its status is "+status))
	case status == "skipped" && s.HasPast:
		in.vanished(&s.Named, "it was measured before, and is skipped now")
	default:
		in.notJudged(&s.Named, s.Reason)
	}
	if in.policy.MutedBy(&s.Subject) > 0 {
		return
	}
	count := &in.others
	if analysis.IsTiming(s.Unit) {
		count = &in.timings
	}
	count.all++
	switch blind := s.Verdict == analysis.NoChangeDetected && s.Basis.Unresolved && s.Basis.Band.High > 1; {
	case judged && !blind:
		count.judged++
		if s.RoundsAlone {
			count.byRounds++
		}
	case limited:
		count.limited++
	case judged:
		count.blind++
	}
}

func (in *inspection) notJudged(s *Named, why string) {
	if reason := in.about(s, policy.Indeterminate, "", "not judged: "+why); reason.Action != Muted {
		in.unjudged = append(in.unjudged, reason)
	}
}

func (in *inspection) verdict(s *Series) {
	finding := policy.Regressed
	switch {
	case s.Verdict == analysis.Changed && math.Abs(*s.Effect) >= largeChange && in.policy.On[policy.Changed] == "":
		in.addUnlessAccepted(&s.Named, policy.Inconclusive, fmt.Sprintf("it moved by %s, and nothing says which way is better. "+
			`Add a [[check.rule]] with its pattern, quantity = %q and direction = "lower" or "higher" to benchledger.toml.`, figure.Change(*s.Effect), events.Untoken(s.Quantity)))
		return
	case s.Verdict == analysis.Changed:
		finding = policy.Changed
	case s.Verdict == analysis.Regressed && s.Provisional:
		finding = policy.Provisional
	case s.Verdict == analysis.Regressed:
	case !s.Basis.Unresolved || in.policy.MutedBy(&s.Subject) > 0:
		return
	case in.policy.Action(policy.Unresolved) == policy.Warn:
		if s.Basis.Coarse() {
			in.coarse = append(in.coarse, s.Basis.Band.High)
		}
		return
	default:
		in.add(in.about(&s.Named, policy.Unresolved, "",
			fmt.Sprintf("it cannot show a change under %s, and %s was asked for", percent(s.Basis.Band.High), percent(s.Basis.MinEffect))))
		return
	}
	message := fmt.Sprintf("%s by %s, beyond a threshold of %s", s.Verdict, percent(math.Abs(*s.Effect)), percent(*s.Threshold))
	if s.Basis.Interval != nil && !in.Paired {
		message = fmt.Sprintf("%s by %s, as confirmed beside the base", s.Verdict, percent(math.Abs(*s.Effect)))
	}
	if s.Provisional {
		message += " (provisional)"
	}
	if s.Basis.Rule > 0 {
		message += ", under " + key("rule", s.Basis.Rule)
	}
	in.addUnlessAccepted(&s.Named, finding, message)
}

func (in *inspection) addUnlessAccepted(s *Named, f policy.Finding, message string) {
	reason := in.about(s, f, "", message)
	if n := in.accepted[s.Subject]; n > 0 {
		reason.Action, reason.Rule = Accepted, key("accept", n)
		reason.Message += ": " + in.policy.Accept[n-1].Reason
	}
	in.add(reason)
}

// bound is a limit, with the side of it that is wrong.
type bound struct {
	*policy.Limit
	name, side string
	sign       int
}

func boundsOf(rule *policy.Rule) []bound {
	return slices.DeleteFunc([]bound{{rule.Max, ".max", "above", 1}, {rule.Min, ".min", "below", -1}}, func(b bound) bool { return b.Limit == nil })
}

// limits reports whether any limit applies to a series.
func (in *inspection) limits(s *Series) (applied bool) {
	for i := range in.policy.Rules {
		rule := &in.policy.Rules[i]
		for _, b := range boundsOf(rule) {
			if cmp.Or(b.Unit, s.Unit) != s.Unit || !rule.Covers(&s.Subject) {
				continue
			}
			name := key("rule", i+1) + b.name
			in.used[name], applied = true, s.Value != nil
			if s.Together {
				in.add(in.about(&s.Named, policy.Incomparable, name, "its limit cannot be held to a time that was taken together; give --schedule alternate"))
			}
			if applied && cmp.Compare(*s.Value, b.Value) == b.sign {
				reason := in.about(&s.Named, policy.OverLimit, name, fmt.Sprintf("%s is %s the limit of %s", figure.Quantity(*s.Value, s.Unit), b.side, figure.Quantity(b.Value, s.Unit)))
				reason.Value, reason.Limit, reason.Unit = s.Value, &b.Value, s.Unit
				in.add(reason)
			}
		}
	}
	return applied
}

func (in *inspection) missing() {
	how := "the last complete run had it, and this one does not"
	if in.Paired {
		how = "the baseline has it, and the contender does not"
	}
	for i := range in.Missing {
		in.vanished(&in.Missing[i], how)
	}
}

func (in *inspection) vanished(s *Named, how string) {
	reason := in.about(s, policy.Missing, "", how)
	if n := in.policy.RetiredBy(&s.Subject); n > 0 {
		reason.Action, reason.Rule, reason.Message = Retired, key("retire", n), in.policy.Retire[n-1].Reason
	}
	in.add(reason)
}

func (in *inspection) earlier(r *analysis.Regression) {
	finding := policy.Open
	if r.SameCode { // so that trying a job again does not turn it green
		finding = policy.Regressed
	}
	message := fmt.Sprintf("run %s regressed it by %s, and that is not fixed", r.Run, percent(math.Abs(r.Effect)))
	if r.DriftUntil != "" {
		message = fmt.Sprintf("it drifted by %s over many runs, and that is not fixed", percent(math.Abs(r.Effect)))
	}
	in.addUnlessAccepted(&Named{r.Subject, r.Series}, finding, message)
}

func (in *inspection) sumUp() {
	kind, count := "timing", in.timings
	if count.all == 0 {
		kind, count = "series", in.others
	}
	if count.judged == 0 && (count.all == 0 || count.limited < count.all) {
		message := "no " + kind + " could be judged"
		if count.blind > 0 {
			message = "no " + kind + " could have shown a doubling, since the noise is too large. " + in.finer()
		}
		in.addForRun(policy.NothingJudged, "", message)
	} else if in.FellShort && in.unjudged != nil && count.judged > 0 && count.judged == count.byRounds {
		// Otherwise a short budget would turn a run that history leaves undecided into a pass.
		in.addForRun(policy.NothingJudged, "", "history could judge no "+kind+", and only some were measured beside the base")
	}
	total := len(in.Series)
	if n := len(in.unjudged); n > 0 && in.policy.Action(policy.Indeterminate) == policy.Warn {
		in.addForRun(policy.Indeterminate, "", fmt.Sprintf("%d of %d series could not be judged", n, total))
	} else {
		in.found = append(in.found, in.unjudged...)
	}
	if n := len(in.coarse); n > 0 && count.judged > 0 {
		in.addForRun(policy.Unresolved, "", fmt.Sprintf("%d of %d series are too noisy to show a small change; their median threshold is %s. %s",
			n, total, percent(stats.MedianOf(in.coarse)), in.finer()))
	}
	if !in.Partial && in.AbsentShards == nil {
		in.unused()
	}
}

func (in *inspection) finer() string {
	switch {
	case slices.ContainsFunc(in.Series, func(s Series) bool { return s.Basis.Interval != nil }):
		return "A larger --budget measures finer"
	case in.Paired:
		return "More --rounds measure finer"
	}
	return "'benchledger ab' measures finer"
}

// unused reports the settings that a slip of the hand may have put out of use.
func (in *inspection) unused() {
	for i := range in.policy.Rules {
		name := key("rule", i+1)
		if !in.used[name] {
			in.addForRun(policy.UnusedRule, name, "the rule applies to no series of this run")
			continue
		}
		for _, b := range boundsOf(&in.policy.Rules[i]) {
			if !in.used[name+b.name] {
				in.addForRun(policy.NothingJudged, name+b.name, fmt.Sprintf("no series that the rule picks has the limit's unit, %q", b.Unit))
			}
		}
	}
	for i := range in.policy.Accept {
		if name := key("accept", i+1); !in.used[name] {
			in.addForRun(policy.UnusedRule, name, "the line applies to no series of this run")
		}
	}
}

func percent(fraction float64) string {
	if fraction >= 10 {
		return "a factor of " + strings.TrimSuffix(figure.Change(fraction), "×")
	}
	return fmt.Sprintf("%.3g%%", 100*min(fraction, 9.99))
}
