package criterion

import "strings"

// margin is the shape of what a log puts before every line, or empty. Package text takes off
// the prefixes that it knows. Any other shows in that Criterion starts "time:" in a fixed column.
type margin string

const timeColumn = longestInlineName + 1

// shape makes all digits alike, since a prefix may count or tell the time.
func shape(text string) margin {
	return margin(strings.Map(func(c rune) rune {
		if c >= '0' && c <= '9' {
			return '0'
		}
		return c
	}, text))
}

// learn reports whether a line shows a new margin. previous is the line that may be its name.
func (m *margin) learn(line, previous string) bool {
	width := strings.Index(line, "  time:   [") + len("  ") - timeColumn
	if width < 2 || !strings.ContainsAny(line[width-1:width], " \t|]") || line[0] == ' ' {
		return false
	}
	found := shape(line[:width])
	// With no name beside the time, the text before it may be a long name that lost its newline.
	if found == *m || line[width] == ' ' && !found.starts(previous) {
		return false
	}
	*m = found
	return true
}

func (m margin) starts(line string) bool { return len(line) >= len(m) && shape(line[:len(m)]) == m }

// cut returns a line without the margin.
func (m margin) cut(line string) string {
	if m.starts(line) {
		return line[len(m):]
	}
	return line
}

// firstMargin looks ahead, since the lines before the first time have the margin too.
func firstMargin(head string) (m margin) {
	previous := ""
	for line := range strings.Lines(head) {
		if m.learn(line, previous) || strings.Contains(line, "time:   [") {
			break
		}
		previous = line
	}
	return m
}
