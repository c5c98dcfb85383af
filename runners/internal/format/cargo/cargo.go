// Package cargo reads the lines of Rust's built-in harness, which the bencher crate and Criterion's
// --output-format bencher also print.
package cargo

import (
	"bytes"
	"regexp"

	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// Format is the format "cargo".
var Format = harness.Format{
	Name: "cargo", Detect: detect, InLogs: true, Read: read, Hint: "cargo bench > FILE",
	Signs:   []string{"/iter (+/-", " measured; ", "Running benches/", "`bench` profile"},
	Markers: []string{"/iter (+/- "},
}

var (
	telltale  = regexp.MustCompile(`(?m)^ *(?:test .+ \.\.\. .*)?bench: +\d[^\n(]* \(\+/- |^ *test .+ \.\.\. bench:`)
	failed    = regexp.MustCompile(`(?m)^ *test .+ \.\.\. FAILED`)
	criterion = regexp.MustCompile(`time:   \[\d`)
)

// detect takes failures alone only from cargo bench, since cargo test prints the same.
func detect(head []byte) bool {
	return bytes.Contains(head, []byte("bench:")) && telltale.Match(head) ||
		bytes.Contains(head, []byte("error: bench failed")) && failed.Match(head)
}

func read(f *harness.File) error {
	p := NewParser(f, f.NewReport(f.Start.Line))
	lines := text.NewLines(f.Text, f.Start)
	for lines.Next() {
		if criterion.Match(lines.Text) {
			f.Warnf(lines.Origin.Line, "passed over a result of Criterion; --format criterion reads both kinds")
		}
		if err := p.Line(lines.Origin.Line, string(lines.Text)); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return p.End()
}
