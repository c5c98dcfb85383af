package text

import (
	"bytes"
	"regexp"
)

const (
	instant = `\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`
	// anyTime is a time of day, perhaps with a date, a fraction and a zone.
	anyTime = `(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| UTC| ?[+-]\d\d:?\d\d)?`
	// script is the name of a package's script. Any other word before a colon may be part of a benchmark's name.
	script = `[\w:-]*(?:bench|perf|test)[\w:-]*`

	// maxPrefixBytes leaves room for a job's and a step's name before the time.
	maxPrefixBytes = 300
	// maxPrefixes is for a CI service's time, a container's name, the container's time and a package's name.
	maxPrefixes = 4
)

var (
	prefix = regexp.MustCompile(`^(?:` +
		instant + `\.\d{6}Z [0-9a-f]{2}[OE][ +]` + // GitLab
		`|(?:` + anyTime + `|\[` + anyTime + `\]` + // GitHub, Azure, Jenkins, TeamCity, Docker, loggers
		`|#\d+ \d+\.\d+` + // docker build
		`|[\w.-]+[-_]\d+ +\|` + // Docker Compose
		`|\[pod/[^\s\]]+\]` + // kubectl logs --prefix
		`|[@\w./-]+:(?:[\w-]` + script + `|(?:bench|perf|test)[\w:-]*):` + // Turborepo
		`|[@\w.-]+/[@\w./-]+ ` + script + `:` + // pnpm
		`)(?: |$)` +
		`|[^\t]*\t[^\t]*\t\x{FEFF}?` + instant + `\.\d{7}Z )`) // gh run view --log
	// The first cell of a table's row may look like a prefix. What follows it tells them apart.
	restOfTime = regexp.MustCompile(`^(?:[AP]M|[A-Z]{3,4}|[+-]\d\d:?\d\d)? *[,;|\t]`)
	restOfRow  = regexp.MustCompile(`^[^|]*(?: \||\| )`)
)

// withoutPrefixes takes off what logs put before a line. A table's header has none,
// so afterPrefix, which says that the last line had one, rules out a row.
func withoutPrefixes(line []byte, afterPrefix bool) []byte {
	for range maxPrefixes {
		head := line[:min(len(line), maxPrefixBytes)]
		if !mayHavePrefix(head) {
			break
		}
		n := len(prefix.Find(head))
		if n == 0 || !afterPrefix && (restOfTime.Match(head[n:]) || bytes.HasSuffix(head[:n], []byte("| ")) && restOfRow.Match(head[n:])) {
			break
		}
		line = line[n:]
	}
	return line
}

// mayHavePrefix spares most lines the pattern.
func mayHavePrefix(head []byte) bool {
	if len(head) == 0 || head[0] == ' ' || head[0] == '{' || head[0] == '"' {
		return false
	}
	return head[0] == '#' || head[0] == '[' || bytes.IndexByte(head, ':') >= 0 || bytes.IndexByte(head, '|') >= 0
}
