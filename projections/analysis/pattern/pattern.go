// Package pattern says which benchmarks a user's text picks. Queries, corrections,
// policies, subscriptions and baselines all ask here.
//
// A pattern is a whole name, in which * stands for any text and ? for any character. It
// may end in Go's suffix, as in Decode-8, or in parameters as listings print them, as in
// "Decode [size=64]". A query takes the benchmarks that [Fit] best, and so falls back on
// part of a name. A policy or a subscription never does: a new benchmark must not change
// what it means.
package pattern

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/benchledger/benchledger/events"
)

// Fit says how closely a pattern fits a benchmark.
type Fit int

// The fits, the loosest first.
const (
	None Fit = iota
	// Part is part of the name, in any letter case.
	Part
	// Wildcards is the whole name, through * or ?.
	Wildcards
	// Qualified is the name with a suffix or parameters.
	Qualified
	Exact
)

// Pattern is a user's text, in each way that it can be read. The zero Pattern fits all.
type Pattern struct {
	text     string
	readings []reading
}

// reading is a name, and some parameters as they are printed.
type reading struct{ name, parameters string }

var goSuffix = regexp.MustCompile(`(?s)^(.+)-(\d+)$`)

// Parse reads a pattern.
func Parse(text string) Pattern {
	const mostReadings = 16 // a name may hold " [" itself
	p := Pattern{text, []reading{{name: text}}}
	if last := len(text) - 1; last > 0 && text[last] >= '0' && text[last] <= '9' {
		if m := goSuffix.FindStringSubmatch(text); m != nil {
			p.readings = append(p.readings, reading{m[1], "gomaxprocs=" + m[2]})
		}
	}
	inside, bracketed := strings.CutSuffix(text, "]")
	for i := 1; bracketed && i < len(inside)-2 && len(p.readings) < mostReadings; i++ {
		if strings.HasPrefix(inside[i:], " [") {
			p.readings = append(p.readings, reading{inside[:i], inside[i+2:]})
		}
	}
	return p
}

// Names lists, as tokens, the names that can fit better than through [Wildcards].
func (p Pattern) Names() (tokens []string) {
	for _, r := range p.readings {
		tokens = append(tokens, events.Token(r.name), r.name)
	}
	slices.Sort(tokens)
	return slices.Compact(tokens)
}

// Fit takes a benchmark's name as a token. It asks for the parameters only if they matter.
func (p Pattern) Fit(token string, parameters func() events.Object) (best Fit) {
	if p.text == "" {
		return Exact
	}
	name := events.Untoken(token)
	for _, r := range p.readings {
		fit := None
		switch {
		case r.name == name || r.name == token:
			fit = Exact
		case Glob(r.name, name):
			fit = Wildcards
		}
		if r.parameters != "" {
			fit = min(fit, Qualified)
		}
		if fit > best && (r.parameters == "" || lists(r.parameters, parameters())) {
			best = fit
		}
	}
	if best == None && !strings.ContainsAny(p.text, "*?") && strings.Contains(strings.ToLower(name), strings.ToLower(p.text)) {
		return Part
	}
	return best
}

// Covers reports whether a pattern fits the whole of a benchmark's name.
func (p Pattern) Covers(token string, parameters events.Object) bool {
	return p.Fit(token, func() events.Object { return parameters }) > Part
}

// lists reports whether a text such as "a=1, b=2" names only parameters that a benchmark has, in their order.
func lists(text string, parameters events.Object) bool {
	text += ", "
	for _, m := range parameters.Members() {
		text = strings.TrimPrefix(text, m.Name+"="+m.Text()+", ")
	}
	return text == ""
}

// Best returns the items that fit best, if any fits.
func Best[T any](items []T, fit func(T) Fit) (best []T) {
	most := Part
	for _, item := range items {
		switch f := fit(item); {
		case f > most:
			most, best = f, []T{item}
		case f == most:
			best = append(best, item)
		}
	}
	return best
}

// Stem returns what the pattern leaves open of a name that it picked: what its
// wildcards stand for, or what surrounds it.
func (p Pattern) Stem(name string) string {
	if p.text == "" {
		return name
	}
	stem, rest := "", strings.ToLower(name)
	for literal := range strings.FieldsFuncSeq(strings.ToLower(p.text), func(r rune) bool { return r == '*' || r == '?' }) {
		before, after, found := strings.Cut(rest, literal)
		if !found { // picked in another way
			return ""
		}
		stem, rest = stem+before, after
	}
	return stem + rest
}

// Glob matches a whole text. It backtracks only to the last star, so its time is at most the product of the lengths.
func Glob(pattern, name string) bool {
	var afterStar, retry string
	for starred := false; name != ""; {
		want, wanted := utf8.DecodeRuneInString(pattern)
		got, size := utf8.DecodeRuneInString(name)
		switch {
		case want == '*':
			pattern = pattern[1:]
			starred, afterStar, retry = true, pattern, name
		case wanted > 0 && (want == '?' || want == got):
			pattern, name = pattern[wanted:], name[size:]
		case starred:
			_, size = utf8.DecodeRuneInString(retry)
			retry = retry[size:]
			pattern, name = afterStar, retry
		default:
			return false
		}
	}
	return strings.Trim(pattern, "*") == ""
}
