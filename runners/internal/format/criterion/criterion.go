// Package criterion reads Criterion.rs: its console output, and the JSON messages of cargo-criterion,
// which have the samples. One cargo bench may also run Rust's built-in harness, Divan or Gungraun, so
// their lines are read too. It also reads the folder target/criterion.
package criterion

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/format/cargo"
	"github.com/benchledger/benchledger/runners/internal/format/divan"
	"github.com/benchledger/benchledger/runners/internal/format/gungraun"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// Format is the format "criterion".
var Format = harness.Format{
	Name: "criterion", Detect: detect, InLogs: true, Read: read,
	Hint:    "cargo criterion --message-format=json > FILE, or cargo bench > FILE",
	Signs:   []string{"Gnuplot not found", "Criterion.rs", ": Warming up for ", " samples in estimated ", `"point_estimate"`, `"sampling_mode"`, "sample_measured_value"},
	Markers: []string{"time:   ["}, Includes: []string{cargo.Format.Name, divan.Format.Name, gungraun.Format.Name},
}

var telltale = regexp.MustCompile(`^Benchmarking .+: Warming up for \d|(?:^|\s)time: +\[(?:[\d.,]+ [^\s\d\]]+ ?){3}\]`)

func detect(head []byte) bool {
	for line := range bytes.Lines(head) {
		likely := bytes.Contains(line, []byte("time: ")) || bytes.HasPrefix(line, []byte("Benchmarking "))
		if likely && telltale.Match(line) || isMessage(line) {
			return true
		}
	}
	return false
}

func read(f *harness.File) error {
	report := f.NewReport(f.Start.Line)
	others := []cargo.LineParser{cargo.NewParser(f, report), divan.NewParser(f, report), gungraun.NewParser(f, report)}
	shown := newConsole(f)
	// messaged holds the titles of the benchmarks that have a message.
	messaged := map[string]bool{}
	lines := text.NewLines(f.Text, f.Start)
	for lines.Next() {
		line := string(lines.Text)
		if isMessage(lines.Text) || !lines.Whole && len(messaged) > 0 && strings.HasPrefix(line, "{") && !strings.HasSuffix(line, "}") {
			id, err := readMessage(f, report, lines)
			if err != nil {
				return err
			}
			messaged[title(id)] = true
			continue
		}
		for _, p := range others {
			if err := p.Line(lines.Origin.Line, shown.margin.cut(line)); err != nil {
				return err
			}
		}
		if err := shown.line(lines.Origin.Line, line); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	for _, p := range others {
		if err := p.End(); err != nil {
			return err
		}
	}
	return shown.end(report, messaged)
}

// title returns an id as the console shows it.
func title(id string) string {
	const limit = 100
	if len(id) <= limit {
		return id
	}
	return strings.ToValidUTF8(id[:limit], "") + "..."
}
