package policy

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
)

// Match picks series. Each text is a glob over a whole name, in which * is any
// text and ? any character, and an empty one matches all. Unlike a query's pattern
// it never matches part of a name, so a new benchmark cannot change what it means.
type Match struct {
	// Pattern is for the benchmark's name, with or without Go's -N suffix.
	Pattern    string            `json:"pattern,omitzero"`
	Quantity   string            `json:"quantity,omitzero"`
	Suite      string            `json:"suite,omitzero"`
	Machine    string            `json:"machine,omitzero"`
	Parameters map[string]string `json:"parameters,omitempty"`
}

// Subject is a series as a [Match] sees it. Its names are tokens, Machine aside.
type Subject struct {
	Name, Quantity, Suite, Machine string
	Parameters                     events.Object
}

// Covers reports whether a series is among those picked.
func (m *Match) Covers(s *Subject) bool {
	is := func(pattern, token string) bool { return pattern == "" || glob(pattern, events.Untoken(token)) }
	if !is(m.Quantity, s.Quantity) || !is(m.Suite, s.Suite) || (m.Machine != "" && !glob(m.Machine, s.Machine)) {
		return false
	}
	for name, pattern := range m.Parameters {
		if value, ok := s.parameter(name); !ok || !glob(pattern, value) {
			return false
		}
	}
	if is(m.Pattern, s.Name) {
		return true
	}
	procs, _ := s.parameter("gomaxprocs")
	bare, suffixed := strings.CutSuffix(m.Pattern, "-"+procs)
	return procs != "" && suffixed && glob(bare, events.Untoken(s.Name))
}

func (s *Subject) parameter(name string) (string, bool) {
	members := s.Parameters.Members()
	i := slices.IndexFunc(members, func(m events.Member) bool { return m.Name == name })
	if i < 0 {
		return "", false
	}
	if text, err := jsontext.AppendUnquote(nil, members[i].JSON); err == nil {
		return string(text), true
	}
	return members[i].JSON, true
}

// glob backtracks only to the last star, so its time is at most the product of the lengths.
func glob(pattern, name string) bool {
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
