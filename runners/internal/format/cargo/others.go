package cargo

import (
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// LineParser finds one harness's results in a log, and passes over all other lines.
type LineParser interface {
	Line(n int, line string) error
	End() error
}

// ReadBeside gives every line of f to the built-in harness's parser and to the others, since one cargo bench may run them all.
func ReadBeside(f *harness.File, report *harness.Report, others ...LineParser) error {
	parsers := append([]LineParser{NewParser(f, report)}, others...)
	lines := text.NewLines(f.Text, f.Start)
	for lines.Next() {
		line := string(lines.Text)
		for _, p := range parsers {
			if err := p.Line(lines.Origin.Line, line); err != nil {
				return err
			}
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	for _, p := range parsers {
		if err := p.End(); err != nil {
			return err
		}
	}
	return nil
}
