package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/internal/stats"
	"github.com/benchledger/benchledger/projections/policy"
)

// inspection is one pass over a report.
type inspection struct {
	*Result
	// used has the keys of the rules, limits and lines that cover some series.
	used map[string]bool
	// accepted has, by series, the policy's line that accepts its change in this run.
	accepted map[string]int
	// timings and others count the series that are not muted, and those of them that have a verdict or a limit.
	timings, others struct{ all, judged, limited int }
	// unjudged and unresolved hold findings that are only summed up, unless they decide.
	unjudged   []Reason
	unresolved []float64
}

// item is a series under inspection.
type item struct {
	Reason
	subject *policy.Subject
	// mute is the key of the rule that mutes it, if any.
	mute string
}

func key(list string, index int) string { return fmt.Sprintf("check.%s[%d]", list, index+1) }

func (r *Result) inspect() {
	in := &inspection{Result: r, used: map[string]bool{}, accepted: map[string]int{}}
	units := r.Document.Units
	order := make([]int, len(units))
	for i := range order {
		order[i] = i
	}
	size := func(i int) float64 { return math.Abs(*cmp.Or(units[i].Effect, new(0.0))) }
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(size(j), size(i)) })
	for _, i := range order {
		in.unit(&units[i], &r.Details[i])
	}
	absent := r.Run.MissingShards()
	for i, m := range r.Document.Missing {
		if absent == nil { // or else nobody can tell what has vanished
			in.vanished(in.item(r.Absent[i], m.Workload, m.Quantity, m.Series), "the last complete run had it, and this one does not")
		}
	}
	r.Open = slices.DeleteFunc(r.Open, func(open comparator.Regression) bool { return !in.open(&open) })
	if absent != nil {
		r.Add(policy.AbsentShard, fmt.Sprintf("the run lacks shards %v of %d", absent, len(r.Run.Shards)))
	}
	in.sumUp()
}

func (in *inspection) item(place comparator.Place, w comparator.Workload, quantity, series string) *item {
	it := &item{Reason: Reason{Workload: w, Quantity: quantity, Series: series}, subject: place.Subject(w, quantity)}
	for i := range in.Policy.Rules {
		if rule := &in.Policy.Rules[i]; rule.Mute && rule.Covers(it.subject) {
			it.mute, in.used[key("rule", i)] = key("rule", i), true
		}
	}
	return it
}

// about returns a finding in a series, which a rule may mute.
func (in *inspection) about(it *item, f policy.Finding, format string, args ...any) Reason {
	reason := in.found(f, it.Reason)
	if reason.Message = fmt.Sprintf(format, args...); it.mute != "" {
		reason.Action, reason.Rule = Muted, it.mute
	}
	return reason
}

func (in *inspection) unit(u *comparator.Unit, d *comparator.Detail) {
	it := in.item(d.Place, u.Workload, u.Quantity, u.Series)
	limited, judged := in.limits(it, d), false
	for i := range in.Policy.Accept {
		in.used[key("accept", i)] = in.used[key("accept", i)] || in.Policy.Accept[i].Covers(it.subject)
	}
	if d.AcceptedBy > 0 {
		in.accepted[u.Series] = d.AcceptedBy - 1
	}
	switch {
	case u.Verdict != comparator.Indeterminate:
		in.verdict(it, u, d)
		judged = true
	case u.Reason == "target-error", u.Reason == "target-partial", u.Reason == "target-censored":
		in.add(in.about(it, policy.Failed, "its status is %s", strings.TrimPrefix(u.Reason, "target-")))
	case u.Reason == "target-skipped" && len(d.Points) > 0:
		in.vanished(it, "it was measured before, and is skipped now")
	case u.Reason == "insufficient-history" && len(d.Points) == 0 && slices.ContainsFunc(u.Boundaries, isChangePoint):
		judged = true // whoever accepted this very run has judged it
	case it.mute == "":
		in.unjudged = append(in.unjudged, in.about(it, policy.Indeterminate, "not judged: %s", u.Reason))
	}
	count := &in.others
	if d.Unit == "s" || strings.HasSuffix(d.Unit, "/s") {
		count = &in.timings
	}
	if it.mute == "" {
		if count.all++; judged {
			count.judged++
		} else if limited {
			count.limited++
		}
	}
}

func isChangePoint(b comparator.Boundary) bool { return b.Kind == comparator.ChangePoint }

func (in *inspection) verdict(it *item, u *comparator.Unit, d *comparator.Detail) {
	finding := policy.Regressed
	switch {
	case u.Verdict == comparator.Changed:
		finding = policy.Changed
	case u.Verdict == comparator.Regressed && u.Provisional:
		finding = policy.Provisional
	case u.Verdict == comparator.Regressed:
	case !d.Basis.Unresolved || it.mute != "":
		return
	case in.Policy.Action(policy.Unresolved) == policy.Warn:
		in.unresolved = append(in.unresolved, *u.Threshold)
		return
	default:
		in.add(in.about(it, policy.Unresolved, "it cannot show a change under %s, and %s was asked for", percent(*u.Threshold), percent(d.Basis.MinEffect)))
		return
	}
	reason := in.about(it, finding, "%s by %s, beyond a threshold of %s", u.Verdict, percent(math.Abs(*u.Effect)), percent(*u.Threshold))
	if u.Provisional {
		reason.Message += " (provisional)"
	}
	if d.Basis.Rule > 0 {
		reason.Message += ", under " + key("rule", d.Basis.Rule-1)
	}
	in.add(in.unlessAccepted(reason))
}

func (in *inspection) unlessAccepted(reason Reason) Reason {
	if line, ok := in.accepted[reason.Series]; ok {
		reason.Action, reason.Rule = Accepted, key("accept", line)
		reason.Message += ": " + in.Policy.Accept[line].Reason
	}
	return reason
}

// limits reports whether any limit applies to a series.
func (in *inspection) limits(it *item, d *comparator.Detail) (applied bool) {
	for i := range in.Policy.Rules {
		rule := &in.Policy.Rules[i]
		if !rule.Covers(it.subject) {
			continue
		}
		in.used[key("rule", i)] = true
		for _, bound := range []struct {
			*policy.Limit
			name, side string
			sign       int
		}{{rule.Max, "max", "above", 1}, {rule.Min, "min", "below", -1}} {
			if bound.Limit == nil || cmp.Or(bound.Unit, d.Unit) != d.Unit {
				continue
			}
			if in.used[key("rule", i)+"."+bound.name] = true; d.Value == nil {
				continue
			}
			if applied = true; cmp.Compare(*d.Value, bound.Value) == bound.sign {
				over := *it
				over.Rule, over.Value, over.Limit, over.Unit = key("rule", i)+"."+bound.name, d.Value, &bound.Value, d.Unit
				in.add(in.about(&over, policy.OverLimit, "%.6g is %s the limit of %.6g", *d.Value, bound.side, bound.Value))
			}
		}
	}
	return applied
}

func (in *inspection) vanished(it *item, how string) {
	reason := in.about(it, policy.Missing, "%s", how)
	for i := range in.Policy.Retire {
		if line := &in.Policy.Retire[i]; line.Covers(it.subject) {
			reason.Action, reason.Rule, reason.Message = Retired, key("retire", i), line.Reason
		}
	}
	in.add(reason)
}

// open reports whether an earlier regression is still to be listed.
func (in *inspection) open(r *comparator.Regression) bool {
	if r.Fixed {
		return true
	}
	it := in.item(r.Place, r.Workload, r.Quantity, r.Series)
	finding := policy.Open
	if r.SameCode { // so that trying a job again does not turn it green
		finding = policy.Regressed
	}
	reason := in.unlessAccepted(in.about(it, finding, "run %s regressed it by %s, and that is not fixed", r.Run, percent(math.Abs(r.Effect))))
	in.add(reason)
	return reason.Action != Muted && reason.Action != Accepted
}

func (in *inspection) sumUp() {
	kind, count := "timing", in.timings
	if count.all == 0 {
		kind, count = "series", in.others
	}
	if count.judged == 0 && (count.all == 0 || count.limited < count.all) {
		in.Add(policy.NothingJudged, "no "+kind+" could be judged")
	}
	if n := len(in.unjudged); n > 0 && in.Policy.Action(policy.Indeterminate) == policy.Warn {
		in.Add(policy.Indeterminate, fmt.Sprintf("%d of %d series could not be judged", n, len(in.Details)))
	} else {
		for _, reason := range in.unjudged {
			in.add(reason)
		}
	}
	if n := len(in.unresolved); n > 0 {
		in.Add(policy.Unresolved, fmt.Sprintf("%d of %d series cannot resolve the minimum effect; their median threshold is %s. 'benchledger ab' measures finer",
			n, len(in.Details), percent(stats.MedianOf(in.unresolved))))
	}
	if !in.Run.Partial && in.Run.MissingShards() == nil {
		in.unused()
	}
}

// unused reports the settings that a slip of the hand may have put out of use.
func (in *inspection) unused() {
	for i, rule := range in.Policy.Rules {
		if !in.used[key("rule", i)] {
			in.add(in.found(policy.UnusedRule, Reason{Rule: key("rule", i), Message: "the rule applies to no series of this run"}))
			continue
		}
		for j, limit := range []*policy.Limit{rule.Max, rule.Min} {
			if name := key("rule", i) + []string{".max", ".min"}[j]; limit != nil && !in.used[name] {
				in.add(in.found(policy.NothingJudged, Reason{Rule: name, Message: fmt.Sprintf("no series that the rule picks has the limit's unit, %q", limit.Unit)}))
			}
		}
	}
	for i := range in.Policy.Accept {
		if !in.used[key("accept", i)] {
			in.add(in.found(policy.UnusedRule, Reason{Rule: key("accept", i), Message: "the line applies to no series of this run"}))
		}
	}
}

func percent(fraction float64) string {
	if fraction >= 10 {
		return fmt.Sprintf("%.4g times", fraction)
	}
	return fmt.Sprintf("%.3g%%", 100*min(fraction, 9.99))
}
