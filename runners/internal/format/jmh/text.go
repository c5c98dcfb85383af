package jmh

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// Text is the format "jmh-text": the table that JMH ends with, alone or after the log that has its samples.
var Text = harness.Format{
	Name: "jmh-text", Detect: detectText, InLogs: true, Read: readText, Prefers: &Format,
	Hint: "java -jar benchmarks.jar > FILE", Markers: []string{" Units"},
}

var (
	textHeader = regexp.MustCompile(`(?m)^[ \t]*(?:` + buildTag + `[ \t]+)?Benchmark((?:[ \t]+\(\S+\))*)[ \t]+Mode[ \t]+(?:Cnt|Samples)[ \t]+(?:Score|Mean)\b.*Units`)
	textRow    = regexp.MustCompile(`^\s*(\S+)(.*)\s(thrpt|avgt|sample|ss)\s+(\S.*)$`)
	tagged     = regexp.MustCompile(`^ *` + buildTag + ` ?`)
	paramTitle = regexp.MustCompile(`\((\S+)\)`)
	// The figures are the count, the score and its error, of which only the score is always there. A console may garble the ±.
	rowFigures = regexp.MustCompile(`^(?:\d+\s+)?(` + figure + `)(?:\s+(?:[^\s\d]+\s*)?(` + figure + `))?\s+([^\s\d.,]\S*)\s*$`)
	// JMH prints only the order of a score that three decimals cannot show.
	roughFigures = regexp.MustCompile(`^(?:\d+\s+)?[^\s\d]+ (0|10\S+)\s+(\S+)\s*$`)
	superscripts = strings.NewReplacer("10⁻", "1e-", "⁰", "0", "¹", "1", "²", "2", "³", "3", "⁴", "4", "⁵", "5", "⁶", "6", "⁷", "7", "⁸", "8", "⁹", "9")
)

const (
	figure = `-?\d+[.,]\d+|NaN`
	// buildTag is what sbt and Ant put before every line.
	buildTag = `\[(?:info|java)\]`
)

func detectText(head []byte) bool {
	return bytes.Contains(head, []byte("# Benchmark mode: ")) || bytes.Contains(head, []byte("Units")) && textHeader.Match(bytes.ReplaceAll(head, []byte("\u00a0"), []byte(" ")))
}

// column is a parameter's, whose values end where its title does.
type column struct {
	name string
	end  int
}

func readText(f *harness.File) error {
	t := &table{file: f}
	log := runLog{table: t, waiting: map[string][]*listed{}}
	var columns []column
	inTable := false
	lines := text.NewLines(f.Text, f.Start)
	for lines.Next() {
		line := strings.ReplaceAll(string(lines.Text), "\u00a0", " ") // as pasted from a web page
		line = line[len(tagged.FindString(line)):]
		if strings.Contains(line, "Units") && textHeader.MatchString(line) {
			columns, inTable = paramColumns(line), true
			continue
		}
		inTable = inTable && !strings.HasPrefix(line, "# ")
		if !inTable {
			log.line(lines.Origin.Line, strings.TrimSpace(line))
			continue
		}
		m := textRow.FindStringSubmatchIndex(line)
		if m == nil || !strings.Contains(line[m[2]:m[3]], ".") {
			continue
		}
		r := tableRow{line: lines.Origin.Line, name: line[m[2]:m[3]], mode: line[m[6]:m[7]], params: paramsOf(line[:m[5]], m[3], columns)}
		if r.params == nil || !r.setFigures(f, line[m[8]:]) {
			return lines.Origin.Errorf("the row of %.80q does not fit the table's columns; it is damaged or cut short", r.name)
		}
		if err := t.add(r, log.take(r)); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return t.end(log.version)
}

func paramColumns(header string) (columns []column) {
	at, end := 0, 0
	for _, m := range paramTitle.FindAllStringSubmatchIndex(header, -1) {
		at, end = m[1], end+utf8.RuneCountInString(header[at:m[1]])
		columns = append(columns, column{header[m[2]:m[3]], end})
	}
	return columns
}

// paramsOf reads what follows the name, and returns nil if that does not fit. Values with spaces need their columns lined up.
func paramsOf(line string, nameEnd int, columns []column) map[string]any {
	values := strings.Fields(line[nameEnd:])
	if len(values) != len(columns) {
		values = nil
		runes, start := []rune(line+" "), utf8.RuneCountInString(line[:nameEnd])
		for _, c := range columns {
			if c.end < start || c.end >= len(runes) || runes[c.end] != ' ' {
				return nil
			}
			values, start = append(values, strings.TrimSpace(string(runes[start:c.end]))), c.end
		}
		if strings.TrimSpace(string(runes[start:])) != "" {
			return nil
		}
	}
	params := map[string]any{}
	for i, c := range columns {
		if values[i] != "N/A" {
			params[c.name] = values[i]
		}
	}
	return params
}

func (r *tableRow) setFigures(f *harness.File, written string) bool {
	if m := rowFigures.FindStringSubmatch(written); m != nil {
		r.score, r.margin, r.unit = m[1], m[2], m[3]
		return true
	}
	m := roughFigures.FindStringSubmatch(written)
	if m == nil {
		return false
	}
	r.score, r.unit = superscripts.Replace(m[1]), m[2]
	if !strings.Contains(r.name, ":") {
		r.score = ""
		f.Warnf(r.line, "%.80q has only the order of its score; choose another time unit with -tu", r.name)
	} else if r.score != "0" && !strings.HasPrefix(r.score, "1e-") { // a console lost the exponent
		r.score = notANumber
	}
	return true
}
