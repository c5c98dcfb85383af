package benchmarkjs

import (
	"regexp"
	"slices"
	"strings"
)

const maxMarginBytes = 300

var (
	marginEnd = regexp.MustCompile(`^ +|[^\pL\pN ] +`)
	digits    = regexp.MustCompile(` *\d+`)
)

// findMargin returns the pattern of what a log puts before its lines, or nil. A name may be any
// text, so a start that the results share is a margin only if lines that name no benchmark have it too.
func findMargin(head string) *regexp.Regexp {
	lines := strings.Split(head, "\n")
	first := slices.IndexFunc(lines, resultLine.MatchString)
	if first < 0 {
		return nil
	}
	name := resultLine.FindStringSubmatch(lines[first])[1]
	for _, end := range slices.Backward(marginEnd.FindAllStringIndex(name[:min(len(name), maxMarginBytes)], -1)) {
		// A margin may count or tell the time.
		shape := digits.ReplaceAllLiteralString(regexp.QuoteMeta(strings.TrimRight(name[:end[1]], " ")), ` *\d+`)
		if margin, err := regexp.Compile(`^` + shape + `(?: +|$)`); err == nil && isMargin(margin, lines) {
			return margin
		}
	}
	return nil
}

func isMargin(margin *regexp.Regexp, lines []string) bool {
	all, other := true, false
	for i, line := range lines {
		rest := line[len(margin.FindString(line)):]
		switch cut := i == len(lines)-1; {
		case len(rest) == len(line):
			all = all && (line == "" || cut)
		case strings.HasPrefix(rest, "Fastest is "):
			return true
		case !cut && !resultLine.MatchString(line) && !failureLine.MatchString(rest):
			other = true
		}
	}
	return all && other
}
