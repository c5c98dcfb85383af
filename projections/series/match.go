package series

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/pattern"
)

// Selector picks series. Empty fields match everything.
type Selector struct {
	// Pattern is one of package pattern or, if no name fits, at least eight digits of a fingerprint.
	Pattern string
	// Quantity, Suite and Machine must match exactly.
	Quantity, Suite, Machine string
}

var fingerprintPrefix = regexp.MustCompile(`^[0-9a-f]{8,64}$`)

// Select returns the numbers of the stored series that a selector picks, by
// workload name and then age. With limit above zero it may stop soon after that many.
func (r *Reader) Select(s Selector, limit int) []uint64 {
	p := pattern.Parse(s.Pattern)
	fit := func(token string, number uint64) pattern.Fit {
		return p.Fit(token, func() events.Object { return r.Definition(number).Workload.Parameters })
	}
	fits := func(token string, number uint64) bool {
		return fit(token, number) != pattern.None && r.passes(number, s)
	}
	var named []uint64
	for _, token := range p.Names() { // these need no scan
		for _, number := range r.namedAt(token, analysis.Place{Suite: s.Suite, Machine: s.Machine}) {
			if fits(token, number) {
				named = append(named, number)
			}
		}
	}
	if named != nil {
		return pattern.Best(named, func(number uint64) pattern.Fit { return fit(r.Definition(number).Workload.Name, number) })
	}
	found := r.scanNames("", limit, fits)
	if found == nil && fingerprintPrefix.MatchString(s.Pattern) {
		return r.scanNames("", limit, func(_ string, number uint64) bool { return r.passes(number, s) && r.hasFingerprint(number, s.Pattern) })
	}
	return found
}

func (r *Reader) hasFingerprint(number uint64, prefix string) bool {
	starts := func(s Series) bool { return strings.HasPrefix(s.Fingerprint, prefix) }
	return strings.HasPrefix(r.storedFingerprint(number, analysis.Typical), prefix) || (r.policy.custom && slices.ContainsFunc(r.histories(number, r.Branch(AllBranches), 1), starts))
}

func (r *Reader) passes(number uint64, s Selector) bool {
	if s.Quantity == "" && s.Suite == "" && s.Machine == "" {
		return true
	}
	d := r.Definition(number)
	setting := r.Setting(d.Setting)
	is := func(want, token string) bool { return want == "" || want == token || want == events.Untoken(token) }
	return is(s.Quantity, d.Quantity) && is(s.Suite, setting.Subject.Name) &&
		(s.Machine == "" || s.Machine == r.Machine(d.Setting))
}

// scanNames returns the stored series to keep among those whose names start with a prefix.
func (r *Reader) scanNames(prefix string, limit int, keep func(token string, number uint64) bool) (found []uint64) {
	base := names.Key().Text(r.project)
	current, first := "", 0 // a name, and where it starts in found
	for row := range r.Facts(append(slices.Clone(base), prefix...)) {
		if token, _, _ := bytes.Cut(row.Key[len(base):], []byte{0}); string(token) != current {
			slices.Sort(found[first:])
			if limit > 0 && len(found) >= limit {
				break
			}
			current, first = string(token), len(found)
		}
		if number, _ := binary.Uvarint(row.Value); keep(current, number) {
			found = append(found, number)
		}
	}
	slices.Sort(found[first:])
	return found
}
