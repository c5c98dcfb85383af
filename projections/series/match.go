package series

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// Selector picks series. Empty fields match everything.
type Selector struct {
	// Pattern is tried in turn as: a workload's exact name; a name as Go prints it,
	// with its -N suffix; a glob over whole names, if it holds * or ?, or else part
	// of a name in any letter case; and at least eight digits of a fingerprint.
	Pattern string
	// Quantity, Suite and Machine must match exactly.
	Quantity, Suite, Machine string
}

var (
	goSuffix          = regexp.MustCompile(`^(.+)-(\d+)$`)
	fingerprintPrefix = regexp.MustCompile(`^[0-9a-f]{8,64}$`)
)

// Select returns the numbers of the stored series that a selector picks, by
// workload name and then age. With limit above zero it may stop soon after that many.
func (r *Reader) Select(s Selector, limit int) []uint64 {
	scan := func(prefix string, name func(string) bool, keep func(uint64) bool) []uint64 {
		return r.scanNames(prefix, limit, name, func(number uint64) bool { return r.passes(number, s) && keep(number) })
	}
	anyName, anySeries := func(string) bool { return true }, func(uint64) bool { return true }
	if s.Pattern == "" {
		return scan("", anyName, anySeries)
	}
	for _, token := range slices.Compact([]string{events.Token(s.Pattern), s.Pattern}) {
		if found := scan(token+"\x00", anyName, anySeries); found != nil {
			return found
		}
	}
	if m := goSuffix.FindStringSubmatch(s.Pattern); m != nil {
		found := scan(events.Token(m[1])+"\x00", anyName, func(number uint64) bool {
			return slices.Contains(r.Definition(number).Workload.Parameters.Members(), events.Member{Name: "gomaxprocs", JSON: m[2]})
		})
		if found != nil {
			return found
		}
	}
	matches := NameMatcher(s.Pattern)
	found := scan("", func(token string) bool { return matches(events.Untoken(token)) }, anySeries)
	if found == nil && fingerprintPrefix.MatchString(s.Pattern) {
		return scan("", anyName, func(number uint64) bool { return r.hasFingerprint(number, s.Pattern) })
	}
	return found
}

func (r *Reader) hasFingerprint(number uint64, prefix string) bool {
	starts := func(s Series) bool { return strings.HasPrefix(s.Fingerprint, prefix) }
	return strings.HasPrefix(r.storedFingerprint(number, Typical), prefix) || (r.policy.custom && slices.ContainsFunc(r.histories(number, 1), starts))
}

// NameMatcher matches names as a [Selector] does: by a glob if the pattern holds * or ?, and otherwise by a part.
func NameMatcher(pattern string) func(name string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		part := strings.ToLower(pattern)
		return func(name string) bool { return strings.Contains(strings.ToLower(name), part) }
	}
	compiled, err := compileGlob(pattern)
	return func(name string) bool { return err == nil && compiled.MatchString(name) }
}

// compileGlob makes a group of each wildcard.
func compileGlob(pattern string) (*regexp.Regexp, error) {
	glob := strings.NewReplacer(`\*`, "(.*)", `\?`, "(.)").Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\uFFFD")))
	return regexp.Compile("(?s)^" + glob + "$")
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

func (r *Reader) scanNames(prefix string, limit int, name func(string) bool, keep func(uint64) bool) (found []uint64) {
	base := names.Key().Text(r.project)
	var current []byte
	var wanted bool
	first := 0 // where the current name starts in found
	for row := range r.Facts(append(slices.Clone(base), prefix...)) {
		if token, _, _ := bytes.Cut(row.Key[len(base):], []byte{0}); !bytes.Equal(token, current) {
			if slices.Sort(found[first:]); limit > 0 && len(found) >= limit {
				break
			}
			current, wanted, first = append(current[:0], token...), name(string(token)), len(found)
		}
		if number, _ := binary.Uvarint(row.Value); wanted && keep(number) {
			found = append(found, number)
		}
	}
	slices.Sort(found[first:])
	return found
}
