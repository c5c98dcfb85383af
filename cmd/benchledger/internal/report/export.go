package report

import (
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/export"
	"github.com/benchledger/benchledger/ledger/sheet"
)

// Exported says what a file holds, and where the next one would start.
func Exported(file string, s export.Summary) Answer {
	return Answer{
		JSON: struct {
			File string `json:"file"`
			export.Summary
		}{file, s},
		CSV: oneRow("file rows runs retracted repeated position",
			sheet.Text(file), sheet.Int(s.Rows), sheet.Int(s.Runs), sheet.Int(s.Retracted), sheet.Int(s.Repeated), sheet.Int(s.Position)),
		page: func(p *render.Page) {
			p.Line(render.Plain, "Wrote %s of %s to %s.", figure.Count(s.Rows, "row"), figure.Count(s.Runs, "run"), file)
			if s.Retracted > 0 {
				p.Line(render.Plain, "The column retracted is true in %s.", figure.Count(s.Retracted, "row"))
			}
			if s.Repeated > 0 {
				p.Line(render.Plain, "For %s that changed, these rows replace the earlier ones: keep those with the highest as_of.", figure.Count(s.Repeated, "run"))
			}
			p.Line(render.Plain, "To continue in another file, give --after %d.", s.Position)
		},
	}
}
