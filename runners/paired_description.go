package runners

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// runtimeSettings change timings and hold no secrets. No other inherited variable is recorded.
var runtimeSettings = []string{
	"GOGC", "GOMAXPROCS", "GOMEMLIMIT", "GODEBUG", "PYTHONHASHSEED",
	"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS",
}

var (
	shortNumber = regexp.MustCompile(`^-?[\d.]{1,5}$`)
	longWord    = regexp.MustCompile(`[\w+=-]{20}`)
)

// description is all that the log says of how a side was run. Nothing can be removed from the log,
// so whatever is recorded of a command or a variable comes from here.
type description struct {
	command, build string
	// assignments are the side's own variables, as a shell would take them.
	assignments string
	// variables are those, and the runtime settings that it inherits.
	variables map[string]string
	// title tells the side from the other, unless they are revisions.
	title string
}

// value returns what a side has for a variable, whether typed or inherited.
func (x *experiment) value(s *side, name string) string {
	if value, typed := s.Env[name]; typed {
		return value
	}
	return x.opts.Getenv(name)
}

// differingVariables returns the names of those that the sides do not share.
func (x *experiment) differingVariables() (names []string) {
	a, b := x.sides[0], x.sides[1]
	typed := map[string]string{}
	maps.Copy(typed, a.Env)
	maps.Copy(typed, b.Env)
	for name := range typed {
		_, inA := a.Env[name]
		_, inB := b.Env[name]
		if value := x.value(a, name); value != x.value(b, name) || (value == "" && inA != inB) { // empty is not unset
			names = append(names, name)
		}
	}
	return names
}

// describeSides decides what is recorded of each side.
func (x *experiment) describeSides() error {
	a, b := x.sides[0], x.sides[1]
	if a.Label+b.Label != "" && (a.Label == b.Label || strings.TrimSpace(a.Label) == "" || strings.TrimSpace(b.Label) == "") {
		return errors.New("give both --label-a and --label-b, and make them differ")
	}
	differing := x.differingVariables()
	for _, s := range x.sides {
		s.shown = x.describeSide(s, differing)
	}
	if a.shown.title == b.shown.title { // they differ only in what is hidden
		a.shown.title, b.shown.title = a.shown.title+" (A)", b.shown.title+" (B)"
	}
	return nil
}

func (x *experiment) describeSide(s *side, differing []string) description {
	d := description{variables: map[string]string{}}
	for _, name := range runtimeSettings {
		if _, typed := s.Env[name]; !typed && x.opts.Getenv(name) != "" {
			d.variables[name] = events.SafeText(x.opts.Getenv(name))
		}
	}
	var words []string
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		switch {
		case x.recordsValue(s, name, differing):
			d.variables[name] = safeWord(s.Env[name])
		case slices.Contains(differing, name): // a comparison needs to see that the environments differ
			d.variables[name] = "hidden-" + s.name
		default:
			d.variables[name] = "hidden"
		}
		words = append(words, name+"="+shellQuote(d.variables[name]))
	}
	if s.Label != "" {
		d.title, d.assignments = s.Label, s.Label
		return d
	}
	d.assignments, d.build, d.command = strings.Join(words, " "), events.SafeText(x.Build), events.SafeText(s.Line)
	if s.Line == "" {
		d.command = safeCommand(s.Argv)
	}
	d.title = d.command
	if len(differing) > 0 {
		d.title = cmp.Or(d.assignments, "inherited")
	}
	return d
}

// recordsValue keeps a typed value that cannot be a secret, or without which the sides would look
// alike. A name does not show what is secret, but keys are long and settings are short.
func (x *experiment) recordsValue(s *side, name string, differing []string) bool {
	a, inA := x.sides[0].Env[name]
	b, inB := x.sides[1].Env[name]
	switch {
	case s.Label != "":
		return false
	case slices.Contains(runtimeSettings, name):
		return true
	case !slices.Contains(differing, name):
		return false
	case shortNumber.MatchString(s.Env[name]):
		return true
	}
	a, b = safeWord(a), safeWord(b)
	return len(differing) == 1 && inA && inB && a != b && !longWord.MatchString(a+" "+b)
}

func safeCommand(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = safeWord(word)
	}
	return strings.Join(words, " ")
}

// urlWord is a URL whose end is known, alone or as the value of a flag or a variable.
var urlWord = regexp.MustCompile(`(?s)^([\w-]+=)?([a-zA-Z][\w+.-]*://.*[@?#;].*|[^\s:/@]+:\S*@\S+)$`)

// safeWord is [events.SafeText] for one argument or value, in which a space does not end a URL.
func safeWord(word string) string {
	if m := urlWord.FindStringSubmatch(word); m != nil {
		return m[1] + events.SafeURL(m[2])
	}
	return events.SafeText(word)
}

func shellQuote(value string) string {
	if !strings.ContainsAny(value, " \t\n\"'\\$`;&|<>()") {
		return value
	}
	return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
}
