package events

import (
	"slices"
	"strings"
	"unicode"
)

// The words from which a unit gets a direction. Units that may go either way, such as % and count, are in neither.
var (
	periods = strings.Fields("s sec secs second ms us ns min minute h hr hour")
	costs   = strings.Fields("instruction instr ins insn cycle tick miss misses fault mispredict stall syscall alloc allocation error failure gas joule j mj kj " +
		"switch switches collision retry retries")
	rates = strings.Fields("rps qps tps fps iops mips flops kflops mflops gflops tflops hz khz bps kbps mbps gbps ipc")
)

// Better returns the direction that the producer gave or, failing that, the one that a common unit has: more
// of anything in a time is better, and more of a cost, such as cycles or cache misses, is worse.
func (q Quantity) Better() Direction {
	if q.Direction != "" {
		return q.Direction
	}
	words := strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(q.Unit), "/", " per "), func(r rune) bool { return !unicode.IsLetter(r) })
	what, per := words, []string(nil)
	if at := slices.Index(words, "per"); at >= 0 {
		what, per = words[:at], words[at+1:]
	}
	endsIn := func(words, list []string) bool {
		return len(words) > 0 && (slices.Contains(list, words[len(words)-1]) || slices.Contains(list, strings.TrimSuffix(words[len(words)-1], "s")))
	}
	switch {
	case endsIn(what, costs) && endsIn(per, costs): // such as instructions per cycle, or the reverse
		return ""
	case endsIn(what, costs), per != nil && endsIn(what, periods) && !endsIn(per, periods):
		return LowerIsBetter
	case endsIn(per, periods) && !endsIn(what, periods), per == nil && endsIn(what, rates):
		return HigherIsBetter
	}
	return ""
}
